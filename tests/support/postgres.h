#pragma once

#include <csignal>

#include "tests/support/process.h"

namespace signpost::testing {

// A real, empty PostgreSQL, on a socket in a folder of its own.
class TestPostgres {
 public:
  TestPostgres() {
    if (!Eventually([this] {
          return process_.err().find("ready to accept") != std::string::npos || !process_.Running();
        }) ||
        !process_.Running())
      throw std::runtime_error("PostgreSQL did not start: " + process_.err());
  }
  ~TestPostgres() {
    process_.Signal(SIGQUIT);
    process_.Wait();
  }

  std::string url() const {
    return "postgresql://signpost@/postgres?host=" + folder_.path().string();
  }

 private:
  TempFolder folder_;
  Process process_{{SIGNPOST_SOURCE_DIR "/tests/support/postgres.sh", folder_.path()}};
};

}  // namespace signpost::testing
