"""Real servers on loopback, for the tests that are written in Python."""
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request

SIGNPOST = os.environ["SIGNPOST_BINARY"]
SOURCE = os.path.abspath(os.path.join(os.path.dirname(__file__), "../.."))
PATIENCE_SECONDS = 60


def eventually(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > end:
            raise AssertionError("it never happened")
        time.sleep(0.02)
    return value


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def fetch(url, data=None, headers={}, tls=None):
    """The status and the body; 0 if there is no reply."""
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))
    try:
        with opener.open(urllib.request.Request(url, data, headers), timeout=60) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


def run(*command, check=True, **variables):
    ran = subprocess.run(command, capture_output=True, text=True, timeout=500,
                         env={**os.environ, **variables})
    assert ran.returncode == 0 or not check, f"{command}: {ran.stdout}{ran.stderr}"
    return ran


def dotnet(*arguments, **more):
    quiet = {"DOTNET_" + name: "1" for name in [
        "CLI_TELEMETRY_OPTOUT", "CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE", "NOLOGO",
        "SYSTEM_GLOBALIZATION_INVARIANT"]}
    return run("dotnet", *arguments, **quiet, **more)


def build_csharp(project):
    """Builds into the project's folder "out", without a network."""
    dotnet("build", project, "--disable-build-servers", "--source", project, "--output",
           project + "/out")


class Program:
    """A child process with a folder of its own, in which it logs."""
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.process = None

    def path(self, name):
        return os.path.join(self.folder.name, name)

    def write(self, name, text):
        with open(self.path(name + ".new"), "w") as file:
            file.write(text)
        os.replace(self.path(name + ".new"), self.path(name))
        return self.path(name)

    def launch(self, *command):
        with open(self.path("log"), "w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)

    def log(self):
        with open(self.path("log")) as log:
            return log.read()

    def await_log(self, pattern):
        eventually(lambda: re.search(pattern, self.log()) or self.process.poll() is not None)
        found = re.search(pattern, self.log())
        assert found, self.log()
        return found

    def status(self, field):
        """A number from /proc/PID/status, where sizes are in KiB."""
        with open(f"/proc/{self.process.pid}/status") as file:
            return int(re.search(field + r":\s*(\d+)", file.read())[1])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    def stop(self):
        self.process.send_signal(self.stop_signal)
        assert self.process.wait(PATIENCE_SECONDS) == 0, self.log()
        self.process = None

    def close(self):
        if self.process:
            self.stop()
        self.folder.cleanup()


class Server(Program):
    def __init__(self, *flags, tls=None, wrapper=(), host="127.0.0.1"):
        """`host` is any spelling of 127.0.0.1."""
        super().__init__()
        self.flags, self.tls, self.wrapper = flags, tls, wrapper
        self.grpc = self.http = host + ":0"
        self.start()

    def start(self):
        """Keeps the data and the ports of the last start."""
        self.launch(*self.wrapper, SIGNPOST, "serve", "--listen", self.grpc, "--http", self.http,
                    "--data", self.path("data"), *self.flags)
        ports = self.await_log(r"gRPC on \S+:(\d+), HTTP on \S+:(\d+)[,\n]").groups()
        self.grpc, self.http = ("127.0.0.1:" + port for port in ports)
        eventually(lambda: self.fetch("/readyz")[0] == 200)

    def fetch(self, path, data=None, headers={}):
        return fetch(f"http{'s' if self.tls else ''}://{self.http}{path}", data, headers, self.tls)

    def metric(self, prefix):
        lines = self.fetch("/metrics")[1].splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(prefix))

    def cli(self, *arguments, check=True):
        return run(SIGNPOST, *arguments, "--server", self.grpc, check=check)


class Postgres(Program):
    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        self.url = "postgresql://signpost:hunter2@/postgres?host=" + self.folder.name
        self.start()

    def start(self):
        self.launch(SOURCE + "/tests/support/postgres.sh", self.folder.name)
        self.await_log("ready to accept")

    def sql(self, statement):
        return run("psql", "--no-psqlrc", "-tAc", statement, self.url).stdout.strip()
