"""Small inputs that stand for a great deal. Each is refused before the server passes its budget."""
import io
import json
import unittest
import zipfile

import grpc

from client import METHODS, Code, OpsTest, line
from harness import Server

MIB = 2 ** 20
BUDGET = 256 * MIB
LONG = "x" * MIB
BLOCK = {"aisles": 1, "bays": 1, "aisle_pitch": 3, "bay_pitch": 1}


def workbook(rows="", strings=""):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as parts:
        parts.writestr("_rels/.rels", '<r><r Target="xl/workbook.xml" Type="/officeDocument"/></r>')
        parts.writestr("xl/workbook.xml",
                       '<workbook><sheets><sheet name="s" id="1"/></sheets></workbook>')
        parts.writestr("xl/_rels/workbook.xml.rels", '<r><r Id="1" Target="s.xml"/>'
                       '<r Id="2" Target="t.xml" Type="/sharedStrings"/></r>')
        parts.writestr("xl/s.xml", f"<s><sheetData>{rows}</sheetData></s>")
        parts.writestr("xl/t.xml", f"<t>{strings}</t>")
    return archive.getvalue()


def lif(nodes, **more):
    return json.dumps({"layouts": [{"nodes": [
        {"nodeId": str(id), "nodePosition": {"x": 0, "y": 0},
         "vehicleTypeNodeProperties": [{"vehicleTypeId": vehicle}]}
        for id, vehicle in enumerate(nodes)], **more}]})


# By file name. They are made one at a time, since some take tens of megabytes.
FILES = {
    "declared-nodes.gr": lambda: "p sp 16000000 0\n",
    "undeclared-nodes.gr": lambda: "".join(
        f"a {n} {n + 1} 1\n" for n in range(0, 2_400_000, 2)),
    "one-long-line.gr": lambda: "a " * 15 * MIB,
    "one-long-row.csv": lambda: "a," * 30 * MIB,
    "short-rows.csv": lambda: "source,target\n" + "a,b\n" * 3_000_000,
    "many-tags.csv": lambda: "source,target,tags\na,b," + "t|" * 8 * MIB,
    "windows-1252.txt": lambda: b"\x80" * 50 * MIB,
    "many-values.json": lambda: json.dumps(
        {"grid": {"rows": [0] * 999_000}, "link": 0, "nodes": [{"position": [0] * 999_000}]}),
    "one-long-string.json": lambda: json.dumps({"link": {"mesh_obj": LONG * 60}}),
    "coarsened.json": lambda: json.dumps(
        {"grid": {"rows": ["." * 5000] * 5000, "rules": {"coarsen": 2}}}),
    "ranges.json": lambda: json.dumps({"blocks": [{**BLOCK, "levels": 10_000}] * 2000}),
    "aisle-tags.json": lambda: json.dumps(
        {"blocks": [{**BLOCK, "aisles": 10_000, "aisle_tags": ["t"] * 2000}]}),
    "lift-names.json": lambda: json.dumps({
        "blocks": [BLOCK], "floors": [{"name": str(z), "height": z} for z in range(100)],
        "lifts": [{"name": LONG * 2, "at": [0, 0]}]}),
    "codes.json": lambda: json.dumps({"blocks": [BLOCK] * 500, "code": "{bay}" + LONG}),
    "corners-in-sight.json": lambda: json.dumps(
        {"grid": {"rows": ["." * 1500, ".#......." * 166 + "......"] * 20 + ["." * 1500] * 600},
         "surface": {}}),
    "stacked-floors.json": lambda: json.dumps({"polygons": [
        {"points": [[0, 0, z], [9, 0, z], [0, 9, z]]} for z in range(0, 1_500_000, 3)]}),
    "instances.gltf": lambda: json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": list(range(20_000))}],
        "nodes": [{"mesh": 0}] * 20_000,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 30_000, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 90_000}],
        "buffers": [{"byteLength": 90_000,
                     "uri": "data:application/octet-stream;base64," + "AAAA" * 30_000}]}),
    "vehicle-types.lif": lambda: lif([LONG] + ["a"] * 500),
    "station-names.lif": lambda: lif(
        ["a"], stations=[{"stationId": LONG, "interactionNodeIds": ["0"] * 500}]),
    "empty-elements.xlsx": lambda: workbook(strings="<si/>" * 3 * MIB),
    "shared-string.xlsx": lambda: workbook(
        "<row>" + '<c t="s"><v>0</v></c>' * 500 + "</row>", f"<si><t>{LONG}</t></si>"),
}


def field(number, payload):
    """A field of a protobuf message that holds another."""
    size, head = len(payload), bytearray([number << 3 | 2])
    while size > 127:
        head.append(size & 127 | 128)
        size >>= 7
    return bytes([*head, size]) + payload


class Expansion(OpsTest):
    def assert_refused_within_the_budget(self, call):
        server = Server(f"--memory-budget={BUDGET}")
        try:
            client = self.client(server)
            with self.assertRaises(grpc.RpcError) as caught:
                call(client)
            self.assertIn(caught.exception.code(), [Code.RESOURCE_EXHAUSTED, Code.INVALID_ARGUMENT])
            self.assertLess(server.status("VmHWM") * 1024, BUDGET, caught.exception.details())
            client.serve("m", line(2))
        finally:
            server.close()

    def test_files(self):
        for name, make in FILES.items():
            with self.subTest(name):
                self.assert_refused_within_the_budget(
                    lambda client: client.upload("m", make(), file_name=name))

    def test_messages_of_empty_items(self):
        header = METHODS["UploadMap"].request(header={"map": "m"}).SerializeToString()
        for name, messages in [
            ("UploadMap", [header, field(2, field(1, b"") * 8 * MIB)]),
            ("CostMatrix", [field(3, b"") * 8 * MIB]),
            ("FlowField", [field(3, b"") * 8 * MIB]),
            ("BatchFullPath", [field(3, b"") * 8 * MIB]),
        ]:
            with self.subTest(name):
                self.assert_refused_within_the_budget(lambda client: list(
                    client.channel.stream_stream(METHODS[name].path)(iter(messages))))

    def test_a_batch_of_empty_items_in_a_stream(self):
        server = self.own(Server(f"--memory-budget={BUDGET}"))
        method = METHODS["StreamBatches"]
        stream = self.client(server).channel.stream_stream(method.path)
        reply, = stream(iter([field(2, field(5, b"") * 8 * MIB)]))
        self.assertEqual(method.reply.FromString(reply).error.code,
                         Code.RESOURCE_EXHAUSTED.value[0])
        self.assertLess(server.status("VmHWM") * 1024, BUDGET)

    def test_a_compressed_message_is_not_inflated(self):
        server = self.own(Server())
        client = self.client(server)
        before = server.status("VmHWM")
        self.assert_fails(Code.UNIMPLEMENTED, "gzip", lambda: client.channel.unary_unary(
            METHODS["ListMaps"].path)(bytes(100 * MIB), compression=grpc.Compression.Gzip))
        self.assertLess((server.status("VmHWM") - before) * 1024, 50 * MIB)


if __name__ == "__main__":
    unittest.main()
