#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/base/text.h"
#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/query/routes.h"
#include "tests/support/matchers.h"
#include "tests/support/sketch.h"

namespace signpost::testing {
namespace {

using std::numbers::sqrt2;
using std::string_literals::operator""s;

constexpr const char* kJson = R"({"nodes": [
 {"id": 1, "name": "dock", "position": {"x": 0, "y": 0, "z": 0}},
 {"id": 2, "position": {"x": 9, "y": 0}, "move_mod": 0.5, "tags": ["lava"]}],
 "edges": [{"source": 1, "target": 2, "cost": 3, "one_way": true, "name": "lift", "tags": ["staff"]}],
 "profiles": [{"name": "visitor", "avoid_tags": ["staff"], "tag_factors": {"lava": 4}}]}
)";
constexpr const char* kMovingAi = "type octile\nheight 2\nwidth 3\nmap\n.T.\n...\n";
constexpr const char* kPlainGrid = ".#.\n...\n";
constexpr const char* kDimacs = "c roads\np sp 3 2\na 1 2 5\na 2 3 7\n";

std::string Replace(std::string text, const std::string& from, const std::string& to) {
  for (size_t place = text.find(from); place != std::string::npos;
       place = text.find(from, place + to.size())) {
    text.replace(place, from.size(), to);
  }
  return text;
}

std::string Utf16(const std::string& ascii, bool little_endian) {
  std::string wide;
  for (const char c : ascii) wide += little_endian ? std::string{c, '\0'} : std::string{'\0', c};
  return wide;
}

std::string Hash(const std::string& text) { return HashOf(*GraphFrom(text)); }

absl::Status Refusal(const std::string& name, const std::string& text) {
  return ReadMap({{name, text}}).status();
}

double Cost(const std::string& text, NodeId start, NodeId goal) {
  const auto graph = GraphFrom(text);
  const Path path = FindPath(Must(Compile(graph, {})), graph->FindId(start), graph->FindId(goal));
  return path.outcome == Outcome::kFound ? path.cost : -1;
}

TEST(Files, ReadTheSameHoweverTheyWereSaved) {
  for (const std::string clean : {kJson, kMovingAi, kPlainGrid, kDimacs}) {
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + clean, Replace(clean, "\n", "\r\n"), Replace(clean, "\n", "\r"),
          Replace(clean, "\n", "\r\r\n"), Replace(clean, "\n", " \t\n"),
          "\n\n" + Replace(clean, "\n", "\n\n"), clean.substr(0, clean.size() - 1), clean + "\x1A",
          "\xFF\xFE" + Utf16(clean, true), "\xFE\xFF" + Utf16(clean, false)}) {
      EXPECT_EQ(Hash(saved), Hash(clean)) << Printable(saved);
    }
  }
}

TEST(Files, OfOtherKindsAreNamed) {
  EXPECT_THAT(Refusal("a.gr.gz", "\x1F\x8B\x08\0"s), IsInvalid("gzip archive"));
  EXPECT_THAT(Refusal("a.map",
                      "\x7F"
                      "ELF\0\0\1"s),
              IsInvalid("is not text"));
  EXPECT_THAT(Refusal("a.map", " \n"), IsInvalid("a.map: the file is empty"));
  EXPECT_THAT(Refusal("a.scen", "version 1\n0\ta.map\t1\n"), IsInvalid("scenario"));
  EXPECT_THAT(ReadMap({{"a.map", kPlainGrid}, {"b.map", kPlainGrid}}).status(),
              IsInvalid("a map is one file"));
  EXPECT_THAT(ReadMap({{"a.json", kJson}}, {{4, {}, {}}}).status(),
              IsInvalid("only to grid files"));
  EXPECT_THAT(ReadMapAt({"/"}).status(), IsError(Code::kNotFound, "Is a directory"));
}

TEST(Files, CutShortOrGarbledGiveAMapOrAnErrorThatNamesThem) {
  std::mt19937 random(1);
  for (const std::string clean : {kJson, kMovingAi, kDimacs}) {
    for (size_t round = 0; round < 600; ++round) {
      std::string text = clean.substr(0, round < clean.size() ? round : clean.size());
      if (round >= clean.size()) text[random() % text.size()] = static_cast<char>(random());
      const absl::Status status = Refusal("file", text);
      EXPECT_TRUE(status.ok() ||
                  (MessageOf(status).starts_with("file") && IsUtf8(MessageOf(status))))
          << status;
    }
  }
}

