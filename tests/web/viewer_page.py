"""What the tests of the viewer share."""
import json

from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness import eventually, fetch
from page import PageTest

ADMIN_TOKEN = "open-sesame-4f1a9c"
QUERY_TOKEN = "look-only-77b0e2d5"


class ViewerPage(PageTest):
    headers = {}

    def open(self, name="demo-dungeon", extent=((-0.5, -0.5), (47.5, 23.5))):
        """`extent` is the map's top left and bottom right corner."""
        self.extent = extent
        self.browser.get(f"http://{self.server.http}/?map={name}")
        eventually(lambda: self.texts("#report > *"))
        self.picture()

    def upload(self, name, text, *flags):
        """`text` may be a map's JSON as a dict."""
        text = text if isinstance(text, str) else json.dumps(text)
        self.server.cli("upload", name, self.server.write("upload", text), *flags)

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
        """Of a point of the plan, while the view is fitted to `self.extent`."""
        box = self.element("canvas").rect
        (left, top), (right, bottom) = self.extent
        scale = min((box["width"] - 72) / (right - left), (box["height"] - 188) / abs(bottom - top))
        down = (y - (top + bottom) / 2) * (scale if bottom > top else -scale)
        return (box["x"] + box["width"] / 2 + (x - (left + right) / 2) * scale,
                box["y"] + 84 + (box["height"] - 188) / 2 + down)

    def mouse(self, kind, point, **more):
        self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {
            "type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1, **more})

    def click(self, x, y):
        for kind in ["mousePressed", "mouseReleased"]:
            self.mouse(kind, self.pixel_of(x, y))

    def cost(self, *arguments):
        return json.loads(self.server.cli("path", *arguments, "--json").stdout)["cost"]

    def drag(self, *points):
        self.mouse("mousePressed", self.pixel_of(*points[0]))
        for point in points[1:]:
            self.mouse("mouseMoved", self.pixel_of(*point), buttons=1)
        self.mouse("mouseReleased", self.pixel_of(*points[-1]))

    def choose(self, name, text):
        Select(self.element(name)).select_by_visible_text(text)

    def press(self, selector, text):
        self.await_text(selector, text)
        next(each for each in self.browser.find_elements("css selector", selector)
             if text in each.text).click()

    def answer(self, question, button):
        self.await_text("#confirmation section", question)
        self.element(button).click()
        eventually(lambda: not self.texts("#confirmation section"))

    def await_cost(self, cost):
        eventually(lambda: self.facts("route").get("Cost") == cost)

    def call(self, method, **request):
        status, body = fetch(f"http://{self.server.http}/signpost.v1.MapService/{method}",
                             json.dumps(request).encode(),
                             {"Content-Type": "application/json", **self.headers})
        self.assertEqual(status, 200, body)
        return json.loads(body)

    def state(self, name):
        return self.call("GetMap", map=name)["map"]

    def copies(self):
        return [each["name"] for each in self.call("ListMaps")["maps"] if each["parent"]]

    def restart_with_tokens(self, query=True):
        self.expects_failed_requests = True
        self.server.stop()
        self.server.flags += ("--admin-token-file", self.server.write("admin", ADMIN_TOKEN))
        if query:
            self.server.flags += ("--query-token-file", self.server.write("query", QUERY_TOKEN))
        self.server.start()
        self.headers = {"Authorization": "Bearer " + ADMIN_TOKEN}

    def give_token(self, question, token):
        self.await_text("dialog label", question)
        self.element("token").send_keys(token, Keys.ENTER)
