"""Each limit that has a flag, at its value and one past it."""
import http.client
import queue
import socket
import unittest

import grpc

from client import Code, OpsTest, code_of, line
from harness import Server, eventually

JSON = {"Content-Type": "application/json"}
EXHAUSTED = Code.RESOURCE_EXHAUSTED


def connect(address):
    host, port = address.split(":")
    return socket.create_connection((host, int(port)), timeout=60)


class Limits(OpsTest):
    def start(self, *flags):
        self.server = self.own(Server(*flags))
        return self.client(self.server)

    def test_nodes_edges_maps_forks_and_batch_items(self):
        client = self.start("--max-nodes=5", "--max-edges=4", "--max-maps=2", "--max-forks=1",
                            "--max-batch-items=3")
        client.serve("a", line(5))
        self.assert_fails(EXHAUSTED, "--max-nodes", lambda: client.upload("b", ".#.#.#.#.#."))
        self.assert_fails(EXHAUSTED, "--max-edges", lambda: client.call(
            "AmendMap", map="a", add_edges=[{"source": 0, "target": 4}]))
        client.call("ForkMap", map="a", fork="f")
        self.assert_fails(EXHAUSTED, "--max-forks",
                          lambda: client.call("ForkMap", map="a", fork="g"))
        client.upload("b", line(2))
        client.upload("b", line(3))
        self.assert_fails(EXHAUSTED, "--max-maps", lambda: client.upload("c", line(2)))
        client.call("BatchNextHop", map="a", starts=[0] * 3, goals=[1] * 3)
        self.assert_fails(EXHAUSTED, "--max-batch-items", lambda: client.call(
            "BatchNextHop", map="a", starts=[0] * 4, goals=[1] * 4))

    def test_message_and_upload_sizes_on_both_ports(self):
        client = self.start("--max-message-size=4096", "--max-upload-size=2048")
        client.upload("m", line(2047))
        self.assert_fails(EXHAUSTED, "--max-upload-size", lambda: client.upload("m", line(2048)))
        self.assertEqual(self.server.fetch("/maps/m", line(2047).encode())[0], 200)
        self.assertEqual(self.server.fetch("/maps/m", line(2048).encode())[0], 429)
        self.assertEqual(client.request("ListMaps", page_token="x" * 4093).ByteSize(), 4096)
        client.call("ListMaps", page_token="x" * 4093)
        self.assert_fails(EXHAUSTED, "4096", lambda: client.call("ListMaps", page_token="x" * 4094))
        for size, status in [(4096, 200), (4097, 429)]:
            self.assertEqual(self.server.fetch("/signpost.v1.MapService/ListMaps",
                                               b"{}".ljust(size), JSON)[0], status)

    def test_streams(self):
        client = self.start("--max-streams=2")
        client.serve("m", line(2))
        watches = [client.call("WatchMap", map="m") for _ in range(2)]
        for watch in watches:
            next(watch)
        self.assert_fails(EXHAUSTED, "--max-streams", lambda: client.upload("m", line(3)))
        self.assertEqual(client.path("m", 0, 1).cost, 1)
        watches[0].cancel()
        eventually(lambda: code_of(lambda: client.upload("m", line(3))) == Code.OK)

    def test_connections_on_both_ports(self):
        first = self.start("--max-connections=2")
        first.names()
        self.client(self.server).names()
        third = self.client(self.server)
        self.assertEqual(code_of(third.names), Code.UNAVAILABLE)
        first.channel.close()
        eventually(lambda: code_of(third.names) == Code.OK)
        with connect(self.server.http):
            eventually(lambda: self.server.fetch("/healthz")[0] == 200)
            with connect(self.server.http):
                eventually(lambda: self.server.fetch("/healthz")[0] == 503)

    def test_queue_depth_and_overload(self):
        client = self.start("--max-queue-depth=3")
        client.serve("m", "\n".join(["." * 60] * 60))
        # These wait in a queue until the revision comes.
        calls = [client.begin("GetMap", map="m", min_revision=2) for _ in range(4)]
        eventually(lambda: any(call.done() for call in calls))
        client.call("EditMap", map="m", edits=[{"node": {"id": 9}, "closed": True}])
        self.assertEqual(sorted(call.code().name for call in calls),
                         ["OK"] * 3 + ["RESOURCE_EXHAUSTED"])

        stops = [{"place": {"id": 7 * stop}} for stop in range(500)]
        tours = [client.begin("PlanTour", map="m", start={"id": 0}, stops=stops)
                 for _ in range(200)]
        eventually(lambda: any(tour.done() and tour.code() == EXHAUSTED for tour in tours))
        self.assertEqual(client.path("m", 0, 1).cost, 1)
        running = sum(tour.cancel() for tour in tours)
        cancelled = 'signpost_requests_total{map="m",method="PlanTour",code="CANCELLED"}'
        self.assertGreater(running, 0)
        eventually(lambda: self.server.metric(cancelled) > 0)

    def test_idle_and_old_connections_end(self):
        for flag in ["--idle-timeout=300ms", "--max-connection-age=300ms"]:
            client = self.start(flag)
            # On a busy machine, the connection may end before the call is answered.
            eventually(lambda: code_of(client.names) == Code.OK)
            states = queue.SimpleQueue()
            client.channel.subscribe(states.put)
            while states.get(timeout=60) != grpc.ChannelConnectivity.IDLE:
                pass
            client.channel.unsubscribe(states.put)
            eventually(lambda: code_of(client.names) == Code.OK)
            if "idle" in flag:
                with connect(self.server.http) as connection:
                    self.assertEqual(connection.recv(1), b"")

        kept = http.client.HTTPConnection(self.server.http)

        def closes():
            kept.request("GET", "/healthz")
            with kept.getresponse() as reply:
                return reply.read() == b"ok\n" and reply.will_close

        self.assertFalse(closes())
        eventually(closes)

    def test_a_flow_field_that_is_not_read_gives_up_its_stream(self):
        client = self.start("--stall-timeout=200ms", "--max-streams=1")
        client.serve("m", "\n".join([".#" * 300 + ".", "#" * 601] * 500))
        deaf = self.client(self.server, options=[("grpc.http2.bdp_probe", 0)])
        field = deaf.call("FlowField", map="m", goals=[{"id": 0}])
        eventually(lambda: self.server.metric('signpost_requests_total{map="m",method="Flow') == 1)
        eventually(lambda: code_of(lambda: client.upload("n", line(2))) == Code.OK)
        self.assertEqual(code_of(lambda: list(field)), Code.CANCELLED)


if __name__ == "__main__":
    unittest.main()