TEST(Json, ReadsEveryField) {
  const auto graph = GraphFrom(kJson);
  const NodeIndex two = graph->FindId(2);
  EXPECT_EQ(graph->id(graph->FindName("dock")), 1);
  EXPECT_EQ(graph->position(two), (Position{9, 0, 0}));
  EXPECT_THAT(graph->note(two).tags, ElementsAre("lava"));
  EXPECT_EQ(graph->note(graph->edges().front()), (Note{"lift", {"staff"}}));
  EXPECT_EQ(graph->profiles().at(0).tag_factors.at("lava"), 4);
  EXPECT_EQ(Cost(kJson, 1, 2), 6);
  EXPECT_EQ(Cost(kJson, 2, 1), -1);
}

TEST(Json, ReadsOtherSpellings) {
  const std::vector<std::pair<std::string, std::string>> spellings = {
      {"one_way", "oneWay"},
      {"move_mod", "MoveMod"},
      {"\"nodes\"", "\"NODES\""},
      {": 1,", ": \"1\","},
      {": 2,", ": 2.0,"},
      {"\"source\": 1", "\"source\": \"dock\""},
      {"\"source\": 1", "\"sourceName\": \"dock\""},
      {"{\"x\": 9, \"y\": 0}", "[9, -0.0]"},
      {"\"id\": 2,", "\"id\": 2, \"name\": null, /* lava */"},
      {"[\"lava\"]", "[\"lava\", \"lava\"]"}};
  for (const auto& [from, to] : spellings)
    EXPECT_EQ(Hash(Replace(kJson, from, to)), Hash(kJson)) << to;
}

TEST(Json, KeepsNamesThatLookLikeNumbers) {
  const auto graph = GraphFrom(
      R"({"nodes": [{"name": "7"}, {"name": "007"}], "edges": [{"source": "7", "target": "007", "one_way": true}]})");
  EXPECT_EQ(graph->edges().front().source, graph->FindName("7"));
  EXPECT_EQ(graph->edges().front().target, graph->FindName("007"));
  for (const NodeIndex node : graph->nodes()) EXPECT_LT(graph->id(node), NodeId{1} << 53);
}

