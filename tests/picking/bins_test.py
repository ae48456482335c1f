"""A layout's bins and cross-aisles, in every call."""
import json
import math
import unittest

from client import OpsTest
from harness import Server
from signpost.v1 import path_service_pb2 as paths

LAYOUT = """code: "%s"
blocks:
  - {aisles: %s, aisle_pitch: 4, bays: 24, bay_pitch: 1.2, levels: 4, cross_aisles_after: [%s]}
depots: [{name: packing, at: [0, -4]}]
"""
GUIDE = LAYOUT % ("A-01-03", "A-F", "12")
PACKING = {"name": "packing"}
CLOSED = {"name": "C-05-04"}
NEIGHBOUR = {"name": "C-05-03"}


class BinsTest(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.api = self.client(self.server)
        self.api.serve("m", GUIDE)

    def call(self, name, **fields):
        return self.api.call(name, map="m", **fields)

    def cost(self, start, goal):
        ran = self.server.cli("matrix", "m", "--from", start, "--to", goal, "--json")
        return round(float(json.loads(ran.stdout)["costs"][0]), 2)

    def test_a_closed_bin_leaves_the_walkway_and_its_neighbours_open(self):
        self.server.cli("edit", "m", "--close", "c0504")
        self.server.stop()
        self.server.start()
        self.api = self.client(self.server)
        self.assertEqual([edit.node.name for edit in self.call("ListEdits").edits], ["C-05-04"])
        self.assertEqual(self.cost("C-04-01", "C-06-01"), 2.4)
        self.assertEqual(self.cost("C-04-01", "C-05-03"), 1.2)
        self.assertEqual(self.cost("C-05-04", "C-04-01"), 1.2)
        self.assertEqual(self.cost("C-04-01", "C-05-04"), math.inf)
        self.server.cli("edit", "m", "--open", "C-05-04")
        self.assertEqual(self.cost("C-04-01", "C-05-04"), 1.2)

    def test_a_closed_bin_is_unreachable_in_every_call(self):
        self.server.cli("edit", "m", "--close", "C-05-04")
        for start in [PACKING, NEIGHBOUR]:
            for name in ["FullPath", "NextHop", "Search"]:
                self.assertEqual(self.call(name, start=start, goal=CLOSED).outcome,
                                 paths.OUTCOME_UNREACHABLE, name)
        partial = self.call("FullPath", start=PACKING, goal=CLOSED, allow_partial=True)
        self.assertEqual(partial.outcome, paths.OUTCOME_PARTIAL)
        batch = self.call("BatchNextHop", start_places=[PACKING] * 2,
                          goal_places=[CLOSED, NEIGHBOUR])
        self.assertEqual(list(batch.outcomes), [paths.OUTCOME_UNREACHABLE, paths.OUTCOME_FOUND])
        nearest = self.call("NearestGoal", start=PACKING, goals=[CLOSED])
        self.assertEqual(nearest.outcome, paths.OUTCOME_UNREACHABLE)
        self.assertFalse(nearest.unknown_goals)
        field = self.call("FlowField", goals=[CLOSED])
        self.assertEqual({cost for chunk in field for cost in chunk.costs}, {math.inf})
        self.assertFalse(self.call("ClosestNode", position={"x": 1}, must_reach=CLOSED).matches)
        self.assertTrue(self.call("GetNode", node=CLOSED).closed)
        self.assertFalse(self.call("GetNode", node=NEIGHBOUR).closed)
        self.assertEqual(self.server.cli("steer", "m", "0,0", "C-05-04").stdout, "unreachable\n")

    def test_a_tour_names_a_closed_bin(self):
        self.server.cli("edit", "m", "--close", "C-05-04")
        stops = [{"place": CLOSED}, {"place": NEIGHBOUR}]
        tour = self.call("PlanTour", start=PACKING, stops=stops)
        self.assertEqual(tour.outcome, paths.OUTCOME_UNREACHABLE)
        self.assertEqual(tour.detail, 'stops[0]: "C-05-04" is closed')
        tour = self.call("PlanTour", start=PACKING, stops=stops, allow_partial=True)
        self.assertEqual((tour.outcome, list(tour.order)), (paths.OUTCOME_PARTIAL, [1]))
        self.assertEqual(self.call("PlanTour", start=PACKING, end=CLOSED).outcome,
                         paths.OUTCOME_UNREACHABLE)

    def test_a_code_need_not_be_spelt_exactly(self):
        for code in ["f-20-01", "F-20-01\u00a0", "F2001"]:
            self.assertEqual(self.cost("packing", code), self.cost("packing", "F-20-01"))
            self.server.cli("tour", "m", self.server.write("list.txt", code + "\n"))

    def test_a_code_of_digits_is_not_taken_for_an_id(self):
        self.api.serve("m", LAYOUT % ("{aisle:2}{bay:2}{level:2}", "12", ""))
        self.assertEqual(self.cost("packing", "110203"), 47.8)
        self.assertEqual(self.cost("packing", "010203"), 7.8)
        self.server.cli("edit", "m", "--close", "110203")
        self.assertEqual(self.cost("packing", "110203"), math.inf)
        self.assertEqual(self.cost("packing", "110204"), 47.8)

    def test_a_closure_stays_on_its_cross_aisle(self):
        self.server.cli("edit", "m", "--close", "edge:cross 1")
        self.api.serve("m", LAYOUT % ("A-01-03", "A-F", "6, 12"))
        self.assertEqual([edit.edge_name for edit in self.call("ListEdits").edits], ["cross 2"])
        self.assertEqual(self.cost("A-06-01", "B-06-01"), 9.2)
        self.assertGreater(self.cost("A-12-01", "B-12-01"), 20)

    def test_an_upload_can_leave_out_rows_that_are_in_no_rack(self):
        files = [self.server.write("hall.yaml", GUIDE),
                 self.server.write("bins.csv", "Bin\nA-01-01\nGR-ZONE\nSCRAP\n")]
        refused = self.server.cli("upload", "m", *files, check=False)
        self.assertIn('"SCRAP" (line 4)', refused.stderr)
        self.server.cli("upload", "m", *files, "--non-rack-bins", "skip")
        self.assertEqual(self.call("GetMap").map.alias_count, 1)


if __name__ == "__main__":
    unittest.main()
