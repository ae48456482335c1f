// Reads a warehouse layout and its bin lists into a Warehouse, and builds that.
#include <fmt/format.h>

#include <set>

#include "core/base/text.h"
#include "core/formats/readers/bin_list_reader.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/readers/layout_fields.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/validation.h"
#include "core/warehouse/block_shape.h"
#include "core/warehouse/warehouse.h"

namespace signpost {
namespace {

constexpr double kUsualWallThickness = 0.2;

constexpr auto kLayoutFields =
    Fields("code", "floors", "blocks", "walls", "pillars", "obstacles", "docks", "staging_lanes",
           "depots", "points", "paths", "lifts", "stairs", "bins", "profiles");
constexpr auto kFloorFields = Fields("name", "height");
constexpr auto kBlockFields =
    Fields("name", "floor", "origin", "along", "aisles", "aisle_pitch", "bays", "bay_pitch",
           "facing_bays", "levels", "slots", "sides", "code", "cross_aisles_after", "closed_end",
           "one_way", "aisle_width", "cross_aisle_width", "tags", "aisle_tags", "cross_aisle_tags",
           "special_aisles", "aisle_lengths", "short_ends");
constexpr auto kSpecialAisleFields =
    Fields("aisles", "bays", "short_ends", "one_way", "width", "tags");
constexpr auto kWallFields = Fields("name", "floor", "between", "thickness");
constexpr auto kPillarFields = Fields("name", "floor", "at", "size", "count", "pitch");
constexpr auto kObstacleFields = Fields("name", "floor", "from", "to");
constexpr auto kFloorBinFields =
    Fields("code", "codes", "at", "step", "floor", "join", "width", "tags");
constexpr auto kPointFields = Fields("name", "at", "floor", "join", "width", "tags");
constexpr auto kPathFields = Fields("name", "between", "cost", "one_way", "width", "tags");
constexpr auto kLiftFields =
    Fields("name", "between", "at", "floors", "cost", "one_way", "width", "tags");
constexpr auto kBinFields = Fields("code", "aisle", "bay", "block", "floor");

// The box that has `a` and `b` at opposite corners, and is larger by `margin` on each side.
GroundBox BoxAround(const Position& a, const Position& b, const Position& margin = {}) {
  return {{RoundLength(std::min(a.x, b.x) - margin.x), RoundLength(std::min(a.y, b.y) - margin.y)},
          {RoundLength(std::max(a.x, b.x) + margin.x), RoundLength(std::max(a.y, b.y) + margin.y)}};
}

// Fills in a Warehouse from the tree of a layout file.
class LayoutReader {
 public:
  LayoutReader(const TextFile& file, Warehouse& warehouse, ReaderMemory& memory)
      : file_(file), warehouse_(warehouse), memory_(memory) {}

  absl::Status Read(const JsonValue& root, MapDraft& draft) {
    JsonFields fields(root, kLayoutFields);
    Require(fields, {"blocks"});
    code_ = ReadCode(fields);
    SP_RETURN_IF_ERROR(At(file_.Place(fields.line()), fields.status()));
    SP_RETURN_IF_ERROR(Each(fields, "floors", kFloorFields, [&](JsonFields& floor) {
      Require(floor, {"name"});
      warehouse_.floors.push_back({source_, floor.Text("name"), floor.NumberOrZero("height")});
    }));
    SP_RETURN_IF_ERROR(
        Each(fields, "blocks", kBlockFields, std::bind_front(&LayoutReader::ReadBlock, this)));
    SP_RETURN_IF_ERROR(
        Each(fields, "walls", kWallFields, std::bind_front(&LayoutReader::ReadWall, this)));
    SP_RETURN_IF_ERROR(
        Each(fields, "pillars", kPillarFields, std::bind_front(&LayoutReader::ReadPillars, this)));
    SP_RETURN_IF_ERROR(Each(fields, "obstacles", kObstacleFields,
                            std::bind_front(&LayoutReader::ReadObstacle, this)));
    for (const std::string_view list : {"docks", "staging_lanes"}) {
      const auto read = [&](JsonFields& row) { ReadFloorBins(row, /*are_docks=*/list == "docks"); };
      SP_RETURN_IF_ERROR(Each(fields, list, kFloorBinFields, read));
    }
    for (const std::string_view list : {"depots", "points"}) {
      const auto read = [&](JsonFields& point) { ReadSpot(point, /*is_depot=*/list == "depots"); };
      SP_RETURN_IF_ERROR(Each(fields, list, kPointFields, read));
    }
    const auto read_way = [this](const char* kind) {
      return [this, kind](JsonFields& way) { ReadWay(way, kind); };
    };
    SP_RETURN_IF_ERROR(Each(fields, "paths", kPathFields, read_way("")));
    SP_RETURN_IF_ERROR(Each(fields, "lifts", kLiftFields, read_way("lift")));
    SP_RETURN_IF_ERROR(Each(fields, "stairs", kLiftFields, read_way("stairs")));
    SP_RETURN_IF_ERROR(ReadBins(fields));
    SP_ASSIGN_OR_RETURN(const auto profiles, ItemsOf(fields, "profiles"));
    for (const JsonValue& item : profiles) {
      SP_ASSIGN_OR_RETURN(const Profile profile, At(file_.Place(item.line), ReadJsonProfile(item)));
      SP_RETURN_IF_ERROR(At(file_.Place(item.line), CheckTags(profile)));
      SP_RETURN_IF_ERROR(draft.spec().AddProfile(profile));
      warehouse_.widest_profile = std::max(warehouse_.widest_profile, profile.width);
    }
    return absl::OkStatus();
  }

