"""A client that is generated from the OpenAPI document plans a tour against a real server."""
import json
import os
import pathlib
import shutil
import unittest

from client import OpsTest
from harness import SIGNPOST, SOURCE, Program, Server, run

# "./dev test" installs these.
PACKAGES = pathlib.Path(SIGNPOST).parents[1] / "tools/openapi/node_modules"
TOKEN = "a-token-for-the-client"
BINS = ["A-01-01", "F-17-02", "A-04-01", "H-08-03", "C-19-04"]
MAIN = """
  import { planTour } from "./generated_tour.mjs";
  console.log(JSON.stringify(await planTour(...JSON.parse(process.argv[2]))));
"""


@unittest.skipUnless(PACKAGES.exists() or "CI" in os.environ, "the generator is not installed")
class GeneratedClient(OpsTest):
    def test_it_uploads_a_layout_with_its_bins_and_plans_a_tour(self):
        work = self.own(Program())
        server = self.own(Server("--admin-token-file", work.write("token", TOKEN)))
        os.symlink(PACKAGES, work.path("node_modules"))
        run(PACKAGES / ".bin/openapi-typescript",
            work.write("openapi.json", server.fetch("/openapi.json")[1]),
            "--output", work.path("signpost.d.ts"))
        run(PACKAGES / ".bin/tsc", "--strict", "--skipLibCheck", "--module", "nodenext",
            shutil.copy(SOURCE + "/tests/clients/generated_tour.mts", work.folder.name))

        layout = pathlib.Path(SOURCE, "client_examples/warehouse/layout.yaml").read_text()
        files = {"hall.yaml": layout, "bins.csv": "\n".join(["Platz", *BINS])}
        arguments = json.dumps(["http://" + server.http, TOKEN, files, BINS])
        tour = json.loads(run("node", work.write("main.mjs", MAIN), arguments).stdout)

        expected = self.client(server, TOKEN).call(
            "PlanTour", map="hall", start={"name": BINS[0]}, round_trip=True,
            stops=[{"place": {"name": name}} for name in BINS[1:]])
        self.assertEqual(tour["outcome"], "OUTCOME_FOUND")
        self.assertEqual((tour["cost"], tour["order"]), (expected.cost, list(expected.order)))


if __name__ == "__main__":
    unittest.main()
