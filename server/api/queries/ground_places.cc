#include "server/api/queries/ground_places.h"

#include "core/query/ground_router.h"

namespace signpost {

absl::Status GroundPlaces::Add(const Query& query, std::string_view field, const v1::Place& place) {
  SP_ASSIGN_OR_RETURN(const Location location, query.Locate(field, place));
  const std::span<const NodeIndex> nodes = query.Choices(place, location.node);
  if (nodes.size() == 1) locations_.push_back(location);
  for (size_t i = 0; nodes.size() > 1 && i < nodes.size(); ++i)
    locations_.push_back(Location::AtNode(query.graph(), nodes[i]));
  ends_.push_back(locations_.size());
  return absl::OkStatus();
}

absl::Status GroundPlaces::Add(const Query& query, std::string_view field, const Places& places) {
  SP_RETURN_IF_ERROR(query.CheckItemCount(field, places.size()));
  for (int i = 0; i < places.size(); ++i) {
    if (!Add(query, field, places[i]).ok())
      return Add(query, fmt::format("{}[{}]", field, i), places[i]);
  }
  return absl::OkStatus();
}

void GroundPlaces::ListUnknown(google::protobuf::RepeatedField<int32_t>& indexes) const {
  for (size_t place = 0; place < size(); ++place) {
    if (!is_known(place)) indexes.Add(static_cast<int32_t>(place));
  }
}

absl::StatusOr<std::vector<double>> CostsOverGround(const Query& query, const GroundPlaces& starts,
                                                    const GroundPlaces& goals) {
  const size_t rows = starts.locations().size();
  const size_t columns = goals.locations().size();
  if (query.scratch) {
    SP_RETURN_IF_ERROR(query.Reserve(2 * rows * columns * sizeof(double) +
                                     (rows + columns) * 2 * sizeof(GroundRouter::Goal) +
                                     WalkRouter::ScratchBytes(query.index, columns)));
  }
  const std::vector<double> all =
      GroundRouter(query.view()).Matrix(starts.locations(), goals.locations());
  SP_RETURN_IF_ERROR(query.CheckWanted());
  std::vector<double> costs(starts.size() * goals.size(), kNoRoute);
  for (size_t cell = 0; cell < costs.size(); ++cell) {
    for (const size_t row : starts.of(cell / goals.size())) {
      for (const size_t column : goals.of(cell % goals.size()))
        costs[cell] = std::min(costs[cell], all[row * columns + column]);
    }
  }
  return costs;
}

}  // namespace signpost