 private:
  // A mistyped tag would let a forklift up the stairs.
  absl::Status CheckTags(const Profile& profile) const {
    std::set<std::string> known = {"lift", "stairs"};
    const auto add = [&](const Note& note) { known.insert(note.tags.begin(), note.tags.end()); };
    for (const Warehouse::Block& block : warehouse_.blocks) {
      add(block.aisle);
      add(block.cross_aisle);
      for (const Warehouse::AisleRule& rule : block.rules) add(rule.note);
    }
    for (const Warehouse::FloorBin& bin : warehouse_.floor_bins) add(bin.note);
    for (const Warehouse::Point& point : warehouse_.points) add(point.note);
    for (const Warehouse::Way& way : warehouse_.ways) add(way.note);
    std::vector<std::string> used = profile.avoid_tags;
    for (const auto& [tag, factor] : profile.tag_factors) used.push_back(tag);
    for (const std::string& tag : used) {
      if (!known.contains(tag))
        return Invalid("nothing in the layout has the tag {}{}", Quote(tag), HintAmong(tag, known));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::span<const JsonValue>> ItemsOf(const JsonFields& parent,
                                                     std::string_view name) const {
    const JsonValue* list = parent.Find(name);
    if (list == nullptr) return std::span<const JsonValue>();
    if (list->kind != JsonKind::kArray)
      return Invalid("{}: {} is {}; it must be a list, in YAML with a dash before each item",
                     file_.Place(list->line), name, list->Describe());
    if (list->children.size() > kMaxWarehouseItems)
      return OverLimit("{}: {} has more than {}", file_.Place(list->line), name,
                       Count(kMaxWarehouseItems, "item"));
    return std::span(list->children);
  }

  absl::Status Each(const JsonFields& parent, std::string_view name,
                    std::span<const std::string_view> known,
                    const std::function<void(JsonFields&)>& read) {
    SP_ASSIGN_OR_RETURN(const auto items, ItemsOf(parent, name));
    for (size_t i = 0; i < items.size(); ++i) {
      source_ = fmt::format("{}: {}[{}]", file_.Place(items[i].line), name, i);
      JsonFields fields(items[i], known);
      if (fields.status().ok()) read(fields);
      SP_RETURN_IF_ERROR(inner_status_);
      SP_RETURN_IF_ERROR(
          At(fmt::format("{}: {}[{}]", file_.Place(fields.line()), name, i), fields.status()));
    }
    return absl::OkStatus();
  }

  void ReadBlock(JsonFields& fields) {
    Require(fields, {"aisles", "aisle_pitch", "bays", "bay_pitch"});
    Warehouse::Block& block = warehouse_.blocks.emplace_back();
    block.source = source_;
    block.name = fields.Text("name");
    block.floor = fields.Text("floor");
    block.origin = ReadPoint(fields, "origin").value_or(Position());
    block.along_x = ReadChoice(fields, "along", {"x", "y"}) == 0U;
    for (auto [name, series] : {std::pair("aisles", &block.aisles),
                                {"bays", &block.bays},
                                {"levels", &block.levels},
                                {"slots", &block.slots}})
      *series = ReadSeries(fields, name, /*may_count=*/true, memory_);
    if (block.aisles.empty() || block.bays.empty())
      fields.Fail(Invalid("a block needs at least one aisle and one bay"));
    block.sides = ReadSeries(fields, "sides", /*may_count=*/false, memory_);
    block.cross_aisles_after =
        ReadSeries(fields, "cross_aisles_after", /*may_count=*/false, memory_);
    block.aisle_pitch = ReadLength(fields, "aisle_pitch");
    block.bay_pitch = ReadLength(fields, "bay_pitch");
    block.facing_bays = fields.Flag("facing_bays");
    const size_t closed_end =
        ReadChoice(fields, "closed_end", {"no", "front", "back", "both"}).value_or(0);
    block.front_open = closed_end % 2 == 0;
    block.back_open = closed_end < 2;
    block.lengths_from_bins = ReadChoice(fields, "aisle_lengths", {"given", "from-bins"}) == 1U;
    block.open_short_ends = ReadShortEndsAreOpen(fields).value_or(false);
    block.flow = ReadFlow(fields).value_or(block.flow);
    block.aisle = {"", OneOrMore(fields, "aisle_tags"), ReadLength(fields, "aisle_width")};
    block.cross_aisle = {"", OneOrMore(fields, "cross_aisle_tags"),
                         ReadLength(fields, "cross_aisle_width")};
    for (const std::string& tag : OneOrMore(fields, "tags")) {
      for (Note* note : {&block.aisle, &block.cross_aisle}) note->tags.push_back(tag);
    }
    block.code = ReadCode(fields);
    if (!block.code) block.code = code_;
    inner_status_ = Each(fields, "special_aisles", kSpecialAisleFields, [&](JsonFields& rule) {
      Require(rule, {"aisles"});
      block.rules.push_back({source_, ReadSeries(rule, "aisles", /*may_count=*/false, memory_),
                             ReadFlow(rule), ReadLayoutNote(rule),
                             ReadSeries(rule, "bays", /*may_count=*/true, memory_),
                             ReadShortEndsAreOpen(rule)});
      if (rule.Find("bays") != nullptr) Require(rule, {"bays"});
    });
  }

  void KeepObstacle(JsonFields& fields, std::string_view kind, const GroundBox& box) {
    Warehouse::Obstacle obstacle{source_, kind, fields.Text("name"), false, fields.Text("floor"),
                                 box};
    if (!obstacle.name.empty()) fields.Fail(CheckWord("name", obstacle.name));
    // A name would not fit on a wall or a pillar.
    obstacle.is_labelled = kind == "obstacle" && !obstacle.name.empty();
    if (warehouse_.obstacles.size() == kMaxWarehouseItems)
      fields.Fail(OverLimit("the layout has more than {}, pieces of wall and pillars",
                            Count(kMaxWarehouseItems, "obstacle")));
    fields.Fail(memory_.Add(2 * sizeof(obstacle) + source_.size() + obstacle.name.size() +
                            obstacle.floor.size()));
    if (fields.status().ok()) warehouse_.obstacles.push_back(std::move(obstacle));
  }

  void ReadWall(JsonFields& fields) {
    Require(fields, {"between"});
    const std::vector<Position> points = ReadPointList(fields, "between");
    if (points.size() < 2) fields.Fail(Invalid("between must have at least two points"));
    const double given = ReadLength(fields, "thickness");
    const double half = (given > 0 ? given : kUsualWallThickness) / 2;
    for (size_t i = 1; i < points.size() && fields.status().ok(); ++i) {
      const Position& from = points[i - 1];
      const Position& to = points[i];
      if ((from.x == to.x) == (from.y == to.y))
        fields.Fail(Invalid(
            "the piece from ({}, {}) to ({}, {}) must run along x or along y; give a slanting wall "
            "as steps",
            from.x, from.y, to.x, to.y));
      // A wall stops at its first and last points, so a door is as wide as the gap that is left.
      // At any other point it reaches on, to fill the corner.
      const Position reach = (to - from) * (half / Distance(from, to));
      KeepObstacle(fields, "wall",
                   BoxAround(i > 1 ? from - reach : from, i + 1 < points.size() ? to + reach : to,
                             from.x == to.x ? Position{half, 0} : Position{0, half}));
    }
  }

  void ReadPillars(JsonFields& fields) {
    Require(fields, {"at", "size"});
    const Position first = ReadPoint(fields, "at").value_or(Position());
    const Position size = ReadExtent(fields, "size").value_or(Position());
    const Position count = ReadPoint(fields, "count").value_or(Position{1, 1});
    const std::optional<Position> pitch = ReadExtent(fields, "pitch");
    if (pitch.has_value() != (fields.Find("count") != nullptr))
      fields.Fail(Invalid("a grid of pillars needs both count and pitch"));
    for (const double each : {count.x, count.y}) {
      if (each < 1 || each != std::floor(each))
        fields.Fail(Invalid("count must be two whole numbers from 1, such as [4, 3]"));
    }
    const Position step = pitch.value_or(Position());
    for (int row = 0; row < count.y && fields.status().ok(); ++row) {
      for (int column = 0; column < count.x && fields.status().ok(); ++column) {
        const Position middle = first + Position{column * step.x, row * step.y};
        KeepObstacle(fields, "pillar", BoxAround(middle, middle, size * 0.5));
      }
    }
  }

  void ReadObstacle(JsonFields& fields) {
    Require(fields, {"from", "to"});
    const GroundBox box = BoxAround(ReadPoint(fields, "from").value_or(Position()),
                                    ReadPoint(fields, "to").value_or(Position()));
    if (box.low.x == box.high.x || box.low.y == box.high.y)
      fields.Fail(Invalid("from and to are opposite corners, so they must differ in x and in y"));
    KeepObstacle(fields, "obstacle", box);
  }

  // One dock or staging lane, or a row of them.
  void ReadFloorBins(JsonFields& fields, bool are_docks) {
    const bool is_row = fields.Find("codes") != nullptr;
    if (is_row && fields.Find("code") != nullptr)
      fields.Fail(Invalid("give code or codes, not both"));
    Require(fields, {is_row ? "codes" : "code", "at"});
    const Series codes = is_row ? ReadSeries(fields, "codes", /*may_count=*/false, memory_)
                                : Series{fields.Text("code")};
    const Position first = ReadPoint(fields, "at").value_or(Position());
    const Position step = ReadPoint(fields, "step").value_or(Position());
    if (codes.size() > 1 && step == Position())
      fields.Fail(Invalid("several codes need a step from each to the next, such as [4, 0]"));
    if (warehouse_.floor_bins.size() + codes.size() > kMaxWarehouseItems)
      fields.Fail(OverLimit("the layout has more than {} and staging lanes",
                            Count(kMaxWarehouseItems, "dock")));
    Warehouse::FloorBin bin{source_,
                            are_docks,
                            "",
                            {"", OneOrMore(fields, "tags"), ReadLength(fields, "width")},
                            fields.Text("floor"),
                            first,
                            OneOrMore(fields, "join")};
    fields.Fail(memory_.Add(codes.size() * (2 * sizeof(bin) + source_.size() + bin.floor.size() +
                                            BytesOf(bin.join) + BytesOf(bin.note.tags))));
    for (size_t i = 0; i < codes.size() && fields.status().ok(); ++i) {
      fields.Fail(CheckWord("a code", codes[i]));
      const Position position = first + step * static_cast<double>(i);
      bin.code = codes[i];
      bin.position = {RoundLength(position.x), RoundLength(position.y)};
      bin.follows_in_row = i > 0;
      warehouse_.floor_bins.push_back(bin);
    }
  }

  void ReadSpot(JsonFields& fields, bool is_depot) {
    Require(fields, {"name", "at"});
    if (!fields.status().ok()) return;
    Warehouse::Point point{source_, ReadLayoutNote(fields),   is_depot, fields.Text("floor"),
                           {},      OneOrMore(fields, "join")};
    if (fields.Find("at")->children.empty()) {
      if (!point.join.empty() || !point.floor.empty() || !point.note.tags.empty() ||
          point.note.width > 0)
        fields.Fail(Invalid("at names a place, so there can be no floor, join, width or tags"));
      point.join = {fields.Text("at")};
    } else {
      point.position = ReadPoint(fields, "at");
      point.join_nearest = is_depot && fields.Find("join") == nullptr;
    }
    warehouse_.points.push_back(std::move(point));
  }

  // `kind` is empty for a path.
  void ReadWay(JsonFields& fields, const std::string& kind) {
    Warehouse::Way way{source_, ReadLayoutNote(fields), fields.Texts("between"),
                       fields.Number("cost"), fields.Flag("one_way")};
    if (way.cost) fields.Fail(CheckCost("cost", *way.cost));
    if (!kind.empty()) way.note.tags.push_back(kind);
    if (const std::optional<Position> position = ReadPoint(fields, "at")) {
      Require(fields, {"name"});
      if (!way.places.empty()) fields.Fail(Invalid("give at or between, not both"));
      Series floors = fields.Texts("floors");
      if (fields.Find("floors") == nullptr)
        std::ranges::transform(warehouse_.floors, std::back_inserter(floors),
                               &Warehouse::Floor::name);
      if (floors.size() > kMaxFloors)
        return fields.Fail(OverLimit("there are more than {}", Count(kMaxFloors, "floor")));
      // It has a point on each floor, named after both.
      const size_t point_bytes = sizeof(Warehouse::Point) + source_.size() + way.note.name.size();
      fields.Fail(memory_.Add(3 * (floors.size() * point_bytes + BytesOf(floors))));
      if (!fields.status().ok()) return;
      for (const std::string& floor : floors) {
        way.places.push_back(way.note.name + " " + floor);
        Warehouse::Point point{source_, {way.places.back(), {}}, false, floor, position, {}};
        point.join_nearest = true;
        point.label = way.note.name;
        warehouse_.points.push_back(std::move(point));
      }
    }
    if (way.places.size() < 2)
      fields.Fail(Invalid("it must join at least two places: list them in \"between\"{}",
                          kind.empty() ? "" : ", or give \"at\" and two floors"));
    warehouse_.ways.push_back(std::move(way));
  }

  absl::Status ReadBins(const JsonFields& root) {
    std::vector<std::array<std::string, 6>> bins;
    SP_RETURN_IF_ERROR(Each(root, "bins", kBinFields, [&](JsonFields& bin) {
      Require(bin, {"code", "aisle", "bay"});
      bins.push_back({source_, bin.Text("code"), bin.Text("block"), bin.Text("aisle"),
                      bin.Text("bay"), bin.Text("floor")});
    }));
    warehouse_.extra_bins = [bins = std::move(bins)](const auto& place) -> absl::Status {
      for (const auto& [source, code, block, aisle, bay, floor] : bins)
        SP_RETURN_IF_ERROR(At(source, place({code, block, aisle, bay, floor, {}})));
      return absl::OkStatus();
    };
    return absl::OkStatus();
  }

  const TextFile& file_;
  Warehouse& warehouse_;
  ReaderMemory& memory_;
  std::optional<CodePattern> code_;
  std::string source_;         // Where the item being read was written.
  absl::Status inner_status_;  // From a list within an item; it has its place already.
};

absl::Status ReadLayout(const absl::StatusOr<JsonValue>& root, ReaderInput& in) {
  SP_RETURN_IF_ERROR(root.status());
  Warehouse warehouse;
  SP_RETURN_IF_ERROR(
      LayoutReader(*in.file, warehouse, in.draft.reader_memory()).Read(*root, in.draft));
  warehouse.skip_non_rack_bins = in.table_rules.skip_non_rack_bins;
  if (!in.tables.empty()) {
    SP_ASSIGN_OR_RETURN(warehouse.bin_list, ReadBinLists(std::move(in.tables), in.table_rules,
                                                         in.memory, in.draft.account()));
  }
  return BuildWarehouse(warehouse, in.draft);
}

}  // namespace

absl::Status ReadJsonLayout(ReaderInput& in) {
  return ReadLayout(ParseJson(*in.file, in.draft.reader_memory()), in);
}

absl::Status ReadYamlLayout(ReaderInput& in) {
  return ReadLayout(ParseYaml(*in.file, in.draft.reader_memory()), in);
}

}  // namespace signpost
