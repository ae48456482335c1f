"""What a position means, in every call, and how agents get out of closures."""
import math
import struct
import unittest

import grpc

from client import OpsTest
from harness import Server
from signpost.v1 import path_service_pb2 as paths

ROOMS = {"down-west": [0, 0, 0], "down-mid": [10, 0, 0], "down-east": [20, 0, 0],
         "up-west": [0, 0, 3], "up-east": [20, 0, 3]}
FLOORS = {
    "nodes": [{"id": i + 1, "name": name, "position": ROOMS[name]} for i, name in enumerate(ROOMS)],
    "edges": [{"source": 1, "target": 2}, {"source": 2, "target": 3},
              {"source": 3, "target": 5, "name": "ladder"}, {"source": 5, "target": 4}]}
LAYOUT = """code: A-01-03
blocks:
  - {aisles: A-F, aisle_pitch: 4, bays: 24, bay_pitch: 1.2, levels: 4, cross_aisles_after: [12],
     one_way: %s}
depots:
  - {name: packing, at: [0, -4]}
"""


def chain(points, ring=False, one_way=False):
    count = len(points)
    return {"nodes": [{"id": i, "position": list(point)} for i, point in enumerate(points)],
            "edges": [{"source": i, "target": (i + 1) % count, "one_way": one_way}
                      for i in range(count if ring else count - 1)]}


def place(where):
    if isinstance(where, tuple):
        return {"position": dict(zip("xyz", where))}
    return {"name": where} if isinstance(where, str) else {"id": where}


def outcome(value):
    return paths.Outcome.Name(value)[len("OUTCOME_"):].lower()


