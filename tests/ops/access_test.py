"""Tokens, TLS, and what a server does without them."""
import os
import shutil
import ssl
import unittest

import grpc

from client import METHODS, Code, OpsTest, code_of, line
from harness import (
    SIGNPOST, SOURCE, Program, Server, build_csharp, dotnet, eventually, free_address, run)

ADMIN, QUERY = "admin-7c1f-55e0a9", "query-90b2-d41c07"
CHANGES = {"UploadMap", "AmendMap", "EditMap", "ForkMap", "DeleteMap"}
READS = {"GetMap", "ListMaps", "WatchMap", "ListEdits", "ExportMap", "ReadPickList"}
# It is 127.0.0.1, but the server does not take it for loopback. So the tests expose no port.
EXPOSED_HOST = "2130706433"
JSON = {"Content-Type": "application/json"}


def bearer(token):
    return {**JSON, "Authorization": "Bearer " + token} if token else JSON


def dead_proxy():
    """Variables that send a client to a port where nothing listens."""
    return {"no_proxy": "", "NO_PROXY": "",
            **dict.fromkeys(["http_proxy", "https_proxy"], "http://" + free_address())}


def expected(token, is_change):
    """The gRPC codes and the HTTP statuses that an empty request may get."""
    if token not in [QUERY, ADMIN]:
        return [Code.UNAUTHENTICATED], [401]
    if is_change and token == QUERY:
        return [Code.PERMISSION_DENIED], [403]
    return [Code.OK, Code.INVALID_ARGUMENT], [200, 400]


def try_empty(client, name):
    method = METHODS[name]
    request = iter([method.request()]) if method.kind.startswith("stream") else method.request()
    reply = client.stub(name)(request, **client.terms)
    return list(reply) if method.kind.endswith("stream") else reply


