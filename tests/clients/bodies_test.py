"""Request bodies on the HTTP port as standard clients send them: forms of files, and gzip."""
import gzip
import json
import unittest

import requests

from client import METHODS, OpsTest, line
from harness import Server, run

MIB = 2 ** 20
FILES = {"nodes.csv": "id,x,y\n1,0,0\n2,3,4\n", "edges.csv": "source,target,Länge\n1,2,7\n"}
FLAGS = "?column=cost%3DL%C3%A4nge&direction=two-way"
FORM = {"Content-Type": "multipart/form-data; boundary=edge"}
GZIP = {"Content-Type": "application/json", "Content-Encoding": "gzip"}
BROWSER_UPLOAD = """
  const body = new FormData();
  for (const [name, text] of Object.entries(JSON.parse(process.env.FILES)))
    body.append("file", new Blob([text]), name);
  console.log(await (await fetch(process.env.URL, { method: "POST", body })).text());
"""


def part(disposition='name="file"; filename="a.txt"', content="...\n", more=""):
    return f"--edge\r\nContent-Disposition: form-data; {disposition}\r\n{more}\r\n{content}\r\n"


def form(*parts):
    return ("".join(parts) + "--edge--\r\n").encode()


class Bodies(OpsTest):
    def start(self, *flags):
        self.server = self.own(Server(*flags))
        self.session = self.own(requests.Session())
        self.session.trust_env = False

    def post(self, path, data=None, headers=None, **more):
        return self.session.post(f"http://{self.server.http}{path}", data, headers=headers, **more)

    def assert_refused(self, status, text, reply):
        self.assertEqual(reply.status_code, status, reply.text)
        self.assertIn(text, reply.json()["message"])

    def test_each_clients_form_gives_the_map_that_the_command_line_does(self):
        self.start()
        paths = [self.server.write(name, text) for name, text in FILES.items()]
        self.server.cli("upload", "cli", *paths, "--column", "cost=Länge", "--direction", "two-way")
        url = f"http://{self.server.http}/maps/"
        replies = [
            run("curl", "-s", "--noproxy", "*", *(f"-Ffile=@{path}" for path in paths),
                url + "curl" + FLAGS).stdout,
            run("node", "--input-type=module", "-e", BROWSER_UPLOAD, FILES=json.dumps(FILES),
                URL=url + "browser" + FLAGS).stdout,
            self.post("/maps/python" + FLAGS, files=FILES).text]
        client = self.client(self.server)
        for reply in replies:
            self.assertEqual(json.loads(reply).get("hash"),
                             client.call("GetMap", map="cli").map.hash, reply)
            self.assertIn("edges.csv", reply)
        self.assertEqual(client.path("curl", 2, 1).cost, 7)

    def test_a_file_is_named_as_its_client_meant(self):
        self.start()
        for disposition, name in [
                ('name="filename"; filename="a;b=%22c%22.json"', 'a;b="c".json'),
                (r'name="f"; filename="a\"b.json"', 'a"b.json'),
                ("name=f; filename=plain.json", "plain.json"),
                ("name=f; filename=x; filename*=utf-8''caf%C3%A9+.json", "café+.json")]:
            self.assert_refused(400, name + ":", self.post(
                "/maps/m", form(part(disposition, '{"nodes": [}')), FORM))

    def test_what_the_standard_allows_round_the_files_is_passed_over(self):
        self.start()
        body = form("a preamble\r\n", part('name="unused"; filename=""', ""), part()) + b"epilogue"
        reply = self.post("/maps/m", body, {"Content-Type": 'Multipart/Form-Data; Boundary="edge"'})
        self.assertEqual(reply.json()["hash"], self.post("/maps/n", "...\n").json()["hash"])

    def test_a_bad_form_is_refused(self):
        self.start("--max-upload-size", "1MiB")
        for status, text, body in [
                (400, "does not have the boundary", b""),
                (400, "has no file", form()),
                (400, "cut short", part().encode()),
                (400, "no empty line", b"--edge\r\n--edge--"),
                (400, 'part 2 of the form: the field "legend"', form(part(), part("name=legend"))),
                (400, "base64", form(part(more="Content-Transfer-Encoding: base64\r\n"))),
                (400, "not UTF-8", form(part("filename*=utf-8''%FF"))),
                (429, "1024 bytes", form(part("filename=" + "x" * 1025))),
                (429, "headers are longer", form(part(more="A: b\r\n" * 2000))),
                (429, "files", form(part() * 999)),
                (429, "1,000 parts", form(part('filename=""', "") * 1001)),
                (429, "--max-upload-size", form(part(content="." * (MIB // 2)) * 2))]:
            with self.subTest(text):
                self.assert_refused(status, text, self.post("/maps/m", body, FORM))
        self.assert_refused(400, "filename", self.post("/maps/m?file=a", form(part()), FORM))
        for kind, text in [("form-data", "needs a boundary"), ("mixed; boundary=e", "form-data")]:
            self.assert_refused(400, text, self.post(
                "/maps/m", form(part()), {"Content-Type": "multipart/" + kind}))
        self.assertEqual(self.client(self.server).names(), [])

    def test_a_form_on_a_foreign_page_changes_nothing(self):
        self.start()
        for headers in [{"Origin": "https://other.example"}, {"Origin": "null"},
                        {"Origin": "http://other.example", "Host": "other.example"}]:
            self.assertEqual(self.post("/maps/m", form(part()), FORM | headers).status_code, 403)
        self.assertEqual(self.client(self.server).names(), [])
        own = {"Origin": "http://" + self.server.http}
        self.assertEqual(self.post("/maps/m", form(part()), FORM | own).status_code, 200)

    def test_a_gzipped_body_means_what_the_plain_one_does(self):
        self.start()
        upload = self.post("/maps/m", gzip.compress(form(part(content=line(9)))), GZIP | FORM)
        self.assertEqual(upload.json()["hash"], self.post("/maps/n", line(9)).json()["hash"])
        method = METHODS["BatchNextHop"]
        for count in [1, 20_000]:
            fields = {"map": "m", "starts": [0] * count, "goals": [8] * count}
            text = json.dumps(fields).encode()
            plain = self.post(method.path, json=fields).json()
            self.assertEqual(plain["nextIds"], ["1"] * count)
            for packed in [gzip.compress(text), gzip.compress(text[:9]) + gzip.compress(text[9:])]:
                self.assertEqual(self.post(method.path, packed, GZIP).json(), plain)
            packed = gzip.compress(method.request(**fields).SerializeToString())
            reply = self.post(method.path, packed, GZIP | {"Content-Type": "application/proto"})
            self.assertEqual(method.reply.FromString(reply.content).next_ids, [1] * count)
        # The Connect protocol forbids unpacking an empty body.
        self.assertEqual(self.post(METHODS["ListMaps"].path, b"", GZIP).status_code, 200)

    def test_bad_gzip_and_other_encodings_are_refused(self):
        self.start()
        packed = gzip.compress(b"{}")
        for path in [METHODS["ListMaps"].path, "/maps/m"]:
            for body in [b"{}", packed[:-1], packed + b"more", packed[:-8] + bytes(8)]:
                self.assert_refused(400, "cannot be unpacked", self.post(path, body, GZIP))
            for coding in ["br", "zstd", "gzip, gzip"]:
                reply = self.post(path, packed, GZIP | {"Content-Encoding": coding})
                self.assert_refused(501, "gzip and identity", reply)
                self.assertEqual(reply.json()["code"], "unimplemented")

    def test_the_limits_and_the_budget_count_the_unpacked_bytes(self):
        self.start("--memory-budget", "256MiB")
        path, spaces = METHODS["ListMaps"].path, gzip.compress(b" " * MIB)
        before = self.server.status("VmHWM")
        proto = GZIP | {"Content-Type": "application/proto"}
        self.assert_refused(429, "budget", self.post(path, spaces * 12, proto))
        self.assert_refused(429, "budget", self.post("/maps/m", spaces * 900, GZIP))
        self.assertLess(self.server.status("VmHWM") - before, 64 * 1024)

        self.start("--max-message-size", "1MiB", "--max-upload-size", "2MiB")
        self.assertEqual(self.post(path, spaces, GZIP).status_code, 200)
        self.assert_refused(429, "limit of 1", self.post(path, spaces + gzip.compress(b" "), GZIP))
        self.assert_refused(429, "--max-upload-size", self.post("/maps/m", spaces * 3, GZIP))


if __name__ == "__main__":
    unittest.main()
