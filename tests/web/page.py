"""A page in headless Chromium, against a real server. A script's error fails the test.

With SIGNPOST_SCREENSHOTS set to a folder, tests leave pictures there.
"""
import os
import shutil
import unittest

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from harness import Server, eventually

HOSTILE = "<img src=x>"


def open_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync",
                 "disable-background-networking", "disable-component-update", "no-proxy-server",
                 "disable-dev-shm-usage", "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument("--" + flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(unittest.TestCase):
    expects_failed_requests = False
    server_flags = ("--demo",)

    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)
        cls.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def setUp(self):
        self.server = Server(*self.server_flags)
        self.addCleanup(self.server.close)
        self.resize(1180, 820)
        self.begin()

    def begin(self):
        self.open()

    def tearDown(self):
        errors = [each for each in self.browser.get_log("browser")
                  if each["source"] != "network" or not self.expects_failed_requests]
        self.browser.execute_script("localStorage.clear()")
        self.browser.get("about:blank")
        self.assertEqual(errors, [])

    def resize(self, width, height):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": True})

    def run_js(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run_js("return [...document.querySelectorAll(arguments[0])]"
                           ".filter((e) => e.offsetParent).map((e) => e.textContent)", selector)

    def await_text(self, selector, text):
        eventually(lambda: any(text in each for each in self.texts(selector)))

    def touch(self, kind, *points):
        self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [
            {"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]})

    def picture(self):
        return self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(() =>"
            " arguments[0](document.getElementById('canvas').toDataURL())))")

    def screenshot(self, name):
        if folder := os.environ.get("SIGNPOST_SCREENSHOTS"):
            self.picture()
            self.browser.save_screenshot(os.path.join(folder, name + ".png"))
