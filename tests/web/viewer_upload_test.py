"""Uploads from the viewer."""
import re
import unittest

from selenium.webdriver import Keys

from harness import SIGNPOST, eventually, run
from page import HOSTILE
from viewer_page import ADMIN_TOKEN, ViewerPage


class Upload(ViewerPage):
    expects_failed_requests = True
    server_flags = ()

    def begin(self):
        self.browser.get(f"http://{self.server.http}/")
        self.await_text("#missing", "There are no maps yet")

    def drop(self, files):
        paths = [self.server.write(name, text) for name, text in files.items()]
        for kind in ["dragEnter", "dragOver", "drop"]:
            self.browser.execute_cdp_cmd("Input.dispatchDragEvent", {
                "type": kind, "x": 700, "y": 400,
                "data": {"items": [], "files": paths, "dragOperationsMask": 1}})
        self.await_text("#upload-files", list(files)[-1])

    def send(self, result):
        self.element("send").click()
        self.await_text("#upload-result", result)

    def test_dropped_files_give_a_map_with_its_account_and_report(self):
        self.drop({"my plant.csv": f"name,x,y,{HOSTILE}\na,0,0,1\nb,300,400,1\nlost,500,0,1\n",
                   "walks.csv": "From,To,Length (m)\na,b,700\n"})
        self.send('Uploaded "my-plant" as revision 1')
        self.await_text("#upload-result li", 'cost is "Length (m)" in metres')
        self.await_text("#upload-result li", HOSTILE)
        self.screenshot("viewer-uploaded")

        self.press(".suggestions button", "--direction one-way")
        self.send("as revision 2")
        self.press("#upload-result button", "Unlinked nodes: 1")
        eventually(lambda: self.element("start").get_property("value") == "lost")
        self.type_ends("a", "b")
        self.await_cost("700")
        self.type_ends("b", "a")
        self.await_fact("route", "Outcome", "Unreachable")
        self.assertEqual(self.texts("#news"), [])

    def test_the_designer_answers_the_reader(self):
        self.element("upload-input").send_keys(self.server.write("walks.csv", "Hier,Dort\na,b\n"))
        self.await_text("#upload-files", "walks.csv")
        self.send("--column source=TITLE")
        for role, title in [("source", "Hier"), ("target", "Dort")]:
            self.press(".suggestions button", f"--column {role}=")
            self.browser.switch_to.active_element.send_keys(Keys.END, title)
        self.screenshot("viewer-question")
        self.send('source is "Hier", target is "Dort"')

    def test_every_flag_of_the_readers_is_offered(self):
        text = run(SIGNPOST, "check", "--help").stdout
        flags = set(re.findall(r"^\s+(?:-\w, ?)?(--[a-z-]+)", text, re.MULTILINE))
        offered = self.run_js("return [...document.getElementById('more-flags').options]"
                              ".slice(1).map((option) => option.text)")
        self.assertEqual(set(offered), flags - {"--help", "--json", "--strict"})

    def test_replacing_a_map_needs_a_yes_and_the_admin_token(self):
        self.upload("arena", "....\n....\n")
        self.restart_with_tokens(query=False)
        before = self.state("arena")["hash"]
        self.drop({"arena.txt": "...\n.#.\n"})
        self.element("send").click()
        self.await_text("#confirmation p", "8 nodes")
        self.screenshot("viewer-replace")
        self.answer('Replace "arena"?', "cancel")
        eventually(self.element("send").is_enabled)
        self.assertEqual(self.state("arena")["hash"], before)

        self.element("send").click()
        self.answer('Replace "arena"?', "agree")
        self.give_token("admin token", ADMIN_TOKEN)
        self.await_text("#upload-result", "as revision 2")
        self.element("close-upload").click()
        self.await_fact("map", "Size", "5 nodes")


if __name__ == "__main__":
    unittest.main()
