// One block of parallel aisles: its stops, junctions, edges and racks.
// core/graph/layout_names.h reads the names that are given here.
#include <set>

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/map/geometry.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

using Flow = Warehouse::Flow;

// Where the layout gives no width, the racks leave this much between them.
constexpr double kAisleShareOfPitch = 0.45;

absl::StatusOr<std::map<std::string, size_t>> IndexLabels(std::string_view field,
                                                          const Series& labels) {
  std::map<std::string, size_t> places;
  for (const std::string& label : labels) {
    if (!places.emplace(LabelKey(label), places.size()).second)
      return Invalid("{} has {} twice", field, Quote(label));
  }
  return places;
}

// Does the work of LayBlock(). It plans the rows across the block, and then lays each aisle along
// them.
class BlockLayer {
 public:
  BlockLayer(const Warehouse::Block& block, bool qualify, Site& site)
      : block_(block), site_(site), prefix_(qualify ? block.name + " " : "") {}

  absl::Status Run() && {
    result_.block = &block_;
    // Each aisle gets its own copy of its tags.
    size_t tag_bytes = block_.aisles.size() * BytesOf(block_.aisle.tags);
    for (const Warehouse::AisleRule& rule : block_.rules)
      tag_bytes += rule.aisles.size() * BytesOf(rule.note.tags);
    SP_RETURN_IF_ERROR(site_.Reserve(tag_bytes));
    aisles_.assign(block_.aisles.size(), {block_.flow, block_.aisle});
    SP_ASSIGN_OR_RETURN(result_.floor, site_.FindFloor(block_.floor));
    SP_ASSIGN_OR_RETURN(result_.aisles, IndexLabels("aisles", block_.aisles));
    SP_ASSIGN_OR_RETURN(result_.bays, IndexLabels("bays", block_.bays));
    SP_RETURN_IF_ERROR(CheckWidth("aisle_width", block_.aisle.width));
    for (const Warehouse::AisleRule& rule : block_.rules)
      SP_RETURN_IF_ERROR(At(rule.source, Apply(rule)));
    SP_RETURN_IF_ERROR(PlanRows());
    SP_RETURN_IF_ERROR(TakeGround());
    for (size_t aisle = 0; aisle < aisles_.size(); ++aisle) {
      SP_RETURN_IF_ERROR(LayAisle(aisle));
      SP_RETURN_IF_ERROR(PlaceRacks(aisle));
    }
    SP_RETURN_IF_ERROR(ListWalkways());
    site_.blocks.push_back(std::move(result_));
    return absl::OkStatus();
  }

 private:
  struct Aisle {
    Flow flow;
    Note note;
  };
  // A line across the block: a stop or a junction in each aisle.
  struct Row {
    double depth;
    std::string name;
    size_t bays;  // 0 for a cross-aisle.
    Site::Spot last_spot = 0;
  };
  // The depths between which racks stand without a cross-aisle.
  struct Section {
    double front;
    double back;
  };

  Position PointAt(double across, double depth) const {
    const Position offset = block_.along_x ? Position{depth, across} : Position{across, depth};
    return {RoundLength(block_.origin.x + offset.x), RoundLength(block_.origin.y + offset.y),
            site_.plan.floors[result_.floor].z};
  }
  double Across(size_t aisle) const { return static_cast<double>(aisle) * block_.aisle_pitch; }
  double CrossAisleWidth() const {
    return block_.cross_aisle.width > 0 ? block_.cross_aisle.width : block_.aisle_pitch;
  }

  std::string NameOf(const Row& cross_aisle) const {
    return block_.name.empty() ? cross_aisle.name : block_.name + " " + cross_aisle.name;
  }
  GroundBox BoxOf(double left, double right, const Section& section) const {
    return {PointAt(left, section.front), PointAt(right, section.back)};
  }

  absl::Status CheckWidth(std::string_view field, double width) const {
    if (width <= block_.aisle_pitch) return absl::OkStatus();
    return Invalid(
        "{} is {}, which is more than the aisle_pitch of {}; the pitch runs from the middle of one "
        "aisle to the middle of the next, so it includes the aisle",
        field, width, block_.aisle_pitch);
  }

