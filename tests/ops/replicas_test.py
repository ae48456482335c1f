"""Servers that share PostgreSQL."""
import time
import unittest

import grpc

from client import Code, OpsTest, code_of, line
from harness import (SIGNPOST, SOURCE, Postgres, Program, Server, eventually, fetch, free_address,
                     run)
from ledger import Ledger


class Proxy(Program):
    """nginx, as deploy/ sets it up."""

    def __init__(self, servers):
        super().__init__()
        self.grpc, self.http = free_address(), free_address()
        with open(SOURCE + "/deploy/nginx.conf") as file:
            sites = file.read().replace("listen 8070", "listen " + self.grpc)
        sites = sites.replace("listen 8071", "listen " + self.http)
        for port, kind in [(7070, "grpc"), (7071, "http")]:
            addresses = " fail_timeout=2s; server ".join(getattr(each, kind) for each in servers)
            sites = sites.replace(f"replica:{port}", addresses)
        scratch = "".join(f"{kind}_temp_path {self.folder.name};"
                          for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
        sites = sites.replace("\nhttp {", "\nhttp {" + scratch)
        config = self.write("nginx.conf",
                            f"daemon off; master_process off; pid {self.path('pid')}; {sites}")
        self.launch("/usr/sbin/nginx", "-c", config, "-e", "stderr")
        eventually(lambda: fetch(f"http://{self.http}/readyz")[0] == 200)


class Replicas(OpsTest):
    def setUp(self):
        self.postgres = self.own(Postgres())

    def replica(self, *flags):
        return self.own(Server("--store", self.postgres.url, *flags))

    def test_nothing_is_wrong_or_lost_through_a_kill_and_a_database_restart(self):
        a, b = self.replica(), self.replica()
        client = self.client(self.own(Proxy([a, b])))
        ledger = Ledger(client)

        def edits_taken(server):
            return server.metric('signpost_requests_total{map="m",method="EditMap"')

        def await_writes(*through):
            goals = {kind: ledger.last(kind)[0] + 15 for kind in ["upload", "edit"]}
            taken = {server: edits_taken(server) for server in through}
            eventually(lambda: all(ledger.last(kind)[0] >= goal for kind, goal in goals.items()))
            # nginx leaves a server that has failed alone for a while.
            eventually(lambda: all(edits_taken(server) > taken[server] for server in through))

        with ledger.traffic(client):
            await_writes(a, b)
            a.kill()
            await_writes(b)
            a.start()
            await_writes(a, b)
            self.postgres.stop()
            time.sleep(0.5)
            self.postgres.start()
            await_writes(a, b)
        for server in [a, b]:
            ledger.check_nothing_lost(self.client(server))
        ledger.check_history()

    def test_without_the_database_they_serve_refuse_writes_and_catch_up(self):
        server = self.replica()
        client = self.client(server)
        client.serve("m", line(3))
        self.postgres.stop()
        self.assert_fails(Code.UNAVAILABLE, "the store cannot be reached",
                          lambda: client.upload("m", line(4)))
        eventually(lambda: server.metric("signpost_store_up") == 0)
        self.assertGreater(server.metric("signpost_replica_lag_seconds"), 0)
        self.assertEqual(client.path("m", 0, 2).cost, 2)
        self.assertEqual(server.fetch("/readyz")[0], 200)
        self.postgres.start()
        # No notice goes out for this, so only polling can find it.
        self.postgres.sql("UPDATE signpost.maps SET revision = 9, served_revision = 9, stamp = 1")
        self.assertEqual(client.path("m", 0, 2, min_revision=9).revision, 9)
        eventually(lambda: server.metric("signpost_replica_lag_seconds") == 0)
        self.assertNotIn("hunter2", server.log())

    def test_edits_from_both_sides_all_count_and_deletes_spread(self):
        clients = [self.client(self.replica()) for _ in range(2)]
        clients[0].serve("m", line(40))
        calls = [clients[node % 2].begin("EditMap", map="m",
                                         edits=[{"node": {"id": node}, "cost_factor": 2}])
                 for node in range(1, 40)]
        self.assertEqual(sorted(call.result().revision for call in calls), list(range(2, 41)))
        for client in clients:
            self.assertEqual(client.path("m", 0, 39, min_revision=40).cost, 78)
        self.assert_fails(Code.ABORTED, "at revision 40", lambda: clients[1].call(
            "EditMap", map="m", clear_edits=True, expected_revision=39))
        self.assertTrue(clients[1].upload("m", line(40)).unchanged)
        clients[1].call("ForkMap", map="m", fork="brief", ttl="0.5s")
        clients[1].call("DeleteMap", map="m")
        eventually(lambda: clients[0].names() == clients[1].names() == [])
        self.assertEqual(self.postgres.sql("SELECT count(*) FROM signpost.sources"), "0")

    def test_the_command_line_uploads_through_a_proxy(self):
        proxy = self.own(Proxy([self.replica(), self.replica()]))
        for size in range(2, 22):
            run(SIGNPOST, "upload", f"m{size % 8}", proxy.write("m.txt", line(size)),
                "--server", proxy.grpc)

    def test_a_call_is_answered_behind_many_watches_on_one_channel(self):
        client = self.client(self.own(Proxy([self.replica()])))
        client.serve("m", line(2))
        watches = [client.call("WatchMap", map="m") for _ in range(600)]
        for watch in watches:
            self.addCleanup(watch.cancel)
            next(watch)
        self.assertEqual(client.path("m", 0, 1).cost, 1)

    def test_a_backup_needs_only_to_read(self):
        server = self.replica()
        self.client(server).serve("m", line(3))
        server.stop()

        def back_up(name):
            self.assertIn("Backed up 1 map", run(
                SIGNPOST, "backup", server.path(name), "--store", self.postgres.url).stdout)

        self.postgres.sql("ALTER DATABASE postgres SET default_transaction_read_only = on")
        back_up("read-only.db")
        self.postgres.stop()
        self.postgres.write("data/standby.signal", "")
        self.postgres.start()
        self.assertEqual(self.postgres.sql("SELECT pg_is_in_recovery()"), "t")
        back_up("standby.db")

    def test_a_revision_that_is_given_out_again_is_not_mistaken_for_the_old_one(self):
        client = self.client(self.replica())
        client.serve("m", line(3))
        client.call("EditMap", map="m", edits=[{"node": {"id": 1}, "cost_factor": 5}])
        self.postgres.sql("UPDATE signpost.maps SET recent_edits = '', stamp = 1")

        def cost():
            try:
                return client.path("m", 0, 2).cost
            except grpc.RpcError as error:  # The map is being loaded again.
                self.assertEqual(error.code(), Code.UNAVAILABLE)

        eventually(lambda: cost() == 2)

    def test_a_map_whose_row_vanishes_serves_on(self):
        server = self.replica()
        client = self.client(server)
        client.serve("m", line(3))
        self.postgres.sql("DELETE FROM signpost.maps")
        server.await_log("vanished")
        self.assertEqual(client.path("m", 0, 2).cost, 2)
        client.serve("m", server.cli("export", "m").stdout)
        self.assertEqual(self.postgres.sql("SELECT name FROM signpost.maps"), "m")

    def test_a_map_that_could_not_be_read_is_named_and_then_recovers(self):
        self.client(self.replica()).serve("m", line(3))
        self.postgres.sql("ALTER TABLE signpost.sources RENAME TO away")
        late = self.replica()
        eventually(lambda: late.fetch("/readyz") == (200, "ready\nfailed: m\n"))
        self.postgres.sql("ALTER TABLE signpost.away RENAME TO sources")
        client = self.client(late)
        eventually(lambda: code_of(lambda: client.path("m", 0, 2)) == Code.OK)

    def test_a_prefix_limits_what_a_replica_holds(self):
        everything = self.client(self.replica())
        everything.serve("us-1", line(2))
        some = self.client(self.replica("--map-prefix", "eu-,asia-"))
        everything.serve("us-2", line(2))
        revision = everything.upload("eu-1", line(2)).revision
        self.assertEqual(some.path("eu-1", 0, 1, min_revision=revision).cost, 1)
        self.assertEqual(some.names(), ["eu-1"])
        self.assert_fails(Code.FAILED_PRECONDITION, '"eu-" or "asia-"',
                          lambda: some.upload("us-1", line(3)))
        self.assertEqual(code_of(lambda: some.call("ForkMap", map="eu-1", fork="x")),
                         Code.FAILED_PRECONDITION)

    def test_backups_move_everything_between_stores(self):
        alone = self.own(Server("--demo"))
        alone.cli("edit", "demo-level", "--close", "edge:teleporter")
        alone.cli("fork", "demo-level", "match", "--ttl", "1h")

        def contents(server):
            client = self.client(server)
            return [(each.name, each.revision, each.hash, each.parent, each.expire_time,
                     client.call("ListEdits", map=each.name))
                    for each in client.call("ListMaps").maps]

        run(SIGNPOST, "backup", alone.path("1.db"), "--data", alone.path("data"))
        run(SIGNPOST, "restore", alone.path("1.db"), "--store", self.postgres.url)
        self.assertEqual(contents(self.replica()), contents(alone))
        run(SIGNPOST, "backup", alone.path("2.db"), "--store", self.postgres.url)
        run(SIGNPOST, "restore", alone.path("2.db"), "--data", alone.path("again"))
        before = contents(alone)
        alone.stop()
        run("rm", "-r", alone.path("data"))
        run("mv", alone.path("again"), alone.path("data"))
        alone.start()
        self.assertEqual(contents(alone), before)
        for arguments, cause in [(["backup", alone.path("1.db")], "exists"),
                                 (["restore", alone.path("1.db")], "already has 5 maps"),
                                 (["restore", alone.path("log")], "not a database")]:
            self.assertIn(cause, run(SIGNPOST, *arguments, "--store", self.postgres.url,
                                     check=False).stderr)


if __name__ == "__main__":
    unittest.main()
