"""Surfaces on a real server: baking, every call, obstacles in forks, the store and replicas."""
import json
import math
import unittest

from client import METHODS, Code, OpsTest, code_of
from harness import Postgres, Server, eventually

FOUND, ARRIVED, UNREACHABLE, PARTIAL = 1, 2, 3, 4
CANYON = "demo-canyon"
# An L, whose inner corner is (2, 2).
BEND = {"polygons": [{"points": [[0, 0], [8, 0], [8, 2], [2, 2], [2, 8], [0, 8]]}],
        "nodes": [{"name": "east", "position": [6, 1]}, {"name": "north", "position": [1, 6]}]}
ROUND_THE_BEND = 2 * math.hypot(4, 1)


def at(x, y, z=0):
    return {"position": {"x": x, "y": y, "z": z}}


def field(side):
    """An OBJ file of one square, whose bake takes the longer the larger it is."""
    return f"v 0 0 0\nv {side} 0 0\nv {side} {side} 1\nv 0 {side} 0\nf 1 2 3 4\n"


def bake(client, name, obj):
    part = METHODS["UploadMap"].request
    parts = [part(header={"map": name, "up_axis": "UP_AXIS_Z"}),
             part(file={"name": "level.obj", "data": obj.encode()})]
    return client.stub("UploadMap").future(iter(parts), **client.terms)


def round_the_bend(client, name="m", **more):
    return client.call("FullPath", map=name, start={"name": "east"}, goal=at(1, 6), **more)


