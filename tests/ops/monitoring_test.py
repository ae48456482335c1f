"""The metrics, rules and dashboard, with a real Prometheus."""
import json
import shutil
import subprocess
import unittest
import urllib.parse

from client import OpsTest, code_of, line
from harness import SOURCE, Program, Server, eventually, fetch, free_address, run

PROMETHEUS = SOURCE + "/deploy/prometheus/"


class Monitoring(OpsTest):
    def test_promtool_passes_the_rules_and_the_metrics(self):
        run("promtool", "check", "config", "--syntax-only", PROMETHEUS + "prometheus.yml")
        run("promtool", "test", "rules", SOURCE + "/tests/ops/rules_test.yml")
        server = self.own(Server("--demo"))
        server.cli("path", "demo-level", "spawn", "flag")
        subprocess.run(["promtool", "check", "metrics"], input=server.fetch("/metrics")[1],
                       text=True, check=True)

    def test_counters_are_there_before_the_first_failure_with_few_series_a_map(self):
        server = self.own(Server())
        client = self.client(server)

        def samples():
            return dict(each.rsplit(" ", 1) for each in server.fetch("/metrics")[1].splitlines()
                        if not each.startswith("#"))

        client.serve("m", line(2))
        before = samples()
        code_of(lambda: client.path("m", 0, 1, profile="unknown"))
        after = samples()
        for series in ['signpost_calls_total{method="FullPath",code="INVALID_ARGUMENT"}',
                       'signpost_failed_calls_total{map="m"}']:
            self.assertEqual((before[series], after[series]), ("0", "1"))
        self.assertLess(sum(series.startswith(("signpost_requests", "signpost_failed"))
                            and 'map="m"' in series for series in after), 10)

    def test_every_dashboard_query_and_recording_rule_has_data(self):
        prometheus, address = self.own(Program()), free_address()
        token = prometheus.write("token", "scraper-5d1e-90aa37")
        server = self.own(Server("--demo", "--query-token-file", token))
        client = self.client(server, "scraper-5d1e-90aa37")
        shutil.copy(PROMETHEUS + "rules.yml", prometheus.path("rules.yml"))
        with open(PROMETHEUS + "prometheus.yml") as file:
            config = file.read().partition("    dns_sd_configs")[0]
        config = config.replace("signpost:7071", server.http).replace("15s", "500ms")
        config = config.replace("/run/secrets/query_token", token)
        prometheus.launch("prometheus", "--config.file", prometheus.write("config.yml", config),
                          "--storage.tsdb.path", prometheus.path("data"),
                          "--web.listen-address", address)

        def has_data(query):
            client.path("demo-level", 0, 1)
            code_of(lambda: client.path("demo-level", 0, 1, profile="unknown"))
            query = query.replace("$map", ".+").replace("$__rate_interval", "1m")
            status, body = fetch(f"http://{address}/api/v1/query?query={urllib.parse.quote(query)}")
            self.assertNotIn(status, [400, 422], body)
            return status == 200 and any(
                each["value"][1] != "NaN" for each in json.loads(body)["data"]["result"])

        with open(SOURCE + "/deploy/grafana/dashboard.json") as file:
            queries = [target["expr"] for panel in json.load(file)["panels"]
                       for target in panel["targets"]]
        with open(PROMETHEUS + "rules.yml") as file:
            queries += [each.split()[-1] for each in file if "record: map_method" in each]
        for query in queries:
            with self.subTest(query):
                eventually(lambda: has_data(query))


if __name__ == "__main__":
    unittest.main()
