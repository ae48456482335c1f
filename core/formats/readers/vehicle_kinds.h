#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/map/map_draft.h"

namespace signpost {

// For formats that list who may use each node and edge, where Signpost lists what each profile
// avoids. Each kind becomes a profile that avoids the tag "not:KIND".
struct VehicleKinds {
  std::vector<std::string> TagsForOnly(const std::set<std::string>& allowed) const {
    std::vector<std::string> tags;
    for (const std::string& kind : all) {
      if (!allowed.contains(kind)) tags.push_back("not:" + kind);
    }
    return tags;
  }

  absl::Status AddProfiles(MapDraft& draft) const {
    for (const std::string& kind : all)
      SP_RETURN_IF_ERROR(draft.spec().AddProfile({kind, {"not:" + kind}, {}}));
    return absl::OkStatus();
  }

  std::set<std::string> all;
};

}  // namespace signpost
