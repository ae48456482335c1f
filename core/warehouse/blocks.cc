// One block of parallel aisles: its stops, junctions, edges and racks.
// core/graph/layout_names.h reads the names that are given here.
#include <set>

#include "core/base/text.h"
#include "core/graph/layout_names.h"
#include "core/map/geometry.h"
#include "core/warehouse/obstacles.h"
#include "core/warehouse/steps.h"

namespace signpost {
namespace {

using Flow = Warehouse::Flow;

// Does the work of LayBlock(). It lays each aisle along the rows that it reaches, and joins each of
// its junctions to the one before in that cross-aisle.
class BlockLayer {
 public:
  BlockLayer(Site::Block& laid, Site& site)
      : laid_(laid), shape_(laid.shape), block_(*laid.shape.block), site_(site) {}

  absl::Status Run() && {
    for (size_t aisle = 0; aisle < shape_.aisles.size(); ++aisle) {
      SP_RETURN_IF_ERROR(LayAisle(aisle));
      SP_RETURN_IF_ERROR(PlaceRacks(aisle));
    }
    for (const auto& [row, ends] : cross_aisles_) {
      SP_RETURN_IF_ERROR(AddWalkway(NameOf(shape_.rows[row].name), site_.PositionOf(ends.first),
                                    site_.PositionOf(ends.last)));
    }
    for (const BlockShape::Group& group : shape_.Groups()) {
      for (const BlockShape::Section& section : shape_.SectionsOf(group.first_aisle))
        laid_.sections.push_back(shape_.GroundOf(group, section));
    }
    for (const OpenEnd& end : open_ends_) ListWalksFrom(end);
    return absl::OkStatus();
  }

 private:
  // A stop or a junction of one aisle.
  struct Station {
    double depth;
    std::string name;
    bool is_junction;
    std::optional<size_t> row;  // Absent for the open end of a short aisle.
    Position position{};
    Passage from_before{};
    bool is_in_dead_end = false;  // Whether the edge from the station before is.
  };
  struct Junction {
    double depth;
    Site::Spot spot;
  };
  struct OpenEnd {
    size_t aisle;
    Junction junction;
    bool is_front;
  };
  // The junctions at the ends of a cross-aisle, as far as it has been laid.
  struct Ends {
    Site::Spot first;
    Site::Spot last;
  };

  std::string NameOf(const std::string& cross_aisle) const {
    return block_.name.empty() ? cross_aisle : block_.name + " " + cross_aisle;
  }
  std::string NameOfAisle(size_t aisle) const {
    return std::string(kAisleWord) + shape_.LabelOf(aisle);
  }

  // From the front to the back.
  std::vector<Station> StationsOf(size_t aisle) const {
    const std::vector<BlockShape::Row>& rows = shape_.rows;
    size_t first = shape_.FirstStop(aisle);
    size_t last = shape_.LastStop(aisle);
    if (first > 0 && rows[first - 1].is_cross_aisle()) --first;
    if (last + 1 < rows.size() && rows[last + 1].is_cross_aisle()) ++last;
    const bool is_open = shape_.aisles[aisle].open_short_ends;
    const double half_width = shape_.CrossAisleWidth() / 2;
    const std::string label = shape_.LabelOf(aisle) + " ";
    std::vector<Station> stations;
    if (is_open && first > 0 && !rows[first].is_cross_aisle())
      stations.push_back({rows[first].front - half_width, label + "front", true, std::nullopt});
    for (size_t row = first; row <= last; ++row)
      stations.push_back(
          {rows[row].depth, label + rows[row].name, rows[row].is_cross_aisle(), row});
    if (is_open && last + 1 < rows.size() && !rows[last].is_cross_aisle())
      stations.push_back({rows[last].back + half_width, label + "back", true, std::nullopt});
    for (Station& station : stations)
      station.position = shape_.PointAt(shape_.Across(aisle), station.depth);
    return stations;
  }

