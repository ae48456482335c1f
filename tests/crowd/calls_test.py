"""PlanMoves, avoidance, Raycast, RandomPlaces and Flee on a real server, and their commands."""
import json
import math
import unittest

from signpost.v1.path_service_pb2 import (OUTCOME_ARRIVED, OUTCOME_FOUND, OUTCOME_OVERLAPPING,
                                          OUTCOME_UNKNOWN_GOAL, OUTCOME_UNKNOWN_START)

from client import Code, OpsTest
from harness import Server

HALL = {"grid": {"rows": ["." * 12] * 6}, "profiles": [{"name": "tank", "width": 2}]}


def at(x, y):
    return {"position": {"x": x, "y": y}}


class Calls(OpsTest):
    def setUp(self):
        self.server = self.own(Server("--demo"))
        self.stub = self.client(self.server)
        self.stub.serve("m", HALL)

    def test_a_tank_and_a_soldier_pass_in_an_edited_fork(self):
        self.stub.call("ForkMap", map="m", fork="f")
        self.stub.call("EditMap", map="f", edits=[{"node": at(6, 0), "closed": True}])
        request = {"map": "f", "nodes": [12, 22], "goals": [22, 12], "profiles": ["tank", ""]}
        for _ in range(20):
            reply = self.stub.call("PlanMoves", **request)
            tank, soldier = reply.next_ids
            self.assertNotIn(soldier - tank, [0, 1, 12, 13])
            request.update(nodes=[tank, soldier], priorities=list(reply.priorities))
        self.assertEqual(reply.outcomes, [OUTCOME_ARRIVED] * 2)
        self.assert_fails(Code.INVALID_ARGUMENT, "tnak", lambda: self.stub.call(
            "PlanMoves", **{**request, "profiles": ["tnak", ""]}))
        self.assert_fails(Code.INVALID_ARGUMENT, "as many priorities", lambda: self.stub.call(
            "PlanMoves", **{**request, "priorities": [1]}))

    def test_a_stream_gives_the_same_moves_and_odd_agents_an_outcome(self):
        request = {"map": "m", "nodes": [0, 30, 30, -5, 40], "goals": [11, 1, 2, 3, 999]}
        reply = self.stub.call("PlanMoves", **request)
        self.assertEqual(reply.outcomes, [OUTCOME_FOUND, OUTCOME_OVERLAPPING, OUTCOME_OVERLAPPING,
                                          OUTCOME_UNKNOWN_START, OUTCOME_UNKNOWN_GOAL])
        self.assertEqual(reply.next_ids[3:], [-5, 40])
        batches = iter([self.stub.request("StreamBatches", moves=request)])
        streamed, = self.stub.stub("StreamBatches")(batches, **self.stub.terms)
        self.assertEqual(streamed.moves, reply)

    def test_bodies_pass_on_a_grid_that_lies_turned_in_the_world(self):
        frame = {"x": 100, "y": 50, "yaw": 1, "resolution": 0.05}
        self.stub.serve("ros", {"grid": {"rows": ["." * 60] * 30, "frame": frame}})
        ends = [self.stub.call("GetNode", map="ros", node={"id": id}).node.position
                for id in [905, 954]]
        places = [[end.x, end.y, 0] for end in ends]
        request = {"map": "ros", "radii": [0.1], "max_speeds": [0.5],
                   "goal_positions": places[1] + places[0]}
        for _ in range(90):
            reply = self.stub.call("Steer", **request, positions=places[0] + places[1])
            request["velocities"] = list(reply.velocities)
            places = [[place[axis] + 0.1 * reply.velocities[3 * i + axis] for axis in range(3)]
                      for i, place in enumerate(places)]
            self.assertGreaterEqual(math.dist(*places), 0.2)
        self.assertEqual(reply.outcomes, [OUTCOME_ARRIVED] * 2)
        self.assert_fails(Code.INVALID_ARGUMENT, "as many max_speeds", lambda: self.stub.call(
            "Steer", map="m", positions=[0, 0, 0], goals=[1], radii=[0.4]))

    def test_a_body_climbs_a_ladder(self):
        place, request = [56, 41, 0], {}
        for _ in range(100):
            reply = self.stub.call("Steer", map="demo-canyon", positions=place, radii=[0.5],
                                   goal_positions=[56, 32, 5], max_speeds=[3], **request)
            place = [at + 0.1 * by for at, by in zip(place, reply.velocities)]
            request = {"velocities": list(reply.velocities), "last_next_ids": list(reply.next_ids)}
        self.assertEqual(reply.outcomes, [OUTCOME_ARRIVED])

    def test_what_an_ai_asks(self):
        rays = self.stub.call("Raycast", map="m", starts=[0, 0, 0, 0, 0, 0, "NaN", 0, 0],
                              ends=[11, 5, 0, 99, 0, 0, 1, 1, 0])
        self.assertEqual((rays.clear, rays.unknown), ([True, False, False], [2]))
        self.assertAlmostEqual(rays.points[3], 11.5, places=3)
        places = self.stub.call("RandomPlaces", map="m", start=at(0, 0), max_cost=1, count=99)
        self.assertEqual((set(places.node_ids), len(places.points)), ({0, 1, 12}, 297))
        flight = self.stub.call("Flee", map="m", start=at(5, 0), threats=[at(3, 0)], max_cost=4)
        self.assertEqual((flight.cost, flight.node_ids[-1]), (4, 9))
        lost = self.stub.call("Flee", map="demo-level", start={"name": "spawn"}, max_cost=99,
                              threats=[{"name": "flga"}])
        self.assertIn('did you mean "flag"', lost.detail)

    def test_the_commands(self):
        def output(command):
            return self.server.cli(*command.split()).stdout

        self.assertRegex(output("moves m --from 0,0 3,0 --to 3,0 0,0 --steps 9"),
                         r"3 arrived +0 arrived\n$")
        self.assertIn("Stopped at (11.499", output("raycast m 0,0 99,0"))
        self.assertEqual(output("random demo-canyon camp --max-cost 9 --count 5").count("\n"), 5)
        self.assertIn("Run to (9, 0, 0), at cost 4", output("flee m 5,0 3,0 --max-cost 4"))
        steered = json.loads(output("steer m 1,3 9,3 --radius 0.4 --others 2.5,3 --json"))
        self.assertGreater(abs(steered["velocities"][1]), 0.1)
        for call in ["steer", "batch"]:
            self.assertIn("p99", output(f"bench demo-canyon --call {call} --duration 1s"))


if __name__ == "__main__":
    unittest.main()
