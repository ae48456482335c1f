// The part of messages.h that is about how to read an upload, and how it was read.
#include <utility>

#include "core/base/text.h"
#include "server/api/messages/messages.h"

namespace signpost {

absl::StatusOr<GridRules> FromMessage(const v1::GridRules& rules) {
  GridRules out;
  out.coarsen = rules.coarsen();
  if (rules.has_threshold()) out.threshold = rules.threshold();
  out.tile_values.insert(rules.tile_values().begin(), rules.tile_values().end());
  if (rules.neighbors() != 0) out.neighbors = rules.neighbors();
  if (!v1::CornerCutting_IsValid(rules.corner_cutting())) {
    return Invalid("corner_cutting is {}, which is not a known value",
                   static_cast<int>(rules.corner_cutting()));
  }
  if (rules.corner_cutting() != v1::CORNER_CUTTING_UNSPECIFIED) {
    out.corner_cutting = static_cast<CornerCutting>(rules.corner_cutting() - 1);
  }
  SP_RETURN_IF_ERROR(
      out.SetLegend({rules.terrain_costs().begin(), rules.terrain_costs().end()}, rules.walls()));
  return out;
}

// Here the enums have the same values as their messages'.
absl::StatusOr<TableRules> FromMessage(const v1::TableRules& rules) {
  if (!v1::TableRules::Direction_IsValid(rules.direction()) ||
      !v1::TableRules::Coordinates_IsValid(rules.coordinates()) ||
      !v1::TableRules::Decimal_IsValid(rules.decimal()) ||
      !v1::TableRules::HiddenRows_IsValid(rules.hidden_rows()))
    return Invalid("table_rules has a value that is not known");
  constexpr size_t kMaxColumnsAndSheets = 100;
  if (rules.columns().size() + rules.sheets_size() > kMaxColumnsAndSheets)
    return OverLimit("table_rules has more than {} columns and sheets", kMaxColumnsAndSheets);
  return TableRules{{rules.columns().begin(), rules.columns().end()},
                    static_cast<TableRules::Direction>(rules.direction()),
                    static_cast<TableRules::Coordinates>(rules.coordinates()),
                    static_cast<TableRules::Decimal>(rules.decimal()),
                    rules.skip_non_rack_bins(),
                    {rules.sheets().begin(), rules.sheets().end()},
                    static_cast<TableRules::HiddenRows>(rules.hidden_rows())};
}

void ToMessage(const ReadRules& rules, v1::UploadHeader& out) {
  ToMessage(rules.grid, *out.mutable_grid_rules());
  out.set_case_sensitive(rules.case_sensitive);
  const NetRules& net = rules.net;
  if (net.radius) out.mutable_link()->set_radius(*net.radius);
  if (net.max_slope_degrees) out.mutable_link()->set_max_slope_degrees(*net.max_slope_degrees);
  if (net.max_climb) out.mutable_link()->set_max_climb(*net.max_climb);
  if (net.sight_only) out.mutable_link()->set_sight_only(true);
  if (net.asks_for_surface()) out.mutable_surface()->set_navmesh(net.navmesh);
  if (net.agent_radius) out.mutable_surface()->set_agent_radius(*net.agent_radius);
  if (net.agent_height) out.mutable_surface()->set_agent_height(*net.agent_height);
  if (net.eye_height) out.mutable_link()->set_eye_height(*net.eye_height);
  if (net.tile_size) out.mutable_link()->set_tile_size(*net.tile_size);
  if (net.waypoint_width) out.mutable_waypoints()->set_agent_width(*net.waypoint_width);
  if (net.up_axis) out.set_up_axis(ToMessage(*net.up_axis));
  ToMessage(rules.tiles, *out.mutable_tile_rules());
  v1::TableRules& table = *out.mutable_table_rules();
  table.mutable_columns()->insert(rules.table.columns.begin(), rules.table.columns.end());
  table.set_direction(static_cast<v1::TableRules::Direction>(rules.table.direction));
  table.set_coordinates(static_cast<v1::TableRules::Coordinates>(rules.table.coordinates));
  table.set_decimal(static_cast<v1::TableRules::Decimal>(rules.table.decimal));
  table.set_skip_non_rack_bins(rules.table.skip_non_rack_bins);
  table.mutable_sheets()->Add(rules.table.sheets.begin(), rules.table.sheets.end());
  table.set_hidden_rows(static_cast<v1::TableRules::HiddenRows>(rules.table.hidden_rows));
  out.set_encoding(rules.encoding);
}

void ToMessage(const Account& account, v1::Account& out) {
  out.set_format(account.format());
  for (const Account::Column& column : account.columns()) {
    v1::Account::Column& message = *out.add_columns();
    message.set_table(column.table);
    message.set_role(column.role);
    message.set_title(column.title);
    message.set_unit(column.unit);
  }
  out.mutable_passed_over()->Add(account.passed_over().begin(), account.passed_over().end());
  out.mutable_assumed()->Add(account.assumed().begin(), account.assumed().end());
}

void ToMessage(const PickList& list, google::protobuf::RepeatedPtrField<v1::Pick>& out) {
  for (const Pick& pick : list.picks) {
    v1::Pick& row = *out.Add();
    row.set_bin(pick.place);
    row.set_group(pick.group);
    row.set_quantity(pick.quantity);
    row.set_unit(pick.unit);
    row.set_item(pick.item);
    row.set_order(pick.order);
    row.set_tote(pick.tote);
    row.set_cart(pick.cart);
    row.mutable_spare_bins()->Assign(pick.spare_bins.begin(), pick.spare_bins.end());
    for (size_t i = 0; i < list.columns.size(); ++i) {
      if (!list.columns[i].role.empty() || pick.cells[i].empty()) continue;
      v1::Pick::Cell& cell = *row.add_cells();
      cell.set_title(list.columns[i].title);
      cell.set_text(pick.cells[i]);
    }
  }
}

void ToMessage(const GridRules& rules, v1::GridRules& out) {
  out.set_neighbors(rules.neighbors.value_or(0));
  out.set_coarsen(static_cast<int32_t>(std::clamp<int64_t>(rules.coarsen, INT32_MIN, INT32_MAX)));
  if (rules.threshold) out.set_threshold(*rules.threshold);
  out.mutable_tile_values()->insert(rules.tile_values.begin(), rules.tile_values.end());
  if (rules.corner_cutting)
    out.set_corner_cutting(static_cast<v1::CornerCutting>(Raw(*rules.corner_cutting) + 1));
  for (const auto& [character, cost] : rules.legend) {
    if (cost) {
      (*out.mutable_terrain_costs())[character] = *cost;
    } else {
      out.mutable_walls()->append(character);
    }
  }
}

absl::StatusOr<TileRules> FromMessage(const v1::TileRules& message) {
  if (!v1::TileRules::Numbers_IsValid(message.numbers()))
    return Invalid("numbers is not a known value");
  const auto& values = message.wall_values().values();
  if (std::cmp_greater(values.size(), kMaxWallValues))
    return OverLimit("wall_values has more than {}", Count(kMaxWallValues, "value"));
  TileRules rules{static_cast<TileRules::Numbers>(message.numbers())};
  if (message.has_wall_values()) rules.wall_values.emplace(values.begin(), values.end());
  rules.wall_layers.assign(message.wall_layers().begin(), message.wall_layers().end());
  return rules;
}

void ToMessage(const TileRules& rules, v1::TileRules& out) {
  out.set_numbers(static_cast<v1::TileRules::Numbers>(rules.numbers));
  if (const auto& values = rules.wall_values)
    out.mutable_wall_values()->mutable_values()->Assign(values->begin(), values->end());
  out.mutable_wall_layers()->Assign(rules.wall_layers.begin(), rules.wall_layers.end());
}

NetRules FromMessage(const v1::LinkRule& rule) {
  NetRules net;
  if (rule.has_radius()) net.radius = rule.radius();
  if (rule.has_max_slope_degrees()) net.max_slope_degrees = rule.max_slope_degrees();
  if (rule.has_eye_height()) net.eye_height = rule.eye_height();
  if (rule.has_tile_size()) net.tile_size = rule.tile_size();
  if (rule.has_max_climb()) net.max_climb = rule.max_climb();
  net.sight_only = rule.sight_only();
  return net;
}

absl::StatusOr<SurfacePolygon> FromMessage(const v1::Polygon& polygon) {
  if (polygon.points_size() % 3 != 0 || polygon.relief_size() % 3 != 0)
    return Invalid("points and relief need x, y and z for each point");
  SurfacePolygon out;
  for (int i = 0; i < polygon.points_size() / 3; ++i)
    out.points.push_back(PointAt(polygon.points(), i));
  for (int i = 0; i < polygon.relief_size() / 3; ++i)
    out.relief.push_back(PointAt(polygon.relief(), i));
  return out;
}

absl::StatusOr<ReadRules> FromMessage(const v1::UploadHeader& header) {
  if (!header.link().mesh_obj().empty() || header.link().has_grid())
    return Invalid("the header's link takes no mesh or grid; send that as a file");
  if (!v1::UpAxis_IsValid(header.up_axis())) return Invalid("up_axis is not a known value");
  ReadRules rules{.net = FromMessage(header.link())};
  rules.case_sensitive = header.case_sensitive();
  SP_RETURN_IF_ERROR(At("encoding", rules.Parse("encoding", header.encoding())));
  if (header.has_link() && !rules.net.asks_for_links()) rules.net.radius = LinkRule().radius;
  const v1::SurfaceRule& surface = header.surface();
  if (surface.exact()) return Invalid("the header's surface cannot be exact; only a map's own can");
  rules.net.surface = header.has_surface();
  rules.net.navmesh = surface.navmesh();
  if (surface.has_agent_radius()) rules.net.agent_radius = surface.agent_radius();
  if (surface.has_agent_height()) rules.net.agent_height = surface.agent_height();
  if (surface.has_max_climb()) rules.net.max_climb = surface.max_climb();
  if (surface.has_max_slope_degrees()) rules.net.max_slope_degrees = surface.max_slope_degrees();
  if (header.has_waypoints()) rules.net.waypoint_width = header.waypoints().agent_width();
  if (header.up_axis() != v1::UP_AXIS_UNSPECIFIED)
    rules.net.up_axis = FromMessage(header.up_axis());
  SP_ASSIGN_OR_RETURN(rules.grid, FromMessage(header.grid_rules()));
  SP_ASSIGN_OR_RETURN(rules.table, FromMessage(header.table_rules()));
  SP_ASSIGN_OR_RETURN(rules.tiles, FromMessage(header.tile_rules()));
  return rules;
}

void ToMessage(const Grid::Frame& frame, v1::GridFrame& out) {
  out.set_x(frame.x);
  out.set_y(frame.y);
  out.set_yaw(frame.yaw);
  out.set_resolution(frame.resolution);
}

}  // namespace signpost
