// Workbooks as ECMA-376 allows them, beyond what Excel itself saves.
#include <zip.h>

#include <map>

#include "core/formats/map_files.h"
#include "core/formats/sheets/sheet.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

using WorkbookParts = std::map<std::string, std::string>;

std::string Zipped(const WorkbookParts& parts) {
  const TempFolder folder;
  zip_t* zip = zip_open((folder / "zip").c_str(), ZIP_CREATE, nullptr);
  for (const auto& [name, text] : parts)
    zip_file_add(zip, name.c_str(), zip_source_buffer(zip, text.data(), text.size(), 0), 0);
  zip_close(zip);
  return ReadFile(folder / "zip");
}

std::string TextCell(const std::string& text) {
  return R"(<c t="inlineStr"><is><t>)" + text + "</t></is></c>";
}

std::string PackageRelations(const std::string& target) {
  return R"(<Relationships><Relationship Type="x/officeDocument" Target=")" + target +
         R"("/></Relationships>)";
}

// One edge from A, whose target and cost are these cells. Style 1 is `format`. The shared string
// is B, and a line end.
WorkbookParts EdgeWorkbook(const std::string& cells, const std::string& format = "General",
                           const std::string& more = "") {
  return {{"_rels/.rels", PackageRelations("xl/workbook.xml")},
          {"xl/workbook.xml", R"(<workbook><sheets><sheet name="Old" state="hidden" r:id="a"/>
             <sheet name="S" r:id="a"/></sheets>)" +
                                  more + "</workbook>"},
          {"xl/_rels/workbook.xml.rels", R"(<Relationships>
             <Relationship Id="a" Type="x/worksheet" Target="/xl/sheet.xml"/>
             <Relationship Id="b" Type="x/styles" Target="../xl/styles.xml"/>
             <Relationship Id="c" Type="x/sharedStrings" Target="strings.xml"/></Relationships>)"},
          {"xl/strings.xml", "<sst><si><t>B_x000D_\n</t></si></sst>"},
          {"xl/styles.xml",
           R"(<styleSheet><numFmts><numFmt numFmtId="164" formatCode=')" + format +
               R"('/></numFmts><cellXfs><xf/><xf numFmtId="164"/></cellXfs></styleSheet>)"},
          {"xl/sheet.xml", "<worksheet><sheetData><row>" + TextCell("from") + TextCell("to") +
                               TextCell("cost") + "</row><row>" + TextCell("A") + cells +
                               "</row></sheetData></worksheet>"}};
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadParts(const WorkbookParts& parts) {
  return ReadMap({{"b.xlsx", Zipped(parts)}});
}

TEST(Workbook, FindsItsPartsByTheirRelationsInAnyLetterCase) {
  WorkbookParts parts = EdgeWorkbook(R"(<c t="s"><v>0</v></c><c><v>2</v></c>)");
  for (const auto& [from, to] :
       WorkbookParts{{"xl/workbook.xml", "xl/book2.xml"},
                     {"xl/_rels/workbook.xml.rels", "xl/_rels/book2.xml.rels"},
                     {"xl/strings.xml", "xl/Strings.xml"}})
    parts[to] = parts.extract(from).mapped();
  parts["_rels/.rels"] = PackageRelations("/xl/book2.xml");
  EXPECT_EQ(CostBetween(Must(ReadParts(parts)), "A", "B"), 2);
  parts["_rels/.rels"] = PackageRelations("xl/styles.xml");
  EXPECT_THAT(ReadParts(parts).status(), IsInvalid("not an .xlsx workbook"));
}

TEST(Workbook, UndoesEscapes) {
  for (const auto& [escaped, name] : WorkbookParts{{"B_x000D_", "B"},
                                                   {"T_x00fc_r", "Tür"},
                                                   {"_xD83D__xDE00_", "\U0001F600"},
                                                   {"_x0002_B", "B"},
                                                   {"B_x005F_x0041_", "B_x0041_"},
                                                   {"bay_x12_", "bay_x12_"}}) {
    const auto graph = Must(ReadParts(EdgeWorkbook(TextCell(escaped) + "<c><v>2</v></c>")));
    EXPECT_NE(graph->FindName(name), kNoNode) << escaped;
  }
}

TEST(Workbook, RefusesFormulasThatWereNeverCalculated) {
  const auto read = [](const std::string& value, const std::string& calculation) {
    return ReadParts(EdgeWorkbook(TextCell("B") + "<c><f>X1*2</f><v>" + value + "</v></c>",
                                  "General", calculation));
  };
  const std::string on_load = R"(<calcPr fullCalcOnLoad="1"/>)";
  EXPECT_THAT(read("0", on_load).status(),
              IsInvalid("b.xlsx[S]:2: cost is a formula that was never calculated; open"));
  EXPECT_EQ(CostBetween(Must(read("7", on_load)), "A", "B"), 7);
  EXPECT_EQ(CostBetween(Must(read("0", "")), "A", "B"), 0);
}

TEST(Workbook, ANumberIsItsValueAndACodeIsAsShown) {
  const auto read = [](const std::string& value, const std::string& format) {
    return ReadParts(EdgeWorkbook(TextCell("B") + R"(<c s="1"><v>)" + value + "</v></c>", format));
  };
  for (const std::string format :
       {"mm:ss", "[h]:mm", R"(00" m")", "00-00", "0000", "0%", "d.m.yy"}) {
    for (const std::string value : {"12", "0.00104"})
      EXPECT_EQ(CostBetween(Must(read(value, format)), "A", "B"), std::stod(value)) << format;
  }
  // As a German spreadsheet keeps a typed 1.5.
  EXPECT_THAT(read("45413", "d.mmm").status(), IsInvalid("cost is a date"));
  const std::string twelves = R"(<c s="1"><v>12</v></c><c s="1"><v>12</v></c>)";
  EXPECT_EQ(CostBetween(Must(ReadParts(EdgeWorkbook(twelves, "00-00"))), "A", "00-12"), 12);
  EXPECT_THAT(ReadParts(EdgeWorkbook(twelves, "mm:ss")).status(), IsInvalid("to is a date"));
}

TEST(Workbook, AHiddenSheetIsThereButEmpty) {
  Reservation memory;
  const std::vector<Sheet> sheets = Must(ReadWorkbook("b.xlsx", Zipped(EdgeWorkbook("")), memory));
  ASSERT_EQ(sheets.size(), 2);
  EXPECT_EQ(sheets[0].name(), "b.xlsx[Old]");
  EXPECT_TRUE(sheets[0].hidden());
  EXPECT_EQ(sheets[0].row_count(), 0);
  EXPECT_FALSE(sheets[1].hidden());
}

}  // namespace
}  // namespace signpost::testing
