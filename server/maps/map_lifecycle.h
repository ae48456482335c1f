// The state machine of one map. It says what background work the map has, and what last went wrong.
// Whether the map serves is another matter: an older revision may serve in any phase.
//
//   a new map, or Restart() from any phase
//        |
//        v          CompileEnded(), if a table is wanted
//   kCompiling ---------------------------------------------> kBuildingTable
//      |   ^  <----------------- Retry() --------------------    |      ^
//      |   |                                                     |      |
//      | Retry()                          SetTableWanted(false)  |      | SetTableWanted(true)
//      |   |                                                     v      |
//      |   +-------------------------------------------------- kIdle ---+
//      +------- CompileEnded(), if no table is wanted ---------->
//
// Published(), TableBuilt() and TableFailed() set the error, and leave the phase as it is.
#pragma once

#include <cassert>
#include <cstdint>
#include <string>

#include "core/base/status.h"

namespace signpost {

// A value type.
class MapLifecycle {
 public:
  enum class Phase : uint8_t {
    kCompiling,      // The newest upload is being loaded or compiled, or is waiting for that.
    kBuildingTable,  // The table of the serving revision is being built, or is due.
    kIdle,
  };

  // Goes back to kCompiling and clears the error, when another upload takes over.
  void Restart() { *this = {}; }
  // Notes that the compile has put a revision into service. The warning is empty if all is well.
  void Published(std::string warning) {
    assert(phase_ == Phase::kCompiling);
    error_ = {std::move(warning)};
  }
  void CompileEnded(const absl::Status& status, bool table_wanted) {
    assert(phase_ == Phase::kCompiling);
    phase_ = table_wanted ? Phase::kBuildingTable : Phase::kIdle;
    last_compile_ = status.code();
    if (!status.ok()) error_ = {MessageOf(status)};
  }
  // Notes that a failed compile is being tried again. Its error stands meanwhile.
  void Retry() {
    assert(phase_ != Phase::kCompiling);
    phase_ = Phase::kCompiling;
  }
  // Does nothing during a compile, whose end decides about the table.
  void SetTableWanted(bool wanted) {
    if (phase_ != Phase::kCompiling) phase_ = wanted ? Phase::kBuildingTable : Phase::kIdle;
  }
  // Clears the failure of an earlier table, but not that of a compile.
  void TableBuilt(std::string warning) {
    if (error_.from_table || !warning.empty()) error_ = {std::move(warning)};
  }
  void TableFailed(const absl::Status& status) { error_ = {MessageOf(status), true}; }

  Phase phase() const { return phase_; }
  bool compiling() const { return phase_ == Phase::kCompiling; }
  bool idle() const { return phase_ == Phase::kIdle; }
  // Returns the last error or warning, or an empty string if there is none.
  const std::string& error() const { return error_.message; }
  bool newest_is_damaged() const { return last_compile_ == absl::StatusCode::kDataLoss; }
  bool waits_for_memory() const { return last_compile_ == absl::StatusCode::kResourceExhausted; }

 private:
  struct Fault {
    std::string message;
    bool from_table = false;
  };

  Phase phase_ = Phase::kCompiling;
  absl::StatusCode last_compile_ = absl::StatusCode::kOk;
  Fault error_;
};

}  // namespace signpost
