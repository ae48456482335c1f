#include "server/runtime/resources.h"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "core/base/text.h"

namespace signpost {
namespace {

// Without a container's limit, the machine's memory is shared with other programs.
constexpr uint64_t kBudgetOnASharedMachine = uint64_t{4} << 30;
// Threads keep stacks and freed memory, which no reservation counts.
constexpr uint64_t kBudgetPerThread = uint64_t{32} << 20;

// The budget does not cover a burst of network buffers, or the kernel's own share.
uint64_t BudgetWithin(uint64_t memory) {
  constexpr uint64_t kNetworkBuffers = uint64_t{128} << 20;
  return memory - std::max(memory / 10, std::min(kNetworkBuffers, memory / 2));
}

void ChooseBudget(const Machine& machine, std::optional<uint64_t> given, Resources& chosen) {
  const uint64_t limit = machine.container.memory_bytes.value_or(UINT64_MAX);
  chosen.safe_budget = BudgetWithin(std::min(limit, machine.memory_bytes));
  if (given) {
    chosen.memory_budget = *given;
    chosen.budget_source = "--memory-budget";
  } else if (limit <= machine.memory_bytes) {
    chosen.memory_budget = chosen.safe_budget;
    chosen.budget_source = "the container's limit is " + FormatBytes(limit);
  } else {
    chosen.memory_budget = std::min(kBudgetOnASharedMachine, machine.memory_bytes / 4 * 3);
    chosen.budget_source = "the machine has " + FormatBytes(machine.memory_bytes);
  }
}

void ChooseThreads(const Machine& machine, std::optional<unsigned> given, Resources& chosen) {
  if (given) {
    chosen.threads = *given;
    chosen.threads_source = "--threads";
    return;
  }
  chosen.threads = machine.cores;
  chosen.threads_source = "the process may run on " + Count(machine.cores, "core");
  if (const std::optional<double> quota = machine.container.cores;
      quota && std::ceil(*quota) < chosen.threads) {
    chosen.threads = static_cast<unsigned>(std::ceil(*quota));
    chosen.threads_source = fmt::format("the container's CPU quota is {:g}", *quota);
  }
  if (const uint64_t affordable = std::max<uint64_t>(chosen.memory_budget / kBudgetPerThread, 2);
      affordable < chosen.threads) {
    chosen.threads = affordable;
    chosen.threads_source = "the memory budget allows no more";
  }
}

}  // namespace

unsigned CoresInAffinity() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
    return CPU_COUNT(&allowed);
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

Machine Machine::Detect() {
  return {CoresInAffinity(), static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
          ReadCgroupLimits()};
}

std::string Resources::Describe() const {
  return fmt::format("{} ({}) and a memory budget of {} ({})", Count(threads, "thread"),
                     threads_source, FormatBytes(memory_budget), budget_source);
}

Resources ChooseResources(const Machine& machine, std::optional<unsigned> threads,
                          std::optional<uint64_t> memory_budget) {
  Resources chosen;
  ChooseBudget(machine, memory_budget, chosen);
  ChooseThreads(machine, threads, chosen);
  return chosen;
}

}  // namespace signpost
