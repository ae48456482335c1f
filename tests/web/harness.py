"""A real server on free loopback ports, for the tests that are written in Python."""
import os
import re
import subprocess
import tempfile
import time
import urllib.request

SIGNPOST = os.environ["SIGNPOST_BINARY"]
PATIENCE_SECONDS = 60


def eventually(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > end:
            raise AssertionError("it never happened")
        time.sleep(0.05)
    return value


class Server:
    def __init__(self):
        self.folder = tempfile.TemporaryDirectory()
        self.grpc = self.http = "127.0.0.1:0"
        self.start()

    def start(self):
        """Keeps the data and the ports of the last start."""
        self.process = subprocess.Popen(
            [SIGNPOST, "serve", "--demo", "--listen", self.grpc, "--http", self.http,
             "--data", self.folder.name, "--log-level", "warn"],
            stdout=subprocess.PIPE, text=True)
        self.grpc, self.http = re.findall(r"127\.0\.0\.1:\d+", self.process.stdout.readline())
        eventually(self.is_ready)

    def is_ready(self):
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            return opener.open(f"http://{self.http}/readyz").close() is None
        except OSError:
            return False

    def stop(self):
        self.process.terminate()
        self.process.communicate()
        assert self.process.returncode == 0

    def close(self):
        self.stop()
        self.folder.cleanup()

    def path(self, name):
        return os.path.join(self.folder.name, name)

    def cli(self, *arguments, check=True):
        return subprocess.run([SIGNPOST, *arguments, "--server", self.grpc],
                              capture_output=True, text=True, check=check)
