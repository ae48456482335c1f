"""Writes and reads one map from several threads, and then checks the whole history.

Uploads and edits count up, and a route's cost says which of each a revision holds.
"""
import contextlib
import threading
import time

import grpc

from client import Code

START, MIDDLE, GOAL = 10 ** 6, 10 ** 6 + 1, 10 ** 6 + 2
UPLOAD_STEP = 10 ** 6
TRY_AGAIN = {Code.UNAVAILABLE, Code.CANCELLED, Code.INTERNAL, Code.ABORTED}


def map_number(number):
    """The grid only gives the compile something to do."""
    return {"grid": {"rows": ["." * 24] * 24},
            "nodes": [{"id": each} for each in [START, MIDDLE, GOAL]],
            "edges": [{"source": START, "target": MIDDLE, "cost": number * UPLOAD_STEP},
                      {"source": MIDDLE, "target": GOAL, "cost": 1, "name": "door"}]}


class Ledger:
    def __init__(self, client):
        self.sent = {"upload": 0, "edit": 1}
        self.acknowledged = []  # Of (kind, number, revision).
        self.forks = {}  # The last edit that each must have.
        self.answers = {}
        self.faults = []
        self.upload(client)

    def next_number(self, kind):
        self.sent[kind] += 1
        return self.sent[kind]

    def last(self, kind):
        return max([(1, 1)] + [(n, revision) for k, n, revision in self.acknowledged if k == kind])

    def upload(self, client):
        number = self.next_number("upload")
        reply = client.upload("m", map_number(number))
        self.acknowledged.append(("upload", number, reply.revision))
        self.read_own(client, "upload")

    def edit(self, client):
        number = self.next_number("edit")
        reply = client.call("EditMap", map="m",
                            edits=[{"edge_name": "door", "cost_factor": number}])
        self.acknowledged.append(("edit", number, reply.revision))
        self.read_own(client, "edit")
        if number % 10 == 0:
            client.call("ForkMap", map="m", fork=f"fork{number}")
            self.forks[f"fork{number}"] = number

    def read(self, client, min_revision=0):
        reply = client.path("m", START, GOAL, min_revision=min_revision)
        held = dict(zip(["upload", "edit"], divmod(int(reply.cost), UPLOAD_STEP)))
        assert self.answers.setdefault(reply.revision, held) == held, f"two {reply.revision}s"
        return held

    def read_own(self, client, kind):
        number, revision = self.last(kind)
        assert self.read(client, revision)[kind] >= number, f"{kind} {number} is missing"

    def repeat(self, step, client, stop):
        while not stop.is_set():
            try:
                step(client)
            except grpc.RpcError as error:
                if error.code() not in TRY_AGAIN:
                    self.faults.append(error)
                time.sleep(0.005)
            except Exception as error:
                self.faults.append(error)

    @contextlib.contextmanager
    def traffic(self, client):
        stop = threading.Event()
        threads = [threading.Thread(target=self.repeat, args=(step, client, stop))
                   for step in [self.upload, self.edit, self.read]]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def check_nothing_lost(self, client):
        assert not self.faults, self.faults[:3]
        self.read_own(client, "upload")
        self.read_own(client, "edit")
        for fork, edit in self.forks.items():
            assert client.path(fork, START, GOAL, min_revision=1).cost % UPLOAD_STEP == edit, fork

    def check_history(self):
        revisions = [revision for _, _, revision in self.acknowledged]
        assert len(set(revisions)) == len(revisions), "two writes got one revision"
        for kind, number, written in self.acknowledged:
            for revision, held in self.answers.items():
                # An edit may take a later revision than an upload that is still compiling.
                if revision < written:
                    assert held[kind] < number, (kind, number, revision)
                elif kind == "edit" or revision == written:
                    assert held[kind] >= number, (kind, number, revision)
