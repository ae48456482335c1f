"""The picker page, by touch and by scanner: lists, moves, and a map that changes."""
import json
import os
import unittest

from harness import eventually
from page import HOSTILE
from picker_page import TABLET, PickerTest, as_excel_copies

EXAMPLES = os.path.join(os.path.dirname(__file__), "../../client_examples/warehouse")


class Picker(PickerTest):
    size = TABLET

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
                self.look("picking")
            self.tap("#done")
        self.assertEqual(self.texts("#next-bin, #next-items"), ["packing", "Everything is picked"])
        self.tap("#done")
        self.look("finished", "#next", "#done")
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
        self.scan("B-01-01\t")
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
        self.look("problems", "#problems li", "#plan", "#plan-anyway")
        self.tap("#problems button")
        eventually(lambda: len(self.texts("#problems li")) == 1)
        self.tap("#plan-anyway")
        self.await_text("#next-bin", "B-01-01")
        self.assertEqual(self.texts("#next-items, .blocked .bin"), ["2 ×", "nowhere"])

    def test_a_closed_aisle_changes_the_route(self):
        self.plan("B-02-01\nB-18-01\nN-01-01\nD-02-01")
        self.edit("--close", "edge:aisle B", "tag:stairs")
        self.await_text("#notice", "cannot be reached")
        self.assertEqual(sorted(self.texts(".blocked .bin")), ["B-02-01", "B-18-01"])
        self.look("closed", "#notice")
        while self.texts("#next-bin") != ["N-01-01"]:
            self.tap("#done")
        self.await_text("#next-way", "lift")
        self.assertEqual(self.texts("#floors [aria-pressed=true]"), ["mezzanine"])
        self.look("upstairs")
        self.edit("--clear")
        eventually(lambda: "B-18-01" in self.texts(".ahead .bin"))

    def test_a_picker_in_the_aisle_that_closes_is_led_on(self):
        self.plan("Bin,Group\nB-02-01,1\nD-02-01,2")
        self.tap("#done")
        self.edit("--close", "edge:aisle B")
        self.await_text("#notice", "closed where you are")
        self.assertEqual(self.texts("#next-way"), ["16 m · aisle B › main front › aisle D"])

    def test_picking_goes_on_without_a_connection(self):
        self.plan("Bin,Group\nA-01-01,1\nB-01-01,2\nC-01-01,3\nD-01-01,4")
        self.server.stop()
        self.await_text("#offline", "No connection")
        self.tap("#done")
        self.tap("#skip")
        self.assertEqual(self.texts("#next-bin"), ["C-01-01"])
        self.look("offline", "#offline")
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
        self.paste(as_excel_copies(["Bin", "Item", "Tote", "Order", "Cart", HOSTILE],
                                   [HOSTILE] * 6, ["<img src=y>"] + [HOSTILE] * 5))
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
        self.screenshot("picker-setup")
        self.touch("touchStart", (700, 400), (800, 400))
        self.touch("touchMove", (650, 420), (900, 420))
        self.touch("touchEnd")
        eventually(lambda: self.picture() != fitted)
        self.tap("#zoom-fit")
        eventually(lambda: self.picture() == fitted)

    def test_the_plan_follows_the_route_when_zoomed_in(self):
        self.plan("Bin,Group\nA-01-01,1\nH-20-01,2\nA-20-01,3")
        self.await_text("#floors", "ground")
        for _ in range(4):
            self.tap("#zoom-in")
        for _ in range(2):
            self.tap("#done")
            self.picture()
            # The next bin's mark is the only blue that is this wide and this tall.
            self.assertTrue(self.run_js("""
                const {data, width} = canvas.getContext("2d").getImageData(
                    0, 0, canvas.width, canvas.height);
                const blue = (i) => data[4 * i] === 0x15 && data[4 * i + 2] === 0xd4;
                return data.some((_, i) => [0, 20, 20 * width, 20 * width + 20].every(
                    (step) => blue(i + step)));"""))


