#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace signpost::testing {

// Polls until `condition` holds. Returns false after a time that only a hang would reach.
bool Eventually(const std::function<bool()>& condition);

// A child process. It is killed on destruction, or if this process dies.
class Process {
 public:
  // `environment` has items such as "A=b".
  explicit Process(const std::vector<std::string>& arguments,
                   const std::vector<std::string>& environment = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  void Signal(int signal) const;
  bool Running();
  // The exit code, or 128 plus the signal that ended it.
  int Wait();

  std::string out() const { return ReadFile(folder_ / "out"); }
  std::string err() const { return ReadFile(folder_ / "err"); }
  size_t ResidentBytes() const;
  size_t PeakResidentBytes() const;

 private:
  TempFolder folder_;
  pid_t pid_;
  std::optional<int> exit_code_;
};

struct Ran {
  int exit_code;
  std::string out;
  std::string err;
};
Ran RunToEnd(const std::vector<std::string>& arguments,
             const std::vector<std::string>& environment = {});

}  // namespace signpost::testing
