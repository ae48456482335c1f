"""The threads and the memory of a server under a container's limits."""
import os
import unittest

from client import Code, OpsTest
from harness import Program, Server, run

MIB = 2 ** 20


def open_grid(side):
    return "\n".join(["." * side] * side)


class Container(OpsTest):
    def contained(self, host_cores, *flags):
        """A server that sees this many cores, a quota of two, and a limit of 256 MiB.

        It gets these files in place of the kernel's, in a mount namespace of its own.
        """
        if run("unshare", "-rm", "true", check=False).returncode != 0:
            self.skipTest("this needs a mount namespace")
        files = self.own(Program())
        files.write("cpu.max", "200000 100000\n")
        files.write("memory.max", f"{256 * MIB}\n")
        cores = files.write("cores", f"0-{host_cores - 1}\n")
        shown = {
            "/sys/devices/system/cpu/possible": cores,
            "/sys/devices/system/cpu/online": cores,
            "/proc/$$/cgroup": files.write("cgroup", "0::/\n"),
            "/proc/$$/mountinfo": files.write(
                "mountinfo", f"1 1 0:1 / {files.folder.name} rw - cgroup2 cgroup2 rw\n")}
        script = "".join(f"mount --bind {file} {place} && " for place, file in shown.items())
        return self.own(Server(
            *flags, wrapper=["unshare", "-rm", "bash", "-c", script + 'exec "$@"', "-"]))

    def test_the_cores_of_the_host_add_no_threads(self):
        small, large = self.contained(2), self.contained(96)
        # gRPC starts and ends a few as it goes. By the host's cores, it would have 30 more.
        self.assertLess(large.status("Threads"), small.status("Threads") + 6)

    def test_it_stays_within_the_memory_limit(self):
        server = self.contained(96)
        self.assertRegex(server.log(), r"using [12] threads? \(.*\) and a memory budget of "
                         r"128.0 MiB \(the container's limit is 256.0 MiB\)")
        client = self.client(server)
        client.serve("m", open_grid(250))
        self.assertEqual(client.path("m", 0, 249).cost, 249)
        self.assert_fails(Code.RESOURCE_EXHAUSTED, "budget of 128.0 MiB",
                          lambda: client.upload("n", open_grid(650)))
        self.assertLess(server.status("VmHWM") * 1024, 256 * MIB)

    def test_flags_come_first(self):
        server = self.contained(96, "--threads=5", "--memory-budget=1GiB")
        self.assertIn("using 5 threads (--threads) and a memory budget of 1.0 GiB", server.log())
        self.assertIn("over the 128.0 MiB that is safe", server.log())

    def test_threads_follow_the_affinity(self):
        core = str(max(os.sched_getaffinity(0)))
        server = self.own(Server("--demo", wrapper=["taskset", "--cpu-list", core]))
        self.assertIn("using 1 thread (the process may run on 1 core)", server.log())
        server.cli("path", "demo-level", "spawn", "flag")


if __name__ == "__main__":
    unittest.main()
