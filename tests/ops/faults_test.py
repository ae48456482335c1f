"""Crashes, a full disk, damaged files, and clients that stall."""
import glob
import json
import os
import random
import resource
import signal
import threading
import time
import unittest

from client import Client, Code, OpsTest, code_of, line
from harness import Server, eventually, run
from ledger import Ledger

SQUARE = "\n".join(["." * 60] * 60)


class Faults(OpsTest):
    def test_a_hundred_kills_at_random_moments(self):
        dice = random.Random(1)
        server = self.own(Server())
        ledger = Ledger(self.client(server))
        for _ in range(100):
            client = Client(server.grpc)
            ledger.check_nothing_lost(client)
            with ledger.traffic(client):
                time.sleep(dice.uniform(0, 0.05))
                server.kill()
            client.channel.close()
            server.grpc = server.http = "127.0.0.1:0"
            server.start()
        ledger.check_nothing_lost(self.client(server))
        ledger.check_history()
        self.assertGreater(len(ledger.acknowledged), 50)

    def fill_up(self, server, make_room):
        client = self.client(server)
        client.serve("m", line(3))
        stored = []
        while (code := code_of(lambda: client.upload(f"m{len(stored)}", {
                "nodes": [{"id": 0, "name": str(len(stored))}],
                "grid": {"rows": [line(2000)[:-1]] + ["#" * 2000] * 100}}))) == Code.OK:
            stored.append(f"m{len(stored)}")
            self.assertLess(len(stored), 100)
        self.assertIn(code, [Code.RESOURCE_EXHAUSTED, Code.UNAVAILABLE])
        self.assertEqual(client.path("m", 0, 2).cost, 2)
        make_room()
        client.serve("after", line(5))
        self.assertEqual(client.names(), sorted(["after", "m", *stored]))
        return stored

    def test_a_full_disk(self):
        if run("unshare", "-rm", "true", check=False).returncode != 0:
            self.skipTest("this needs a mount namespace; the quota below stands in")
        mount = 'mkdir "${@: -1}" && mount -t tmpfs -o size=2m none "${@: -1}" && exec "$@"'
        server = self.own(Server(wrapper=["unshare", "-rm", "bash", "-c", mount, "-"]))
        ballast = f"/proc/{server.process.pid}/root{server.path('data')}/ballast"
        run("fallocate", "--length=1M", ballast)
        self.fill_up(server, lambda: os.remove(ballast))

    def test_a_quota_on_file_sizes(self):
        server = self.own(Server())

        def limit(size):
            resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE,
                             (size, resource.RLIM_INFINITY))

        limit(2 ** 20)
        stored = self.fill_up(server, lambda: limit(resource.RLIM_INFINITY))
        server.kill()
        server.start()
        self.assertEqual(self.client(server).path(stored[-1], 0, 9).cost, 9)

    def test_compiled_files_that_are_cut_or_flipped(self):
        dice = random.Random(2)
        server = self.own(Server())
        client = self.client(server)
        client.serve("m", SQUARE)
        pairs = {"map": "m", "starts": dice.choices(range(3600), k=500),
                 "goals": dice.choices(range(3600), k=500)}
        right = client.call("BatchNextHop", **pairs)
        for attempt in range(12):
            client.channel.close()
            server.stop()
            [path] = glob.glob(server.path("data/compiled/*." + ["index", "table"][attempt % 2]))
            with open(path, "r+b") as file:
                place = dice.randrange(os.path.getsize(path))
                flipped = os.pread(file.fileno(), 1, place)[0] ^ 1 << dice.randrange(8)
                if attempt % 4 < 2:
                    file.truncate(place)
                else:
                    os.pwrite(file.fileno(), bytes([flipped]), place)
            server.start()
            client = self.client(server)
            eventually(lambda: not client.call("GetMap", map="m").map.compiling)
            self.assertEqual(client.call("BatchNextHop", **pairs), right)
            self.assertIn("damaged", server.log())

    def test_clients_that_connect_during_a_compile_change_no_choice_among_equal_routes(self):
        dice = random.Random(3)
        pairs = {"map": "m", "starts": dice.choices(range(22500), k=500),
                 "goals": dice.choices(range(22500), k=500)}
        hall = "\n".join(["." * 150] * 150)
        quiet = self.client(self.own(Server()))
        quiet.serve("m", hall)
        server = self.own(Server())
        busy = self.client(server)
        busy.upload("m", hall)

        def compiled():
            newcomer = Client(server.grpc)
            with newcomer.channel:
                return not newcomer.call("GetMap", map="m").map.compiling

        eventually(compiled)
        self.assertEqual(busy.call("BatchNextHop", **pairs), quiet.call("BatchNextHop", **pairs))

    def test_a_stalled_uploader_changes_and_blocks_nothing(self):
        client = self.client(self.own(Server("--stall-timeout", "1s")))
        release = threading.Event()
        self.addCleanup(release.set)

        def half():
            yield client.request("UploadMap", header={"map": "m"})
            yield client.request("UploadMap", chunk={"nodes": [{"id": 1}]})
            release.wait()

        stalled = client.stub("UploadMap").future(half(), **client.terms)
        client.serve("m", line(3))
        self.assert_fails(Code.DEADLINE_EXCEEDED, "--stall-timeout", stalled.result)
        self.assertEqual(client.path("m", 0, 2).revision, 1)

    def test_readers_that_never_read_hold_up_neither_edits_nor_shutdown(self):
        server = self.own(Server("--drain-timeout", "200ms"))
        client = self.client(server)
        client.serve("m", {"nodes": [{"name": f"{node:0>250}"} for node in range(100)]})
        deaf = self.client(server, options=[("grpc.http2.bdp_probe", 0)])
        watch = deaf.call("WatchMap", map="m")
        for factor in range(2, 300):
            reply = client.call("EditMap", map="m",
                                edits=[{"node": {"name": "0" * 250}, "cost_factor": factor}])
        seen = 1 + next(i for i, each in enumerate(watch) if each.revision == reply.revision)
        self.assertLess(seen, 100, "a slow watcher skips to the newest state")
        self.addCleanup(deaf.call("WatchMap", map="m").cancel)
        server.stop()

    def test_a_bad_map_is_named_and_does_not_block_readiness(self):
        server = self.own(Server("--log-format", "json"))
        server.stop()
        os.mkdir(server.path("maps"))
        server.write("maps/good.txt", line(3))
        server.write("maps/bad.json", '{"nodes": "\\u001b"')
        server.flags += ("--maps", server.path("maps"), "--drain-delay", "30s")
        server.start()
        self.assertEqual(server.fetch("/readyz"), (200, "ready\nfailed: bad\n"))
        server.cli("health")
        events = [json.loads(each) for each in server.log().splitlines() if "listening" not in each]
        self.assertIn(("error", "bad"), [(each["level"], each.get("map")) for each in events])

        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: server.fetch("/readyz")[0] == 503)
        self.assertIn("not ready", server.cli("health", check=False).stderr)
        self.assertIn("Cost 2", server.cli("path", "good", "0", "2").stdout)


if __name__ == "__main__":
    unittest.main()
