// The limits that Linux control groups put on this process, as a container or systemd sets them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace signpost {

// Each is the tightest of the process's own group and the groups above it, and absent if none of
// them has one.
struct CgroupLimits {
  std::optional<double> cores;  // The CPU quota, which may be a fraction.
  std::optional<uint64_t> memory_bytes;
};

// Reads versions 1 and 2, from the /proc and /sys under `root`. A file that is missing or cannot be
// understood sets no limit.
CgroupLimits ReadCgroupLimits(const std::filesystem::path& root = "/");

}  // namespace signpost