  absl::Status FindPassages(size_t aisle, std::vector<Station>& stations) {
    const double width = shape_.WidthBetweenRacks(aisle);
    SP_ASSIGN_OR_RETURN(
        const Site::Obstacles near,
        ObstaclesAlong(stations.front().position, stations.back().position, width, site_));
    SP_RETURN_IF_ERROR(site_.CountComparisons(3 * near.size() * stations.size()));
    for (size_t i = 0; i < stations.size(); ++i) {
      Station& station = stations[i];
      if (const auto* obstacle = ObstacleBetween(station.position, station.position, near))
        return Invalid(
            "{} at ({}, {}) is in {}; mend the place of that, or end the aisle before it with "
            "\"closed_end\", or with \"bays\" under \"special_aisles\"",
            Quote(station.name), station.position.x, station.position.y,
            DescribeObstacle(*obstacle));
      if (i > 0)
        station.from_before = FindPassage(stations[i - 1].position, station.position, width, near);
    }
    return absl::OkStatus();
  }

  // Marks what lies beyond the outermost junctions of each piece that obstacles leave of the aisle.
  // A `closed_end` does not count, since a path may lead through it as a door does.
  absl::Status MarkDeadEnds(size_t aisle, std::vector<Station>& stations) const {
    const auto is_cut = [](const Station& station) {
      return station.from_before.cut_by != nullptr;
    };
    for (auto begin = stations.begin(); begin != stations.end();) {
      const auto end = std::find_if(begin + 1, stations.end(), is_cut);
      const auto first = std::ranges::find(begin, end, true, &Station::is_junction);
      if (first == end) {
        const auto cut = is_cut(*begin) ? begin : end;
        if (cut != stations.end())
          return Invalid("{} is cut off from every cross-aisle by {}", Quote(begin->name),
                         DescribeObstacle(*cut->from_before.cut_by));
        return Invalid(
            "{} runs only from {} to {}, and reaches no cross-aisle; give it \"short_ends: open\", "
            "or give the block one with \"cross_aisles_after\"",
            Quote(NameOfAisle(aisle)), Quote(begin->name), Quote(stations.back().name));
      }
      auto last = end - 1;
      while (!last->is_junction) --last;
      const bool front_is_closed_end = begin->row == 0U;
      const bool back_is_closed_end = (end - 1)->row == shape_.rows.size() - 1;
      for (auto station = begin + 1; station != end; ++station) {
        station->is_in_dead_end =
            (station <= first && !front_is_closed_end) || (station > last && !back_is_closed_end);
      }
      begin = end;
    }
    return absl::OkStatus();
  }

  absl::Status LayAisle(size_t aisle) {
    std::vector<Station> stations = StationsOf(aisle);
    SP_RETURN_IF_ERROR(FindPassages(aisle, stations));
    SP_RETURN_IF_ERROR(MarkDeadEnds(aisle, stations));
    Note note = shape_.aisles[aisle].note;
    note.name = NameOfAisle(aisle);
    if (note.width == 0) {
      note.width = block_.aisle_pitch;
      site_.AssumeWidth(note.width, block_.source + ": aisles", "aisle_width");
    }
    laid_.spots.emplace_back();
    junctions_.emplace_back();
    std::optional<Site::Spot> before;
    for (const Station& station : stations) {
      SP_ASSIGN_OR_RETURN(const Site::Spot spot, AddStation(aisle, station));
      if (before) SP_RETURN_IF_ERROR(LinkAlong(aisle, *before, spot, station, note));
      if (station.is_junction && station.row) SP_RETURN_IF_ERROR(LinkAcross(*station.row, spot));
      before = spot;
    }
    return AddWalkway(note.name, stations.front().position, stations.back().position);
  }

  absl::StatusOr<Site::Spot> AddStation(size_t aisle, const Station& station) {
    SP_ASSIGN_OR_RETURN(const Site::Spot spot,
                        station.is_junction ? site_.AddJunction(station.name, station.position)
                                            : site_.AddSpot({station.name, {}}, station.position));
    if (station.row && *station.row >= shape_.FirstStop(aisle)) laid_.spots[aisle].push_back(spot);
    if (!station.is_junction) return spot;
    laid_.junctions.push_back({spot, station.name});
    junctions_[aisle].push_back({station.depth, spot});
    if (!station.row)
      open_ends_.push_back({aisle, junctions_[aisle].back(), laid_.spots[aisle].empty()});
    return spot;
  }

