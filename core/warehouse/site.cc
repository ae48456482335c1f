#include "core/warehouse/site.h"

#include "core/base/text.h"
#include "core/map/geometry.h"
#include "core/map/hash.h"
#include "core/map/validation.h"

namespace signpost {

absl::Status Site::CountComparisons(size_t comparisons) {
  constexpr size_t kMaxComparisons = 1'000'000'000;  // A few seconds.
  comparisons_ += comparisons;
  if (comparisons_ <= kMaxComparisons) return absl::OkStatus();
  return OverLimit(
      "the layout has too many walks to check against its racks and obstacles; give depots, docks "
      "and staging lanes a \"join\", and lifts and stairs a \"between\"");
}

absl::StatusOr<size_t> Site::FindFloor(std::string_view name) const {
  for (size_t floor = 0; floor < plan.floors.size(); ++floor) {
    if (name.empty() || LabelKey(plan.floors[floor].name) == LabelKey(name)) return floor;
  }
  return Invalid("{} is not among the layout's floors{}", Quote(name),
                 HintAmong(name, plan.floors, &FloorPlan::Floor::name));
}

absl::StatusOr<Site::Spot> Site::Find(const std::string& name) const {
  if (const auto found = spots_.find(name); found != spots_.end()) return found->second;
  const std::string hint = HintAmong(
      name, nodes_, [](const NodeSpec& node) { return std::string_view(node.note.name); });
  if (hint.empty() && !junctions_.empty())
    return Invalid("there is no place {}; give a depot, a point, or an aisle's end such as {}",
                   Quote(name), Quote(nodes_[junctions_.begin()->second].note.name));
  return Invalid("there is no place {}{}", Quote(name), hint);
}

std::vector<Site::Spot> Site::JunctionsAt(double height) const {
  std::vector<Spot> spots;
  for (const auto& [place, spot] : junctions_) {
    if (place[2] == height) spots.push_back(spot);
  }
  std::ranges::sort(spots);
  return spots;
}

void Site::AssumeWidth(double width, std::string_view what, std::string_view field) {
  if (!KeepsAProfileOut(width)) return;
  Assume(fmt::format("{} are {} m wide and keep wider profiles out, since no {} is given", what,
                     width, field));
}

absl::Status Site::AddName(const std::string& name, Spot spot) {
  SP_RETURN_IF_ERROR(CheckWord("a name", name));
  if (spots_.size() == kMaxAliases)
    return OverLimit("the layout has more than {} and other names", Count(kMaxAliases, "bin"));
  SP_RETURN_IF_ERROR(Reserve(160 + 2 * name.size()));
  const auto [known, added] = spots_.try_emplace(name, spot);
  if (added || known->second == spot) return absl::OkStatus();
  const std::string& other = nodes_[known->second].note.name;
  if (other == name) return Invalid("two places are named {}", Quote(name));
  return Invalid("{} would be both at {} and at {}", Quote(name), Quote(other),
                 Quote(nodes_[spot].note.name));
}

absl::StatusOr<Site::Spot> Site::AddSpot(Note note, const Position& position) {
  SP_RETURN_IF_ERROR(CheckPosition(position));
  SP_RETURN_IF_ERROR(CheckAndNormalize(note));
  SP_RETURN_IF_ERROR(Reserve(2 * sizeof(NodeSpec)));
  if (nodes_.size() == kMaxWarehouseStops)
    return OverLimit("the layout has more than {}", Count(kMaxWarehouseStops, "stop"));
  nodes_.push_back({.id = IdFromName(note.name), .position = position, .note = std::move(note)});
  SP_RETURN_IF_ERROR(AddName(nodes_.back().note.name, nodes_.size() - 1));
  return nodes_.size() - 1;
}

absl::StatusOr<Site::Spot> Site::AddJunction(std::string name, const Position& position) {
  const auto [known, added] =
      junctions_.try_emplace({position.x, position.y, position.z}, nodes_.size());
  if (added) return AddSpot({std::move(name), {}}, position);
  SP_RETURN_IF_ERROR(AddAlias(known->second, std::move(name)));
  return known->second;
}

absl::StatusOr<Site::Spot> Site::AddBend(Spot start, const Position& position) {
  return AddSpot({fmt::format("{} corner {}", NameOf(start), ++bends_from_[start]), {}},
                 {RoundLength(position.x), RoundLength(position.y), position.z});
}

absl::Status Site::AddAlias(Spot spot, std::string name) {
  SP_RETURN_IF_ERROR(AddName(name, spot));
  nodes_[spot].aliases.push_back(std::move(name));
  return absl::OkStatus();
}

absl::Status Site::Link(Spot from, Spot to, const Note& note, bool one_way,
                        std::optional<double> cost) {
  SP_RETURN_IF_ERROR(Reserve(2 * (sizeof(Edge) + (one_way ? sizeof(OneWayStep) : 0))));
  links_.push_back({static_cast<uint32_t>(from), static_cast<uint32_t>(to), one_way});
  return draft_.AddEdge(
      {.source = *nodes_[from].id,
       .target = *nodes_[to].id,
       .cost = cost.value_or(RoundLength(Distance(*nodes_[from].position, *nodes_[to].position))),
       .one_way = one_way,
       .note = note});
}

absl::Status Site::Finish() && {
  for (const std::string& remark : assumptions_.assumed()) draft_.account().Assume(remark);
  for (NodeSpec& node : nodes_) SP_RETURN_IF_ERROR(draft_.AddNode(std::move(node)));
  return absl::OkStatus();
}

}  // namespace signpost
