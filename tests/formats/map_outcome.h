// Reads files with flags as a user types them, and keeps all that came of it.
#pragma once

#include "core/formats/map_files.h"
#include "tests/support/matchers.h"
#include "tests/support/named_routes.h"

namespace signpost::testing {

using ::testing::Contains;

struct MapOutcome {
  using FlagList = std::vector<std::pair<std::string, std::string>>;

  explicit MapOutcome(std::vector<MapFile> files, const FlagList& flags = {},
                      size_t budget = SIZE_MAX) {
    ReadRules rules;
    for (const auto& [name, text] : flags) Must(rules.Parse(name, text));
    Reservation memory(std::make_shared<MemoryBudget>(budget));
    map = ReadMap(std::move(files), rules, &memory, &account);
  }

  absl::Status status() const { return map.status(); }
  std::string Hash() const { return HashOf(*Must(map)); }
  double Cost(const std::string& start, const std::string& goal) const {
    return CostBetween(Must(map), start, goal);
  }

  absl::StatusOr<std::shared_ptr<const BuiltMap>> map;
  Account account;
};

}  // namespace signpost::testing