class Handheld(PickerTest):
    def test_no_scan_is_lost_whatever_has_the_focus(self):
        self.look("setup", "#setup select", "#start", "#list", "#setup button")
        self.choose("profile", "trolley")
        self.scan("A-03-02\n")
        self.tap("#start")
        self.scan("B-03-02\t")
        self.scan("goods in\n")
        self.run_js("document.getElementById('plan').focus()")
        self.scan("C-03-02\t\n")
        self.browser.find_element("id", "end").click()
        self.screenshot("picker-drop-down")
        self.scan("D-03-02\n")
        eventually(lambda: self.value("list") == "A-03-02\nB-03-02\nC-03-02\nD-03-02\n")
        self.assertEqual([self.value(field) for field in ["profile", "start", "end"]],
                         ["trolley", "goods in", "start:"])

    def test_a_bin_that_is_scanned_while_the_route_is_planned_is_on_it(self):
        self.paste("A-01-01")
        self.run_js("""plan.click();
                       for (const key of [..."B-01-01", "Enter"])
                         document.body.dispatchEvent(new KeyboardEvent("keydown", {key}))""")
        self.await_text("#progress", "0 of 2 picked")

    def test_a_person_may_still_type_a_start(self):
        self.run_js("start.focus(); start.select()")
        self.scan("B-03-02\t", seconds_a_key=0.15)
        self.assertEqual([self.value("start"), self.value("list")], ["B-03-02", ""])

    def test_a_scan_neither_drops_the_list_nor_becomes_a_token(self):
        self.plan("Bin,Group\nA-01-01,1\nB-01-01,2\nC-01-01,3")
        self.tap("#new-list")
        self.look("drop", "#drop button")
        self.scan("A-01-01\n")
        self.await_text("#next-bin", "B-01-01")
        self.server.stop()
        self.server.flags += (
            "--admin-token-file", self.server.write("admin", "open-sesame-4f1a9c"),
            "--query-token-file", self.server.write("query", "look-only-77b0e2d5"))
        self.server.start()
        self.await_text("dialog label", "query token")
        self.scan("B-01-01\t")
        self.await_text("#next-bin", "C-01-01")
        self.scan("D-01-01\n")
        self.await_text("#notice", "You scanned D-01-01")
        self.assertEqual(self.value("token"), "")
        self.look("token", "dialog form")
        self.scan("look-only-77b0e2d5\n")
        eventually(lambda: not self.texts("dialog label") and not self.texts("#offline"))
        self.assertEqual(self.run_js("return localStorage['signpost-token']"), "look-only-77b0e2d5")

    def test_each_line_of_a_bin_is_shown_before_it_is_ticked(self):
        # A-01-02 is picked from the same spot, so nothing but the page keeps the three together.
        self.plan(as_excel_copies(
            ["Bin", "Item No.", "Description", "Quantity Required", "Lot"],
            ["A-01-01", 1001, '"Bolt ""M6"""', 4, "L7"], ["A-01-02", 1002, "Nut", 1, ""],
            ["A-01-01", 1003, "Washer", 2, ""], ["A-01-02", 1004, "Pin", 1, ""],
            ["A-01-01", 1005, "Rivet", 3, ""]))
        if self.texts("#next-bin") == ["A-01-02"]:
            self.tap("#done")
            self.tap("#done")
        self.assertEqual(self.texts("#next-more, #next-items, #next-cells"),
                         ["+2 more here", '4 × 1001 Bolt "M6"', "Lot: L7"])
        self.settle()
        self.run_js("""for (const key of [..."A-01-01", "Enter", ..."A-01-01", "Enter"])
                         document.body.dispatchEvent(new KeyboardEvent("keydown", {key}))""")
        self.await_text("#notice", "twice")
        self.assertEqual(self.texts("#next-items"), ["2 × 1003 Washer"])
        self.look("same-bin", "#notice")
        self.tap("#skip")
        self.await_route()
        self.assertEqual(self.texts("#next-bin, #next-items"), ["A-01-01", "3 × 1005 Rivet"])
        self.tap("#show-list")
        self.assertEqual(self.texts(".skipped .about"), ["2 × 1003 Washer"])
        self.look("lines", "#stops li:first-child", "#next")

    def test_undo_brings_back_the_same_bin(self):
        self.plan("C-05-01\nC-15-01\nA-15-01\nA-05-01\nB-19-01\nD-02-01")
        self.tap("#done")
        route = self.rows(".ahead .bin")
        for move, times in [("#skip", 1), ("#skip", 2), ("#empty", 1), ("#done", 1)]:
            for selector in [move] * times + ["#undo"] * times:
                self.tap(selector)
                self.await_route()
            self.assertEqual(self.texts("#next-bin"), route[:1])
            self.assertCountEqual(self.rows(".ahead .bin"), route)

    def test_undo_brings_back_a_bin_that_is_no_longer_the_best_next(self):
        self.choose("end", "")
        self.plan("B-05-01\nB-09-01")
        self.tap("#skip")
        self.edit("--close", "B bay 3")
        self.tap("#undo")
        self.await_route()
        self.assertEqual(self.rows(".ahead .bin"), ["B-05-01", "B-09-01"])

    def test_bins_that_were_cut_off_are_offered_after_the_finish(self):
        self.plan("Bin,Item\nA-01-01,Bolt\nC-05-01,Nut\nD-05-01,Pin")
        self.edit("--close", "edge:aisle C", "D-05-01")
        self.await_text("#notice", "D-05-01 is closed. C-05-01 cannot be reached.")
        self.tap("#done")
        self.tap("#done")
        self.assertEqual(self.texts("#next-bin, #next-items"), ["Done", "2 of 3 not picked"])
        self.assertEqual(self.texts(".blocked .remark, .blocked .about"),
                         ["Cannot be reached", "Nut", "Closed", "Pin"])
        self.look("unfinished", "#next", ".blocked", "#done")
        self.edit("--open", "edge:aisle C")
        self.await_text("#notice", "C-05-01 is back on your route")
        self.assertEqual(self.texts("#next-bin"), ["C-05-01"])

    def test_the_route_goes_on_from_a_bin_that_is_removed(self):
        layout = self.server.write("hall.yaml", "code: A-01\ndepots: [{name: dock, at: [0, -2]}]\n"
                                   "blocks: [{aisles: A-B, aisle_pitch: 3, bays: 9, bay_pitch: 1}]")
        self.server.cli("upload", "hall", layout)
        self.open("?map=hall")
        self.plan("Bin,Group\nA-05,1\nA-08,2\nB-01,3")
        self.tap("#done")
        self.server.cli("upload", "hall", layout, self.server.write("bins.csv", "Bin\nA-08\nA-09"))
        self.await_text("#notice", "not on the map")
        self.assertEqual(self.texts("#notice, #next-way"),
                         ["3 m · aisle A", "B-01 is not on the map."])

    def test_many_floors_become_a_drop_down(self):
        self.server.cli("upload", "tower", self.server.write("tower.json", json.dumps({
            "code": "A-01", "floors": [{"name": f"storey {n}", "height": 4 * n} for n in range(6)],
            "blocks": [{"name": aisle, "floor": f"storey {n}", "aisles": [aisle], "aisle_pitch": 3,
                        "bays": 5, "bay_pitch": 1} for n, aisle in enumerate("ABCDEF")],
            "depots": [{"name": "dock", "at": [0, -2]}],
            "lifts": [{"name": "lift", "at": [3, 0], "cost": 5}]})))
        self.open("?map=tower")
        self.plan("F-03")
        self.await_text("#next-caption", "storey 5")
        self.look("floors", "#floors select")

    def test_a_profile_belongs_to_its_map(self):
        self.server.cli("upload", "hall", self.server.write(
            "hall.yaml", "code: A-01\ndepots: [{name: dock, at: [0, -2]}]\n"
            "blocks: [{aisles: A-B, aisle_pitch: 3, bays: 9, bay_pitch: 1}]"))
        for query in ["?profile=forklift", "?map=demo-warehouse&profile=forklift&start=goods in"]:
            self.open(query)
            self.choose("map", "hall")
            self.browser.refresh()
            eventually(lambda: self.value("map"))
            self.assertEqual([self.value(field) for field in ["map", "profile", "start"]],
                             ["hall", "", "dock"])
        self.open("?map=demo-warehouse")
        self.choose("profile", "forklift")
        self.open("?map=hall")
        self.plan("A-01")


if __name__ == "__main__":
    unittest.main()
