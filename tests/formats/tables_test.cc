// Tables of nodes and edges, and pick lists, as people save them.
#include "core/build/report.h"
#include "core/formats/lists/pick_list.h"
#include "core/formats/map_files.h"
#include "core/map/encoding.h"
#include "core/map/geometry.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

absl::StatusOr<std::shared_ptr<const BuiltMap>> Edges(const std::string& text,
                                                      const TableRules& rules = {}) {
  return ReadMap({{"edges.csv", text}}, {.table = rules});
}

TEST(Tables, ReadTheSameHoweverTheyWereSaved) {
  const std::string clean = "from,to,cost,name\nKüche,007,1234.5,\"a, b\"\n007,3,2,\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : std::string("from\tto\tcost\tname\r\nK\xFC"
                                  "che\t007\t1234.5\ta, b\r\n007\t3\t2\r\n"))
    utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "\xEF\xBB\xBF" + clean,
           utf16,
           "FROM;To;Cost (m);Name\r\nKüche;007;1.234,5;a, b\r\n007;3;2;\r\n",
           "sep=;\nfrom;to;cost;name\nKüche;007;1234,5;a, b\n007;3;2\n",
           "Walkways, hall 2\n,,,\n\nname,to,from,cost,,\n\"a, "
           "b\",007,Küche,\"1,234.5\",,\n,,,\n\nname,to,from,cost\n,3,007,2\n\n",
           "\"from\" | \"to\" | \"cost\" | name | note\n Küche\u00A0| =\"007\" | 1 234.5 | a, b | "
           "12\" pipe\n'007|3|2.0",
           "from,to,cost,name,note\nKüche,007,1234.5,\"a, b\",\"two\nlines\"\n007,3,2\n",
       }) {
    EXPECT_EQ(HashOf(*Must(Edges(text))), HashOf(*Must(Edges(clean)))) << text;
    EXPECT_EQ(HashOf(*GraphFrom(text, "upload")), HashOf(*Must(Edges(clean)))) << text;
  }
  EXPECT_EQ(CostBetween(Must(Edges(clean)), "3", "Küche"), 1236.5);
}

TEST(Tables, NameTheCauseOfWhatIsAmbiguous) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"from;to;cost\nA;B;1.234\n",
            "edges.csv:2: cost is \"1.234\"; that could mean 1.234 or 1234"},
           {"from,to,cost\nA,B,\"1,234\"\n", "--decimal"},
           {"from,to,cost\nA,B,1,5\n", "edges.csv:2: the row has 4 cells and the header has 3"},
           {"from,to,cost\n\nA,B,3 m\n", "edges.csv:3: cost is \"3 m\""},
           {"from,to,cost\nA,B,\n", "cost is empty"},
           {"from,to,cost\nA,,1\n", "to is empty"},
           {"from,to,cost\nA,B,-1\n", "edges.csv:2"},
           {"from,to,Cost,cost\nA,B,1,2\n", "two columns are titled"},
           {"from,to,effort\nA,B,4\n", "--column cost=\"effort\""},
           {"von,nach\nA,B\n", "the columns are \"von\", \"nach\""},
           {"from,to,cost\nA,B,1\nB,A,5\n",
            "edges.csv:2: line 3 joins the same nodes the other way round"},
           {"from,to,eenrichting\nA,B,ja\nB,C,\n", "--column one_way=\"eenrichting\""},
           {"Von,Nach\nA,B\nB,C\nstart,end\nC,start\n",
            "edges.csv:4: this row looks like the header"},
           {"from,to,oneway\nA,B,maybe\n", "it must be yes or no"},
           {"from,to,note\nA,B,\"12 inch\nB,C,5\" bolt\nC,D,\"x\"\n", "edges.csv:2: a quote"},
           {"from,to\n1.23457E+11,B\n", "a spreadsheet has rounded it"},
       }) {
    EXPECT_THAT(Edges(text).status(), IsInvalid(cause));
  }
  EXPECT_THAT(ReadMap({{"n.csv", "id\nA-07\nB\n"}, {"e.csv", "from,to\nB,A-7\n"}}).status(),
              IsInvalid("e.csv:2: edges[0]: target \"A-7\" is not a node; did you mean \"A-07\"?"));
}

TEST(Tables, TakeRulesForTheRest) {
  ReadRules all;
  const TableRules& rules = all.table;
  for (const char* column : {"source=Von", "target=nach", "cost=Länge"})
    Must(all.Parse("column", column));
  Must(all.Parse("direction", "one-way"));
  Must(all.Parse("decimal", "comma"));
  const auto graph = Must(Edges("Von;Nach;Länge;cost\nA;B;1.234;9\n", rules));
  EXPECT_EQ(CostBetween(graph, "A", "B"), 1234);
  EXPECT_EQ(CostBetween(graph, "B", "A"), INFINITY);
  EXPECT_THAT(Edges("Von;Nach\nA;B\n", rules).status(), IsInvalid("none is titled \"Länge\""));
  Must(all.Parse("column", "colour=Von"));
  EXPECT_THAT(Edges("Von;Nach;Länge\nA;B;1\n", rules).status(),
              IsInvalid("\"colour\" is not a role"));
}

