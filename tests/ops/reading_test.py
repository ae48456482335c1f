"""Every way in for a file uses the same readers, and says how it read."""
import json
import os
import unittest

import openpyxl

from client import OpsTest
from harness import Program, Server, eventually

LAYOUT = """code: A-01-03
blocks: [{aisles: A-F, aisle_pitch: 4, bays: 24, bay_pitch: 1.2, levels: 4}]
depots: [{name: packing, at: [0, -4]}]
"""


class ReadingTest(OpsTest):
    def setUp(self):
        self.server = self.own(Server())
        self.api = self.client(self.server)

    def workbook(self, sheets, hidden_row=None):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if hidden_row:
            sheet.row_dimensions[hidden_row].hidden = True
        book.save(self.server.path("list.xlsx"))
        return self.server.path("list.xlsx")

    def tour(self, path, *flags):
        """The bins that were read, and what was passed over; or else the error."""
        ran = self.server.cli("tour", "m", path, "--json", *flags, check=False)
        if ran.returncode != 0:
            return ran.stderr
        reply = json.loads(ran.stdout)
        return [pick["bin"] for pick in reply["picks"]], " ".join(reply["account"]["passed_over"])

    def test_an_upload_gives_its_account(self):
        path = self.server.path("walks.csv")
        with open(path, "wb") as file:
            file.write("From,To,Length (ft),Weight (kg)\nTür,B,10,900\n".encode("cp1252"))
        self.assertIn("walks.csv:2", self.server.cli("upload", "m", path, check=False).stderr)
        upload = ["upload", "m", path, "--encoding", "windows-1252"]
        self.assertIn('cost is "Length (ft)" in feet', self.server.cli(*upload).stdout)
        account = json.loads(self.server.cli(*upload, "--json").stdout)["account"]
        self.assertEqual(account["passed_over"], ['walks.csv: the column "Weight (kg)"'])
        self.assertIn("two-way", account["assumed"][0])
        self.assertIn("Cost 10 ", self.server.cli("path", "m", "B", "Tür").stdout)

    def test_sheets_and_hidden_rows_are_chosen_or_said(self):
        self.api.serve("m", LAYOUT)
        first = [["Bin", "Qty"], ["A-01-01", 1], ["B-01-01", 2]]
        bins, passed_over = self.tour(self.workbook({"One": first, "Two": [["C-01-01", 3]]}))
        self.assertEqual(bins, ["A-01-01", "B-01-01"])
        self.assertIn("list.xlsx[Two]", passed_over)
        both = self.workbook({"One": first, "Two": [["Bin"], ["C-01-01"]]})
        self.assertIn("--sheet", self.tour(both))
        self.assertEqual(self.tour(both, "--sheet", "two")[0], ["C-01-01"])
        filtered = self.workbook({"One": first}, hidden_row=2)
        self.assertIn("--hidden-rows", self.tour(filtered))
        self.assertEqual(self.tour(filtered, "--hidden-rows", "skip"),
                         (["B-01-01"], "list.xlsx[One]: the hidden rows"))
        self.assertEqual(self.tour(filtered, "--hidden-rows", "read")[0], ["A-01-01", "B-01-01"])

    def test_a_bin_list_agrees_with_itself(self):
        layout = self.server.write("hall.yaml", LAYOUT.split("\n", 1)[1].replace(", levels: 4", ""))
        bins = self.server.write("bins.csv", "Bin,X (ft),Y\nQ1,30,20\n")
        self.server.cli("upload", "m", layout, bins)
        self.assertIn("C bay 4", self.server.cli("node", "m", "Q1").stdout)
        bins = self.server.write("bins.csv", "Bin,Aisle,X,Y\nQ2,F,2,3\n")
        self.assertIn('its aisle is given as "F"',
                      self.server.cli("upload", "m", layout, bins, check=False).stderr)

    def test_amend_adds_what_a_map_file_could_have(self):
        self.api.serve("m", {"grid": {"rows": ["..#.."]}})
        self.server.cli("amend", "m", "--add", json.dumps({
            "nodes": [{"name": "near", "position": [0, 0]}, {"name": "far", "position": [4, 0]}],
            "edges": [{"source": "near", "target": "far", "cost": 7}]}))
        self.assertIn("Cost 8 ", self.server.cli("path", "m", "1", "4").stdout)
        refused = self.server.cli("amend", "m", "--add", '{"profiles": []}', check=False)
        self.assertIn("only nodes and edges", refused.stderr)

    def test_bare_gmns_files_in_the_maps_folder_are_one_map(self):
        files = self.own(Program())
        os.mkdir(files.path("town"))
        files.write("town/node.csv", "node_id,x_coord,y_coord\n1,0,0\n2,9,0\n")
        files.write("town/link.csv", "link_id,from_node_id,to_node_id,length\n1,1,2,12\n")
        api = self.client(self.own(Server("--maps", files.path("town"))))
        eventually(api.names)
        self.assertEqual(list(api.names()), ["town"])


if __name__ == "__main__":
    unittest.main()
