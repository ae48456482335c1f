// Tables whose columns could be misread: each loads with its right costs, or gets a question.
#include "core/formats/folder_names.h"
#include "core/formats/lists/pick_list.h"
#include "core/formats/map_files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Texts = std::vector<std::string>;

constexpr const char* kTriangle = "id,x,y\n1,0,0\n2,10,0\n3,5,5\n";
constexpr const char* kGmnsNodes = "node_id,x_coord,y_coord\n1,0,0\n2,1000,0\n3,500,2000\n";
constexpr const char* kGmnsLinks = "link_id,from_node_id,to_node_id,directed";
constexpr const char* kGmnsConfig = "dataset_name,long_length,crs\nt,mile,4326\n";

absl::StatusOr<std::shared_ptr<const BuiltMap>> ReadTables(const Texts& texts,
                                                           Account* account = nullptr,
                                                           const ReadRules& rules = {}) {
  std::vector<MapFile> files;
  for (const std::string& text : texts)
    files.push_back({fmt::format("t{}.csv", files.size()), text});
  return ReadMap(std::move(files), rules, nullptr, account);
}

double CostIn(const Texts& texts, const std::string& from, const std::string& to) {
  return CostBetween(Must(ReadTables(texts)), from, to);
}

TEST(TableMeaning, ALengthIsKnownHoweverItIsSpelt) {
  for (const auto& [title, unit] :
       std::vector<std::pair<std::string, std::string>>{{"distance_miles", "miles"},
                                                        {"lengthInFeet", "feet"},
                                                        {"LENGTHINFEET", "feet"},
                                                        {"Edge Length [km]", "kilometres"},
                                                        {"Walking distance (in m)", "metres"},
                                                        {"travel_time_s", "seconds"},
                                                        {"Len", ""}}) {
    Account account;
    const auto graph = Must(
        ReadTables({kTriangle, "source,target," + title + "\n1,2,100\n1,3,8\n3,2,8\n"}, &account));
    EXPECT_EQ(CostBetween(graph, "1", "2"), 16) << title;
    EXPECT_EQ(std::tie(account.columns().back().title, account.columns().back().unit),
              std::tie(title, unit));
  }
}

TEST(TableMeaning, CostsAndDirectionsAreTheAuthors) {
  const std::string pg =
      "id,source,target,cost,reverse_cost\n1,1,2,10,-1\n2,2,3,10,-1\n3,3,1,10,-1\n4,3,4,5,50\n";
  const auto ring = [](const std::string& title, const std::string& one, const std::string& two) {
    return fmt::format("from,to,length,{0}\n1,2,10,{1}\n2,3,10,{1}\n3,1,50,{2}\n", title, one, two);
  };
  for (const auto& [text, from, to, cost] :
       std::vector<std::tuple<std::string, std::string, std::string, double>>{
           {pg, "2", "1", 20},
           {pg, "4", "3", 50},
           {"gid,source,target,length,cost,reverse_cost,cost_s,reverse_cost_s,one_way,oneway\n"
            "1,1,2,9,10,-10,3,-3,1,YES\n2,2,3,9,10,10,3,3,2,NO\n3,3,1,9,10,10,3,3,0,UNKNOWN\n",
            "2", "1", 20},
           {"u,v,key,oneway,reversed,travel_time\n1,2,0,False,False,10\n2,1,0,False,True,40\n", "2",
            "1", 40},
           {"u,v,key,oneway,length,width\n1,2,0,True,10,\"['3', '4']\"\n2,1,0,True,10,wide\n", "1",
            "2", 10},
           {"From,To,Length (m),Weight (kg)\nA,B,10,2000\nB,C,10,2000\nA,C,90,500\n", "A", "C", 20},
           {"from,to,length (m),length (ft)\nA,B,10,32.8\n", "A", "B", 10},
           {ring("Travel direction", "forward", "both"), "2", "1", 60},
           {ring("bidir", "0", "1"), "2", "1", 60},
           {"from,to,length,unit\nA,C,50,m\nA,B,1,km\nB,C,10,m\n", "A", "B", 60},
           {"from,to,cost,cost_back\nA,B,10,99\n", "B", "A", 99},
           {"start,end,length,source\nA,B,3,survey\n", "A", "B", 3},
           {"u,v,key,oneway,from,to,length\n1,2,0,True,2,1,100\n", "2", "1", 100},
           {"from,to,length,Weight (metric tons)\nA,B,3,40\n", "A", "B", 3},
           {ring("Unidirectional", "1", "0"), "2", "1", 60},
           {"from,to,length\n1,2.0,10\n2,3.0,10\n1,3.0,90\n", "1", "3", 20},
           {"from,to,length\n1.0,1.1,10\n1.1,2.0,10\n", "1.0", "2.0", 20},
           {"from,to,length\nTotal,B,10\nB,C,10\nGrand total,,20\n", "Total", "C", 20}}) {
    EXPECT_EQ(CostIn({text}, from, to), cost) << text;
  }
  EXPECT_EQ(CostIn({kTriangle, "source,target,length\n1.0,2.0,10.5\n2.0,3.0,10.5\n"}, "1", "3"),
            21);
  EXPECT_NEAR(
      CostIn({"id,x (m),y (mm),z (cm)\n1,0,0,0\n2,2,3000,600\n", "from,to\n1,2\n"}, "1", "2"), 7,
      1e-9);
}