TEST(Tables, ABlankInATickedColumnIsTheOpposite) {
  EXPECT_EQ(CostBetween(Must(Edges("from,to,one way\nA,B,x\nB,C,\n")), "C", "B"), 1);
  EXPECT_EQ(CostBetween(Must(Edges("from,to,bidirectional\nA,B,x\nB,C,\n")), "C", "B"), INFINITY);
  EXPECT_EQ(CostBetween(Must(Edges("u,v,oneway\nA,B,-1\n")), "A", "B"), INFINITY);
}

TEST(Tables, LongitudeAndLatitudeAreMeasuredInMetres) {
  // Along the equator and across the date line, a degree is a 360th of 40,030,229 m.
  const auto graph =
      Must(ReadMap({{"e.csv", "from,to\n1,2\n3,4\n"},
                    {"n.csv", "id,lat,lon\n1,0,179.5\n2,0,-179.5\n3,10,179.5\n4,10,179.501\n"}}));
  EXPECT_NEAR(CostBetween(graph, "1", "2"), 111'195.08, 0.01);
  EXPECT_NEAR(CostBetween(graph, "3", "4"), 111.195 * 0.98481, 0.01);
  const NodeIndex node = graph->FindId(2);
  EXPECT_NEAR(Distance(graph->position(graph->FindId(1)), graph->position(node)), 111'195, 200);
  EXPECT_EQ(graph->given_position(node), (Position{-179.5, 0, 0}));
  EXPECT_NEAR(graph->AsGiven(graph->position(node)).x, -179.5, 1e-9);
  EXPECT_EQ(HashOf(*Must(ReadStoredMap(EncodeMap(*graph)))), HashOf(*graph));
  EXPECT_THAT(ReadMap({{"e.csv", "from,to\n1,1\n"}, {"n.csv", "id,lat,lon\n1,120,40\n"}}).status(),
              IsInvalid("n.csv:2"));
  EXPECT_FALSE(
      Must(ReadMap({{"e.csv", "from,to\n1,2\n"}, {"n.csv", "id,x,y\n1,10.1234,40\n2,25,41\n"}}))
          ->geographic());
}

TEST(Tables, LoadGmns) {
  REQUIRE_PUBLIC_MAPS();
  const std::filesystem::path folder = DataFolder() / "csv-gmns";
  const auto lima = Must(
      ReadMapAt({folder / "lima-config.csv", folder / "lima-link.csv", folder / "lima-node.csv"}));
  EXPECT_EQ(lima->node_count(), 2'232);
  EXPECT_EQ(lima->arc_count(), 6'095);
  EXPECT_FALSE(lima->geographic());
  EXPECT_EQ(MakeReport(Costs(lima)).traps.count + MakeReport(Costs(lima)).no_entry.count, 0);
  EXPECT_EQ(CostBetween(lima, "1", "100002"), 277);

  const auto cambridge =
      Must(ReadMapAt({folder / "cambridge-node.csv", folder / "cambridge-link.csv"}));
  EXPECT_EQ(cambridge->node_count(), 1'693);
  EXPECT_EQ(std::ranges::count(cambridge->edges(), true, &Edge::one_way), 2'757);
  EXPECT_EQ(std::ranges::count(cambridge->edges(), false, &Edge::one_way), 206);
  EXPECT_TRUE(cambridge->geographic());
  EXPECT_EQ(CostBetween(cambridge, "1312", "1313", "walk"), 8.207585205);
  EXPECT_EQ(CostBetween(cambridge, "1312", "1313", "auto"), INFINITY);
}

absl::StatusOr<std::vector<Pick>> Picks(MapFile file) {
  Reservation memory;
  Account account;
  SP_ASSIGN_OR_RETURN(PickList list, ReadPickList(std::move(file), {}, memory, account));
  return list.picks;
}

TEST(PickList, IsATableOrNothingButBins) {
  const std::vector<Pick> plain = Must(Picks({"list", "007\r\n\r\n A-01-03 \r\n"}));
  ASSERT_EQ(plain.size(), 2);
  EXPECT_EQ(plain[0].place, "007");
  EXPECT_EQ(plain[1].source, "list:3");
  const std::vector<Pick> table = Must(Picks({"list", "Order 17\nQty;Location;Group\n2;B-1;-3\n"}));
  EXPECT_EQ(std::tie(table.at(0).place, table[0].quantity, table[0].group),
            std::tuple("B-1", "2", -3));
  EXPECT_THAT(Picks({"list", "A-1,4\nB-1,2\n"}).status(), IsInvalid("--column bin=TITLE"));
  EXPECT_THAT(Picks({"list", "bin,group\nA-1,heavy\n"}).status(),
              IsInvalid("list:2: group is \"heavy\""));
}

}  // namespace
}  // namespace signpost::testing
