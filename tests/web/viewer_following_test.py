"""The viewer while the map, the page's copy of it, or the server changes under it."""
import unittest

from harness import eventually
from viewer_page import ViewerPage

EXTENT = ((-0.5, -0.5), (6.5, 2.5))


def hall(top="...#...", bottom="...#..."):
    """Two rooms with a door between them, which guests may not use."""
    return {"grid": {"rows": [top, ".......", bottom], "rules": {"neighbors": 4}},
            "nodes": [{"position": [3, 1], "name": "door", "tags": ["staff"]},
                      {"position": [6, 2], "name": "pit", "move_mod": 1}],
            "profiles": [{"name": "guest", "avoid_tags": ["staff"]}]}


class Following(ViewerPage):
    expects_failed_requests = True
    server_flags = ()

    def begin(self):
        self.upload("hall", hall())
        self.open("hall", EXTENT)
        self.type_ends("0,0", "6,0")
        self.await_cost("8")

    def click_in_crowd(self, x, y, news):
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots")
        self.click(x, y)
        self.await_text("#door-news", news)

    def test_a_map_is_replaced_deleted_and_uploaded_again(self):
        self.upload("hall", hall(top="......."))
        self.await_text("#news", "replaced")
        self.await_cost("6")
        self.screenshot("viewer-replaced")

        self.call("DeleteMap", map="hall")
        self.await_text("#missing", '"hall" was deleted')
        self.picture()
        self.assertFalse(self.run_js(
            "const canvas = document.getElementById('canvas'); return canvas.getContext('2d')"
            ".getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"))
        self.assertEqual(self.texts("aside dd, #report > *, #news, #error"), [])
        self.screenshot("viewer-deleted")

        self.upload("hall", hall())
        self.await_cost("8")
        self.await_text("#news", "uploaded again")
        self.assertEqual(self.texts("#missing"), [])

    def test_a_door_holds_across_tabs_a_new_map_and_the_end_of_the_copy(self):
        self.click_in_crowd(3, 1, "Shut door")
        self.element("route-tab").click()
        self.await_fact("route", "Outcome", "Unreachable")
        self.await_text("#doors", "Shut on this page only: door")
        self.await_text("#report > :first-child", "Cut-off nets: 1")
        self.screenshot("viewer-door")

        [expired] = self.copies()
        self.call("DeleteMap", map=expired)
        eventually(self.copies)
        self.upload("hall", hall(bottom="......."))
        self.await_text("#news", "replaced")
        self.await_cost("10")

        self.element("reset-doors").click()
        self.await_cost("8")
        eventually(lambda: not self.copies())

    def test_a_door_that_the_new_map_lacks_is_said_to_be_gone(self):
        self.click_in_crowd(3, 1, "Shut door")
        self.upload("hall", ".......\n.......\n.......")
        self.await_text("#news", "no longer has door")
        eventually(lambda: not self.texts("#doors"))

    def test_a_click_that_opens_nothing_says_so(self):
        self.click_in_crowd(6, 2, "Nothing changed: pit is closed by the map itself")
        self.choose("profile", "guest")
        self.click_in_crowd(3, 1, 'Nothing changed: door is open, but not to the profile "guest"')
        self.assertEqual(self.texts("#doors"), [])

    def test_the_report_follows_profiles_and_edits(self):
        self.assertEqual(self.texts("#report > *"), [
            "Any agent:Every open node can reach every other.", "guest:Cut-off nets: 1"])
        self.press("#report button", "Cut-off")
        self.await_text("#report > :first-child", "guest:Cut-off nets: 1")
        self.screenshot("viewer-profile")
        self.call("EditMap", map="hall", edits=[{"node": {"name": "door"}, "closed": True}])
        self.await_text("#report > *", "Any agent:Cut-off nets: 1")

    def test_errors_end_with_their_cause(self):
        self.type_ends("0,0", "dor")
        self.await_text("#error", 'did you mean "door"')
        self.type_ends("0,0", "door")
        self.await_cost("4")
        self.assertEqual(self.texts("#error"), [])

        self.server.stop()
        self.type_ends("0,0", "6,0")
        self.await_text("#error", "cannot be reached")
        self.await_text("#offline", "cannot be reached")
        self.server.start()
        self.await_cost("8")
        eventually(lambda: not self.texts("#error, #offline"))


if __name__ == "__main__":
    unittest.main()
