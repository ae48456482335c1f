"""The C# client for Unity steers agents against a real server."""
import pathlib
import shutil
import tempfile
import unittest

from client import OpsTest
from harness import SOURCE, Server, build_csharp, dotnet, free_address

TOKEN = "a-token-for-the-engine"
ADMIN = "a-token-for-the-uploads"
LEVEL = ["....#....#.",
         ".##.#.##.#.",
         "..#...#..#."]
# The reference assemblies of .NET Standard 2.1 are a download. The SDK comes with those of 2.0,
# which are a subset, so whatever builds with these also builds with those.
OFFLINE = """<Project>
  <PropertyGroup>
    <DisableImplicitFrameworkReferences>true</DisableImplicitFrameworkReferences>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildExtensionsPath)/ref/netstandard.dll" Private="false" />
  </ItemGroup>
</Project>"""


@unittest.skipUnless(shutil.which("dotnet"), "there is no .NET SDK")
class UnityClient(OpsTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(SOURCE + "/client_examples/unity", cls.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("bin", "obj"))
        (cls.folder / "Signpost/Directory.Build.props").write_text(OFFLINE)
        build_csharp(f"{cls.folder}/TickLoop")
        (cls.folder / "token").write_text(TOKEN)
        (cls.folder / "admin").write_text(ADMIN)
        cls.server = Server("--demo", "--query-token-file", cls.folder / "token",
                            "--admin-token-file", cls.folder / "admin")
        cls.addClassCleanup(cls.server.close)

    def loop(self, *arguments, token=TOKEN, server=None):
        return dotnet(self.folder / "TickLoop/out/TickLoop.dll",
                      "http://" + (server or self.server.http), *arguments, check=False,
                      SIGNPOST_TOKEN=token)

    def test_the_library_is_for_net_standard_2_1(self):
        library = (self.folder / "TickLoop/out/Signpost.dll").read_bytes()
        self.assertIn(b".NETStandard,Version=v2.1", library)

    def test_agents_walk_round_the_walls_to_their_goals(self):
        self.client(self.server, ADMIN).serve("level", "\n".join(LEVEL))
        *ticks, outcomes = self.loop("level", "0,2,0", "7,2,0").stdout.splitlines()
        self.assertEqual(outcomes, "OUTCOME_ARRIVED, OUTCOME_ARRIVED")
        self.assertEqual(ticks[-1], "7,2,0 0,2,0")
        for point in " ".join(ticks).split():
            x, y, _ = (round(float(number)) for number in point.split(","))
            self.assertEqual(LEVEL[y][x], ".", point)
        self.assertIn("OUTCOME_UNREACHABLE", self.loop("level", "0,2,0", "10,0,0").stdout)

    def test_it_runs_on_the_demo(self):
        self.assertIn("OUTCOME_ARRIVED, OUTCOME_ARRIVED", self.loop().stdout)

    def test_a_failure_has_its_code(self):
        self.assertRegex(self.loop(token="").stderr, "^unauthenticated: ")
        self.assertRegex(self.loop("none", "0,0,0", "1,0,0").stderr, "^not_found: ")
        self.assertRegex(self.loop(server=free_address()).stderr, "^unavailable: ")


if __name__ == "__main__":
    unittest.main()
