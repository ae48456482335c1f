"""The picker page, by touch at tablet size."""
import json
import os
import unittest

from harness import eventually
from page import HOSTILE, PageTest

EXAMPLES = os.path.join(os.path.dirname(__file__), "../../client_examples/warehouse")


class Picker(PageTest):
    expects_failed_requests = True

    def open(self, query=""):
        self.browser.get(f"http://{self.server.http}/picker{query}")
        eventually(lambda: self.run_js("return document.getElementById('map').value"))

    def tap(self, selector):
        eventually(lambda: self.run_js("return !document.querySelector('[inert]')"))
        box = self.run_js("return document.querySelector(arguments[0]).getBoundingClientRect()",
                          selector)
        self.assertGreaterEqual(min(box["width"], box["height"]), 44, "too small for a finger")
        self.assertLessEqual(box["bottom"], self.run_js("return innerHeight"), "off the screen")
        self.run_js("window.tapped = false; onclick = () => { tapped = true; }")
        self.touch("touchStart", (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
        self.touch("touchEnd")
        eventually(lambda: self.run_js("return tapped"))

    def paste(self, text):
        self.run_js("const list = document.getElementById('list'); list.focus(); list.select()")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})

    def plan(self, text):
        self.paste(text)
        self.tap("#plan")
        eventually(lambda: self.texts("#next-bin"))

    def scan(self, keys):
        self.browser.switch_to.active_element.send_keys(keys)

    def test_a_pasted_list_is_picked_in_the_best_order(self):
        path = os.path.join(EXAMPLES, "picks.csv")
        with open(path) as file:
            table = file.read()
        bins = [line.split(",")[0] for line in table.splitlines()[1:]]
        tour = json.loads(self.server.cli("tour", "demo-warehouse", path, "--json").stdout)
        self.plan(table.replace(",", "\t"))
        for step, stop in enumerate(tour["order"]):
            self.assertEqual(self.texts("#next-bin"), [bins[stop]])
            if step == 8:
                self.screenshot("picking")
                self.resize(768, 1024)
                self.screenshot("portrait")
            self.tap("#done")
        self.assertEqual(self.texts("#next-bin, #next-items"), ["packing", "Everything is picked"])
        self.tap("#done")
        self.screenshot("finished")
        self.tap("#done")
        self.assertEqual(self.texts("#plan"), ["Plan route"])
        self.assertTrue(self.run_js("return performance.getEntriesByType('resource')"
                                    ".every((entry) => entry.name.startsWith(location.origin))"))

    def test_scanning_skipping_undoing_and_reloading(self):
        self.scan("B-09-01\nB-01-01\tB-05-01\nB-01-01\n")
        self.run_js("document.getElementById('end').value = ''")
        self.tap("#plan")
        self.await_text("#next-bin", "B-01-01")
        self.scan("B-05-01\n")
        self.await_text("#notice", "not B-01-01")
        self.scan("B-01-01\n")
        self.await_text("#progress", "2 of 4 picked")
        self.tap("#skip")
        self.await_text("#next-way", "9.6 m")
        self.browser.refresh()
        self.await_text("#next-bin", "B-09-01")
        self.assertEqual(self.texts(".skipped .bin"), ["B-05-01"])
        self.tap("#undo")
        self.await_text("#next-way", "4.8 m")
        self.assertEqual(self.texts("#next-bin"), ["B-05-01"])

    def test_a_mistyped_bin_is_mended_or_left_out(self):
        self.paste("Order 17\nLocation;Qty\nb-1-1;2\nnowhere;1\n")
        self.tap("#plan")
        self.await_text("#problems", "nowhere is not on the map")
        self.screenshot("problems")
        self.tap("#problems button")
        eventually(lambda: len(self.texts("#problems li")) == 1)
        self.tap("#plan-anyway")
        self.await_text("#next-bin", "B-01-01")
        self.assertEqual(self.texts("#next-items, .blocked .bin"), ["2 ×", "nowhere"])

    def test_a_closed_aisle_changes_the_route(self):
        self.plan("B-02-01\nB-18-01\nN-01-01\nD-02-01")
        self.server.cli("edit", "demo-warehouse", "--close", "edge:aisle B", "tag:stairs")
        self.await_text("#notice", "cannot be reached")
        self.assertEqual(sorted(self.texts(".blocked .bin")), ["B-02-01", "B-18-01"])
        self.screenshot("closed")
        while self.texts("#next-bin") != ["N-01-01"]:
            self.tap("#done")
        self.await_text("#next-way", "lift")
        self.assertEqual(self.texts("#floors [aria-pressed=true]"), ["mezzanine"])
        self.screenshot("upstairs")
        self.server.cli("edit", "demo-warehouse", "--clear")
        eventually(lambda: "B-18-01" in self.texts(".ahead .bin"))

    def test_a_picker_in_the_aisle_that_closes_is_led_on(self):
        self.plan("Bin,Group\nB-02-01,1\nD-02-01,2")
        self.tap("#done")
        self.server.cli("edit", "demo-warehouse", "--close", "edge:aisle B")
        self.await_text("#notice", "closed where you are")
        self.assertEqual(self.texts("#next-way"), ["16 m · aisle B › main front › aisle D"])

    def test_picking_goes_on_without_a_connection(self):
        self.plan("Bin,Group\nA-01-01,1\nB-01-01,2\nC-01-01,3\nD-01-01,4")
        self.server.stop()
        self.await_text("#offline", "No connection")
        self.tap("#done")
        self.tap("#skip")
        self.assertEqual(self.texts("#next-bin"), ["C-01-01"])
        self.screenshot("offline")
        self.server.start()
        self.await_text("#next-way", "13 m")
        eventually(lambda: not self.texts("#offline"))

    def test_a_second_tap_or_a_wrong_preset_does_no_harm(self):
        self.open("?profile=forklfit")
        self.paste("A-01-01\nB-01-01\nC-01-01")
        self.tap("#plan")
        self.await_text("#setup-error", "forklift")
        self.run_js("document.getElementById('profile').value = 'forklift'")
        self.tap("#plan")
        self.await_text("#progress", "forklift")
        self.assertTrue(self.run_js("document.getElementById('done').click();"
                                    "return document.getElementById('moves').inert"))

    def test_names_stay_text(self):
        layout = self.server.path("layout.json")
        with open(layout, "w") as file:
            json.dump({"floors": [{"name": HOSTILE}, {"name": "b", "height": 1}],
                       "blocks": [{"aisles": [HOSTILE], "aisle_pitch": 3,
                                   "bays": 3, "bay_pitch": 1}],
                       "depots": [{"name": "<b>dock</b>", "at": [0, -2]}],
                       "bins": [{"code": HOSTILE, "aisle": HOSTILE, "bay": 2}],
                       "profiles": [{"name": HOSTILE}]}, file)
        self.server.cli("upload", "odd", layout)
        self.open("?map=odd")
        self.paste(f"Bin\tItem\n{HOSTILE}\t{HOSTILE}\n<img src=y>\n")
        self.tap("#plan")
        self.await_text("#problems", f"<img src=y> is not on the mapUse {HOSTILE}")
        self.tap("#plan-anyway")
        self.await_text("#floors", HOSTILE)
        self.await_text("#next-bin", HOSTILE)
        self.assertEqual(self.texts("#next-bin, #next-items, .ahead .bin"), [HOSTILE] * 3)
        self.assertEqual(self.run_js("return document.querySelectorAll('main img, b').length"), 0)

    def test_the_plan_is_dragged_pinched_and_fitted(self):
        self.await_text("#floors", "ground")
        fitted = self.picture()
        self.screenshot("setup")
        self.touch("touchStart", (700, 400), (800, 400))
        self.touch("touchMove", (650, 420), (900, 420))
        self.touch("touchEnd")
        eventually(lambda: self.picture() != fitted)
        self.tap("#zoom-fit")
        eventually(lambda: self.picture() == fitted)


if __name__ == "__main__":
    unittest.main()