  absl::Status LinkAlong(size_t aisle, Site::Spot before, Site::Spot spot, const Station& station,
                         const Note& note) {
    Flow flow = shape_.aisles[aisle].flow;
    if (flow == Flow::kAlternate) flow = aisle % 2 == 0 ? Flow::kFrontToBack : Flow::kBackToFront;
    if (station.is_in_dead_end && flow != Flow::kBothWays) {
      flow = Flow::kBothWays;
      site_.Assume(
          fmt::format("the one-way {} is two-way in its dead end, which would be a trap otherwise",
                      Quote(note.name)));
    }
    if (flow == Flow::kBackToFront) std::swap(before, spot);
    const bool one_way = flow != Flow::kBothWays;
    if (one_way && station.from_before.cut_by == nullptr)
      laid_.one_way_steps.push_back({aisle, before, spot});
    return LinkThrough(station.from_before, before, spot, note, one_way);
  }

  absl::Status LinkAcross(size_t row, Site::Spot spot) {
    const auto [ends, is_first] = cross_aisles_.try_emplace(row, Ends{spot, spot});
    if (is_first) return absl::OkStatus();
    const Site::Spot before = std::exchange(ends->second.last, spot);
    const double width = shape_.CrossAisleWidth();
    Note note = block_.cross_aisle;
    note.name = NameOf(shape_.rows[row].name);
    // The front and the back have racks on one side only, so nothing says how wide they are.
    if (note.width == 0 && shape_.rows[row].name.starts_with(kCrossWord)) {
      note.width = width;
      site_.AssumeWidth(width, block_.source + ": inner cross-aisles", "cross_aisle_width");
    }
    const Position from = site_.PositionOf(before);
    const Position to = site_.PositionOf(spot);
    SP_ASSIGN_OR_RETURN(const Site::Obstacles near, ObstaclesAlong(from, to, width, site_));
    return LinkThrough(FindPassage(from, to, width, near), before, spot, note, /*one_way=*/false);
  }

  absl::Status LinkThrough(const Passage& passage, Site::Spot from, Site::Spot to, const Note& note,
                           bool one_way) {
    if (passage.cut_by != nullptr) {
      site_.Assume(fmt::format("nobody passes {}, so {} is cut between {} and {}",
                               DescribeObstacle(*passage.cut_by), Quote(note.name),
                               Quote(site_.NameOf(from)), Quote(site_.NameOf(to))));
      return absl::OkStatus();
    }
    if (passage.narrowed_by == nullptr) return site_.Link(from, to, note, one_way);
    if (site_.KeepsAProfileOut(passage.width))
      site_.Assume(fmt::format("{} is {} m wide beside {}, and keeps wider profiles out",
                               Quote(note.name), passage.width,
                               DescribeObstacle(*passage.narrowed_by)));
    Note narrow = note;
    narrow.width = passage.width;
    return site_.Link(from, to, narrow, one_way);
  }

  // The first junction of `aisle` that is level with `end` or lies beyond it.
  std::optional<Site::Spot> JunctionBeyond(const OpenEnd& end, size_t aisle) const {
    const std::vector<Junction>& all = junctions_[aisle];
    if (end.is_front) {
      const auto next = std::ranges::upper_bound(all, end.junction.depth, {}, &Junction::depth);
      return next == all.begin() ? std::nullopt : std::optional((next - 1)->spot);
    }
    const auto next = std::ranges::lower_bound(all, end.junction.depth, {}, &Junction::depth);
    return next == all.end() ? std::nullopt : std::optional(next->spot);
  }

