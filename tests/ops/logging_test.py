"""What the log says of changes, of failed calls and of slow ones."""
import json
import re
import time
import unittest

from client import OpsTest, code_of, line
from harness import Server, eventually


class Logging(OpsTest):
    def start(self, *flags):
        self.server = self.own(Server(*flags))
        return self.client(self.server)

    def test_each_change_has_a_line_with_its_revision(self):
        client = self.start()
        client.serve("m", line(9))
        client.call("EditMap", map="m", edits=[
            {"node": {"id": 1}, "closed": True},
            {"edge": {"source": 2, "target": 3}, "cost_factor": 2}])
        client.call("EditMap", map="m", clear_edits=True,
                    edits=[{"node": {"id": node}, "closed": False} for node in range(8)])
        client.call("ForkMap", map="m", fork="f")
        client.call("AmendMap", map="m", remove=[{"node": {"id": 8}}])
        client.call("DeleteMap", map="f")
        for text in [
            "m: accepted revision 1 (9 nodes, 8 edges)",
            "m: edited as revision 2: node 1 closed, the edge from 2 to 3 scaled by 2\n",
            "m: edited as revision 3: all edits cleared, node 0 opened, ",
            "node 4 opened, and 3 more\n",
            "f: forked as revision 1 from revision 3 of m\n",
            "m: amended as revision 4: node 8 removed\n",
            "f: deleted at revision 1\n",
        ]:
            self.assertEqual(self.server.log().count(text), 1, text + self.server.log())

    def test_the_text_of_users_cannot_forge_a_line_or_a_field(self):
        client = self.start("--log-format=json")
        forged = 'x", "level": "forged'
        client.serve("m", {"nodes": [{"name": forged}]})
        client.call("EditMap", map="m", edits=[{"node": {"name": forged}, "closed": True}])
        for name in ["m: a\n\x1b[31m" + forged, "n" * 100_000]:
            code_of(lambda: client.call("GetMap", map=name))
        self.server.fetch("/signpost.v1.MapService/GetMap", b'{"\\n\\u001b": 1}',
                          {"Content-Type": "application/json"})
        self.server.stop()
        entries = [json.loads(each) for each in self.server.log().splitlines()
                   if not each.startswith("Signpost is listening")]
        self.assertEqual({each["level"] for each in entries}, {"info", "warning"})
        self.assertEqual({each.get("map") for each in entries}, {None, "m"})
        self.assertEqual(self.server.log().count("failed with INVALID_ARGUMENT"), 3)
        for each in entries:
            self.assertTrue(each["message"].isprintable() and len(each["message"]) < 1000, each)

    def test_every_failure_is_logged_or_counted_and_a_flood_hides_no_other(self):
        client = self.start()
        for _ in range(500):
            code_of(lambda: client.path("gone", 0, 1))
        code_of(lambda: client.call("ListMaps", page_size=-1))
        self.server.stop()
        log = self.server.log()
        logged = re.findall(r"map gone: FullPath failed with NOT_FOUND after .* ms: there is", log)
        left_out = re.findall(r"left out of the log: (\d+) more .* with NOT_FOUND", log)
        self.assertEqual(len(logged) + sum(map(int, left_out)), 500)
        self.assertLess(len(logged), 100)
        self.assertIn("ListMaps failed with INVALID_ARGUMENT", log)

    def test_a_slow_call_is_logged(self):
        client = self.start("--slow-call=10ms")
        client.serve("m", line(2))
        held = client.begin("ListEdits", map="m", min_revision=2)
        eventually(lambda: self.server.metric('signpost_queue_depth{queue="min_revision"}') == 1)
        time.sleep(0.01)
        client.call("EditMap", map="m", edits=[{"node": {"id": 1}, "closed": True}])
        held.result()
        self.server.await_log(r"map m: ListEdits was slow: [\d.]+ ms")


if __name__ == "__main__":
    unittest.main()
