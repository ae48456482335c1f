#pragma once

#include <optional>

#include "core/base/status.h"
#include "core/map/link_rule.h"

namespace signpost {

// How to make a navigation net of what was uploaded. What is set overrides the map's own.
struct NetRules {
  bool asks_for_links() const { return radius || max_slope_degrees || eye_height || tile_size; }
  void ApplyTo(LinkRule& rule) const {
    rule.radius = radius.value_or(rule.radius);
    rule.max_slope_degrees = max_slope_degrees.value_or(rule.max_slope_degrees);
    rule.eye_height = eye_height.value_or(rule.eye_height);
    rule.tile_size = tile_size.value_or(rule.tile_size);
  }

  // By the name of its flag, without dashes. Returns nullopt if it is not one of these.
  std::optional<absl::Status> Parse(std::string_view name, std::string_view text);
  bool operator==(const NetRules&) const = default;

  std::optional<double> radius;
  std::optional<double> max_slope_degrees;
  std::optional<double> eye_height;
  std::optional<double> tile_size;
  std::optional<double> waypoint_width;  // Of the agent.
  std::optional<UpAxis> up_axis;
};

}  // namespace signpost
