"""The viewer, by mouse, keys and touch."""
import itertools
import json
import math
import random
import unittest

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness import eventually
from page import HOSTILE
from viewer_page import ADMIN_TOKEN, QUERY_TOKEN, ViewerPage

CANYON = ((0.5, 47.5), (63.5, 0.5))


class Viewer(ViewerPage):
    def test_two_clicks_give_the_route_and_a_search_replays_it(self):
        self.click(2, 2)
        self.click(45, 21)
        cost = self.await_fact("route", "Cost")
        self.assertAlmostEqual(float(cost), self.cost("demo-dungeon", "2,2", "45,21"), places=2)
        self.screenshot("viewer-route")

        self.element("search-tab").click()
        self.await_fact("search", "Compiled", "cost " + cost)
        total = int(self.facts("search")["Expanded"].split()[-1])
        start = self.picture()
        for button, done in [("step", 1), ("step", 2), ("back", 1), ("finish", total),
                             ("back", total - 1), ("rewind", 0)]:
            self.element(button).click()
            self.assertEqual(self.facts("search")["Expanded"], f"{done} of {total}")
        self.assertEqual(self.picture(), start)
        self.element("speed").send_keys(Keys.END)
        self.element("play").click()
        self.await_text("#play", "Replay")
        self.assertEqual(self.facts("search")["Optimal"], "guaranteed")
        self.await_text("#p99", "s")
        self.screenshot("viewer-search")

        Select(self.element("heuristic")).select_by_visible_text("Squared Euclidean")
        self.await_fact("search", "Optimal", "not guaranteed")

        self.element("flow-tab").click()
        self.assertGreater(int(self.await_fact("flow", "Next hops")), 400)
        self.screenshot("viewer-flow")

    def test_doors_shut_on_the_bots_but_not_on_the_live_map(self):
        self.expects_failed_requests = True  # A tick may reach a copy that has just gone.
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click(28, 3)
        self.await_text("#door-news", "Shut north door")
        eventually(lambda: self.facts("crowd")["Arrivals"] != "0")
        self.screenshot("viewer-crowd")
        [copy] = self.copies()
        self.assertEqual(self.cost("demo-dungeon", "27,3", "29,3"), 2)
        self.assertGreater(self.cost(copy, "27,3", "29,3"), 20)
        self.click(28, 3)
        self.await_text("#door-news", "Opened north door")
        eventually(lambda: not self.copies())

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

    def test_a_range_of_heights_shows_a_sloping_storey_and_a_typed_place_is_on_it(self):
        nodes = [{"name": f"{storey}{x}", "position": [x, (x % 2) * side, base + x / 8]}
                 for storey, base, side in [("low", 0, 1), ("high", 5, -1)] for x in range(9)]
        order = [node["name"] for node in nodes[:9] + nodes[:8:-1]]
        self.upload("ramps", {"nodes": nodes, "edges": [
            {"source": a, "target": b, "cost": 1} for a, b in zip(order, order[1:])]})
        self.open("ramps", ((0, 1), (8, -1)))
        self.choose("floor", "A range of heights")
        self.element("lowest").send_keys("4")
        self.type_ends("0,0", "low0")
        self.await_cost("17")
        self.assertEqual(self.element("start").get_property("value"), "0,0,5")
        self.screenshot("viewer-heights")
        self.click(2, 0)
        self.assertEqual(self.element("start").get_property("value"), "high2")

    def test_a_click_on_a_surface_is_on_the_ground_that_is_seen(self):
        self.open("demo-canyon", CANYON)
        self.assertEqual(self.texts("nav button"), ["Route", "Crowd"])
        self.click(43, 24)
        self.click(43, 10)
        over = float(self.await_fact("route", "Cost"))
        ends = [self.element(name).get_property("value") for name in ["start", "goal"]]
        self.assertEqual([end.split(",")[2] for end in ends], ["5", "0"])
        self.assertAlmostEqual(over, self.cost("demo-canyon", *ends), places=2)
        self.assertGreater(over, 30)

        Select(self.element("floor")).select_by_visible_text("Up to height 4")
        self.click(43, 24)
        self.click(43, 10)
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
        self.expects_failed_requests = True  # A tick may reach a copy that has just gone.
        self.open("demo-canyon", CANYON)
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click(40, 14)
        self.await_text("#door-news", "Shut the ground at")
        [copy] = self.copies()
        self.assertAlmostEqual(self.cost("demo-canyon", "36,14,0", "44,14,0"), 8, places=2)
        self.assertGreater(self.cost(copy, "36,14,0", "44,14,0"), 8.5)
        eventually(lambda: int(self.facts("crowd")["Arrivals"]) > 20)
        self.screenshot("viewer-surface-crowd")
        self.click(40, 14)
        self.await_text("#door-news", "Opened the ground at")
        eventually(lambda: not self.copies())

    def test_a_place_is_dragged_over_a_surface(self):
        self.expects_failed_requests = True
        self.open("demo-canyon", CANYON)
        self.type_ends("camp", "20,4")
        before = float(self.await_fact("route", "Cost"))
        self.element("move-brush").click()
        self.drag((4, 4), (12, 4))
        eventually(lambda: abs(float(self.await_fact("route", "Cost")) - (before - 8)) < 0.3)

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
        self.press("#report button", "Unlinked")
        eventually(lambda: self.element("start").get_property("value") == "alone")
        self.type_ends("b", "alnoe")
        self.await_text("#error", 'did you mean "alone"')

    def test_it_asks_for_each_token_when_it_needs_it(self):
        self.restart_with_tokens()
        for question, token in [("query token", "wrong"), ("not valid", QUERY_TOKEN)]:
            self.await_text("dialog label", question)
            self.screenshot("viewer-token")
            self.element("token").send_keys(token, Keys.ENTER)
        eventually(lambda: not self.texts("dialog label"))
        self.open()
        self.element("crowd-tab").click()
        self.await_fact("crowd", "Bots", "200")
        self.click(28, 3)
        self.give_token("admin token", ADMIN_TOKEN)
        self.await_text("#door-news", "Shut north door")
        self.assertEqual(self.run_js("return Object.values(localStorage)"), [QUERY_TOKEN])
        self.browser.get(f"http://{self.server.http}/picker#token={ADMIN_TOKEN}")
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
