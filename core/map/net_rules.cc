#include "core/map/net_rules.h"

#include "core/base/text.h"

namespace signpost {

std::optional<absl::Status> NetRules::Parse(std::string_view name, std::string_view text) {
  if (name == "upaxis") {
    const size_t axis =
        text.size() == 1 ? std::string_view("zyx").find(Lower(text)) : std::string_view::npos;
    if (axis == std::string_view::npos) return Invalid("{} is not x, y or z", Quote(text));
    up_axis = static_cast<UpAxis>(axis);
    return absl::OkStatus();
  }
  for (const auto& [key, value] : {std::pair("link", &radius),
                                   {"maxslope", &max_slope_degrees},
                                   {"eyeheight", &eye_height},
                                   {"tilesize", &tile_size},
                                   {"waypoints", &waypoint_width}}) {
    if (name == key)
      return (*value = ParseNumber(text)) ? absl::OkStatus()
                                          : Invalid("{} is not a number", Quote(text));
  }
  return std::nullopt;
}

}  // namespace signpost