  // On each side, an open end leads to the nearest aisle that is at least as long.
  void ListWalksFrom(const OpenEnd& end) {
    for (const int64_t step : {-1, 1}) {
      std::optional<Site::Spot> other;
      for (int64_t aisle = static_cast<int64_t>(end.aisle) + step;
           !other && aisle >= 0 && aisle < std::ssize(junctions_); aisle += step)
        other = JunctionBeyond(end, aisle);
      if (other && walked_.insert(std::minmax(end.junction.spot, *other)).second)
        laid_.end_walks.push_back(
            {NameOf(end.is_front ? "front" : "back"), end.junction.spot, *other});
    }
  }

  absl::Status AddWalkway(std::string name, const Position& from, const Position& to) {
    const size_t bytes = 2 * sizeof(Site::Walkway) + name.size();
    laid_.walkways.push_back({std::move(name), from, to});
    return site_.Reserve(bytes);
  }

  absl::Status PlaceRacks(size_t aisle) {
    const std::vector<BlockShape::Section> sections = shape_.SectionsOf(aisle);
    SP_RETURN_IF_ERROR(site_.Reserve(4 * sections.size() * sizeof(Site::Rack)));
    FloorPlan::Floor& floor = site_.plan.floors[laid_.floor];
    const double width = shape_.WidthBetweenRacks(aisle);
    for (const BlockShape::Section& section : sections) {
      for (const double side : {-block_.aisle_pitch / 2, width / 2}) {
        const double left = shape_.Across(aisle) + side;
        const GroundBox box{shape_.PointAt(left, section.front),
                            shape_.PointAt(left + (block_.aisle_pitch - width) / 2, section.back)};
        const Position size = box.high - box.low;
        laid_.racks.push_back({box, aisle});
        floor.racks.push_back({box.low.x, box.low.y, RoundLength(size.x), RoundLength(size.y)});
      }
    }
    const double first_stop = shape_.rows[shape_.FirstStop(aisle)].depth;
    const Position label = shape_.PointAt(
        shape_.Across(aisle), first_stop - block_.bay_pitch / 2 - shape_.CrossAisleWidth() / 8);
    floor.labels.push_back({block_.aisles[aisle], label.x, label.y});
    return absl::OkStatus();
  }

  Site::Block& laid_;
  const BlockShape& shape_;
  const Warehouse::Block& block_;
  Site& site_;
  std::map<size_t, Ends> cross_aisles_;           // By row.
  std::vector<std::vector<Junction>> junctions_;  // By aisle, from the front.
  std::vector<OpenEnd> open_ends_;
  std::set<std::pair<Site::Spot, Site::Spot>> walked_;
};

// Neighbours may share a row of racks, so only an aisle within another block is a mistake.
absl::Status CheckOverlap(const BlockShape& shape, const BlockShape& other, Site& site) {
  if (other.height != shape.height || !shape.ground.Overlaps(other.ground)) return absl::OkStatus();
  const std::vector<BlockShape::Group> groups = shape.Groups();
  for (const BlockShape::Group& theirs : other.Groups()) {
    SP_RETURN_IF_ERROR(site.CountComparisons(groups.size()));
    const size_t their_aisle = theirs.first_aisle;
    const GroundBox taken = other.GroundOf(theirs, {other.rows[other.FirstStop(their_aisle)].front,
                                                    other.rows[other.LastStop(their_aisle)].back});
    for (const auto& [first, last] : groups) {
      const GroundBox stops{
          shape.PointAt(shape.Across(first), shape.rows[shape.FirstStop(first)].depth),
          shape.PointAt(shape.Across(last), shape.rows[shape.LastStop(last)].depth)};
      if (!stops.Overlaps(taken)) continue;
      return Invalid(
          "it overlaps an earlier block, which covers x from {} to {} and y from {} to {}; give it "
          "an origin or a floor of its own",
          taken.low.x, taken.high.x, taken.low.y, taken.high.y);
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LayBlock(size_t index, Site& site) {
  for (size_t earlier = 0; earlier < index; ++earlier)
    SP_RETURN_IF_ERROR(CheckOverlap(site.blocks[index].shape, site.blocks[earlier].shape, site));
  return BlockLayer(site.blocks[index], site).Run();
}

}  // namespace signpost