  absl::Status Apply(const Warehouse::AisleRule& rule) {
    SP_RETURN_IF_ERROR(CheckWidth("width", rule.note.width));
    for (const std::string& name : rule.aisles) {
      const auto found = result_.aisles.find(LabelKey(name));
      if (found == result_.aisles.end()) return Invalid("the block has no aisle {}", Quote(name));
      Aisle& aisle = aisles_[found->second];
      aisle.flow = rule.flow.value_or(aisle.flow);
      if (rule.note.width > 0) aisle.note.width = rule.note.width;
      aisle.note.tags.insert(aisle.note.tags.end(), rule.note.tags.begin(), rule.note.tags.end());
    }
    return absl::OkStatus();
  }

  absl::Status PlanRows() {
    const size_t bays = block_.bays.size();
    const size_t bays_per_stop = block_.facing_bays ? 2 : 1;
    std::set<size_t> cuts;  // How many bays come before each.
    for (const std::string& bay : block_.cross_aisles_after) {
      const auto found = result_.bays.find(LabelKey(bay));
      if (found == result_.bays.end())
        return Invalid("cross_aisles_after: the block has no bay {}", Quote(bay));
      cuts.insert((found->second / bays_per_stop + 1) * bays_per_stop);
    }
    if (!cuts.empty() && *cuts.rbegin() >= bays)
      return Invalid(
          "cross_aisles_after names the last bay, where the back cross-aisle is; leave that one "
          "out");
    if (!block_.front_open && !block_.back_open && cuts.empty())
      return Invalid("the block has no cross-aisle");

    double edge = CrossAisleWidth() / 2;  // Where the next bay or cross-aisle begins.
    if (block_.front_open) rows_.push_back({0, "front", 0});
    for (size_t bay = 0, crossed = 0; bay < bays; bay += bays_per_stop) {
      if (cuts.contains(bay)) {
        rows_.push_back(
            {edge + CrossAisleWidth() / 2, fmt::format("{}{}", kCrossWord, ++crossed), 0});
        edge += CrossAisleWidth();
      }
      if (bay == 0 || cuts.contains(bay)) sections_.push_back({edge, edge});
      rows_.push_back({edge + block_.bay_pitch / 2, std::string(kBayWord) + block_.bays[bay],
                       std::min(bays_per_stop, bays - bay)});
      result_.bay_depths.insert(result_.bay_depths.end(), rows_.back().bays, rows_.back().depth);
      edge += block_.bay_pitch;
      sections_.back().back = edge;
    }
    if (block_.back_open) rows_.push_back({edge + CrossAisleWidth() / 2, "back", 0});
    return absl::OkStatus();
  }

  absl::Status TakeGround() {
    const double left = -block_.aisle_pitch / 2;
    const double right = left + Across(aisles_.size());
    result_.ground = BoxOf(left, right, {sections_.front().front, sections_.back().back});
    result_.sections.reserve(sections_.size());
    for (const Section& section : sections_)
      result_.sections.push_back(BoxOf(left, right, section));
    // Neighbours may share a row of racks, so only an aisle within another block is a mistake.
    const Position first = PointAt(0, result_.bay_depths.front());
    const Position last = PointAt(Across(aisles_.size() - 1), result_.bay_depths.back());
    for (const Site::BlockStops& other : site_.blocks) {
      const auto& [low, high] = other.ground;
      if (other.floor == result_.floor && first.x < high.x && last.x > low.x && first.y < high.y &&
          last.y > low.y) {
        return Invalid(
            "it overlaps an earlier block, which covers x from {} to {} and y from {} to {}; give "
            "it an origin or a floor of its own",
            low.x, high.x, low.y, high.y);
      }
    }
    return absl::OkStatus();
  }

