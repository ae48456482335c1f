"""Uploads a small stockroom, waits until it serves, and asks it for routes.

    PYTHONPATH=build/python /usr/bin/python3 client_examples/python/route.py [ADDRESS]

SIGNPOST_TOKEN gives the admin token, and SIGNPOST_CA_FILE turns TLS on.
"""

import argparse
import os
import sys
from collections.abc import Iterator

import grpc
from signpost.v1 import graph_pb2 as graph
from signpost.v1 import map_service_pb2 as maps
from signpost.v1 import map_service_pb2_grpc as maps_grpc
from signpost.v1 import path_service_pb2 as paths
from signpost.v1 import path_service_pb2_grpc as paths_grpc

MAP = "example-stockroom"
TOKEN = os.environ.get("SIGNPOST_TOKEN")
CALL = {"timeout": 30, "metadata": [("authorization", f"Bearer {TOKEN}")] if TOKEN else []}
PLACES = {"dock": (0, 0), "A-01": (0, 10), "A-02": (6, 10), "packing": (6, 0)}


def upload_messages() -> Iterator[maps.UploadMapRequest]:
    """A header, then chunks. A large map would send a few thousand items in each."""
    yield maps.UploadMapRequest(header=maps.UploadHeader(map=MAP))
    nodes = [
        graph.Node(name=name, position=graph.Position(x=x, y=y))
        for name, (x, y) in PLACES.items()
    ]
    yield maps.UploadMapRequest(chunk=graph.Graph(nodes=nodes))
    edges = [
        graph.Edge(source_name="dock", target_name="A-01"),
        graph.Edge(source_name="A-01", target_name="A-02"),
        graph.Edge(source_name="A-02", target_name="packing"),
        graph.Edge(source_name="packing", target_name="dock", one_way=True),
    ]
    yield maps.UploadMapRequest(chunk=graph.Graph(edges=edges))


def upload(channel: grpc.Channel) -> None:
    stub = maps_grpc.MapServiceStub(channel)
    revision = stub.UploadMap(upload_messages(), **CALL).revision
    changes = stub.WatchMap(maps.WatchMapRequest(map=MAP, min_revision=revision), **CALL)
    for change in changes:
        if not change.map.pending_hash:
            print(f"{MAP} is serving revision {change.revision}")
            break
        if change.map.error:
            sys.exit(f"the compile failed: {change.map.error}")
    changes.cancel()


def ask(channel: grpc.Channel) -> None:
    stub = paths_grpc.PathServiceStub(channel)
    for start, goal in [("dock", "packing"), ("packing", "dock")]:
        request = paths.FullPathRequest(
            map=MAP, start=graph.Place(name=start), goal=graph.Place(name=goal), include_names=True
        )
        path = stub.FullPath(request, **CALL)
        if path.outcome == paths.OUTCOME_FOUND:
            print(f"{' -> '.join(path.names)} costs {path.cost:g}")
        else:
            print(f"{start} to {goal}: {paths.Outcome.Name(path.outcome)} {path.detail}")

    # A position is on the edge that is nearest to it.
    picker = graph.Place(position=graph.Position(x=0.5, y=9))
    request = paths.NextHopRequest(map=MAP, start=picker, goal=graph.Place(name="packing"))
    hop = stub.NextHop(request, **CALL)
    print(f"a picker near (0.5, 9) goes to {hop.next.name} next")


def connect(address: str) -> grpc.Channel:
    # Connect directly. gRPC would otherwise follow http_proxy, even to loopback.
    options = [("grpc.enable_http_proxy", 0)]
    if not (authority := os.environ.get("SIGNPOST_CA_FILE")):
        return grpc.insecure_channel(address, options)
    with open(authority, "rb") as file:
        return grpc.secure_channel(address, grpc.ssl_channel_credentials(file.read()), options)


def main() -> None:
    parser = argparse.ArgumentParser(description="Uploads a small map and asks it for routes.")
    parser.add_argument("address", nargs="?", default="127.0.0.1:7070")
    with connect(parser.parse_args().address) as channel:
        try:
            upload(channel)
            ask(channel)
        except grpc.RpcError as error:
            sys.exit(f"{error.code().name}: {error.details()}")


if __name__ == "__main__":
    main()