class Surfaces(OpsTest):
    def demo(self):
        self.server = self.own(Server("--demo"))
        client = self.client(self.server)
        eventually(lambda: not client.call("GetMap", map=CANYON).map.compiling)
        return client

    def test_every_call_agrees_with_the_full_path(self):
        client = self.demo()
        places = [{"name": "camp"}, at(40, 24, 0), at(40, 24, 5), {"name": "flag"}, at(3, 44, 5)]
        paths = [[client.call("FullPath", map=CANYON, start=start, goal=goal) for goal in places]
                 for start in places]
        self.assertGreater(paths[1][2].cost, 20, "from under the bridge to on it")
        matrix = client.call("CostMatrix", map=CANYON, starts=places, goals=places).costs
        for got, path in zip(matrix, sum(paths, [])):
            self.assertAlmostEqual(got, path.cost, delta=1e-4 * path.cost)

        start, goals, routes = places[0], places[1:], paths[0][1:]
        batch = client.call("BatchFullPath", map=CANYON, starts=[start] * 4, goals=goals)
        self.assertEqual([list(path.line) for path in batch.paths],
                         [list(path.line) for path in routes])
        hops = client.call("BatchNextHop", map=CANYON, start_places=[start] * 4, goal_places=goals)
        for i, (goal, route) in enumerate(zip(goals, routes)):
            hop = client.call("NextHop", map=CANYON, start=start, goal=goal)
            self.assertAlmostEqual(hop.remaining_cost, route.cost)
            self.assertIn(hop.next.position, route.line)
            point = hop.next.position
            self.assertEqual(hops.points[3 * i:3 * i + 3], [point.x, point.y, point.z])

        nearest = client.call("NearestGoal", map=CANYON, start=start, goals=goals, count=4).matches
        self.assertEqual([match.index for match in nearest],
                         sorted(range(4), key=lambda i: routes[i].cost))
        tour = client.call("PlanTour", map=CANYON, start=start,
                           stops=[{"place": goal} for goal in goals])
        visits = [0] + [i + 1 for i in tour.order]
        self.assertAlmostEqual(tour.cost, sum(paths[a][b].cost for a, b in zip(visits, visits[1:])),
                               places=2)
        self.assertTrue(all(len(leg.line) > 1 for leg in tour.legs))
        self.assert_fails(Code.INVALID_ARGUMENT, "surface", lambda: client.call(
            "Reachable", map=CANYON, start=start, max_cost=5))

    def test_a_bot_is_told_of_the_ladder_and_a_cart_goes_round(self):
        client = self.demo()
        ends = {"map": CANYON, "start": at(56, 40), "goal": at(56, 32, 5), "include_edges": True}
        self.assertIn("ladder", [edge.name for edge in client.call("FullPath", **ends).edges])
        self.assertGreater(client.call("FullPath", **ends, profile="cart").cost, 50)
        position, last, links = [56, 40, 0], [], set()
        for _ in range(100):
            reply = client.call("Steer", map=CANYON, positions=position, goal_positions=[56, 32, 5],
                                arrive_radius=0.1, last_next_ids=last)
            links |= {(link.name, *link.tags) for link in reply.links}
            share = min(0.3 / max(math.dist(position, reply.points), 1e-9), 1)
            position = [a + share * (b - a) for a, b in zip(position, reply.points)]
            last = list(reply.next_ids)
        self.assertEqual((reply.outcomes, links), ([ARRIVED], {("ladder", "climb")}))

    def test_an_obstacle_shuts_one_floor_of_one_fork_and_outlasts_a_restart(self):
        client = self.demo()
        client.call("ForkMap", map=CANYON, fork="f")
        gate = {"name": "gate", "box": {"min": {"x": 39, "y": 19, "z": 5},
                                        "max": {"x": 41, "y": 29, "z": 5}}}
        client.call("EditMap", map="f", edits=[{"area": gate, "closed": True}])
        self.server.kill()
        self.server.start()
        client = self.client(self.server)

        def cost(name, z):
            eventually(lambda: client.call("GetMap", map=name).map.revision > 0)
            return client.call("FullPath", map=name, start=at(36, 24, z), goal=at(44, 24, z)).cost

        self.assertEqual([round(cost(CANYON, 5), 3), round(cost("f", 0), 3)], [8, 8])
        self.assertGreater(cost("f", 5), 50)
        self.assert_fails(Code.INVALID_ARGUMENT, "surface", lambda: client.call(
            "EditMap", map="f", edits=[{"area": {"name": "gate"}, "cost_factor": 2}]))

    def test_an_export_is_the_same_map_and_the_report_has_areas(self):
        client = self.demo()
        served = client.call("GetMap", map=CANYON)
        exported = self.server.cli("export", CANYON).stdout
        self.assertEqual(client.upload("copy", exported).hash, served.map.hash)
        self.assertAlmostEqual(sum(net.area for net in served.map.report.nets),
                               served.map.surface.area, places=3)
        self.assertIn('id="corners"', self.server.cli("render", CANYON).stdout)

    def test_a_place_can_be_added_and_an_obstacle_is_carried_through_an_upload(self):
        client = self.client(self.own(Server()))
        client.serve("m", BEND)
        self.assertAlmostEqual(round_the_bend(client).cost, ROUND_THE_BEND)
        door = {"name": "door", "box": {"min": {"x": -1, "y": 3}, "max": {"x": 3, "y": 4}}}
        client.call("EditMap", map="m", edits=[{"area": door, "closed": True}])
        partial = round_the_bend(client, allow_partial=True)
        self.assertEqual((partial.outcome, round(partial.line[-1].y, 2)), (PARTIAL, 3))
        revision = client.call("AmendMap", map="m", add_nodes=[{"id": 7, **at(1, 1)}], add_edges=[
            {"source": 7, "target": client.call("GetNode", map="m", node={"name": "north"}).node.id,
             "cost": 20, "tags": ["jump"]}]).revision
        self.assertAlmostEqual(round_the_bend(client, min_revision=revision).cost, 25)

    def test_a_replica_serves_the_bake_and_the_obstacles_of_another(self):
        postgres = self.own(Postgres())
        writer, reader = (self.client(self.own(Server("--store", postgres.url))) for _ in range(2))
        revision = bake(writer, "m", field(20)).result().revision
        writer.call("ListEdits", map="m", min_revision=revision)
        revision = writer.call("EditMap", map="m", edits=[{"closed": True, "area": {
            "name": "tree", "circle": {"center": {"x": 10, "y": 10}, "radius": 2}}}]).revision
        ends = {"map": "m", "start": at(3, 10), "goal": at(17, 10), "min_revision": revision}
        self.assertEqual(reader.call("FullPath", **ends), writer.call("FullPath", **ends))
        self.assertGreater(reader.call("FullPath", **ends).cost, 14.9)

    def test_a_bake_shows_progress_and_ends_when_it_is_no_longer_wanted(self):
        client = self.client(self.own(Server()))
        client.serve("m", BEND)
        for end_it, code in [(lambda baking: baking.cancel(), None),
                             (lambda _: client.upload("m", BEND), Code.ABORTED),
                             (lambda _: client.call("DeleteMap", map="m"), Code.ABORTED)]:
            baking = bake(client, "m", field(3000))
            eventually(lambda: any(0 < each.fraction < 1 for each in client.call("ListMaps").bakes))
            self.assertAlmostEqual(round_the_bend(client).cost, ROUND_THE_BEND)
            end_it(baking)
            eventually(lambda: not client.call("ListMaps").bakes)
            if code:
                self.assertEqual(code_of(baking.result), code)
        self.assertEqual(client.names(), [])

    def test_the_command_line_from_a_grid(self):
        server = self.own(Server())
        grid = server.write("hall.txt", ".....\n.###.\n.....\n")
        server.cli("upload", "m", grid, "--surface")
        path = json.loads(server.cli("path", "m", "0,1", "4,1", "--json").stdout)
        self.assertAlmostEqual(path["cost"], 3 + math.sqrt(2))


if __name__ == "__main__":
    unittest.main()