  absl::Status LayAisle(size_t index) {
    Aisle aisle = aisles_[index];
    if (aisle.flow == Flow::kAlternate)
      aisle.flow = index % 2 == 0 ? Flow::kFrontToBack : Flow::kBackToFront;
    const std::string label = prefix_ + block_.aisles[index];
    aisle.note.name = std::string(kAisleWord) + label;
    if (aisle.note.width == 0) {
      aisle.note.width = block_.aisle_pitch;
      site_.AssumeWidth(aisle.note.width, block_.source + ": aisles", "aisle_width");
    }
    std::vector<Site::Spot>& stops = result_.stops.emplace_back();
    std::optional<Site::Spot> before;
    for (Row& row : rows_) {
      const Position position = PointAt(Across(index), row.depth);
      const std::string name = label + " " + row.name;
      SP_ASSIGN_OR_RETURN(const Site::Spot spot, row.bays > 0 ? site_.AddSpot({name, {}}, position)
                                                              : site_.AddJunction(name, position));
      stops.insert(stops.end(), row.bays, spot);
      if (before && aisle.flow == Flow::kBackToFront) {
        SP_RETURN_IF_ERROR(site_.Link(spot, *before, aisle.note, /*one_way=*/true));
      } else if (before) {
        SP_RETURN_IF_ERROR(site_.Link(*before, spot, aisle.note, aisle.flow == Flow::kFrontToBack));
      }
      if (row.bays == 0 && index > 0) SP_RETURN_IF_ERROR(LinkAcross(row, spot));
      before = row.last_spot = spot;
    }
    return absl::OkStatus();
  }

  absl::Status LinkAcross(const Row& row, Site::Spot spot) {
    Note note = block_.cross_aisle;
    note.name = NameOf(row);
    // The front and the back have racks on one side only, so nothing says how wide they are.
    if (note.width == 0 && row.name.starts_with(kCrossWord)) {
      note.width = CrossAisleWidth();
      site_.AssumeWidth(note.width, block_.source + ": inner cross-aisles", "cross_aisle_width");
    }
    return site_.Link(row.last_spot, spot, note);
  }

  absl::Status ListWalkways() {
    const auto add = [this](std::string name, const Position& from, const Position& to) {
      const size_t bytes = 2 * sizeof(Site::Walkway) + name.size();
      result_.walkways.push_back({std::move(name), from, to});
      return site_.Reserve(bytes);
    };
    for (size_t aisle = 0; aisle < aisles_.size(); ++aisle) {
      SP_RETURN_IF_ERROR(add(std::string(kAisleWord) + prefix_ + block_.aisles[aisle],
                             PointAt(Across(aisle), rows_.front().depth),
                             PointAt(Across(aisle), rows_.back().depth)));
    }
    for (const Row& row : rows_) {
      if (row.bays > 0) continue;
      SP_RETURN_IF_ERROR(
          add(NameOf(row), PointAt(0, row.depth), PointAt(Across(aisles_.size() - 1), row.depth)));
    }
    return absl::OkStatus();
  }

  absl::Status PlaceRacks(size_t aisle) {
    SP_RETURN_IF_ERROR(site_.Reserve(4 * sections_.size() * sizeof(Site::Rack)));
    FloorPlan::Floor& floor = site_.plan.floors[result_.floor];
    const double given = aisles_[aisle].note.width;
    const double width = given > 0 ? std::min(given, 0.9 * block_.aisle_pitch)
                                   : kAisleShareOfPitch * block_.aisle_pitch;
    for (const Section& section : sections_) {
      for (const double side : {-block_.aisle_pitch / 2, width / 2}) {
        const double left = Across(aisle) + side;
        const GroundBox box = BoxOf(left, left + (block_.aisle_pitch - width) / 2, section);
        const Position size = box.high - box.low;
        result_.racks.push_back({box, aisle});
        floor.racks.push_back({box.low.x, box.low.y, RoundLength(size.x), RoundLength(size.y)});
      }
    }
    const Position label = PointAt(
        Across(aisle), result_.bay_depths.front() - block_.bay_pitch / 2 - CrossAisleWidth() / 8);
    floor.labels.push_back({block_.aisles[aisle], label.x, label.y});
    return absl::OkStatus();
  }

  const Warehouse::Block& block_;
  Site& site_;
  const std::string prefix_;
  std::vector<Aisle> aisles_;
  std::vector<Row> rows_;
  std::vector<Section> sections_;
  Site::BlockStops result_{};
};

}  // namespace

absl::Status LayBlock(const Warehouse::Block& block, bool qualify, Site& site) {
  return BlockLayer(block, qualify, site).Run();
}

}  // namespace signpost
