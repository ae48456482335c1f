"""A gRPC client that knows every call from the service descriptors, and a base for the tests."""
import json
import unittest

import grpc
from google.protobuf import descriptor_pb2, json_format, symbol_database
from signpost.v1 import map_service_pb2, path_service_pb2

from harness import PATIENCE_SECONDS, eventually

Code = grpc.StatusCode


class Method:
    def __init__(self, descriptor, declared):
        self.path = f"/{descriptor.containing_service.full_name}/{descriptor.name}"
        self.request = symbol_database.Default().GetSymbol(descriptor.input_type.full_name)
        self.reply = symbol_database.Default().GetSymbol(descriptor.output_type.full_name)
        self.kind = "_".join("stream" if streams else "unary"
                             for streams in [declared.client_streaming, declared.server_streaming])


METHODS = {
    declared.name: Method(file.services_by_name[service.name].methods_by_name[declared.name],
                          declared)
    for file in [map_service_pb2.DESCRIPTOR, path_service_pb2.DESCRIPTOR]
    for service in descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb).service
    for declared in service.method}


def line(nodes):
    """A map with this many nodes in a row."""
    return "." * nodes + "\n"


class Client:
    def __init__(self, address, token=None, credentials=None, options=()):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0),
                   ("grpc.initial_reconnect_backoff_ms", 100), *options]
        self.channel = (grpc.secure_channel(address, credentials, options) if credentials
                        else grpc.insecure_channel(address, options))
        self.terms = {"timeout": PATIENCE_SECONDS,
                      "metadata": [("authorization", "Bearer " + token)] if token else []}

    def stub(self, name):
        method = METHODS[name]
        return getattr(self.channel, method.kind)(
            method.path, method.request.SerializeToString, method.reply.FromString)

    @staticmethod
    def request(name, **fields):
        return json_format.ParseDict(fields, METHODS[name].request())

    def call(self, name, **fields):
        return self.stub(name)(self.request(name, **fields), **self.terms)

    def begin(self, name, **fields):
        return self.stub(name).future(self.request(name, **fields), **self.terms)

    def upload(self, name, content, file_name=""):
        text = json.dumps(content) if isinstance(content, (dict, list)) else content
        data = text.encode() if isinstance(text, str) else text
        part = METHODS["UploadMap"].request
        parts = [part(file={"name": file_name, "data": data[at:at + 2 ** 20]})
                 for at in range(0, len(data), 2 ** 20)]
        return self.stub("UploadMap")(iter([part(header={"map": name}), *parts]), **self.terms)

    def serve(self, name, content):
        self.upload(name, content)
        eventually(lambda: not self.call("GetMap", map=name).map.compiling)

    def path(self, name, start, goal, **more):
        return self.call("FullPath", map=name, start={"id": start}, goal={"id": goal}, **more)

    def names(self):
        return [each.name for each in self.call("ListMaps").maps]


def code_of(call):
    try:
        call()
        return Code.OK
    except grpc.RpcError as error:
        return error.code()


class OpsTest(unittest.TestCase):
    def own(self, program):
        self.addCleanup(program.close)
        return program

    def client(self, server, *arguments, **keywords):
        client = Client(getattr(server, "grpc", server), *arguments, **keywords)
        self.addCleanup(client.channel.close)
        return client

    def assert_fails(self, code, text, call):
        with self.assertRaises(grpc.RpcError) as caught:
            call()
        self.assertEqual(caught.exception.code(), code, caught.exception.details())
        self.assertIn(text, caught.exception.details())