TEST(Json, ErrorsNameTheLineAndTheCause) {
  const std::vector<std::array<std::string, 3>> faults = {
      {"one_way", "one_wya", "f:4: edges[0]: unknown field \"one_wya\"; did you mean \"one_way\"?"},
      {"\"edges\"", "\"links\"", "f:4: unknown field \"links\""},
      {"\"target\": 2", "\"target\": 9", "f:4: edges[0]: target 9 is not a node"},
      {"\"target\": 2", "\"target\": \"dok\"",
       "target \"dok\" is not a node; did you mean \"dock\"?"},
      {"\"target\": 2,", "", "f:4: edges[0]: the edge has no target"},
      {"\"cost\": 3", "\"cost\": -1", "f:4: edges[0] (1 to 2): cost is -1"},
      {"\"cost\": 3", "\"cost\": \"NaN\"", "cost is nan"},
      {"\"cost\": 3", "\"cost\": null", "cost is null"},
      {"\"x\": 9", "\"x\": null", "position: x is null"},
      {"\"cost\": 3", "\"cost\": \"Infinity\"", "cost is inf"},
      {"\"cost\": 3", "\"cost\": \"3,5\"", "cost is \"3,5\"; it must be a number"},
      {"\"cost\": 3", "\"cost\": 3, \"Cost\": 4", "\"cost\" is given twice"},
      {"\"id\": 2", "\"id\": 1", "f:3: nodes[1]: id 1 is already used by nodes[0]"},
      {"\"id\": 2", "\"id\": 2.5", "f:3: nodes[1]: id is 2.5"},
      {"\"id\": 2", "\"id\": 9223372036854775808", "fits in 64 bits"},
      {"\"id\": 2", "\"id\": \"B\"", "put text in \"name\""},
      {"\"id\": 2", "\"id\": 2, \"name\": \"dock\"", "the name \"dock\" is already used"},
      {"\"id\": 2,", "", "a node needs an id or a name"},
      {"0.5", "-0.5", "f:3: nodes[1] (id 2): move_mod is -0.5"},
      {"\"x\": 9", "\"x\": 1e99", "position.x is 1e+99"},
      {"[\"lava\"]", "\"lava\"", "tags is \"lava\"; it must be a list"},
      {"true", "\"maybe\"", "true or false"},
      {"0.5,", "0.5", "f:3: not valid JSON"},
      {"\"lava\": 4", "\"lava\": 0", "the factor for tag \"lava\" is 0"}};
  for (const auto& [from, to, message] : faults)
    EXPECT_THAT(Refusal("f", Replace(kJson, from, to)), IsInvalid(message));
  EXPECT_THAT(Refusal("f.json", std::string(100'000, '[')), IsInvalid("nested more than 16 deep"));
  EXPECT_THAT(Refusal("f.json", "{}"), IsInvalid("no nodes"));
  EXPECT_THAT(Refusal("f", SketchJson("A(0,0) A-B")), IsInvalid("node \"B\" has no position"));
  EXPECT_THAT(Refusal("f", SketchJson("A-B:1e-300 B-C:1e18")), IsInvalid("too far apart"));
}

TEST(Grids, NumberCellsRowByRow) {
  const auto graph = GraphFrom(kMovingAi);
  EXPECT_EQ(graph->node_count(), 5);
  EXPECT_EQ(graph->FindId(1), kNoNode);
  EXPECT_EQ(graph->position(graph->FindId(5)), (Position{2, 1, 0}));
}

TEST(Grids, LetANodeNameTheCellAtItsPosition) {
  const auto graph = GraphFrom(
      R"({"grid": {"rows": ["..", ".."]}, "nodes": [{"name": "spawn", "position": [0, 1]}]})");
  EXPECT_EQ(graph->id(graph->FindName("spawn")), 2);
}

TEST(Grids, HaveOneHashInEveryFormat) {
  for (const char* same :
       {kPlainGrid, "My level\nTYPE Octile\nWidth: 3\nHEIGHT 2\nMAP\n.@G\nS..\n",
        "legend █=wall space=1 x=9\nmap\n █ \n   \n",
        R"({"grid": {"rows": [".X.", "..."], "rules": {"walls": "X"}}, "nodes": [{"id": 0}]})"}) {
    EXPECT_EQ(Hash(same), Hash(kMovingAi)) << same;
  }
}

TEST(Grids, FollowTheirRules) {
  EXPECT_EQ(Cost("..\n..", 0, 3), sqrt2);
  EXPECT_EQ(Cost("neighbors 4\nmap\n..\n..", 0, 3), 2);
  EXPECT_EQ(Cost(".#\n..", 0, 3), 2);
  EXPECT_EQ(Cost("corner-cutting one-side\nmap\n.#\n..", 0, 3), sqrt2);
  EXPECT_EQ(Cost("corner-cutting one-side\nmap\n.#\n#.", 0, 3), -1);
  EXPECT_EQ(Cost("corner-cutting always\nmap\n#.\n.#", 1, 2), sqrt2);
  EXPECT_EQ(Cost("legend ~=3\nmap\n.~.", 0, 2), 4);
  EXPECT_EQ(Cost("legend ~=3\nmap\n.~.\n...", 0, 2), 2 * sqrt2);
  EXPECT_EQ(Cost("corner-cutting always\nmap\n.#.\n.#.", 2, 3), -1)
      << "a row must not wrap into the next";
}

TEST(Grids, TakeTheCallersRulesOverTheirOwn) {
  GridRules rules;
  Must(rules.ParseLegend("~=5, ==wall"));
  EXPECT_EQ(HashOf(*Must(ReadMap({{"a", "legend ~=3\nmap\n.~="}}, {rules}))),
            Hash("legend x=5\nmap\n.x#"));
}

TEST(Grids, ErrorsNameTheLineAndTheCause) {
  EXPECT_THAT(Refusal("g", "...\n.?.\n"), IsInvalid("g:2: column 2: \"?\" is not in the legend"));
  EXPECT_THAT(Refusal("g", "...\n..\n"),
              IsInvalid("g:2: the row has 2 cells, but the rows above have 3"));
  EXPECT_THAT(Refusal("g", Replace(kMovingAi, "height 2", "height 3")),
              IsInvalid("g:6: the file ends after 2 rows"));
  EXPECT_THAT(Refusal("g", Replace(kMovingAi, "height 2", "height 1")),
              IsInvalid("g:6: there are more rows"));
  EXPECT_THAT(Refusal("g", Replace(kMovingAi, "width 3", "width 4")),
              IsInvalid("g:5: the row has 3 cells"));
  EXPECT_THAT(Refusal("g", Replace(kMovingAi, "map\n", "")), IsInvalid("a line that says \"map\""));
  EXPECT_THAT(Refusal("g", "neigbors 4\nmap\n.."), IsInvalid("did you mean \"neighbors\"?"));
  EXPECT_THAT(Refusal("g", "legend ~=2,5\nmap\n.~"), IsInvalid("g:1: cannot read the legend"));
  EXPECT_THAT(Refusal("g", "legend ~=-2\nmap\n.~"), IsInvalid("cost for \"~\" is -2"));
  EXPECT_THAT(Refusal("g", "legend space=wall\nmap\n..\n\n.."),
              IsInvalid("g:5: there is an empty line above"));
  EXPECT_THAT(Refusal("g", ".,#,.\n.,.,."), IsInvalid("seem to be separated by \",\""));
  EXPECT_THAT(Refusal("g", "neighbors 4\nneighbours 8\nmap\n.."), IsInvalid("given twice"));
  EXPECT_THAT(Refusal("g", "legend ~=3 ~=wall\nmap\n.."), IsInvalid("two meanings"));
  EXPECT_THAT(Refusal("g", "##\n"), IsInvalid("every cell of the grid is a wall"));
  EXPECT_THAT(Refusal("g", R"({"grid": {"rows": [".#"]}, "nodes": [{"id": 1}]})"),
              IsInvalid("which is a wall"));
}

TEST(Dimacs, KeepsIdsAsWritten) {
  EXPECT_EQ(Cost(kDimacs, 1, 3), 12);
  EXPECT_EQ(Cost(kDimacs, 3, 1), -1);
  EXPECT_EQ(Cost("a 0 9 4\na 9 2 1\n", 0, 2), 5);
  EXPECT_EQ(GraphFrom("a 0 9 4\n")->node_count(), 2);
  EXPECT_EQ(GraphFrom("p sp 4 1\na 0 1 4\n")->FindId(4), kNoNode);
  EXPECT_NE(GraphFrom("p sp 4 1\na 1 2 4\n")->FindId(4), kNoNode);
}

TEST(Dimacs, HasTheHashOfTheSameMapInJson) {
  const std::string json = R"({"nodes": [{"id": 3}, {"id": 2}, {"id": 1}], "edges": [
    {"source": 2, "target": 3, "cost": 7, "one_way": true}, {"source": 1, "target": 2, "cost": 5, "one_way": true}]})";
  for (const std::string& text : {std::string(kDimacs), "Our roads\nP SP 3 2\nA 1 2 5\nA\t2\t3\t7"s,
                                  Replace(kDimacs, " ", ";"), Replace(kDimacs, " ", ",")}) {
    EXPECT_EQ(Hash(text), Hash(json)) << text;
  }
}

TEST(Dimacs, TakesCoordinatesInEitherOrderOfFiles) {
  const MapFile coordinates{"a.co", "p aux sp co 3\nv 1 0 0\nv 2 -5 6\nv 3 1 1\n"};
  const auto graph = Must(ReadMap({coordinates, {"a.gr", kDimacs}}));
  EXPECT_EQ(graph->position(graph->FindId(2)), (Position{-5, 6, 0}));
  EXPECT_EQ(HashOf(*Must(ReadMap({{"a.gr", kDimacs}, coordinates}))), HashOf(*graph));
  EXPECT_THAT(ReadMap({coordinates}).status(), IsInvalid("give its .gr file too"));
  EXPECT_THAT(ReadMap({{"a.gr", kDimacs}, {"a.co", "v 1 0 0\nv 3 0 0\n"}}).status(),
              IsInvalid("node 2 has no coordinates"));
  EXPECT_THAT(ReadMap({{"a.gr", kDimacs}, {"a.co", "v 4 0 0\n"}}).status(),
              IsInvalid("a.co:1: node 4 is not among"));
}

TEST(Dimacs, ErrorsNameTheLineAndTheCause) {
  EXPECT_THAT(Refusal("d", "p sp 3 2\na 1 2 5\n"),
              IsInvalid("d:2: the file has 1 arc, but its \"p\" line says 2; is it cut short?"));
  EXPECT_THAT(Refusal("d", "p sp 3 1\na 1 4 5\n"), IsInvalid("d:2: node 4 is outside the 3 nodes"));
  EXPECT_THAT(Refusal("d", "p sp 3 1\na 0 3 5\n"), IsInvalid("d:2: node 3 is outside"));
  EXPECT_THAT(Refusal("d", "a 1 2 5\na 1 2 -5\n"), IsInvalid("d:2: the cost is -5"));
  EXPECT_THAT(Refusal("d", "a 1 2 1,5\n"), IsInvalid("d:1: the cost \"1,5\" is not a number"));
  EXPECT_THAT(Refusal("d", "a 1 2 5\na 1 2\n"), IsInvalid("d:2: expected \"a FROM TO COST\""));
  EXPECT_THAT(Refusal("d", "a x y 5\na 1 2 5\n"), IsInvalid("d:1: \"x\" is not a node id"));
  EXPECT_THAT(Refusal("d", "p sp 99999999999 0\n"),
              IsError(Code::kResourceExhausted, "the limit is 16,000,000"));
}

TEST(Text, ReadsSizes) {
  EXPECT_EQ(ParseBytes("1.5GiB"), 3ULL << 29);
  EXPECT_EQ(ParseBytes("500 mb"), 500'000'000);
  for (const char* bad : {"", "GiB", "-1", "4 apples", "1,5GiB", "99999999999TiB"})
    EXPECT_EQ(ParseBytes(bad), std::nullopt) << bad;
}

}  // namespace
}  // namespace signpost::testing
