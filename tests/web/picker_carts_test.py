"""The picker page with the lists of a wave: carts, totes and spare bins."""
import itertools
import json
import unittest

import openpyxl

from harness import eventually
from picker_page import PickerTest, as_excel_copies

TITLES = "Cart,Step,Bin,Tote,Order,SKU,Description,Qty,Spare bins,Walk".split(",")
WAVE = [TITLES] + [[cart, step, *line, 9.5] for cart, lines in enumerate([
    [["A-04-01", 1, "SO-10417", "WS-440", "Wood screws 4x40", 6, ""],
     ["B-12-01", 2, "SO-10422", "PR-18", "Paint roller", 3, ""]],
    [["A-04-01", 3, "SO-10431", "WS-440", "Wood screws 4x40", 2, "H-19-01 | D-08-03"],
     ["A-04-01", 7, "SO-10458", "WS-440", "Wood screws 4x40", 5, "H-19-01 | D-08-03"],
     ["A-16-02", 1, "SO-10425", "HG-75", "Hinge 75 mm", 8, ""],
     ["C-19-04", 5, "SO-10440", "MT-50", "Masking tape", 12, ""],
     ["F-17-02", 2, "SO-10429", "CD-25", "Cable drum 25 m", 1, ""],
     ["G-03-02", 8, "SO-10463", "SG-2", "Safety glasses", 2, ""],
     ["E-02-04", 4, "SO-10436", "SP-120", "Sandpaper P120", 5, ""],
     ["D-07-03", 6, "SO-10451", "WP-6", "Wall plugs 6 mm", 4, ""]],
], 1) for step, line in enumerate(lines, 1)]


class Carts(PickerTest):
    def open_file(self, path):
        self.browser.find_element("id", "file").send_keys(path)

    def test_carts_are_taken_one_after_another_from_a_workbook(self):
        book = openpyxl.Workbook()
        for row in WAVE:
            book.active.append(row)
        book.save(self.server.path("wave.xlsx"))
        self.open_file(self.server.path("wave.xlsx"))
        self.await_text("#list-name", "wave.xlsx: choose one of 2 carts")
        self.tap("#plan")
        self.await_text("#setup-error", "Choose your cart")
        self.look("carts", "#carts button", "#setup-error", "#plan")
        self.tap("[data-cart='1']")
        self.tap("#plan")
        self.await_text("#progress", "Cart 1 · 0 of 2 picked")
        seen = []
        for ending in "\n\t":
            seen.append(self.texts("#next-bin, #next-tote, #next-items, #next-order"))
            self.scan(seen[-1][0] + ending)
            self.await_text("#progress", f"{len(seen)} of 2")
        self.assertCountEqual(seen, [
            ["A-04-01", "Tote 1", "6 × WS-440 Wood screws 4x40", "Order SO-10417"],
            ["B-12-01", "Tote 2", "3 × PR-18 Paint roller", "Order SO-10422"]])
        self.scan("packing\n")
        self.await_text("#next-bin", "Done")
        self.browser.refresh()
        self.tap("#done")
        eventually(lambda: self.texts("#carts small") == ["✓ taken", "8 lines"])
        eventually(lambda: self.value("map"))
        self.scan("2\n")
        self.tap("#plan")
        self.await_text("#progress", "Cart 2 · 0 of 8 picked")
        self.tap("#done")
        self.tap("#done")
        self.look("cart", "#next-tote")
        colours = self.run_js("return [...document.querySelectorAll('li .tote')]"
                              ".map((e) => getComputedStyle(e).backgroundColor)")
        self.assertEqual(len(set(colours)), 8)

    def test_a_paste_may_hold_more_lines_than_a_route_has_stops(self):
        bins = [f"{aisle}-{bay:02}-{level:02}" for aisle, bay, level
                in itertools.product("ABCDEFGH", range(1, 21), range(1, 5))]
        rows = [["big", each, "Nut"] for each in bins] + [["long", "A-01-01", "Nut"]] * 600
        self.paste(as_excel_copies(["Cart", "Bin", "Item"], *rows))
        self.tap("#plan")
        self.tap("[data-cart=big]")
        self.tap("#plan")
        self.await_text("#setup-error", "640 stops, and a route can have 500")
        self.tap("[data-cart=long]")
        self.tap("#plan")
        self.await_text("#next-more", "+599 more here")

    def test_a_file_is_mended_or_refused_in_plain_words(self):
        self.open_file(self.server.write("wrong.csv", "Item,Qty\nNut,1\n"))
        self.await_text("#setup-error", 'title the column of bins "Bin"')
        self.assertNotIn("--", self.texts("#setup-error")[0])
        self.look("refused", "#setup-error", "#plan")
        self.open_file(self.server.write("typo.csv", "Bin,Item\nb-1-1,Größe 3\n"))
        self.await_text("#list-name", "typo.csv")
        self.tap("#plan")
        self.tap("#problems button")
        self.await_text("#next-bin", "B-01-01")
        self.assertEqual(self.texts("#next-items"), ["Größe 3"])

    def test_long_cells_leave_the_buttons_and_the_floor_in_view(self):
        self.plan(as_excel_copies(
            ["Bin", "Tote", "Order", "Item", "Qty", "UoM", "Customer", "Spare bins"],
            ["A-01-01", "TOTE-004711", "4500012345-0010",
             "Countersunk wood screw, stainless A2, 4.0 x 40 mm", 12, "BOX",
             "Harrington & Daughters Joinery Ltd", "B-01-01"]))
        self.tap("#empty")
        self.await_text("#notice", "instead")
        self.look("long", "#notice")


