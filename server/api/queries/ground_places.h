// Lists of places, for the calls that measure between many of them over the ground.
#pragma once

#include "server/api/queries/query.h"

namespace signpost {

// The locations that some places stand for: one each, or several for a shared alias.
class GroundPlaces {
 public:
  // Fails as Query::Locate() does.
  absl::Status Add(const Query& query, std::string_view field, const v1::Place& place);
  absl::Status Add(const Query& query, std::string_view field, const Places& places);

  size_t size() const { return ends_.size(); }
  const std::vector<Location>& locations() const { return locations_; }
  // The indexes of a place's locations.
  Range<size_t> of(size_t place) const { return {place == 0 ? 0 : ends_[place - 1], ends_[place]}; }
  bool is_known(size_t place) const { return locations_[of(place).front()].known(); }
  void ListUnknown(google::protobuf::RepeatedField<int32_t>& indexes) const;

 private:
  std::vector<Location> locations_;
  std::vector<size_t> ends_;
};

// Returns the least cost from each start to each goal, row by row. Requires a map with a ground.
absl::StatusOr<std::vector<double>> CostsOverGround(const Query& query, const GroundPlaces& starts,
                                                    const GroundPlaces& goals);

}  // namespace signpost
