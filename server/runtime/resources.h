// How many threads and how much memory the server takes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "server/runtime/cgroups.h"

namespace signpost {

// The cores that this process may be run on.
unsigned CoresInAffinity();

// What the machine lets this process use.
struct Machine {
  static Machine Detect();

  unsigned cores = 1;  // The cores in the CPU affinity.
  uint64_t memory_bytes = 0;
  CgroupLimits container;
};

// The threads and the memory budget that ChooseResources() settled on.
struct Resources {
  // Returns text for the log: the threads and the budget, and where each comes from.
  std::string Describe() const;

  unsigned threads = 1;
  uint64_t memory_budget = 0;
  // The largest budget under which the process is safe from being killed for its size.
  uint64_t safe_budget = 0;
  std::string threads_source;
  std::string budget_source;
};

// Takes what the flags give, and fits the rest to the machine. docs/operations.md has the rule.
Resources ChooseResources(const Machine& machine, std::optional<unsigned> threads = {},
                          std::optional<uint64_t> memory_budget = {});

}  // namespace signpost