class PositionsTest(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.api = self.client(self.server)

    def serve(self, content):
        self.api.serve("m", content)

    def close(self, *targets):
        edits = [each if isinstance(each, dict) else {"node": place(each)} for each in targets]
        self.api.call("EditMap", map="m", edits=[{**edit, "closed": True} for edit in edits])

    def ask(self, call, start, goal, **more):
        return self.api.call(call, map="m", start=place(start), goal=place(goal), **more)

    def cost(self, start, goal, **more):
        """The same from FullPath and NextHop; or else their outcome."""
        path = self.ask("FullPath", start, goal, **more)
        more.pop("smooth", None)
        hop = self.ask("NextHop", start, goal, **more)
        self.assertEqual(path.outcome, hop.outcome)
        if path.outcome != paths.OUTCOME_FOUND:
            return outcome(path.outcome)
        self.assertAlmostEqual(path.cost, hop.remaining_cost, delta=path.cost * 1e-4)
        return round(path.cost, 6)

    def steering(self, agent, goal, **more):
        aim = {"goal_positions": [*goal, 0][:3]} if isinstance(goal, tuple) else {"goals": [goal]}
        return self.api.call("Steer", map="m", positions=[*agent, 0][:3], **aim, **more)

    def steer(self, agent, goal, **more):
        """The point to walk to; or else the outcome."""
        reply = self.steering(agent, goal, **more)
        found = reply.outcomes[0] == paths.OUTCOME_FOUND
        return tuple(reply.points) if found else outcome(reply.outcomes[0])

    def test_closed_cells_that_touch_at_a_corner_are_a_wall(self):
        self.serve("......\n" * 6)
        self.close(*[(x + dx, y + dy) for x, y in [(3, 0), (0, 3)]
                     for dx in range(3) for dy in range(3)])
        for start, goal in [((2, 2), (3, 3)), ((0, 0), (5, 5))]:
            self.assertEqual(self.cost(start, goal), "unreachable")
            self.assertEqual(self.cost(start, goal, smooth=True), "unreachable")
            self.assertEqual(self.steer(start, goal, arrive_radius=2), "unreachable")

    def test_a_goal_in_a_closed_or_narrow_cell_is_unreachable(self):
        self.serve(".....#.\n")
        self.close(2, 3, 4)
        self.assertEqual(self.steer((6, 0), (4, 0)), "unreachable")
        self.assertEqual(self.cost((6, 0), (4, 0)), "unreachable")
        self.assertEqual(self.cost((3, 0), (2, 0)), "unreachable")
        self.serve({"grid": {"rows": [".#..."] * 3}, "profiles": [{"name": "tank", "width": 3}]})
        self.api.call("EditMap", map="m", clear_edits=True)
        self.assertEqual(self.cost((3, 1), (0, 1), profile="tank"), "unreachable")
        self.assertEqual(self.steer((3, 1), (0, 1), profile="tank"), "unreachable")

    def test_every_call_walks_out_of_closed_cells_by_the_nearest_side(self):
        self.serve("." * 10 + "\n")
        self.close(2, 3, 4, 5, 6)
        self.assertEqual(self.cost(3, 0), 3)
        self.assertEqual(self.cost(3, 9), "unreachable")
        self.assertEqual(self.cost(4, 9), 5)
        self.assertEqual(self.cost((3.7, 0), 9), "unreachable")
        self.assertEqual(self.steer((3.2, 0), 0), (2, 0, 0))
        self.assertEqual(self.ask("Search", 3, 0).node_ids, [3, 2, 1, 0])
        call = self.api.call
        hops = call("BatchNextHop", map="m", starts=[3, 5], goals=[0, 9])
        self.assertEqual(hops.next_ids, [2, 6])
        matrix = call("CostMatrix", map="m", starts=[place(3)], goals=[place(i) for i in (0, 2, 9)])
        self.assertEqual(matrix.costs, [3, math.inf, math.inf])
        self.assertEqual(call("Reachable", map="m", start=place(3), max_cost=9).node_ids, [3, 1, 0])
        field = next(call("FlowField", map="m", goals=[place(0)]))
        self.assertEqual(field.next_ids[:6], [0, 0, 1, 2, 3, 5])

    def test_a_position_is_on_its_own_floor_and_counts_its_part_of_the_edge(self):
        self.serve(FLOORS)
        self.assertEqual(self.steer((10, 0, 0), (10, 0, 3), arrive_radius=3.5), (20, 0, 0))
        self.assertEqual(self.cost((9, 0, 3), "up-west"), 9)
        path = self.ask("FullPath", (15, 1, 0), (16, 0, 3), include_edges=True)
        self.assertEqual((path.cost, path.start_distance, path.goal_distance), (12, 1, 0))
        self.assertEqual([round(part.cost, 9) for part in [path.first_part, path.last_part]],
                         [5, 4])
        self.assertEqual([(point.x, point.z) for point in path.line],
                         [(15, 0), (20, 0), (20, 3), (16, 3)])
        nearer_end = self.api.call("GetNode", map="m", node=place((9, 0, 3))).node
        self.assertEqual(nearer_end.name, "up-west")
        self.assertEqual(self.cost((15, 1, 0), "up-west", max_distance=0.9), "unknown_start")
        self.assertEqual(self.cost("up-west", (5, 0, 4), max_vertical_distance=0.5), "unknown_goal")
        self.assertEqual(self.steer((0, 0), (15, 1), max_distance=0.9), "unknown_goal")

    def test_two_positions_on_one_edge_have_not_arrived(self):
        self.serve(chain([(0, 0), (100, 0), (100, 100), (0, 100)], ring=True, one_way=True))
        self.assertEqual(self.cost((40, 0), (20, 0)), 380)
        self.assertEqual(self.cost((20, 0), (40, 0)), 20)
        self.assertEqual(self.cost((20, 3), (20, -3)), 0)
        self.assertEqual(self.cost((20, -3), (20, -3)), "arrived")
        self.assertEqual(self.steer((40, 0), (20, 0)), (100, 0, 0))
        self.assertEqual(self.steer((0, 0), (20, 0)), (20, 0, 0))
        last = self.ask("NextHop", 0, (20, 0)).next
        self.assertEqual((last.HasField("id"), last.position.x), (False, 20))
        ends = {"start_places": [place((40, 0))], "goal_places": [place((20, 0))]}
        for reply in [self.api.call("BatchNextHop", map="m", **ends).outcomes[0],
                      self.ask("Search", (40, 0), (20, 0)).outcome,
                      self.api.call("NearestGoal", map="m", start=place((40, 0)),
                                    goals=[place((20, 0))]).outcome]:
            self.assertEqual(outcome(reply), "found")

    def test_agents_deep_in_a_large_closure_make_for_its_nearest_side(self):
        self.serve({"grid": {"rows": ["." * 80] * 80}})
        self.close(*[y * 80 + x for x in range(10, 70) for y in range(10, 70)])
        self.assertEqual(self.steer((30, 40), (79, 40)), (29, 40, 0))
        self.assertEqual(self.steer((40, 50), (40, 0)), (40, 51, 0))
        self.assertEqual(self.cost((30, 40), (0, 40)), 30)

    def test_a_goal_beside_the_edges_is_walked_to(self):
        self.serve(chain([(0, 0), (20, 0)]))
        for call in ("NextHop", "FullPath"):
            self.assertEqual(outcome(self.ask(call, (10, 0), (10, 15)).outcome), "found")
        self.assertEqual(self.steer((3, 0), (10, 15)), (10, 0, 0))
        self.assertEqual(self.steer((10, 0), (10, 15)), (10, 15, 0))
        self.assertEqual(self.steer((10.1, 7), (10, 15)), (10, 15, 0))
        self.assertEqual(self.steer((10, 14.9), (10, 15), arrive_radius=0.2), "arrived")

    def test_a_bridge_takes_nobody_out_of_a_room_that_it_crosses(self):
        self.serve({"grid": {"rows": [".#.#."]}, "edges": [{"source": 0, "target": 4}]})
        self.assertEqual(self.steer((2, 0), (4, 0)), "unreachable")
        self.assertEqual(self.steer((2, 0), (4, 0), last_next_ids=[4]), (4, 0, 0))

    def test_single_precision_is_enough_on_a_grid_with_a_frame(self):
        frame = {"x": 1000, "y": 1000, "resolution": 0.05}
        self.serve({"grid": {"rows": ["." * 400] * 20, "frame": frame}})
        single = struct.unpack("2f", struct.pack("2f", 1000.525, 999.975))
        reply = self.steering(single, (1000.025, 999.975))
        self.assertAlmostEqual(reply.points[0], 1000.475)

    def test_the_end_of_a_one_way_aisle_is_no_closure(self):
        self.serve({
            "nodes": [{"id": 0, "position": [0, 0]}, {"id": 1, "position": [9, 0]}],
            "edges": [{"source": 0, "target": 1, "one_way": True, "name": "aisle 1"}]})
        self.assertEqual(outcome(self.ask("FullPath", (9, 0), (0, 0)).outcome), "unreachable")

    def test_nobody_passes_a_locked_door(self):
        level = chain([(0, 0), (10, 0), (20, 0), (30, 0), (40, 0)])
        for edge in level["edges"][1:3]:
            edge["name"] = "door"
        self.serve(level)
        self.close({"edge_name": "door"})
        self.assertEqual(self.cost(2, 0), "unreachable")
        self.assertEqual(self.cost((13, 0), 0), 13)
        self.assertEqual(self.cost((13, 0), 2), "unreachable")
        self.assertEqual(self.cost(0, (13, 0)), "unreachable")
        self.api.call("EditMap", map="m", clear_edits=True)
        self.close(2)
        self.assertEqual(self.cost((19, 0), 4), "unreachable")
        self.assertEqual(self.cost(0, (19, 0)), 19)
        self.assertEqual(self.steer((19, 0), 4, arrive_radius=2, last_next_ids=[2]), "unreachable")

    def test_a_position_far_outside_is_unknown_unless_allowed(self):
        self.serve({"geographic": True, **chain([(10, 50), (10.01, 50)])})
        path = self.ask("FullPath", (50, 10), (50, 10.01))
        self.assertEqual(outcome(path.outcome), "unknown_start")
        self.assertIn("outside the map", path.detail)
        self.assertGreater(self.ask("NextHop", (50, 10), 1, max_distance=1e7).start_distance, 5e6)
        self.assertEqual(len(self.api.call("ClosestNode", map="m", **place((50, 10))).matches), 1)
        self.serve("....\n" * 4)
        self.assertEqual(self.steer((1, 1, -100000), 0), "unknown_start")
        self.serve(chain([(0, 0)]))
        self.assertEqual(self.steer((500, 0), 0), (0, 0, 0))

    def test_snapping_stays_this_side_of_a_wall(self):
        self.serve({"nodes": [{"id": i, "position": position} for i, position in enumerate(
                        [[-10, 0], [10, 0], [0, 8], [12, 8]])],
                    "link": {"radius": 20, "eye_height": 1,
                             "mesh_obj": "v -20 1 0\nv 9 1 0\nv 9 1 3\nv -20 1 3\nf 1 2 3 4"}})
        self.assertEqual(self.steer((-8, 2), 0), (12, 8, 0))
        self.assertEqual(self.ask("FullPath", (-8, 2), 0).node_ids, [2, 3, 1, 0])

    def test_waypoints_answer_positions_as_the_smooth_path_does(self):
        self.serve({"grid": {"rows": ["......."] * 2 + ["...#..."] * 3},
                    "waypoints": {"agent_width": 1}})
        for start, goal in [((0, 4), (6, 4)), ((4, 1), (6, 4)), ((2, 4), (4, 4))]:
            smooth = self.ask("FullPath", start, goal, smooth=True)
            self.assertEqual(self.cost(start, goal), round(smooth.cost, 6))
            self.assertEqual(self.steer(start, goal), (smooth.line[1].x, smooth.line[1].y, 0))
        self.assertEqual(self.cost((2, 4), (4, 4)), 8)
        goals = [place((4, 4)), place((1, 4))]
        matrix = self.api.call("CostMatrix", map="m", starts=[place((2, 4))], goals=goals)
        self.assertEqual(list(matrix.costs), [8, 1])
        nearest = self.api.call("NearestGoal", map="m", start=place((2, 4)), goals=goals)
        self.assertEqual((nearest.matches[0].index, nearest.matches[0].cost), (1, 1))

    def test_waypoints_refuse_what_they_cannot_answer(self):
        door = {"grid": {"rows": ["...#...", ".......", "...#..."]},
                "waypoints": {"agent_width": 1}}
        with self.assertRaisesRegex(grpc.RpcError, "waypoints are for an agent 1 wide"):
            self.serve({**door, "profiles": [{"name": "big", "width": 3}]})
        self.serve(door)
        with self.assertRaisesRegex(grpc.RpcError, "is no waypoint"):
            self.close((0, 1))

    def test_agents_cut_off_by_a_gate_need_no_search(self):
        rows = ["." * 200 + ("." if y == 200 else "#") + "." * 199 for y in range(400)]
        self.serve({"grid": {"rows": rows}, "waypoints": {"agent_width": 1},
                    "nodes": [{"id": 200 * 400 + 200, "name": "gate"}]})
        self.close("gate")
        # A search of the floor for each would take minutes.
        reply = self.api.call("Steer", map="m", positions=[9, 9, 0] * 2000,
                              goal_positions=[390, 9, 0] * 2000)
        self.assertEqual({outcome(each) for each in reply.outcomes}, {"unreachable"})

    def test_steer_tells_of_the_tags_ahead(self):
        self.serve("3\n0 0 0,1,stand,,,\n50 0 0,0 2,climb,,,\n50 0 100,1,climb,,,\n")
        link, = self.steering((50, 0, 0), 2).links
        self.assertEqual((link.tags, link.node_tags), (["climb"], ["climb"]))

    def test_tolerances_do_not_grow_with_the_distance_from_the_origin(self):
        x, y = 500000, 5400000
        self.serve(chain([(x, y), (x + 100, y), (x + 100, y + 3), (x, y + 3)]))
        self.assertEqual(self.steer((x, y), 3), (x + 100, y, 0))

    def test_a_picker_leaves_a_closed_aisle_by_its_nearer_end(self):
        for flow in ["no", "alternate"]:
            self.serve(LAYOUT % flow)
            self.close({"edge_name": "aisle C"})
            stops = [{"place": place(code)} for code in ["A-05-01", "C-01-01", "E-20-01"]]
            tour = self.api.call("PlanTour", map="m", start=place("C-02-01"), stops=stops,
                                 round_trip=True, allow_partial=True, include_names=True)
            self.assertEqual([problem.index for problem in tour.problems], [1])
            self.assertEqual(tour.legs[0].names[:3], ["C bay 2", "C bay 1", "C front"])
            self.assertEqual(tour.legs[-1].names[-1], "C front")
            self.assertAlmostEqual(tour.cost, sum(leg.cost for leg in tour.legs))
            self.assertEqual(self.steer((8, 4.1), tour.legs[0].node_ids[-1])[:2], (8, 3.8))

    def test_a_quick_call_that_turns_out_large_is_still_answered(self):
        ring = [(1000 * math.cos(i / 6400), 1000 * math.sin(i / 6400)) for i in range(40000)]
        self.serve(chain(ring))
        # From the middle, every edge is as near as any other.
        reply = self.api.call("Steer", map="m", positions=[0, 0, 0] * 20, goals=[0] * 20)
        self.assertEqual([outcome(each) for each in reply.outcomes], ["found"] * 20)
        path = self.ask("FullPath", 0, 39999, include_positions=True)
        self.assertEqual(len(path.positions), 40000)


if __name__ == "__main__":
    unittest.main()
