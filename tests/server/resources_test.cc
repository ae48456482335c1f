// Reading a container's limits, from copies of the files that Linux shows, and fitting to them.
#include "server/runtime/resources.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "tests/support/files.h"

namespace signpost::testing {
namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kGiB = 1 << 30;

CgroupLimits LimitsIn(const std::map<std::string, std::string>& files) {
  const TempFolder root;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return ReadCgroupLimits(root.path());
}

TEST(Cgroups, Version2TakesTheTightestLimitUpTheHierarchy) {
  const CgroupLimits limits = LimitsIn({
      {"proc/self/cgroup", "0::/pods/a:b/app"},
      {"proc/self/mountinfo",
       "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
       "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate"},
      {"sys/fs/cgroup/pods/cpu.max", "800000 100000"},
      {"sys/fs/cgroup/pods/memory.max", "1073741824"},
      {"sys/fs/cgroup/pods/a:b/cpu.max", "75000 50000"},
      {"sys/fs/cgroup/pods/a:b/memory.high", "536870912"},
      {"sys/fs/cgroup/pods/a:b/app/cpu.max", "max 100000"},
      {"sys/fs/cgroup/pods/a:b/app/memory.max", "max"},
      {"sys/fs/cgroup/pods/other/memory.max", "4096"},
  });
  EXPECT_EQ(limits.cores, 1.5);
  EXPECT_EQ(limits.memory_bytes, 512 * kMiB);
}

TEST(Cgroups, Version1MayHaveOnlyTheContainersOwnGroupMounted) {
  const CgroupLimits limits = LimitsIn({
      {"proc/self/cgroup",
       "5:cpuset:/\n4:memory:/docker/3f/service\n2:cpu,cpuacct:/docker/3f\n0::/"},
      {"proc/self/mountinfo",
       "31 30 0:27 /docker/3f /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
       "32 30 0:28 /docker/3f /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
       "33 30 0:28 /docker/77 /mnt/other ro - cgroup cgroup rw,memory"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000"},
      {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"},
      {"sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456"},
      {"sys/fs/cgroup/memory/service/memory.limit_in_bytes", "9223372036854771712"},
      {"mnt/other/memory.limit_in_bytes", "4096"},
  });
  EXPECT_EQ(limits.cores, 3);
  EXPECT_EQ(limits.memory_bytes, 256 * kMiB);
}

TEST(Cgroups, MissingFilesAndValuesForNoLimitSetNone) {
  const CgroupLimits unlimited = LimitsIn({
      {"proc/self/cgroup", "4:memory:/\n2:cpu:/"},
      {"proc/self/mountinfo",
       "31 30 0:27 / /c rw - cgroup cgroup rw,cpu\n32 30 0:28 / /m rw - cgroup cgroup rw,memory"},
      {"c/cpu.cfs_quota_us", "-1"},
      {"c/cpu.cfs_period_us", "100000"},
      {"m/memory.limit_in_bytes", "9223372036854771712"},
  });
  for (const CgroupLimits& limits : {unlimited, LimitsIn({})}) {
    EXPECT_FALSE(limits.cores);
    EXPECT_FALSE(limits.memory_bytes);
  }
}

TEST(Resources, TheBudgetLeavesRoomWithinTheContainerOrTheMachine) {
  const auto budget = [](uint64_t machine, std::optional<uint64_t> container) {
    return ChooseResources({4, machine, {std::nullopt, container}}).memory_budget;
  };
  EXPECT_EQ(budget(64 * kGiB, 256 * kMiB), 128 * kMiB);
  EXPECT_EQ(budget(64 * kGiB, kGiB), 896 * kMiB);
  EXPECT_EQ(budget(64 * kGiB, 20 * kGiB), 18 * kGiB);
  EXPECT_EQ(budget(64 * kGiB, std::nullopt), 4 * kGiB);
  EXPECT_EQ(budget(2 * kGiB, std::nullopt), 1'536 * kMiB);
  EXPECT_EQ(budget(2 * kGiB, 8 * kGiB), 1'536 * kMiB);
}

TEST(Resources, ThreadsAreTheFewestThatTheCoresTheQuotaAndTheBudgetAllow) {
  EXPECT_EQ(ChooseResources({96, 64 * kGiB, {}}).threads, 96);
  EXPECT_EQ(ChooseResources({96, 64 * kGiB, {2.5, std::nullopt}}).threads, 3);
  EXPECT_EQ(ChooseResources({96, 64 * kGiB, {0.1, std::nullopt}}).threads, 1);
  EXPECT_EQ(ChooseResources({2, 64 * kGiB, {8, std::nullopt}}).threads, 2);
  EXPECT_EQ(ChooseResources({96, 64 * kGiB, {}}, std::nullopt, 256 * kMiB).threads, 8);
  EXPECT_EQ(ChooseResources({96, 64 * kGiB, {2, 256 * kMiB}}, 12).threads, 12);
}

}  // namespace
}  // namespace signpost::testing
