"""Painting, dragging and saving in the viewer."""
import unittest

from harness import eventually
from viewer_page import ADMIN_TOKEN, ViewerPage

EXTENT = ((-0.5, -0.5), (6.5, 3.5))
ROWS = [".......", ".......", ".......", "#####.."]


def yard(rows=ROWS):
    """It has one of each thing that a save must keep."""
    return {"grid": {"rows": rows, "rules": {"neighbors": 4, "terrain_costs": {"~": 5}}},
            "nodes": [{"position": [0, 2], "name": "well", "tags": ["wet"], "aliases": ["spring"]},
                      {"position": [6, 3], "name": "gate"}],
            "edges": [{"source": "gate", "target": "well", "cost": 50, "name": "tunnel"}],
            "profiles": [{"name": "cat", "avoid_tags": ["wet"]}]}


def triangle(y):
    return {"nodes": [{"name": "a", "position": [0, 0]}, {"name": "b", "position": [4, y]},
                      {"name": "c", "position": [8, 0]}, {"name": "d", "position": [4, -4]}],
            "edges": [{"source": "a", "target": "b"}, {"source": "b", "target": "c"},
                      {"source": "b", "target": "d", "cost": 40, "name": "lift"}]}


class Changes(ViewerPage):
    # A call may reach a copy that has just been replaced.
    expects_failed_requests = True
    server_flags = ()

    def begin(self):
        self.upload("yard", yard())
        self.open("yard", EXTENT)
        self.type_ends("0,0", "6,0")
        self.await_cost("6")

    def paint(self, brush, *points):
        self.element(brush + "-brush").click()
        self.drag(*points)

    def paint_wall(self):
        self.paint("wall", (3, 0), (3, 1))
        self.await_cost("10")

    def assert_map_is(self, name, expected):
        self.await_text("#news", "Saved as revision")
        self.upload("expected", expected)
        eventually(lambda: not self.state(name)["pendingHash"])
        self.assertEqual(self.state(name)["hash"], self.state("expected")["hash"])

    def warns_on_leaving(self):
        return self.run_js("return !dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def test_paint_changes_the_route_and_a_save_keeps_all_else(self):
        self.call("EditMap", map="yard", edits=[{"tag": "wet", "costFactor": 2}])
        before = self.state("yard")["revision"]
        self.paint_wall()
        self.element("terrain-brush").click()
        self.element("brush-cost").clear()
        self.element("brush-cost").send_keys("5")
        self.drag((3, 2))
        self.await_cost("14")
        self.paint("floor", (2, 3), (4, 3))
        self.await_cost("12")
        self.paint("wall", (0, 2))
        self.await_text("#changes", "No wall went on 1 cell")
        self.screenshot("viewer-painted")
        self.assertEqual(self.state("yard")["revision"], before)
        self.assertTrue(self.warns_on_leaving())

        self.element("save").click()
        self.assert_map_is("yard", yard(["...#...", "...#...", "...~...", "##....."]))
        self.assertEqual(self.state("yard")["editCount"], 1)
        eventually(lambda: not self.copies())
        self.await_cost("12")
        self.assertFalse(self.warns_on_leaving())

    def test_the_search_follows_and_changes_are_undone_or_discarded(self):
        self.element("search-tab").click()
        self.await_fact("search", "This search", "cost 6")
        self.element("finish").click()
        self.paint("wall", (3, 0), (3, 1))
        self.await_fact("search", "This search", "cost 10")
        self.await_text("#play", "Replay")
        self.drag((3, 2))
        self.await_fact("search", "This search", "cost 55")
        self.element("undo").click()
        self.await_fact("search", "This search", "cost 10")

        self.upload("other", "..")
        self.await_text("#map", "other")
        self.choose("map", "other")
        self.answer("2 cells painted", "cancel")
        eventually(lambda: self.element("map").get_property("value") == "yard")
        self.element("discard").click()
        self.answer("2 cells painted", "agree")
        self.await_fact("search", "This search", "cost 6")
        eventually(lambda: not self.copies())
        self.assertEqual(self.state("yard")["revision"], "1")

    def test_the_copy_goes_with_the_page(self):
        self.paint_wall()
        self.assertTrue(self.state(self.copies()[-1])["expireTime"])
        self.open("yard")
        eventually(lambda: not self.copies())

    def test_a_dragged_node_stretches_its_edges(self):
        self.upload("triangle", triangle(3))
        self.open("triangle", ((0, 3), (8, -4)))
        self.type_ends("a", "c")
        self.await_cost("10")
        self.assertEqual(self.texts(".brushes button"), ["Point", "Move nodes"])
        self.paint("move", (4, 3), (4, 1), (4, 0))
        self.await_cost("8")
        self.screenshot("viewer-dragged")
        self.assertEqual(self.cost("triangle", "a", "c"), 10)
        self.element("save").click()
        self.assert_map_is("triangle", triangle(0))

    def test_walls_are_painted_under_waypoints(self):
        self.upload("yard", "\n".join(ROWS), "--waypoints", "0")
        self.await_text("#news", "replaced")
        self.paint("wall", (3, 0), (3, 1))
        eventually(lambda: float(self.facts("route").get("Cost", 0)) > 6.5)

    def test_saving_needs_the_admin_token(self):
        self.restart_with_tokens(query=False)
        self.paint("wall", (3, 0), (3, 1))
        self.press("dialog[open] button", "Cancel")
        self.await_text("#changes", "Routes do not follow your changes: That needs the admin")
        self.screenshot("viewer-no-token")
        self.element("save").click()
        self.give_token("needs the admin token", "not-the-token-000000")
        self.await_text("dialog label", "not the admin token")
        self.press("dialog[open] button", "Cancel")
        self.await_text("#changes", "Saving failed: That needs the admin token")
        self.assertEqual(self.state("yard")["revision"], "1")

        self.element("save").click()
        self.give_token("needs the admin token", ADMIN_TOKEN)
        self.await_text("#news", "Saved as revision 2")
        self.await_cost("10")
        self.assertEqual(self.run_js("return Object.values(localStorage)"), [])

    def test_a_save_says_what_others_changed_and_what_it_ends(self):
        self.paint_wall()
        self.upload("yard", yard(ROWS[:3] + ["#.###.."]))
        self.await_text("#news", "unsaved changes now lie on top")
        self.call("EditMap", map="yard",
                  edits=[{"node": {"position": {"x": 3, "y": 1}}, "closed": True}])
        self.element("save").click()
        self.await_text("#confirmation p", "the closing of the cell 3,1")
        self.screenshot("viewer-conflict")
        self.answer("replaced or amended after you began", "cancel")
        self.assertEqual(self.state("yard")["editCount"], 1)

        eventually(self.element("save").is_enabled)
        self.element("save").click()
        self.await_text("#confirmation p", "replaced or amended")
        self.upload("yard", yard(ROWS[:3] + ["#..##.."]))
        asked = self.element("confirmation")
        self.element("agree").click()
        eventually(lambda: self.browser.find_elements("id", "confirmation") not in ([], [asked]))
        self.answer("replaced or amended", "agree")
        self.assert_map_is("yard", yard(["...#...", "...#...", ".......", "#..##.."]))

    def test_unsaved_changes_outlast_the_map(self):
        self.paint_wall()
        self.call("DeleteMap", map="yard")
        self.await_text("#missing", "unsaved changes are kept")
        eventually(lambda: not self.copies())
        self.upload("yard", "..\n..")
        self.await_text("#changes", "outside the grid")
        self.upload("yard", yard())
        self.await_cost("10")


if __name__ == "__main__":
    unittest.main()
