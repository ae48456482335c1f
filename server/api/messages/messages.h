// Conversion between protobuf messages and the types of core/ and the registry.
#pragma once

#include "core/build/built_map.h"
#include "core/formats/lists/pick_list.h"
#include "core/formats/map_files.h"
#include "core/map/grid_drawing.h"
#include "core/query/routes.h"
#include "server/maps/snapshot.h"
#include "signpost/v1/graph.pb.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

inline Position FromMessage(const v1::Position& position) {
  return {position.x(), position.y(), position.z()};
}
// The result refers to the message's name.
inline Place FromMessage(const v1::Place& place) {
  if (place.has_id()) return place.id();
  if (place.has_name()) return std::string_view(place.name());
  return place.has_position() ? Place(FromMessage(place.position())) : Place();
}
NodeSpec FromMessage(const v1::Node& node);
// Reads one end of an edge from its pair of fields, such as `source` and `source_name`. Fails
// unless exactly one of them is given.
absl::StatusOr<EdgeEnd> EndOf(std::string_view field, bool has_id, NodeId id,
                              const std::string& name);
absl::StatusOr<EdgeSpec> FromMessage(const v1::Edge& edge);
// An axis that is unspecified, or not known, is z.
UpAxis FromMessage(v1::UpAxis axis);
Profile FromMessage(const v1::Profile& profile);
FloorPlan FromMessage(const v1::FloorPlan& plan);

void ToMessage(const Position& position, v1::Position& out);
// `time_ms` is in milliseconds since 1970.
void ToMessage(int64_t time_ms, google::protobuf::Timestamp& out);
void ToMessage(const NodeSpec& node, v1::Node& out);
void ToMessage(const EdgeSpec& edge, v1::Edge& out);
void ToMessage(const FloorPlan& plan, v1::FloorPlan& out);
v1::UpAxis ToMessage(UpAxis axis);
void ToMessage(const Graph& graph, NodeIndex node, v1::Node& out);
// Describes the edge in the direction of `arc`, with the cost of walking it under `costs`.
void ToMessage(const Costs& costs, ArcIndex arc, v1::Edge& out);
// Sets the fields that describe the upload itself, such as its sizes.
void ToMessage(const BuiltMap& graph, v1::Map& out);
void ToMessage(const Graph& graph, const Reports& reports, v1::Report& out);
// Describes a map. With `with_report`, that may take a pass over the map, unless `status` comes
// from a ReportQueue.
void ToMessage(const MapStatus& status, bool with_report, v1::Map& out);

// The point with this index, of those that AddPoint() has packed.
inline Position PointAt(const google::protobuf::RepeatedField<double>& packed, int index) {
  return {packed[3 * index], packed[3 * index + 1], packed[3 * index + 2]};
}

// Appends x, y and z.
inline void AddPoint(const Position& point, google::protobuf::RepeatedField<double>& packed) {
  for (const double coordinate : {point.x, point.y, point.z}) packed.Add(coordinate);
}

// The functions below convert the rules for reading an upload, and the account of how it was read.
// Most are defined in rule_messages.cc.

absl::StatusOr<GridRules> FromMessage(const v1::GridRules& rules);
absl::StatusOr<TableRules> FromMessage(const v1::TableRules& rules);
// Takes the rule's numbers, without its mesh or grid.
NetRules FromMessage(const v1::LinkRule& rule);
absl::StatusOr<SurfacePolygon> FromMessage(const v1::Polygon& polygon);
absl::StatusOr<ReadRules> FromMessage(const v1::UploadHeader& header);
inline Grid::Frame FromMessage(const v1::GridFrame& frame) {
  return {frame.x(), frame.y(), frame.yaw(), frame.resolution()};
}
void ToMessage(const Grid::Frame& frame, v1::GridFrame& out);
void ToMessage(const GridRules& rules, v1::GridRules& out);
void ToMessage(const ReadRules& rules, v1::UploadHeader& out);
void ToMessage(const Account& account, v1::Account& out);
absl::StatusOr<TileRules> FromMessage(const v1::TileRules& message);
void ToMessage(const TileRules& rules, v1::TileRules& out);
void ToMessage(const PickList& list, google::protobuf::RepeatedPtrField<v1::Pick>& out);

}  // namespace signpost
