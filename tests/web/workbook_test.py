"""Workbooks as another program writes them."""
import datetime
import unittest

import openpyxl

from harness import Server

LAYOUT = "blocks: [{aisles: 01-02, aisle_pitch: 3, bays: 4, bay_pitch: 1}]"


class Workbooks(unittest.TestCase):
    def setUp(self):
        self.server = Server("--demo")
        self.addCleanup(self.server.close)
        self.layout = self.server.path("layout.yaml")
        with open(self.layout, "w") as file:
            file.write(LAYOUT)

    def save(self, sheets, formats=None, change=lambda sheet: None):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "old" else "visible"
            for row in rows:
                sheet.append(row)
        for cell, number_format in (formats or {}).items():
            sheet[cell].number_format = number_format
        change(sheet)
        book.save(self.server.path("book.xlsx"))
        return self.server.path("book.xlsx")

    def test_bin_codes_stay_as_they_are_shown(self):
        book = self.save({
            "old": [["Bin", "Aisle", "Bay"], ["007", 1, 1]],
            "Notes": [["Counted on", datetime.date(2020, 1, 2)]],
            "Bins": [["Hall 2"], [], [None, "BAY", None, "Bin", "Aisle", "Counted"],
                     [None, 3, None, "007", 2, datetime.date(2020, 1, 2)],
                     [None, 3, None, 10203, 2], [None, 3, None, 40506, 2],
                     [None, 3, None, "R&D <ü>", "02"], [None, 3.0, None, 12, 2]],
        }, {"D5": "000000", "D6": r"00\-00\-00"})
        self.server.cli("upload", "m", book, self.layout)
        self.assertIn("Also: 007, 010203, 04-05-06, 12, R&D <ü>\n",
                      self.server.cli("node", "m", "02 bay 3").stdout)

    def test_what_the_spreadsheet_spoiled_is_refused(self):
        for value, cause in [(datetime.date(2003, 2, 1), "a date"), ("=A1&B1", "a formula"),
                             (1234567890123456789, "a number too long")]:
            book = self.save({"Bins": [["Bin", "Aisle", "Bay"], [value, 1, 1]]})
            self.assertIn(f"book.xlsx[Bins]:2: Bin is {cause}",
                          self.server.cli("upload", "m", self.layout, book, check=False).stderr)
        with open(book, "r+b") as file:
            file.truncate(1000)
        self.assertIn("damaged", self.server.cli("upload", "m", book, check=False).stderr)

    def test_one_workbook_holds_nodes_and_edges(self):
        book = self.save({"Edges": [["From", "To", "Length"], [1, 2, 1.234], [1, 2, "2,5"]],
                          "Nodes": [["ID", "Name"], [1, "dock"], [2, "gate"]]})
        self.server.cli("upload", "m", book)
        self.assertIn("Cost 1.234 ", self.server.cli("path", "m", "gate", "dock").stdout)

    def test_merged_cells_count_in_each_row_and_hidden_rows_are_refused(self):
        rows = {"List": [["Group", "Bin"], [2, "A-01-01"], [None, "A-02-01"], [1, "H-01-01"]]}
        book = self.save(rows, change=lambda sheet: sheet.merge_cells("A2:A3"))
        self.assertIn("1    H-01-01", self.server.cli("tour", "demo-warehouse", book).stdout)
        self.assertIn("give every row a group", self.server.cli(
            "tour", "demo-warehouse", self.save(rows), check=False).stderr)
        book = self.save(rows, change=lambda sheet: sheet.row_dimensions.group(2, hidden=True))
        self.assertIn("[List]:2: the row is hidden",
                      self.server.cli("tour", "demo-warehouse", book, check=False).stderr)


if __name__ == "__main__":
    unittest.main()
