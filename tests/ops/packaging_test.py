"""What is installed or packaged works away from the checkout."""
import glob
import os
import shutil
import unittest

from client import OpsTest
from harness import SIGNPOST, SOURCE, Program, run

BUILD = os.path.dirname(os.path.dirname(SIGNPOST))


class Packaging(OpsTest):
    def setUp(self):
        self.files = self.own(Program())

    def build_and_run_game(self, *flags):
        build = self.files.path("build")
        game = shutil.copytree(SOURCE + "/tests/ops/consumer", self.files.path("game"))
        run("cmake", "-S", game, "-B", build, "-G", "Ninja", *flags)
        run("cmake", "--build", build, "--parallel", "2")
        run(build + "/game")

    def test_another_project_finds_the_installed_core(self):
        run("cmake", "--install", BUILD, "--prefix", self.files.path("prefix"))
        self.build_and_run_game("-DCMAKE_PREFIX_PATH=" + self.files.path("prefix"))

    def test_another_project_fetches_the_core_from_git(self):
        origin = self.files.path("origin")
        shutil.copytree(SOURCE + "/core", origin + "/core")
        shutil.copy(SOURCE + "/CMakeLists.txt", origin)
        for command in ["init --initial-branch main", "add .", "commit --message core"]:
            run("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", *command.split(),
                GIT_CONFIG_GLOBAL=os.devnull)
        self.build_and_run_game("-DSIGNPOST_URL=file://" + origin, "-DSIGNPOST_TAG=main")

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