TEST(TableMeaning, WhatCouldMeanTwoThingsIsAsked) {
  const std::string hall = "id,x,y\nA,12.3456,5.4321\nB,13.8456,5.4321\nC,13.8456,6.9321\n";
  for (const auto& [texts, question] : std::vector<std::pair<Texts, std::string>>{
           {{"from,to,length,distance\nA,B,1,1\nB,C,2,5\n"},
            "\"length\" and \"distance\" could both be the cost, and differ on line 3"},
           {{"from,to,length,weight\nA,B,1,2000\n"}, "--column cost=\"weight\""},
           {{kTriangle, "from,to,Shape_Length\n1,2,100\n"}, "--column cost=\"Shape_Length\""},
           {{"from,to,length,Type\nA,B,10,one-way\nB,C,5,two-way\n"},
            "--column direction=\"Type\""},
           {{"from,to,length,dir_code\nA,B,10,1\nB,C,5,0\n"}, "--column one_way=\"dir_code\""},
           {{"from,to,cost,reverse_cost,oneway\nA,B,1,1,yes\n"}, "marked as one-way"},
           {{"from,to,length_m,reverse_cost\nA,B,100,0.001\n"}, "may not go with the cost"},
           {{"from,to,cost,return_time\nA,B,1,9\n"}, "--column reverse_cost="},
           {{"from,to,cost,type\nA,B,1,one-way\nB,C,1,corridor\n"}, "--column direction="},
           {{"id,x,y,z_mm\n1,0,0,0\n2,3,0,4000\n", "from,to\n1,2\n"}, "put the unit of \"x\""},
           {{"from,to,cost\nA,Gate 1,1\nGate\u00A01,C,1\n"}, "only in a no-break space"},
           {{"from,to,cost,oneway\nA,B,10,no\nB,A,40,no\nB,C,1,no\n"}, "though both are two-way"},
           {{"from,to,cost,oneway,direction\nA,B,10,no,forward\n"}, "another column disagrees"},
           {{"id,map_x,map_y\n1,0,0\n2,5,5\n", "from,to\n1,2\n"}, "--column x=\"map_x\""},
           {{hall, "from,to\nA,B\nB,C\n"}, "--coordinates plane"},
           {{hall, "from,to,length\nA,B,150\nB,C,150\n"}, "--coordinates plane"},
           {{"from\tto\tlength (mm)\nA\tB\t1.200\nB\tC\t950\n"}, "--decimal"},
           {{"from,to,length\nA,B,1.200\nB,C,950\n"}, "--decimal"},
           {{kTriangle, "from,to,time\n1,2,4\n2,3,\n"},
            "t1.csv:3: time is empty; the others are times"},
           {{"node_id,x_coord,y_coord\n1,-71.10001,42.36001\n2,-71.09001,42.36001\n",
             std::string(kGmnsLinks) + ",length\n1,1,2,1,\n2,2,1,1,1.4\n", kGmnsConfig},
            "the others are in miles"},
           {{"from,to,cost\nT\xC3\xBCr,B,1\nT\xFCr,C,1\n"},
            "t0.csv:3: this line is not text in UTF-8"}}) {
    EXPECT_THAT(ReadTables(texts).status(), IsInvalid(question)) << texts.back();
  }
}

