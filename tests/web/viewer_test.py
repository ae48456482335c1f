"""The viewer, by mouse, keys and touch."""
import itertools
import json
import math
import random
import unittest

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness import eventually
from page import HOSTILE, PageTest


class Viewer(PageTest):
    def open(self, name="demo-dungeon"):
        self.browser.get(f"http://{self.server.http}/?map={name}")
        eventually(lambda: self.texts("#report > *"))
        self.picture()

    def upload(self, name, text, *flags):
        with open(self.server.path("upload"), "w") as file:
            file.write(text)
        self.server.cli("upload", name, self.server.path("upload"), *flags)

    def element(self, name):
        return self.browser.find_element("id", name)

    def facts(self, name):
        return dict(zip(self.texts(f"#{name}-facts dt"), self.texts(f"#{name}-facts dd")))

    def await_fact(self, name, term, text=""):
        eventually(lambda: self.facts(name).get(term, "\0").startswith(text or tuple("0123456789")))
        return self.facts(name)[term]

    def type_ends(self, start, goal):
        for name, text in [("start", start), ("goal", goal)]:
            self.element(name).send_keys(Keys.CONTROL, "a", Keys.NULL, text, Keys.ENTER)

    def pixel_of(self, x, y):
        """Of a cell of the demo dungeon, which is 48 by 24 and fills the canvas's width."""
        box = self.element("canvas").rect
        scale = (box["width"] - 72) / 48
        middle = box["y"] + 84 + (box["height"] - 132) / 2
        return box["x"] + 36 + (x + 0.5) * scale, middle + (y + 0.5 - 12) * scale

    def mouse(self, kind, point, **more):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1, **more})

    def click(self, x, y):
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, self.pixel_of(x, y))

    def cost(self, *arguments):
        return json.loads(self.server.cli("path", *arguments, "--json").stdout)["cost"]

    def test_two_clicks_give_the_route_and_a_search_replays_it(self):
        self.click(2, 2)
        self.click(45, 21)
        cost = self.await_fact("route", "Cost")
        self.assertAlmostEqual(float(cost), self.cost("demo-dungeon", "2,2", "45,21"), places=2)
        self.screenshot("viewer-route")

        self.element("search-tab").click()
        self.await_fact("search", "Compiled", "cost " + cost)
        self.element("step").click()
        done, _, total = self.facts("search")["Expanded"].split()
        self.element("step").click()
        self.assertEqual(self.facts("search")["Expanded"], f"{int(done) + 1} of {total}")
        self.element("finish").click()
        self.assertEqual(self.facts("search")["Expanded"], f"{total} of {total}")
        self.assertEqual(self.facts("search")["Optimal"], "guaranteed")
        self.await_text("#p99", "s")
        self.screenshot("viewer-search")

        Select(self.element("heuristic")).select_by_visible_text("Squared Euclidean")
        self.await_fact("search", "Optimal", "not guaranteed")
        self.element("speed").send_keys(Keys.END)
        self.await_text("#play", "Replay")

        self.element("flow-tab").click()
        self.assertGreater(int(self.await_fact("flow", "Next hops")), 400)
        self.screenshot("viewer-flow")

    def test_doors_shut_on_the_bots_but_not_on_the_live_map(self):
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click(28, 3)
        self.await_text("#door-news", "Shut north door")
        self.await_fact("crowd", "Revision", "2")
        eventually(lambda: self.facts("crowd")["Arrivals"] != "0")
        self.screenshot("viewer-crowd")
        maps = json.loads(self.server.cli("maps", "--json").stdout)["maps"]
        [copy] = [each["name"] for each in maps if each.get("parent")]
        self.assertEqual(self.cost("demo-dungeon", "27,3", "29,3"), 2)
        self.assertGreater(self.cost(copy, "27,3", "29,3"), 20)
        self.click(28, 3)
        self.await_text("#door-news", "Opened north door")
        self.element("reset-doors").click()
        eventually(lambda: copy not in self.server.cli("maps").stdout)

    def test_pans_and_zooms_by_mouse_keys_and_touch(self):
        fitted = self.picture()
        a, b, c = self.pixel_of(10, 10), self.pixel_of(20, 10), self.pixel_of(30, 10)
        for move in [
            lambda: [self.mouse("mousePressed", a), self.mouse("mouseMoved", b),
                     self.mouse("mouseReleased", b)],
            lambda: self.mouse("mouseWheel", a, deltaX=0, deltaY=-200),
            lambda: self.element("canvas").send_keys(Keys.ARROW_LEFT),
            lambda: self.element("canvas").send_keys("+"),
            lambda: [self.touch("touchStart", a, b), self.touch("touchMove", a, c),
                     self.touch("touchEnd")],
        ]:
            move()
            eventually(lambda: self.picture() != fitted)
            self.element("canvas").send_keys("0")
            eventually(lambda: self.picture() == fitted)
        self.assertEqual(self.element("start").get_property("value"), "", "a drag is no click")

    def test_floors_and_profiles(self):
        Select(self.element("map")).select_by_value("demo-level")
        self.await_text("#floor", "Height 192")
        self.type_ends("spawn", "flag")
        self.await_text("#steps", "by teleporter")
        ground = self.picture()
        self.screenshot("viewer-level")
        Select(self.element("floor")).select_by_index(2)
        self.assertNotEqual(self.picture(), ground)
        Select(self.element("profile")).select_by_value("cart")
        self.await_text("#steps", "by upper lift")
        self.open("demo-warehouse")
        self.screenshot("viewer-warehouse")

    def canyon_pixel(self, x, y):
        """The demo canyon's ground is about 63 by 47, and fills the canvas's width."""
        box = self.element("canvas").rect
        scale = min((box["width"] - 72) / 63, (box["height"] - 132) / 47)
        return (box["x"] + box["width"] / 2 + (x - 32) * scale,
                box["y"] + 84 + (box["height"] - 132) / 2 - (y - 24) * scale)

    def click_canyon(self, x, y):
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, self.canyon_pixel(x, y))

    def test_a_click_on_a_surface_is_on_the_ground_that_is_seen(self):
        self.open("demo-canyon")
        self.assertEqual(self.texts("nav button"), ["Route", "Crowd"])
        self.click_canyon(43, 24)
        self.click_canyon(43, 10)
        over = float(self.await_fact("route", "Cost"))
        ends = [self.element(name).get_property("value") for name in ["start", "goal"]]
        self.assertEqual([end.split(",")[2] for end in ends], ["5", "0"])
        self.assertAlmostEqual(over, self.cost("demo-canyon", *ends), places=2)
        self.assertGreater(over, 30)

        Select(self.element("floor")).select_by_visible_text("Up to height 4")
        self.click_canyon(43, 24)
        self.click_canyon(43, 10)
        eventually(lambda: abs(float(self.await_fact("route", "Cost")) - 14) < 0.2)
        self.screenshot("viewer-surface-cut")

        Select(self.element("floor")).select_by_visible_text("All")
        self.type_ends("camp", "lookout")
        self.await_text("#steps", "lookout")
        self.screenshot("viewer-surface")
        self.type_ends("landing", "flag")
        self.await_text("#steps", "flag")
        self.browser.find_element("css selector", "#report button").click()
        self.screenshot("viewer-surface-island")

    def test_bots_walk_a_surface_and_a_click_places_an_obstacle(self):
        self.open("demo-canyon")
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click_canyon(40, 14)
        self.await_text("#door-news", "Shut the ground at")
        self.await_fact("crowd", "Revision", "2")
        maps = json.loads(self.server.cli("maps", "--json").stdout)["maps"]
        [copy] = [each["name"] for each in maps if each.get("parent")]
        self.assertAlmostEqual(self.cost("demo-canyon", "36,14,0", "44,14,0"), 8, places=2)
        self.assertGreater(self.cost(copy, "36,14,0", "44,14,0"), 8.5)
        eventually(lambda: int(self.facts("crowd")["Arrivals"]) > 20)
        self.screenshot("viewer-surface-crowd")
        self.click_canyon(40, 14)
        self.await_text("#door-news", "Opened the ground at")
        self.assertAlmostEqual(self.cost(copy, "36,14,0", "44,14,0"), 8, places=2)

    def test_a_switch_keeps_the_bots_off_each_other(self):
        for name, method in [("demo-dungeon", "PlanMoves"), ("demo-canyon", "Steer")]:
            self.open(name)
            self.run_js("""const plain = fetch;
                window.fetch = async (path, options) => {
                  const reply = await plain(path, options);
                  if (path.endsWith(arguments[0])) window.last = JSON.parse(options.body);
                  return reply;
                };""", method)
            self.element("crowd-tab").click()
            self.element("avoid").click()
            eventually(lambda: int(self.await_fact("crowd", "Arrivals")) > 25)
            self.screenshot("viewer-apart-" + name)
            last = self.run_js("return window.last")
            if method == "PlanMoves":
                self.assertEqual(len(set(last["nodes"])), len(last["nodes"]))
            else:
                places = list(zip(*[iter(last["positions"])] * 3))
                close = [a for a, b in itertools.combinations(places, 2)
                         if math.dist(a, b) < 1.9 * last["radii"][0]]
                self.assertLess(len(close), 4, "only at the ladder and the drop")

    def test_a_map_without_positions_gets_a_form_and_names_stay_text(self):
        self.upload("plain", json.dumps({
            "nodes": [{"name": HOSTILE}, {"name": "b"}, {"name": "alone"}],
            "edges": [{"source": HOSTILE, "target": "b", "cost": 7, "name": HOSTILE}]}))
        self.open("plain")
        self.await_text("#notice", "no positions")
        self.type_ends(HOSTILE, "b")
        self.await_fact("route", "Cost", "7")
        self.assertEqual(self.texts("#steps li"), [HOSTILE, "b by " + HOSTILE])
        self.assertEqual(self.texts("#report button"), ["Unlinked nodes: 1"])
        self.type_ends("b", "alnoe")
        self.await_text("#error", 'did you mean "alone"')

    def test_it_asks_for_each_token_when_it_needs_it(self):
        self.expects_failed_requests = True
        self.server.stop()
        self.server.flags += (
            "--admin-token-file", self.server.write("admin", "open-sesame-4f1a9c"),
            "--query-token-file", self.server.write("query", "look-only-77b0e2d5"))
        self.server.start()
        for question, token in [("query token", "wrong"), ("not valid", "look-only-77b0e2d5")]:
            self.await_text("dialog label", question)
            self.screenshot("viewer-token")
            self.element("token").send_keys(token, Keys.ENTER)
        eventually(lambda: not self.texts("dialog label"))
        self.open()
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click(28, 3)
        self.await_text("dialog label", "admin token")
        self.element("token").send_keys("open-sesame-4f1a9c", Keys.ENTER)
        self.await_text("#door-news", "Shut north door")
        self.assertEqual(self.run_js("return Object.values(localStorage)"), ["look-only-77b0e2d5"])
        self.browser.get(f"http://{self.server.http}/picker#token=open-sesame-4f1a9c")
        self.await_text("#map", "demo-warehouse")
        self.assertNotIn("sesame", self.browser.current_url)

    def test_a_large_map_is_drawn_while_it_compiles(self):
        dice = random.Random(1)
        rows = ["".join(dice.choices(".#", [7, 3], k=600)) for _ in range(400)]
        self.upload("large", "\n".join(rows), "--no-wait")
        self.open("large")
        self.await_text("#compiling", "Compiling")
        self.await_text("#report", "Cut-off nets")
        self.screenshot("viewer-large")


if __name__ == "__main__":
    unittest.main()
