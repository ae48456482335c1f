"""PlanWave, and the wave command, from a WMS's exports to each cart's list."""
import collections
import csv
import datetime
import io
import os
import unittest
from xml.etree import ElementTree

import openpyxl

from client import Code, OpsTest, code_of
from harness import SOURCE, Server
from signpost.v1 import path_service_pb2 as paths

HALL = """code: A-01-03
blocks:
  - {aisles: A-F, aisle_pitch: 4, bays: 24, bay_pitch: 1, levels: 4}
depots: [{name: packing, at: A front}]
profiles: [{name: trolley, speed: 2}]
"""
ROUND_TRIP = {"map": "m", "start": {"name": "packing"}, "round_trip": True}
EXAMPLES = SOURCE + "/client_examples/warehouse/"


def stop(*bins, **more):
    return {"place": {"name": bins[0]}, "alternatives": [{"name": b} for b in bins[1:]], **more}


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


class WavesTest(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.api = self.client(self.server)
        self.api.serve("m", HALL)

    def wave(self, orders, stock=None, *flags, check=True):
        files = [self.server.write("orders.csv", orders)]
        if stock:
            files += ["--stock", self.server.write("stock.csv", stock)]
        return self.server.cli("wave", "m", *files, "--csv", *flags, check=check)

    def refusal(self, *arguments):
        ran = self.wave(*arguments, check=False)
        self.assertEqual((ran.returncode, ran.stdout), (1, ""))
        return ran.stderr

    def test_a_tour_chooses_among_open_alternatives_and_takes_its_time(self):
        stops = [stop("F-20-01", "A-02-01", "A-02-02", "Z-9", id="x"), stop("A-01-01", id="y")]
        self.server.cli("edit", "m", "--close", "A-02-01")
        tour = self.api.call("PlanTour", stops=stops, profile="trolley", pick_time="10s",
                             **ROUND_TRIP)
        self.assertEqual((tour.outcome, list(tour.chosen)), (paths.OUTCOME_FOUND, [2, 0]))
        self.assertEqual(list(tour.ids), [stops[i]["id"] for i in tour.order])
        self.assertTrue(tour.proven_optimal)
        self.assertEqual(tour.duration.ToMilliseconds(), 1000 * (tour.cost / 2 + 20))
        self.assertIn('stops[0].alternatives[2]: no node is named "Z-9"',
                      tour.unknown_places[0].detail)
        self.assertFalse(self.api.call("PlanTour", stops=stops, **ROUND_TRIP).HasField("duration"))
        self.assertEqual(
            code_of(lambda: self.api.call("PlanTour", stops=[stop(*["A-01-01"] * 66)],
                                          **ROUND_TRIP)), Code.RESOURCE_EXHAUSTED)

    def test_a_wave_puts_neighbours_on_one_cart_and_names_what_fits_none(self):
        orders = [{"id": f"o{i}", "stops": [stop(bin)], "weight": 4}
                  for i, bin in enumerate(["A-20-01", "F-20-01", "A-21-01", "F-21-01"])]
        wave = self.api.call("PlanWave", orders=orders, max_weight=8, **ROUND_TRIP)
        self.assertEqual([list(cart.order_ids) for cart in wave.carts],
                         [["o0", "o2"], ["o1", "o3"]])
        self.assertEqual(wave.saving, wave.first_come_cost - wave.cost)
        self.assertGreater(wave.saving, 0)

        orders[1]["weight"] = 9
        wave = self.api.call("PlanWave", orders=orders, max_weight=8, **ROUND_TRIP)
        self.assertEqual((wave.outcome, len(wave.carts)), (paths.OUTCOME_UNREACHABLE, 0))
        self.assertIn('order "o1" fits no cart', wave.detail)
        wave = self.api.call("PlanWave", orders=orders, max_weight=8, allow_partial=True,
                             time_limit="0s", **ROUND_TRIP)
        self.assertEqual((wave.outcome, wave.stopped_early), (paths.OUTCOME_PARTIAL, True))
        self.assertEqual(sorted(order for cart in wave.carts for order in cart.orders), [0, 2, 3])
        for wrong in [{"max_orders": -1}, {"max_weight": "NaN"}, {"orders": [{"id": "empty"}]},
                      {"pick_time": "1s"}, {"stock": [{"item": "x"}]}]:
            self.assertEqual(code_of(lambda: self.api.call("PlanWave", **ROUND_TRIP, **wrong)),
                             Code.INVALID_ARGUMENT, wrong)

    def test_no_bin_gives_more_than_it_has(self):
        orders = "Order;Item No.;Qty\n" + "".join(f"{n};x;2,5\n" for n in range(4)) + "9;Y;7\n"
        stock = ("Stock on hand\n\nLocation,SKU,On hand,Reserved,Status\n"
                 "A-01-01,X,3,0,free\nA-01-01,X,3,1,free\nF-24-01,X,50,0,free\n"
                 "A-02-01,X,50,0,Quarantine\nB-01-01,Y,4,0,\nB-02-01,Y,4,0,\nC-01-01,,,,\n")
        rows = rows_of(self.wave(orders, stock, "--max-orders", "1").stdout)
        taken = collections.Counter()
        for row in rows:
            taken[row["Bin"]] += float(row["Qty"].replace(",", "."))
        self.assertEqual((taken["A-01-01"], taken["F-24-01"]), (5, 5))
        self.assertEqual(sorted([taken["B-01-01"], taken["B-02-01"]]), [3, 4])
        self.assertEqual({row["Spare bins"] for row in rows if row["Bin"] == "A-01-01"},
                         {"F-24-01"})
        self.assertEqual([row["Listed Qty"] for row in rows if row["Order"] == "9"], ["7", "7"])

        short = orders + "10;Y;2\n11;Z;1\n"
        told = self.refusal(short, stock)
        self.assertIn('orders.csv:7: "Y" is short: 2 wanted, and 1 left', told)
        self.assertIn('orders.csv:8: the stock list has none of "Z"', told)
        rows = rows_of(self.wave(short, stock, "--skip").stdout)
        self.assertEqual([row["Qty"] for row in rows if row["Order"] == "10"], ["1"])

    def test_doubtful_tables_get_a_question(self):
        orders = "Order,SKU,Qty,Weight,UoM\n1,X,1,2,CASE\n2,X,3,2,CASE\n"
        stock = "Bin,SKU,Qty\nA-01-01,X,9\n"
        self.assertIn("--column unit-weight=", self.refusal(orders, stock, "--max-weight", "7"))
        rows = rows_of(
            self.wave(orders, stock, "--max-weight", "7", "--column", "unit-weight=Weight").stdout)
        self.assertEqual([row["Cart"] for row in rows], ["1", "2"])
        self.assertIn("give a stock list with --stock", self.refusal(orders))
        self.assertIn('counts it in "EA"',
                      self.refusal(orders, "Bin,SKU,Qty,UoM\nA-01-01,X,9,EA\n"))
        self.assertIn('is "Soll" the quantity', self.refusal(orders, "Bin,SKU,Soll\nA-01-01,X,9\n"))
        self.assertIn("--stock-column bin=", self.refusal(orders, "Fach,SKU,Qty\nA-01-01,X,9\n"))
        self.assertIn("orders.csv:3: Order is empty",
                      self.refusal("Order,Bin\n1,A-01-01\n,A-02-01\n"))

    def test_a_line_gets_only_its_own_article(self):
        orders = ("Order,SKU,Item,Variant,Lot,Qty\n1,007,Shirt,RED,,1\n2,007,Shirt,RED,L2,1\n"
                  "3,XL,Shirt,,,1\n")
        stock = ("Bin,SKU,Item,Variant Code,Lot No.,Qty\nA-01-01,7,Shirt,BLUE,L1,9\n"
                 "a-02-01,7,Shirt,RED,L2,9\nF-20-01,7,Shirt,RED,L1,9\nZ-9,7,Shirt,RED,L1,9\n"
                 "A-03-01,M,Shirt,,,9\n")
        ran = self.wave(orders, stock, "--skip")
        self.assertEqual(sorted((row["Order"], row["Bin"]) for row in rows_of(ran.stdout)),
                         [("1", "F-20-01"), ("2", "A-02-01")])
        self.assertNotIn("Z-9", ran.stdout)
        self.assertIn('none of "XL"', ran.stderr)
        self.assertIn("a column of SKUs", self.refusal("Order,Item,Variant,Qty\n1,Shirt,,1\n",
                                                       stock + "A-04-01,S,Shirt,,,9\n"))

    def test_stock_that_may_be_out_of_use_gets_a_question(self):
        orders = "Order,SKU,Qty\n1,X,5\n"
        for title, near, far, flag in [("Blocked Qty", 4, 0, "reserved=Blocked Qty"),
                                       ("Block Movement", "Out", "", "blocked=Block Movement"),
                                       ("Blocked", 4, 0, "blocked=Blocked"),
                                       ("Warehouse", "W1", "W2", None)]:
            stock = f"Bin,SKU,Qty,{title}\nA-01-01,X,6,{near}\nF-20-01,X,6,{far}\n"
            self.assertIn("--stock-column", self.refusal(orders, stock))
            if flag:
                rows = rows_of(self.wave(orders, stock, "--stock-column", flag).stdout)
                self.assertEqual([row["Bin"] for row in rows], ["F-20-01"])

    def test_a_carts_list_reads_as_it_was_planned(self):
        orders = ("Beleg;Location Code;SKU;Quantity;Rest;Group;Tote;Status\n"
                  "A;WHITE;X;10;2,000;2;2;open\nA;WHITE;X;10;1,5;1;;open\n"
                  "B;WHITE;X;10;3;1;;open\nC;WHITE;X;10;3;1;;Cancelled\n")
        text = self.wave(orders, "Bin,SKU,Qty\nA-01-01,X,9\n", "--column", "order=Beleg",
                         "--column", "quantity=Rest", "--column", "group=",
                         "--profile", "trolley").stdout
        picks = self.api.call("ReadPickList", text=text).picks
        self.assertEqual(
            sorted((pick.order, pick.quantity, pick.tote, pick.bin, pick.group) for pick in picks),
            [("A", "1.5", "2", "A-01-01", 0), ("A", "2", "2", "A-01-01", 0),
             ("B", "3", "1", "A-01-01", 0)])
        self.assertEqual({(row["Location Code"], row["Moving as"]) for row in rows_of(text)},
                         {("WHITE", "trolley")})
        text = self.wave("Order,Bin,Qty,Qty Picked\n1,A-01-01,9,9\n2,A-01-01,9,2\n").stdout
        self.assertEqual([(row["Order"], row["Qty"]) for row in rows_of(text)], [("2", "7")])

    def test_shared_bins_do_not_shrink_a_cart_and_lines_are_not_split_for_nothing(self):
        bins = [f"{aisle}-{bay:02}-01" for aisle in "ABC" for bay in range(1, 22)]
        wave = self.api.call("PlanWave", orders=[{"stops": [stop(*bins)]}] * 100, time_limit="0s",
                             **ROUND_TRIP)
        self.assertEqual(len(wave.carts), 1)
        rows = rows_of(self.wave("Order,SKU,Qty\n1,X,5\n2,X,10\n",
                                 "Bin,SKU,Qty\nA-01-01,X,10\nB-01-01,X,5\n").stdout)
        self.assertEqual(len(rows), 2)

    def test_every_column_is_carried_and_stays_text(self):
        book = openpyxl.Workbook()
        book.active.append(["Order", "Location", "Tote", "Note", "Ship by", "Walk"])
        for order, bin, note in [("007", "A-03-01", "@SUM(A1)"), ("8", "A-03-02", 'a "b", ü'),
                                 ("9", "A-03-01", "01-02-03")]:
            book.active.append([order, bin, "T" + order, note, datetime.date(2025, 3, 14), "-x"])
        book.save(self.server.path("orders.xlsx"))
        for command in ["wave", "tour"]:
            text = self.server.cli(command, "m", self.server.path("orders.xlsx"), "--csv").stdout
            rows = rows_of(text)
            self.assertEqual(
                sorted((row["Order"], row["Tote"], row["Note"]) for row in rows),
                [("'007", "T007", "'@SUM(A1)"), ("8", "T8", 'a "b", ü'), ("9", "T9", "'01-02-03")])
            self.assertEqual({(row["Ship by"], row["Listed Walk"]) for row in rows},
                             {("2025-03-14", "'-x")})
            self.assertNotEqual(rows[1]["Location"], "A-03-02")  # One bin's rows are neighbours.
            picks = self.api.call("ReadPickList", text=text).picks
            self.assertEqual(sorted((pick.order, pick.cells[0].text) for pick in picks),
                             [("007", "@SUM(A1)"), ("8", 'a "b", ü'), ("9", "01-02-03")])

    def test_the_demo_goes_from_its_exports_to_lists_and_pictures(self):
        self.server.cli("upload", "demo", EXAMPLES + "layout.yaml")
        folder = self.server.path("carts")
        command = ["wave", "demo", EXAMPLES + "orders.csv", "--stock", EXAMPLES + "stock.csv",
                   "--profile", "trolley", "--out", folder, "--pictures", folder]
        told = self.server.cli(*command).stdout
        self.assertRegex(told, r"20 orders on 3 carts.*\nThat saves .*\nIt takes \d+ min")
        picked, listed_steps, drawn_steps = [], [], []
        for name in os.listdir(folder):
            cart = name[:len("cart-01")]
            with open(os.path.join(folder, name)) as file:
                if name.endswith(".svg"):
                    picture = ElementTree.parse(file).getroot()
                    self.assertTrue(picture.tag.endswith("svg"))
                    for mark in picture.iterfind("{*}text[@class='stop']"):
                        ends = [int(end) for end in mark.text.split("-")]
                        drawn_steps += [(cart, step) for step in range(ends[0], ends[-1] + 1)]
                else:
                    for row in csv.DictReader(file):
                        picked.append((row["Order"], row["SKU"], row["Qty"]))
                        listed_steps.append((cart, int(row["Step"])))
        self.assertCountEqual(drawn_steps, listed_steps)
        self.assertIn("cart-01-floor-1.svg", os.listdir(folder))
        with open(EXAMPLES + "orders.csv") as file:
            self.assertCountEqual(
                picked, [(row["Order"], row["SKU"], row["Qty"]) for row in csv.DictReader(file)])
        self.assertIn("already has", self.server.cli(*command, check=False).stderr)


if __name__ == "__main__":
    unittest.main()
