"""The picker page without its server, and across releases."""
import json
import os
import re
import unittest
from unittest import mock

import harness
from harness import eventually
from picker_page import PickerTest


class Offline(PickerTest):
    def await_worker(self):
        eventually(lambda: self.run_js("return navigator.serviceWorker.controller !== null"))

    def cached(self):
        return self.browser.execute_async_script("""
            const addresses = async (name) => (await (await caches.open(name)).keys()).map(
                ({url}) => url);
            caches.keys().then((names) => Promise.all(names.map(addresses))).then(arguments[0])""")

    def start_another_release(self, title):
        """The same program, but for its pages' version and a word in one script."""
        with open(harness.SIGNPOST, "rb") as file:
            program = file.read()
        built = re.search(rb'name="version" content="([0-9a-f]{64})"', program)[1]
        program = program.replace(built, title.encode().ljust(64, b"0"))
        with open(self.server.path("signpost"), "wb") as file:
            file.write(program.replace(b'"Next bin"', f'"{title:8}"'.encode()))
        os.chmod(self.server.path("signpost"), 0o700)
        with mock.patch("harness.SIGNPOST", self.server.path("signpost")):
            self.server.start()

    def test_it_loads_with_the_trip_and_the_floor_plan(self):
        self.open("?map=demo-warehouse#token=look-only-77b0e2d5")
        self.plan("Bin,Group,Tote\nA-01-01,1,4\nN-01-01,2,5")
        self.await_text("#floors", "ground")
        self.await_worker()
        online = self.picture()
        self.server.stop()
        self.browser.get(f"http://{self.server.http}/picker?profile=")
        self.await_text("#offline", "No connection")
        self.run_js("document.getElementById('offline').style.position = 'fixed'")
        eventually(lambda: self.picture() == online)
        self.scan("A-01-01\n")
        self.await_text("#next-caption", "mezzanine")
        [addresses] = self.cached()
        for address in addresses:
            self.assertRegex(address, r"/picker$|\.(js|css|svg)$")

    def test_an_upgrade_reaches_open_and_closed_pages(self):
        self.plan("A-01-01")
        self.await_worker()
        self.server.stop()
        self.await_text("#offline", "No connection")
        self.start_another_release("Second")
        self.await_text("#next-caption", "Second")

        self.browser.get("about:blank")
        self.server.stop()
        self.start_another_release("Third")
        self.browser.get(f"http://{self.server.http}/picker")
        self.assertIn("Third", self.texts("#next-caption")[0])
        version = self.run_js("return document.getElementById('version').content")
        eventually(lambda: self.browser.execute_async_script("caches.keys().then(arguments[0])")
                   == ["signpost.picker." + version])
        self.server.stop()
        self.browser.refresh()
        self.await_text("#next-caption", "Third")

    def test_a_trip_of_the_first_stored_form_opens_whole(self):
        picks = [{"bin": each, "group": 0, "about": f"2 × Part {n}, order 17, tote {n}"} for n, each
                 in enumerate(["A-01-01", "B-01-01", "H-19-01", "A-02-01", "C-05-01", "gone"])]
        leg = {"cost": 5, "nodeIds": ["1", "2"], "edges": [{"name": "aisle A", "tags": []}],
               "positions": [{"x": 0, "y": 0, "z": 0}, {"x": 0, "y": 2, "z": 0}]}
        self.edit("--close", "edge:aisle C")
        self.run_js("localStorage.clear(); localStorage['signpost.picker.trip.1'] = arguments[0]",
                    json.dumps({
                        "terms": {"map": "demo-warehouse", "profile": "trolley", "start": "packing",
                                  "end": ""},
                        "picks": picks, "here": {"name": "A-01-01"},
                        "route": [{"picks": [2], "leg": None}, {"picks": [3], "leg": leg}],
                        "blocked": [4], "unknown": [5], "revision": "1", "notice": "",
                        "steps": [{"stop": {"picks": [0], "leg": leg}, "picked": True,
                                   "from": {"name": "packing"}},
                                  {"stop": {"picks": [1], "leg": leg}, "picked": False,
                                   "from": {"name": "A-01-01"}}]}))
        self.browser.refresh()
        self.await_route()
        self.assertEqual(self.texts("#next-bin, #next-items"), ["H-19-01", picks[2]["about"]])
        self.assertEqual(self.rows(".bin"), [picks[n]["bin"] for n in [4, 5, 2, 3, 1, 0]])
        self.assertEqual(self.rows(".remark"),
                         ["Cannot be reached", "Not on the map", "", "", "Skipped", ""])
        self.tap("#undo")
        self.browser.refresh()
        self.await_text("#next-bin", "B-01-01")


if __name__ == "__main__":
    unittest.main()
