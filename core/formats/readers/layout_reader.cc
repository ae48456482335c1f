// Reads a warehouse layout and its bin lists into a Warehouse, and builds that.
#include <fmt/format.h>

#include <set>

#include "core/base/text.h"
#include "core/formats/readers/json_reader.h"
#include "core/formats/lists/list_table.h"
#include "core/formats/readers/readers.h"
#include "core/formats/text/json_fields.h"
#include "core/map/validation.h"
#include "core/warehouse/warehouse.h"

namespace signpost {
namespace {

constexpr auto kLayoutFields = Fields("code", "floors", "blocks", "depots", "points", "paths",
                                      "lifts", "stairs", "bins", "profiles");
constexpr auto kFloorFields = Fields("name", "height");
constexpr auto kBlockFields = Fields(
    "name", "floor", "origin", "along", "aisles", "aisle_pitch", "bays", "bay_pitch", "facing_bays",
    "levels", "slots", "sides", "code", "cross_aisles_after", "closed_end", "one_way",
    "aisle_width", "cross_aisle_width", "tags", "aisle_tags", "cross_aisle_tags", "special_aisles");
constexpr auto kSpecialAisleFields = Fields("aisles", "one_way", "width", "tags");
constexpr auto kPointFields = Fields("name", "at", "floor", "join", "width", "tags");
constexpr auto kPathFields = Fields("name", "between", "cost", "one_way", "width", "tags");
constexpr auto kLiftFields =
    Fields("name", "between", "at", "floors", "cost", "one_way", "width", "tags");
constexpr auto kBinFields = Fields("code", "aisle", "bay", "block", "floor");

// A list, or one value in the place of a list of one.
Series OneOrMore(JsonFields& fields, std::string_view name) {
  const JsonValue* value = fields.Find(name);
  return value == nullptr || value->kind == JsonKind::kArray ? fields.Texts(name)
                                                             : Series{fields.Text(name)};
}

// Labels and ranges of them. With `may_count`, a number alone means the labels from 1 to that.
Series ReadSeries(JsonFields& fields, std::string_view name, bool may_count, ReaderMemory& memory) {
  Series items = OneOrMore(fields, name);
  if (items.empty()) return items;
  if (fields.Find(name)->kind != JsonKind::kArray) {
    const std::string text = items.front();
    const std::vector<std::string_view> pieces = SplitWords(text, ",");
    items.assign(pieces.begin(), pieces.end());
    if (may_count && ParseNumber(text) && ParseInteger(text).value_or(0) < 1)
      fields.Fail(
          Invalid("{} is {}; give how many there are, a range such as A-H or 01-12, or a list",
                  name, text));
    if (may_count && ParseInteger(text)) items = {"1-" + text};
    if (may_count && ParseInteger(text) && text.starts_with('0'))
      fields.Fail(Invalid("{0} is {1}; write [{1}] for that one label, or 01-{1} for a range", name,
                          Printable(text)));
  }
  Series series;
  for (const std::string& item : items) {
    fields.Fail(At(std::string(name), CheckWord("a label", Trim(item))));
    if (!fields.status().ok()) return {};
    const absl::StatusOr<Series> some = ExpandRange(Trim(item));
    fields.Fail(At(std::string(name), some.status()));
    const auto has = [&](std::string_view mark) { return item.find(mark) != std::string::npos; };
    if (fields.Find(name)->kind != JsonKind::kArray && some.ok() && some->front() == Trim(item) &&
        std::ranges::any_of(std::array{"-", "..", "\u2013", "\u2014", " to "}, has))
      fields.Fail(
          Invalid("{}: {} is not a range such as A-H, 01-12 or R1-R20; if it is one label, put it "
                  "in square brackets",
                  name, Quote(item)));
    if (series.size() > kMaxSeriesLength)
      fields.Fail(OverLimit("{} has more than {}", name, Count(kMaxSeriesLength, "label")));
    if (some.ok()) fields.Fail(memory.Add(BytesOf(*some)));
    if (!fields.status().ok()) return {};
    series.insert(series.end(), some->begin(), some->end());
  }
  return series;
}

// Reads a length, and returns 0 if it is absent.
double ReadLength(JsonFields& fields, std::string_view name) {
  const std::optional<double> length = fields.Number(name);
  if (length && !(*length >= 1e-3 && *length <= 1e6))
    fields.Fail(Invalid("{} is {}; it must be a length from 0.001 to 1000000", name, *length));
  return length.value_or(0);
}

std::optional<Position> ReadPoint(JsonFields& fields, std::string_view name) {
  const JsonValue* value = fields.Find(name);
  if (value == nullptr) return std::nullopt;
  const absl::StatusOr<Position> position = ReadJsonPosition(*value);
  if (!position.ok() || position->z != 0 || !CheckPosition(*position).ok())
    fields.Fail(Invalid(
        "{} must be two numbers, such as [12, 4.5]; the height comes from the floor", name));
  return position.value_or(Position());
}

// Which of `words` the field is.
std::optional<size_t> ReadChoice(JsonFields& fields, std::string_view name,
                                 std::initializer_list<std::string_view> words) {
  if (fields.Find(name) == nullptr) return std::nullopt;
  std::string word = FoldKeyword(fields.Text(name));
  if (word == "false") word = "no";
  const auto* found = std::ranges::find(words, word, FoldKeyword);
  if (found != words.end()) return found - words.begin();
  fields.Fail(Invalid("{} is {}; it must be one of {}", name, fields.Find(name)->Describe(),
                      fmt::join(words, ", ")));
  return std::nullopt;
}

std::optional<Warehouse::Flow> ReadFlow(JsonFields& fields) {
  const std::optional<size_t> flow =
      ReadChoice(fields, "one_way", {"no", "front-to-back", "back-to-front", "alternate"});
  return flow ? std::optional(static_cast<Warehouse::Flow>(*flow)) : std::nullopt;
}

std::optional<CodePattern> ReadCode(JsonFields& fields) {
  const JsonValue* code = fields.Find("code");
  if (code == nullptr && fields.IsNull("code"))
    fields.Fail(Invalid("code is empty; give a pattern, or remove the line"));
  if (code == nullptr) return std::nullopt;
  if (code->kind == JsonKind::kObject) fields.Fail(Invalid("code: put the pattern in quotes"));
  // Each block keeps a copy.
  if (code->text.size() > kMaxTextBytes)
    fields.Fail(OverLimit("code is longer than {} bytes", kMaxTextBytes));
  const absl::StatusOr<CodePattern> pattern = CodePattern::Parse(fields.Text("code"));
  fields.Fail(At("code", pattern.status()));
  return pattern.ok() ? std::optional(*pattern) : std::nullopt;
}

Note ReadLayoutNote(JsonFields& fields) {
  return {fields.Text("name"), OneOrMore(fields, "tags"), ReadLength(fields, "width")};
}

void Require(JsonFields& fields, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    const JsonValue* value = fields.Find(name);
    if (value == nullptr || (value->text.empty() && value->children.empty()))
      fields.Fail(Invalid("{} is required", name));
  }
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
                             ReadFlow(rule), ReadLayoutNote(rule)});
    });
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

