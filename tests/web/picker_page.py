"""What the picker page's tests do to it: tap, paste, scan, and look."""
import time

from harness import eventually
from page import PageTest

TABLET, UPRIGHT_TABLET, HANDHELD, FLAT_HANDHELD = (1180, 820), (768, 1024), (360, 640), (640, 360)
KEYS = {"\n": {"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"},
        "\t": {"key": "Tab", "windowsVirtualKeyCode": 9}}

# What is wrong with how an element shows, or nothing. Its corners must be its own, so neither
# scrolled away nor covered, and its contents must fit.
WHY_NOT_IN_VIEW = """
const element = arguments[0];
const {left, right, top, bottom} = element.getBoundingClientRect();
for (const x of [left + 5, right - 5]) for (const y of [top + 5, bottom - 5]) {
  const found = document.elementFromPoint(x, y);
  if (!element.contains(found)) return `${x}, ${y} shows ${found?.id || found?.tagName}`;
}
if (element.scrollWidth > element.clientWidth + 1) return "too wide";
if (getComputedStyle(element).overflowY === "visible") return "";
return element.scrollHeight > element.clientHeight + 1 ? "too tall" : "";
"""


def as_excel_copies(*rows):
    return "".join("\t".join(map(str, row)) + "\r\n" for row in rows)


class PickerTest(PageTest):
    expects_failed_requests = True
    size = HANDHELD

    def open(self, query=""):
        self.resize(*self.size)
        self.browser.get(f"http://{self.server.http}/picker{query}")
        eventually(lambda: self.value("map"))

    def value(self, field):
        return self.run_js("return document.getElementById(arguments[0]).value", field)

    def settle(self):
        eventually(lambda: self.run_js("return !document.querySelector('[inert]')"))

    def tap(self, selector):
        eventually(lambda: self.run_js(
            "return document.querySelector(arguments[0])?.matches(':enabled:not([inert] *)')",
            selector))
        box = self.run_js("return document.querySelector(arguments[0]).getBoundingClientRect()",
                          selector)
        self.assertGreaterEqual(min(box["width"], box["height"]), 44, "too small for a finger")
        self.assertLessEqual(box["bottom"], self.run_js("return innerHeight"), "off the screen")
        self.run_js("window.tapped = false; onclick = () => { tapped = true; }")
        self.touch("touchStart", (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
        self.touch("touchEnd")
        eventually(lambda: self.run_js("return tapped"))

    def choose(self, field, value):
        self.run_js("const field = document.getElementById(arguments[0]); field.focus();"
                    "field.value = arguments[1]; for (const kind of ['input', 'change'])"
                    " field.dispatchEvent(new Event(kind, {bubbles: true}))", field, value)

    def paste(self, text):
        self.run_js("const list = document.getElementById('list'); list.focus(); list.select()")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})

    def plan(self, text):
        self.paste(text)
        self.tap("#plan")
        eventually(lambda: self.texts("#next-bin"))

    def scan(self, keys, seconds_a_key=0.005):
        """The keys carry their own times, so a busy machine does not slow the scanner down."""
        # A page takes any time from before it was loaded for zero.
        eventually(lambda: self.run_js("return performance.now()") / 1000
                   > len(keys) * seconds_a_key + 0.1)
        start = time.time() - len(keys) * seconds_a_key
        self.last_key_time = max(start, getattr(self, "last_key_time", 0) + 0.1)
        for key in keys:
            self.last_key_time += seconds_a_key
            event = {**KEYS.get(key, {"key": key, "text": key}), "timestamp": self.last_key_time}
            for kind in ["keyDown", "keyUp"]:
                self.browser.execute_cdp_cmd("Input.dispatchKeyEvent", {**event, "type": kind})

    def rows(self, selector):
        """As texts(), but also while a handheld shows the plan in place of the list."""
        return self.run_js("return [...document.querySelectorAll('#stops ' + arguments[0])]"
                           ".map((e) => e.textContent)", selector)

    def await_route(self):
        eventually(lambda: self.run_js(
            "return JSON.parse(localStorage['signpost.picker.trip.2']).revision"))

    def edit(self, *arguments):
        self.server.cli("edit", "demo-warehouse", *arguments)

    def assert_in_view(self, *selectors):
        for selector in selectors:
            elements = self.run_js("return [...document.querySelectorAll(arguments[0])]"
                                   ".filter((e) => e.checkVisibility())", selector)
            self.assertTrue(elements, f"{selector} is not shown")
            for element in elements:
                self.assertEqual(self.run_js(WHY_NOT_IN_VIEW, element), "", selector)

    def look(self, name, *selectors):
        """Checks at every size that these are in view, and on a trip, the buttons and the floor."""
        on_trip = self.texts("#next-bin") not in ([], ["Done"]) and not self.run_js(
            "return document.querySelector('dialog[open], .listing')")
        self.settle()
        if on_trip:
            eventually(lambda: self.texts("#floors *"))
            selectors += ("#next", "#moves button", "header button", "#floors > *", "#zoom button")
        for size in [TABLET, UPRIGHT_TABLET, FLAT_HANDHELD, HANDHELD]:
            self.resize(*size)
            eventually(lambda: self.run_js("return innerWidth") == size[0])
            self.screenshot(f"picker-{name}-{size[0]}")
            with self.subTest(size=size):
                self.assert_in_view(*selectors)
                if on_trip:
                    plan = self.run_js("return canvas.getBoundingClientRect()")
                    self.assertGreaterEqual(plan["width"], 300)
                    self.assertGreaterEqual(plan["height"], 150)
        self.resize(*self.size)
        eventually(lambda: self.run_js("return innerWidth") == self.size[0])