TEST(TableMeaning, GmnsIsReadAsItsSpecificationHasIt) {
  const auto cost_for = [](const Texts& texts, const std::string& use) {
    return CostBetween(Must(ReadTables(texts)), "1", "2", use);
  };
  const auto links = [](const std::string& direct, const std::string& around) {
    return fmt::format("{0},length,allowed_uses\n1,1,2,1,1,{1}\n2,1,3,1,4,{2}\n3,3,2,1,4,{2}\n",
                       kGmnsLinks, direct, around);
  };
  const Texts grouped = {kGmnsNodes, links("auto", "\"bus, walk\""),
                         "use_group,uses\nauto,\"car, heavy\"\nheavy,\"truck, bus\"\n"};
  EXPECT_EQ(cost_for(grouped, "bus"), 1);
  EXPECT_EQ(cost_for(grouped, "walk"), 8);
  EXPECT_EQ(cost_for({"node_id,x_coord,y_coord,z_coord\n1,0,0,NaN\n2,9,0,NaN\n3,5,9,NaN\n",
                      links("NaN", "walk")},
                     "walk"),
            1);
  EXPECT_NEAR(CostIn({"node_id,x_coord,y_coord\n1,-71.1,42.36\n2,-73.75,42.65\n",
                      std::string(kGmnsLinks) + "\n1,1,2,1\n", kGmnsConfig},
                     "1", "2"),
              220'000, 1'000);
  for (const char* file : {"node.csv", "link.csv", "config.csv", "use_group.csv"})
    EXPECT_EQ(MapNameOf(std::filesystem::path("/maps/lima") / file), "lima");
}

TEST(TableMeaning, TheAccountSaysWhatWasLeftAndAssumed) {
  Account account;
  Must(ReadTables({"Walkways\n\nfrom,to,Length (m),Time (s),Colour\n1,2,4,9,red\nTotal,,4,9\n"},
                  &account));
  EXPECT_EQ(account.format(), "tables of nodes and edges");
  EXPECT_THAT(account.passed_over(), ElementsAre("t0.csv: 1 row above the header",
                                                 "t0.csv: the columns \"Time (s)\", \"Colour\"",
                                                 "t0.csv:5: a row of totals"));
  EXPECT_THAT(account.assumed(), ElementsAre(HasSubstr("is \"Length (m)\", and not \"Time (s)\""),
                                             HasSubstr("edges are two-way")));
}

TEST(TableMeaning, AnotherEncodingIsReadOnlyIfItIsNamed) {
  const Texts cyrillic = {"from;to;cost\n\xD1\xEA\xEB\xE0\xE4;B;1\n"};
  EXPECT_THAT(ReadTables(cyrillic).status(), IsInvalid("t0.csv:2"));
  EXPECT_EQ(CostBetween(Must(ReadTables(cyrillic, nullptr, {.encoding = "cp1251"})), "Склад", "B"),
            1);
  EXPECT_THAT(ReadTables(cyrillic, nullptr, {.encoding = "klingon"}).status(),
              IsInvalid("not known"));
  EXPECT_THAT(ReadRules().Parse("encoding", "ascii//IGNORE"), IsInvalid("no encoding's name"));
}

TEST(TableMeaning, APickListGivesTheBinAndQuantityToPick) {
  Account account;
  const auto read = [&](const std::string& text) -> absl::StatusOr<std::vector<Pick>> {
    Reservation memory;
    SP_ASSIGN_OR_RETURN(PickList list, ReadPickList({"list", text}, {}, memory, account));
    return list.picks;
  };
  EXPECT_EQ(Must(read("Order,Pick Bin,Location\n1,F-20-01,A-01-01\n")).at(0).place, "F-20-01");
  EXPECT_EQ(Must(read("Item,Quantity,Qty to pick,Bin\nDrum,10,4,F-1\n")).at(0).quantity, "4");
  EXPECT_THAT(read("Location Code,Code\nWHITE,A-01-01\n").status(),
              IsInvalid("--column bin=\"Code\""));
  const Pick pick = Must(read("Order,Tote,Bin,Item No.,Description,Quantity Required,UoM\n"
                              "SO1,2,F-1,4711,Drum,5,CASE\n"))
                        .at(0);
  EXPECT_EQ(std::tie(pick.order, pick.tote, pick.item, pick.quantity, pick.unit),
            std::tuple("SO1", "2", "4711 Drum", "5", "CASE"));
  EXPECT_EQ(Must(read("A-1; B-2;C-3")).size(), 3);
  Must(read("Bin,Group\nA-1,100\n"));
  EXPECT_THAT(account.assumed(), Contains(HasSubstr("\"Group\" sets the order")));
}

}  // namespace
}  // namespace signpost::testing