class SpareBins(PickerTest):
    def tour_cost(self, start, *bins):
        request = {"map": "demo-warehouse", "start": {"name": start}, "end": {"name": "packing"},
                   "stops": [{"place": {"name": each}} for each in bins]}
        return json.loads(self.server.fetch(
            "/signpost.v1.PathService/PlanTour", json.dumps(request).encode(),
            {"Content-Type": "application/json"})[1])["cost"]

    def test_an_empty_bin_gives_way_to_the_spare_that_adds_least(self):
        spares, rest = ["N-01-01", "A-15-01", "F-14-01", "C-03-01"], ["F-18-01", "E-02-01"]
        self.plan(as_excel_copies(
            ["Bin", "Item", "Group", "Spare bins"],
            ["A-02-01", "Pin", 0, ""], ["A-02-01", "Bolt", 1, "nowhere | " + " | ".join(spares)],
            ["A-02-01", "Nut", 1, ""], *[[each, "Pin", 1, ""] for each in rest]))
        self.tap("#done")
        ranked = sorted(spares, key=lambda spare: self.tour_cost("A-02-01", spare, *rest))
        self.tap("#empty")
        self.await_text("#notice", f"A-02-01 is empty. {ranked[0]} is on your route instead.")
        self.assertEqual(self.texts("#next-bin, #next-items"), ["A-02-01", "Nut"])
        self.look("empty", "#notice")
        self.tap("#undo")
        self.await_route()
        self.assertEqual(self.texts("#next-bin, #next-items"), ["A-02-01", "Bolt"])
        self.assertCountEqual(self.rows(".ahead .bin"), ["A-02-01"] * 2 + rest)

    def test_an_empty_bin_moves_all_its_lines_and_the_list_sets_the_terms(self):
        self.plan("Bin,Item,Order,Spare bins,Moving as,Route start,Route end\n" + "".join(
            f"a-02-01,Bolt,{order},b-05-01,forklift,goods in,(last bin)\n" for order in "12"))
        self.await_text("#progress", "forklift")
        self.tap("#empty")
        self.await_text("#notice", "b-05-01 is on your route")
        self.assertEqual(self.rows(".ahead .bin"), ["b-05-01"] * 2)
        self.scan("B-05-01\n")
        self.await_text("#progress", "1 of 2")
        self.tap("#done")
        self.await_text("#next-bin", "Done")

    def test_the_best_spare_depends_on_what_is_left(self):
        # H-01-01 is nearer, but the way to the last line passes F-16-01.
        self.plan("Bin,Item,Group,Spare bins\nA-01-01,Pin,0,\n"
                  "A-01-01,Bolt,1,N-01-01 | H-01-01 | F-16-01\nF-18-01,Nut,2,")
        self.tap("#done")
        self.tap("#empty")
        self.await_text("#notice", "F-16-01 is on your route")
        self.assertEqual(self.texts("#next-bin, #next-spare"),
                         ["F-16-01", "Spare bin: A-01-01 is empty"])
        for spare in ["H-01-01", "N-01-01"]:
            self.tap("#empty")
            self.await_text("#notice", f"{spare} is on your route")
        self.tap("#empty")
        self.await_text("#notice", "N-01-01 is empty. There is no spare bin left")
        self.assertEqual(self.rows(".blocked .remark, .blocked .about"), ["Empty", "Bolt"])
        self.tap("#undo")
        self.await_route()
        self.assertEqual([self.texts("#next-bin"), self.rows(".blocked")], [["N-01-01"], []])

    def test_a_spare_stands_in_only_while_the_own_bin_is_cut_off(self):
        self.plan("Bin,Item,Spare bins\nF-15-01,Bolt,D-02-01 | B-02-01 | C-02-01")
        self.assertEqual(self.texts("#next-bin"), ["F-15-01"])
        self.edit("--close", "edge:aisle F", "B-02-01")
        self.await_text("#notice", "F-15-01 cannot be reached. C-02-01 is on your route instead.")
        self.look("spare", "#notice", "#next-spare")
        self.edit("--close", "C-02-01", "D-02-01")
        self.await_text("#notice", "No spare bin can be reached.")
        self.edit("--clear")
        self.await_text("#notice", "F-15-01 is back on your route.")
        self.assertEqual(self.texts("#next-bin, #next-spare"), ["F-15-01"])

    def test_without_a_connection_a_spare_is_offered_and_later_bettered(self):
        self.plan("Bin,Item,Spare bins\nA-02-01,Bolt,H-19-01 | A-01-01")
        self.server.stop()
        self.tap("#empty")
        self.assertEqual(self.texts("#next-bin"), ["H-19-01"])
        self.server.start()
        self.await_text("#next-bin", "A-01-01")


if __name__ == "__main__":
    unittest.main()