constexpr std::array kBinColumns = {
    Column{"bin", kBinTitles},
    Column{"aisle", "aisle gang"},
    Column{"bay", "bay feld"},
    Column{"block", "block"},
    Column{"floor", "floor storey"},
    Column{"x", "x", Column::Holds::kLength},
    Column{"y", "y", Column::Holds::kLength},
};

Warehouse::Bin BinOf(Table::Row& row, const Unit& unit) {
  Warehouse::Bin bin{row.Text("bin"), row.Text("block"), row.Text("aisle"),
                     row.Text("bay"), row.Text("floor"), {}};
  if (bin.aisle.empty() || bin.bay.empty()) {
    const std::optional<double> x = row.Number("x", unit);
    const std::optional<double> y = row.Number("y", unit);
    // Zeros are what a WMS has in fields that nobody filled in.
    if (x && y && (*x != 0 || *y != 0)) bin.position = {*x * unit.size, *y * unit.size};
  }
  return bin;
}

// Reads the tables at once, and their rows when the list is called.
absl::StatusOr<Warehouse::BinList> ReadBinLists(std::vector<MapFile> files, const TableRules& rules,
                                                Reservation& memory, Account& account) {
  const auto tables = std::make_shared<std::vector<Table>>();
  for (MapFile& file : files) {
    SP_ASSIGN_OR_RETURN(std::vector<Table> sheets,
                        Table::Read(std::move(file), kBinColumns, rules, memory, account));
    const auto has_bins = [](const Table& table) { return table.Has("bin"); };
    if (std::ranges::none_of(sheets, has_bins) &&
        !(sheets.size() == 1 && sheets[0].AssumeOnlyColumn("bin")))
      return Invalid("{}; title the column of codes \"bin\", or give --column bin=TITLE",
                     sheets.front().DescribeHeader());
    for (Table& sheet : sheets) {
      if (has_bins(sheet)) {
        tables->push_back(std::move(sheet));
      } else {
        sheet.PassOver();
      }
    }
  }
  SP_RETURN_IF_ERROR(Table::CheckRules(*tables, rules));
  for (Table& table : *tables)
    SP_RETURN_IF_ERROR(table.Use({"bin", "aisle", "bay", "block", "floor", "x", "y"}));
  return [tables](const std::function<absl::Status(const Warehouse::Bin&)>& place) -> absl::Status {
    for (const Table& table : *tables) {
      const Unit unit = table.UnitOf("x").value_or(table.UnitOf("y").value_or(Unit::Metre()));
      size_t count = 0;
      SP_RETURN_IF_ERROR(table.ForEachRow([&](Table::Row& row) {
        ++count;
        Warehouse::Bin bin = BinOf(row, unit);
        bin.list = table.name();
        bin.line = row.line();
        return row.Here(place(bin));
      }));
      if (count == 0) return Invalid("{}: the list has a header, but no bins", table.name());
    }
    return absl::OkStatus();
  };
}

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