class Access(OpsTest):
    def setUp(self):
        self.files = self.own(Program())
        self.tokens = ["--admin-token-file", self.files.write("admin", f"\ufeff{ADMIN}\r\n"),
                       "--query-token-file", self.files.write("query", QUERY)]

    def certify(self, name):
        """Self-signed, so that it is its own authority."""
        key, certificate = self.files.path(name + ".key"), self.files.path(name + ".pem")
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
            "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1",
            "-keyout", key, "-out", certificate)
        return certificate, key

    def secured(self, *flags):
        certificate, key = self.certify("server")
        server = Server("--demo", "--tls-cert", certificate, "--tls-key", key, *flags,
                        tls=ssl.create_default_context(cafile=certificate))
        return self.own(server), certificate

    def test_every_call_and_route_needs_the_right_token(self):
        server = self.own(Server("--demo", "--log-level", "debug", *self.tokens))
        self.assertEqual({name for name, method in METHODS.items() if "MapService" in method.path},
                         CHANGES | READS, "decide which token a new call needs")
        for token in [None, "wrong", QUERY[:-1], QUERY + "x", QUERY, ADMIN]:
            client = self.client(server, token)
            for name, method in METHODS.items():
                codes, statuses = expected(token, name in CHANGES)
                self.assertIn(code_of(lambda: try_empty(client, name)), codes, (name, token))
                if method.kind == "unary_unary":
                    status = server.fetch(method.path, b"{}", bearer(token))[0]
                    self.assertIn(status, statuses, (name, token))
            for path, body in [("/maps/m", b".."), ("/metrics", None)]:
                self.assertIn(server.fetch(path, body, bearer(token))[0], expected(token, body)[1])
            self.assertEqual("m" in self.client(server, ADMIN).names(), token == ADMIN)
        self.assertEqual({server.fetch(path)[0] for path in ["/healthz", "/readyz", "/"]}, {200})
        server.cli("health")
        told = server.log() + server.fetch("/metrics", None, bearer(QUERY))[1]
        self.assertNotIn(ADMIN[:-1], told)
        self.assertNotIn(QUERY[:-1], told)

    def test_tokens_follow_their_files_and_an_empty_one_opens_nothing(self):
        server = self.own(Server(*self.tokens[:2]))
        self.assertEqual(self.client(server).names(), [], "on loopback, queries need no token")
        self.files.write("admin", "")
        server.await_log("keeping the old tokens")
        self.assertEqual(server.metric("signpost_bad_secret_files"), 1)
        self.assertEqual(server.fetch("/maps/m", b"..", {"Authorization": "Bearer "})[0], 401)
        self.client(server, ADMIN).upload("m", line(2))
        one, two = "1" * 16, "2" * 16
        self.files.write("admin", f"#note\n{one}\n{two}\n")
        server.await_log("now using the new tokens")
        self.assertEqual([code_of(lambda: self.client(server, token).upload("m", line(2)))
                          for token in [ADMIN, "#note", one, two]],
                         [Code.UNAUTHENTICATED] * 2 + [Code.OK] * 2)

    def test_token_files_may_have_any_byte_order_mark_and_line_ends(self):
        server = self.own(Server(*self.tokens[:2]))

        def save(text, encoding):
            with open(self.files.path("saved"), "wb") as file:
                file.write(("\ufeff" + text).encode(encoding))
            os.replace(self.files.path("saved"), self.tokens[1])

        def accepts(token):
            return server.fetch("/maps/m", b"..", bearer(token))[0] == 200

        for encoding in ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]:
            # The low byte of U+010A is that of a line feed.
            save(f"# \u010a{ADMIN}\r{encoding * 4}\r\n", encoding)
            eventually(lambda: accepts(encoding * 4))
            self.assertFalse(accepts(ADMIN))
        save("#\r\n" + "\u4141" * 16, "utf-16-le")
        server.await_log("--admin-token-file:2: a token is up to 1024 ASCII characters")

    def test_beyond_loopback_the_admin_token_guards_reads_too(self):
        server = self.own(Server("--demo", *self.tokens[:2], host=EXPOSED_HOST))
        for name in METHODS:
            self.assertEqual(code_of(lambda: try_empty(self.client(server), name)),
                             Code.UNAUTHENTICATED, name)
        for path, body in [("/metrics", None), (METHODS["ListMaps"].path, b"{}")]:
            self.assertEqual(server.fetch(path, body, JSON)[0], 401)
            self.assertEqual(server.fetch(path, body, bearer(ADMIN))[0], 200)
        server.cli("export", "demo-level", "--token-file", self.tokens[1])
        self.assertEqual({server.fetch(path)[0] for path in ["/healthz", "/readyz", "/"]}, {200})
        server.cli("health")

    def test_flags_open_reads_or_everything_beyond_loopback(self):
        for flags, change in [([*self.tokens[:2], "--allow-no-query-token"], Code.UNAUTHENTICATED),
                              (["--allow-no-admin-token"], Code.OK)]:
            client = self.client(self.own(Server(*flags, host=EXPOSED_HOST)))
            self.assertEqual(client.names(), [])
            self.assertEqual(code_of(lambda: client.upload("m", line(2))), change)

    def test_data_and_backups_are_for_their_owner_only(self):
        self.addCleanup(os.umask, os.umask(0))
        server = self.own(Server())
        self.client(server).serve("m", line(3))
        run(SIGNPOST, "backup", server.path("backup.db"), "--data", server.path("data"))
        run(SIGNPOST, "restore", server.path("backup.db"), "--data", server.path("restored"))
        modes = dict(each.split() for each in run(
            "find", *map(server.path, ["data", "backup.db", "restored"]),
            "-printf", "%p %m\n").stdout.splitlines())
        for ending in ["lock", "signpost.db", "-wal", "-shm", ".index"]:
            self.assertTrue(any(path.endswith(ending) for path in modes), ending)
        self.assertEqual(set(modes.values()), {"600", "700"}, modes)

    def test_clients_reach_loopback_past_a_proxy(self):
        server = self.own(Server("--demo"))
        port = server.grpc.split(":")[1]
        examples = SOURCE + "/client_examples/"
        for command in [
            *([SIGNPOST, "health", "--server", host + port]
              for host in ["127.0.0.1:", "localhost:", "dns:///localhost:", "ipv4:127.0.0.1:"]),
            [os.path.join(os.path.dirname(SIGNPOST), "bots"), server.grpc],
            ["/usr/bin/python3", examples + "python/route.py", server.grpc],
            ["node", examples + "node/tour.mjs", "--server", "http://" + server.http],
        ]:
            run(*command, **dead_proxy())

    def test_bad_settings_stop_the_start(self):
        (certificate, key), (_, other_key) = self.certify("a"), self.certify("b")
        for flags, cause in [
            (["--listen", "0.0.0.0:0"], "--allow-no-admin-token"),
            (["--http", ":0"], "--allow-no-admin-token"),
            (["--admin-token-file", ADMIN], "cannot read the file"),
            (["--admin-token-file", self.files.write("short", ADMIN[:15])], "at least 16"),
            (["--query-token-file", self.files.write("tiny", QUERY + "\nq")], ":2: the token is"),
            ([*self.tokens[:3], self.tokens[1]], "it has an admin token"),
            (["--tls-cert", certificate], "requires --tls-key"),
            (["--tls-cert", key, "--tls-key", key], "whole certificates"),
            (["--tls-cert", certificate, "--tls-key", other_key], "not the key of"),
            (["--store", f"postgresql://u:{ADMIN}@x@/db?host=/nowhere"], "percent-encoded"),
            (["--store", f"postgresql://u:{ADMIN}/x@/db?host=/nowhere"], "percent-encoded"),
            (["--store", f"postgresql://u:{ADMIN}@/db?host=/nowhere"], "cannot be reached"),
        ]:
            ran = run(SIGNPOST, "serve", "--data", self.files.path("data"), *flags, check=False,
                      SIGNPOST_LISTEN="127.0.0.1:0", SIGNPOST_HTTP="127.0.0.1:0")
            self.assertIn(cause, ran.stderr)
            self.assertNotIn(ADMIN, ran.stderr)

    def test_a_foreign_page_cannot_reach_a_server_without_tokens(self):
        server = self.own(Server("--demo"))
        delete = "/signpost.v1.MapService/DeleteMap", b'{"map": "demo-level"}'
        for (path, body), headers, status in [
            (delete, {**JSON, "Origin": "https://evil.example"}, 403),
            (delete, {**JSON, "Origin": "null"}, 403),
            (delete, {**JSON, "Host": "evil.example", "Origin": "http://evil.example"}, 403),
            (delete, {**JSON, "Host": "127.0.0.1.evil.example"}, 403),
            (delete, {"Content-Type": "text/plain"}, 415),
            (("/maps/demo-level", b".."), {"Origin": "https://evil.example"}, 403),
            (("/metrics", None), {"Host": "evil.example"}, 403),
        ]:
            self.assertEqual(server.fetch(path, body, headers)[0], status, headers)
        self.assertEqual(self.client(server).call("GetMap", map="demo-level").revision, 1)

    def test_tls_is_renewed_on_both_ports_but_never_by_a_bad_pair(self):
        server, certificate = self.secured()
        old = shutil.copy(certificate, self.files.path("old.pem"))
        new, new_key = self.certify("new")

        def trusted_by(authority):
            server.tls = ssl.create_default_context(cafile=authority)
            with open(authority, "rb") as file:
                client = self.client(server, credentials=grpc.ssl_channel_credentials(file.read()))
            return server.fetch("/healthz")[0] == 200, code_of(client.names) == Code.OK

        self.assertEqual(code_of(self.client(server).names), Code.UNAVAILABLE)
        shutil.copy(new, certificate)
        server.await_log("not the key of .* keeping the old")
        self.assertEqual([trusted_by(old), trusted_by(new)], [(True, True), (False, False)])
        shutil.copy(new_key, self.files.path("server.key"))
        eventually(lambda: trusted_by(new) == (True, True))
        self.assertEqual(server.fetch("/maps/big", line(10 ** 5).encode())[0], 200)
        self.assertGreater(server.metric("signpost_certificate_expiry"), 1.7e9)

    def test_client_certificates(self):
        (known, known_key), (other, other_key) = self.certify("known"), self.certify("other")
        server, certificate = self.secured("--tls-client-ca", known)
        for flags, exit_code in [([], 1), (["--cert-file", other, "--key-file", other_key], 1),
                                 (["--cert-file", known, "--key-file", known_key], 0)]:
            ran = server.cli("maps", "--ca-file", certificate, *flags, check=False)
            self.assertEqual(ran.returncode, exit_code, flags)

    def test_the_command_line_and_the_examples_use_both(self):
        server, certificate = self.secured(*self.tokens)
        self.assertIn("--ca-file", server.cli("maps", check=False).stderr)
        self.assertIn("--token-file",
                      server.cli("maps", "--ca-file", certificate, check=False).stderr)
        server.cli("upload", "m", self.files.write("m.txt", line(3)), "--ca-file", certificate,
                   "--token-file", self.tokens[1])
        examples = SOURCE + "/client_examples/"
        for command in [
            [SIGNPOST, "bench", "m", "--duration", "100ms", "--server", server.grpc],
            [os.path.join(os.path.dirname(SIGNPOST), "bots"), server.grpc],
            ["/usr/bin/python3", examples + "python/route.py", server.grpc],
            ["node", examples + "node/tour.mjs", "--server", "https://" + server.http],
        ]:
            run(*command, SIGNPOST_TOKEN=ADMIN, SIGNPOST_CA_FILE=certificate,
                NODE_EXTRA_CA_CERTS=certificate)

    @unittest.skipUnless(shutil.which("dotnet"), "there is no .NET SDK")
    def test_the_csharp_example(self):
        server, certificate = self.secured(*self.tokens)
        project = shutil.copytree(SOURCE + "/client_examples/csharp", self.files.path("csharp"))
        build_csharp(project)
        ran = dotnet(project + "/out/Route.dll", "https://" + server.http,
                     SIGNPOST_TOKEN=QUERY, SSL_CERT_FILE=certificate, **dead_proxy())
        self.assertIn("costs 576", ran.stdout)
        self.assertIn("OUTCOME_ARRIVED, OUTCOME_ARRIVED", ran.stdout)


if __name__ == "__main__":
    unittest.main()
