"""Areas and timed edits, through forks, uploads, restarts and replicas."""
import unittest

from client import Code, OpsTest
from harness import Postgres, Server, eventually

HALL = "\n".join(["." * 9] * 3)
WALL = {"name": "wall", "box": {"min": {"x": 3.6, "y": -1}, "max": {"x": 4.4, "y": 3}}}
FOUND, UNREACHABLE = 1, 3


def crossing(client, name="m"):
    return client.call("FullPath", map=name, start={"position": {"x": 0, "y": 1}},
                       goal={"position": {"x": 8, "y": 1}})


def edit(client, *edits, name="m"):
    return client.call("EditMap", map=name, edits=list(edits)).revision


class Areas(OpsTest):
    def restarted(self, server, name="m"):
        server.kill()
        server.start()
        client = self.client(server)
        eventually(lambda: client.call("GetMap", map=name).map.revision > 0)
        return client

    def test_an_area_is_forked_carried_stored_and_removed_by_name(self):
        server = self.own(Server())
        client = self.client(server)
        client.serve("m", HALL)
        revision = edit(client, {"area": WALL, "closed": True})
        self.assertEqual(edit(client, {"area": {"name": "wall"}, "closed": True}), revision)
        client.call("ForkMap", map="m", fork="f")
        client.serve("m", "\n".join(["." * 12] * 4))
        client = self.restarted(server)
        self.assertEqual(crossing(client).outcome, UNREACHABLE)
        listed, = client.call("ListEdits", map="m").edits
        self.assertEqual(listed, client.request(
            "EditMap", edits=[{"area": WALL, "closed": True}]).edits[0])
        self.assertEqual(len(client.call("GetDrawing", map="m").area_lines), 4 * 6)

        edit(client, {"area": {"name": "wall"}, "closed": False})
        self.assertEqual(crossing(client).cost, 8)
        self.assertEqual(len(client.call("ListEdits", map="m").edits), 0)
        client = self.restarted(server, "f")
        self.assertEqual(crossing(client, "f").outcome, UNREACHABLE)
        eventually(lambda: client.call("GetMap", map="m").map.revision > 0)
        edit(client, {"area": {"name": "wall"}, "cost_factor": 3})
        self.assertEqual(crossing(client).cost, 10)
        dropped, = client.upload("m", "..").dropped_edits
        self.assertEqual(dropped.area.name, "wall")
        self.assert_fails(Code.INVALID_ARGUMENT, 'edits[0]: no area is named "hut"', lambda: edit(
            client, {"area": {"name": "hut"}, "closed": True}, name="f"))

    def test_a_timed_edit_ends_by_itself_even_after_a_restart(self):
        server = self.own(Server())
        client = self.client(server)
        client.serve("m", HALL)
        edit(client, {"area": WALL, "closed": True})
        revision = edit(client, {"area": {"name": "wall"}, "closed": False, "ttl": "1s"},
                        {"node": {"id": 0}, "closed": True, "ttl": "3600s"})
        client.call("ForkMap", map="m", fork="f")
        client = self.restarted(server, "f")
        for name in "mf":
            eventually(lambda: len(client.call("GetMap", map=name).map.hash) > 0)
            eventually(lambda: crossing(client, name).outcome == UNREACHABLE)
        self.assertGreater(crossing(client).revision, revision)
        self.assertEqual([each.HasField("expire_time")
                          for each in client.call("ListEdits", map="m").edits], [False, True])
        self.assert_fails(Code.INVALID_ARGUMENT, "edits[0]: ttl must be", lambda: edit(
            client, {"node": {"id": 0}, "closed": True, "ttl": "-1s"}))

    def test_a_replica_ends_the_edit_of_one_that_has_died(self):
        postgres = self.own(Postgres())
        a, b = (self.own(Server("--store", postgres.url)) for _ in range(2))
        writer, reader = self.client(a), self.client(b)
        writer.serve("m", HALL)
        revision = edit(writer, {"area": WALL, "closed": True, "ttl": "1s"})
        a.kill()
        reader.call("ListEdits", map="m", min_revision=revision)
        eventually(lambda: crossing(reader).outcome == FOUND)
        self.assertEqual(crossing(reader).revision, revision + 1)

    def test_the_command_line(self):
        server = self.own(Server("--demo"))
        shapes = ["area:hut=box:3,3:4.5,4", "area:fire=circle:8,3:1.5",
                  "area:pond=polygon:1,1:3,1:2,2.5"]
        server.cli("edit", "demo-dungeon", "--close", *shapes[:2], "--scale", shapes[2], "4")
        server.cli("edit", "demo-dungeon", "--open", "area:hut", "--ttl", "1h")
        self.assertRegex(server.cli("edits", "demo-dungeon").stdout,
                         "close {}\nclose {}\nscale {} 4\nopen {} until 2".format(
                             *shapes, shapes[0]))
        self.assertIn('id="areas"', server.cli("render", "demo-dungeon").stdout)


if __name__ == "__main__":
    unittest.main()
