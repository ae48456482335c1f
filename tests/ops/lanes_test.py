"""Small calls are answered while large ones still wait. `./dev bench lanes` has the times."""
import json
import queue
import unittest

from client import OpsTest
from harness import Server, eventually

SIDE = 100


def tour(stops):
    return {"map": "m", "start": {"id": 0},
            "stops": [{"place": {"id": 7 * n}} for n in range(stops)]}


def steer(agents):
    return {"map": "m", "positions": [1.5, 2.5, 0] * agents, "goals": [SIDE * SIDE - 1] * agents}


class Lanes(OpsTest):
    def setUp(self):
        self.server = self.own(Server("--threads=2"))
        self.caller = self.client(self.server)
        self.caller.serve("m", "\n".join(["." * SIDE] * SIDE))

    def test_small_calls_pass_a_queue_of_large_ones(self):
        def waiting():
            return self.server.metric('signpost_queue_depth{queue="large"}')

        # These are minutes of work. The Steers come last, and so wait too.
        other = self.client(self.server)
        large = [other.begin("PlanTour", **tour(500)) for _ in range(200)]
        eventually(lambda: waiting() > 150)
        crowd = other.request("Steer", **steer(100_000))
        large += [other.stub("Steer").future(crowd) for _ in range(2)]
        eventually(lambda: self.server.metric("signpost_calls_in_flight") > 150)

        self.assertEqual(len(self.caller.call("Steer", **steer(300)).outcomes), 300)
        self.caller.call("PlanTour", **tour(8))
        self.caller.call("PlanTour", **tour(60))
        self.caller.call("Reachable", map="m", start={"id": 0}, max_cost=5)
        self.caller.call("ListEdits", map="m")
        self.assertEqual(self.server.fetch(
            "/signpost.v1.PathService/Steer", json.dumps(steer(300)).encode(),
            {"Content-Type": "application/json"})[0], 200)
        self.assertGreater(waiting(), 0)

        for call in large:
            call.cancel()
        eventually(lambda: waiting() == self.server.metric("signpost_calls_in_flight") == 0)

    def test_large_and_small_batches_share_a_stream(self):
        sizes = [3, 50_000, 300, 5_000, 1]
        requests = [self.caller.request("StreamBatches", steer=steer(size)) for size in sizes]
        replies = self.caller.stub("StreamBatches")(iter(requests))
        self.assertEqual([len(reply.steer.outcomes) for reply in replies], sizes)

    def test_idle_streams_of_reflection_take_few_threads(self):
        before, silence = self.server.status("Threads"), queue.SimpleQueue()
        reflect = self.caller.channel.stream_stream(
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
        streams = [reflect(iter(silence.get, None)) for _ in range(60)]
        eventually(lambda: any(stream.done() for stream in streams))
        self.server.cli("health")
        self.assertEqual(self.caller.names(), ["m"])
        self.assertLess(self.server.status("Threads"), before + 30)
        for _ in streams:
            silence.put(None)


if __name__ == "__main__":
    unittest.main()
