"""What is installed or packaged works away from the checkout."""
import glob
import os
import re
import shutil
import unittest

from client import OpsTest
from harness import SIGNPOST, SOURCE, Program, run

BUILD = os.path.dirname(os.path.dirname(SIGNPOST))
# Makes a project fail to configure if it looks for the packages that only the readers need.
WITHOUT_READERS = ["-DROUTING_ONLY=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_pugixml=ON",
                   "-DCMAKE_DISABLE_FIND_PACKAGE_yaml-cpp=ON"]


class Packaging(OpsTest):
    def setUp(self):
        self.files = self.own(Program())

    def install(self):
        run("cmake", "--install", BUILD, "--component", "core",
            "--prefix", self.files.path("prefix"))
        return self.files.path("prefix")

    def build_and_run_games(self, *flags):
        build = self.files.path("build")
        game = shutil.copytree(SOURCE + "/tests/ops/consumer", self.files.path("game"),
                               dirs_exist_ok=True)
        run("cmake", "-S", game, "-B", build, "-G", "Ninja", *flags)
        run("cmake", "--build", build, "--parallel", "2")
        run(build + "/built_in_code")
        if "-DROUTING_ONLY=ON" in flags:
            with open(build + "/build.ninja") as rules:
                readers = "lib(?:embree|Recast|tinygltf|csv|zip|pugixml|yaml|png)"
                self.assertEqual(re.findall(readers, rules.read()), [])
        else:
            run(build + "/game", game + "/level.txt")

    def test_few_headers_are_installed_and_each_compiles_alone(self):
        include = self.install() + "/include/signpost"
        headers = glob.glob(include + "/**/*.h", recursive=True)
        self.assertIn(include + "/core/routing/pathfinder.h", headers)
        self.assertLessEqual(len(headers), 35)
        for header in headers:
            run("c++", "-std=c++20", "-fsyntax-only", "-I", include, "-x", "c++", header)

    def test_another_project_finds_the_installed_core(self):
        self.build_and_run_games("-DCMAKE_PREFIX_PATH=" + self.install())

    def test_another_project_finds_routing_without_the_readers(self):
        self.build_and_run_games("-DCMAKE_PREFIX_PATH=" + self.install(), *WITHOUT_READERS,
                                 "-DCMAKE_DISABLE_FIND_PACKAGE_nlohmann_json=ON")

    def test_another_project_fetches_the_core_from_git(self):
        origin = self.files.path("origin")
        shutil.copytree(SOURCE + "/core", origin + "/core")
        shutil.copy(SOURCE + "/CMakeLists.txt", origin)
        for command in ["init --initial-branch main", "add .", "commit --message core"]:
            run("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", *command.split(),
                GIT_CONFIG_GLOBAL=os.devnull)
        self.build_and_run_games("-DSIGNPOST_URL=file://" + origin, "-DSIGNPOST_TAG=main",
                                 *WITHOUT_READERS)
        # In the same build folder, so that only the readers are left to compile.
        self.build_and_run_games("-DROUTING_ONLY=OFF", "-UCMAKE_DISABLE_FIND_PACKAGE_*")

    def test_the_deb_has_the_binary_the_protos_and_the_unit(self):
        run("cpack", "--config", BUILD + "/CPackConfig.cmake", "-B", self.files.folder.name)
        [deb] = glob.glob(self.files.path("signpost_*.deb"))
        self.assertIn("libgrpc++", run("dpkg-deb", "--field", deb, "Depends").stdout)
        run("dpkg-deb", "--extract", deb, self.files.path("root"))
        self.assertRegex(run(self.files.path("root/usr/bin/signpost"), "--version").stdout,
                         r"^signpost \d+\.\d+\.\d+")
        for name in ["share/signpost/proto/signpost/v1/path_service.proto",
                     "lib/systemd/system/signpost.service"]:
            self.assertTrue(os.path.isfile(self.files.path("root/usr/" + name)), name)


if __name__ == "__main__":
    unittest.main()
