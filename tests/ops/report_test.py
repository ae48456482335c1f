"""The report of each profile, and of a map under its edits; and the flag for letter case."""
import json
import unittest

from client import Code, OpsTest, line
from harness import SIGNPOST, Server, run

NARROW_DOOR = {
    "nodes": [{"name": "hall"}, {"name": "lobby"}, {"name": "store"}],
    "edges": [{"source": "hall", "target": "lobby"},
              {"source": "lobby", "target": "store", "name": "door", "width": 1}],
    "profiles": [{"name": "forklift", "width": 2}, {"name": "walker", "width": 0.5}]}
TWO_SPELLINGS = "from,to\nDock,Staging\nstaging,Cold\n"


def net_counts(report):
    return [report.net_count, *(profile.report.net_count for profile in report.profiles)]


class Reports(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.api = self.client(self.server)

    def test_a_door_too_narrow_for_one_profile_is_a_finding(self):
        file = self.server.write("m.json", json.dumps(NARROW_DOOR))
        ran = run(SIGNPOST, "check", "--strict", file, check=False)
        self.assertEqual(ran.returncode, 1)
        self.assertIn('with the profile "forklift"', ran.stderr)
        self.assertIn('With the profile "forklift":\n2 separate nets', ran.stdout)
        self.assertNotIn("walker", ran.stdout)
        self.assertEqual(net_counts(self.api.upload("m", NARROW_DOOR).map.report), [1, 2, 1])

    def test_the_report_follows_edits_but_not_those_of_a_fork(self):
        self.api.serve("m", NARROW_DOOR)
        self.server.cli("fork", "m", "copy")
        self.server.cli("edit", "m", "--close", "edge:door")
        self.assertEqual(net_counts(self.api.call("GetMap", map="m").map.report), [2, 2, 2])
        self.assertEqual(net_counts(self.api.call("GetMap", map="copy").map.report), [1, 2, 1])
        self.assertIn("2 separate nets", self.server.cli("maps", "m").stdout)
        self.server.cli("edit", "m", "--clear")
        self.assertEqual(net_counts(self.api.call("GetMap", map="m").map.report), [1, 2, 1])

    def test_each_reply_has_the_report_of_its_own_revision(self):
        for size in [9, 80_000]:  # The reports of the larger are made on a thread of their own.
            name = f"line{size}"
            self.api.serve(name, line(size))
            first = self.api.call("GetMap", map=name).revision
            watch = self.api.stub("WatchMap")(
                self.api.request("WatchMap", map=name), **self.api.terms)
            self.addCleanup(watch.cancel)
            calls = []
            for cell in [1, 3, 5]:
                last = self.api.call(
                    "EditMap", map=name, edits=[{"node": {"id": cell}, "closed": True}]).revision
                calls += [self.api.begin("GetMap", map=name) for _ in range(5)]
            replies = [call.result() for call in calls]
            self.assertEqual(replies[-1].revision, last)
            for reply in watch:
                replies.append(reply)
                if reply.revision == last:
                    break
            for reply in replies:
                self.assertEqual(reply.map.report.net_count, 1 + reply.revision - first)


class LetterCase(OpsTest):
    def test_every_way_to_upload_asks_and_takes_the_flag(self):
        server = self.own(Server())
        api = self.client(server)
        file = server.write("e.csv", TWO_SPELLINGS)
        self.assertIn("--case-sensitive", server.cli("upload", "m", file, check=False).stderr)
        server.cli("upload", "m", file, "--case-sensitive")
        run(SIGNPOST, "check", "--case-sensitive", file)

        for query, status in [("", 400), ("&case-sensitive=true", 200)]:
            reply = server.fetch("/maps/h?file=e.csv" + query, TWO_SPELLINGS.encode())
            self.assertEqual(reply[0], status, reply)

        def upload_chunk(**header):
            return api.stub("UploadMap")(iter([
                api.request("UploadMap", header={"map": "c", **header}),
                api.request("UploadMap", chunk={"nodes": [{"name": "a"}, {"name": "A"}]})]),
                **api.terms)
        self.assert_fails(Code.INVALID_ARGUMENT, '"a" and "A"', upload_chunk)
        upload_chunk(case_sensitive=True)

        server.stop()
        server.start()
        api.call("AmendMap", map="m", add_nodes=[{"name": "Gate"}])


if __name__ == "__main__":
    unittest.main()
