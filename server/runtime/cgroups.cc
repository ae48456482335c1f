#include "server/runtime/cgroups.h"

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace signpost {
namespace {

namespace fs = std::filesystem;

// The functions below name a hierarchy by one of its controllers. That of version 2 has no name.
constexpr std::string_view kVersion2;

bool ListHas(std::string_view comma_separated, std::string_view item) {
  std::vector<std::string_view> items;
  SplitWords(comma_separated, ",", items);
  return std::ranges::count(items, item) > 0;
}

// The process's group in a hierarchy, from lines such as "4:cpu,cpuacct:/docker/3f" and "0::/app".
std::optional<fs::path> OwnGroup(const fs::path& root, std::string_view controller) {
  std::ifstream file(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(file, id, ':') && std::getline(file, controllers, ':') &&
         std::getline(file, group)) {
    if (controller == kVersion2 ? controllers.empty() : ListHas(controllers, controller))
      return group;
  }
  return std::nullopt;
}

// The folders of the process's group and of those above it, as far up as they are mounted.
std::vector<fs::path> GroupFolders(const fs::path& root, std::string_view controller) {
  const std::optional<fs::path> group = OwnGroup(root, controller);
  if (!group) return {};
  std::vector<fs::path> folders;
  std::ifstream mounts(root / "proc/self/mountinfo");
  std::vector<std::string_view> words;
  // A line is "ID PARENT DEVICE TOP_GROUP MOUNT_POINT ... - TYPE SOURCE OPTIONS".
  for (std::string line; std::getline(mounts, line);) {
    SplitWords(line, " ", words);
    if (words.size() < 10) continue;
    const std::string_view type = words[words.size() - 3];
    const bool is_hierarchy = controller == kVersion2
                                  ? type == "cgroup2"
                                  : type == "cgroup" && ListHas(words.back(), controller);
    if (!is_hierarchy) continue;
    const fs::path below_top = group->lexically_relative(words[3]);
    if (below_top.empty() || *below_top.begin() == "..") continue;  // It shows other groups.
    folders.push_back(root / fs::path(words[4]).relative_path());
    for (const fs::path& name : below_top) folders.push_back(folders.back() / name);
  }
  return folders;
}

// One of the words of a file. "No limit" is written as "max" or as -1, and gives nullopt.
std::optional<double> ReadLimit(const fs::path& path, int word_index = 0) {
  std::ifstream file(path);
  std::string word;
  for (int i = 0; i <= word_index; ++i) {
    if (!(file >> word)) return std::nullopt;
  }
  const std::optional<double> number = ParseNumber(word);
  return number > 0 ? number : std::nullopt;
}

std::optional<double> CoresOf(std::optional<double> quota, std::optional<double> period) {
  if (!quota || !period) return std::nullopt;
  return *quota / *period;
}

void Tighten(std::optional<double>& limit, std::optional<double> other) {
  if (other && (!limit || *other < *limit)) limit = other;
}

}  // namespace

CgroupLimits ReadCgroupLimits(const fs::path& root) {
  std::optional<double> cores;
  std::optional<double> memory;
  for (const fs::path& folder : GroupFolders(root, kVersion2)) {
    Tighten(cores, CoresOf(ReadLimit(folder / "cpu.max"), ReadLimit(folder / "cpu.max", 1)));
    Tighten(memory, ReadLimit(folder / "memory.max"));
    Tighten(memory, ReadLimit(folder / "memory.high"));  // Past this, the kernel throttles.
  }
  for (const fs::path& folder : GroupFolders(root, "cpu")) {
    Tighten(cores, CoresOf(ReadLimit(folder / "cpu.cfs_quota_us"),
                           ReadLimit(folder / "cpu.cfs_period_us")));
  }
  for (const fs::path& folder : GroupFolders(root, "memory"))
    Tighten(memory, ReadLimit(folder / "memory.limit_in_bytes"));

  constexpr double kNoMemoryLimit = 0x1p62;  // Version 1 writes "none" as almost 2^63.
  CgroupLimits limits{cores, std::nullopt};
  if (memory && *memory < kNoMemoryLimit) limits.memory_bytes = static_cast<uint64_t>(*memory);
  return limits;
}

}  // namespace signpost
