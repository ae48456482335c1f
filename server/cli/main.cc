// The command line: flags in, exit code out.
#include <absl/synchronization/mutex.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>

#include "core/base/text.h"
#include "server/cli/commands.h"

namespace signpost {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

struct Command {
  std::string_view name;
  absl::Status (*run)(Flags&);
  const char* help;
};

constexpr auto kCommands = std::to_array<Command>({
    {"serve", RunServe, "Run the server"},
    {"backup", RunBackup, "Copy the whole store to a new file, even while it is in use"},
    {"restore", RunRestore, "Copy a backup into a store that has no maps"},
    {"health", RunHealth, "Succeed if a server is ready"},
    {"upload", RunUpload, "Create or replace a map, and wait until it serves"},
    {"maps", RunMaps, "List the maps, or show one in full"},
    {"delete", RunDelete, "Delete a map"},
    {"check", RunCheck, "Read a map file and report on it, without a server"},
    {"edit", RunEdit, "Close, reopen or change the cost of nodes and edges"},
    {"edits", RunEdits, "List the edits in force"},
    {"amend", RunAmend, "Add or remove a few nodes and edges"},
    {"fork", RunFork, "Make a copy with its own edits that shares compiled data"},
    {"path", RunPath, "Print the best route between two places"},
    {"hop", RunHop, "Print the next node on the best route"},
    {"closest", RunClosest, "Print the nodes nearest to a position"},
    {"node", RunNode, "Print a node and the edges that leave it"},
    {"steer", RunSteer, "Print where an agent at any position should walk next"},
    {"moves", RunMoves, "Print steps for several agents in which none collide"},
    {"raycast", RunRaycast, "Print how far an agent can walk straight towards a point"},
    {"random", RunRandom, "Print places drawn from all that can be reached"},
    {"flee", RunFlee, "Print where to run to from some threats"},
    {"flow", RunFlow, "Print every node's next hop to the nearest goal"},
    {"nearest", RunNearest, "Print which goals are cheapest to reach"},
    {"reachable", RunReachable, "Print every node within a cost"},
    {"matrix", RunMatrix, "Print the cost from each start to each goal"},
    {"tour", RunTour, "Print the best order for a pick list"},
    {"wave", RunWave, "Put open orders on carts, and print each cart's list"},
    {"search", RunSearch, "Run a textbook search, which needs no compile"},
    {"export", RunExport, "Print a map as native JSON, with the same hash"},
    {"render", RunRender, "Print a picture of a map as SVG"},
    {"bench", RunBench, "Put a server under load, and print its latencies"},
});

int RefuseCommand(const std::string& word) {
  SpellingHint hint(word);
  for (const Command& command : kCommands) hint.Consider(command.name);
  fmt::print(stderr, "signpost: there is no command {}{}\nRun with --help for the list.\n",
             Quote(word), hint.Suffix());
  return kWrongUsage;
}

// Throws CLI::ParseError for wrong usage, --help and --version.
int Dispatch(CLI::App& app, std::span<char*> arguments) {
  const std::string word = arguments.size() > 1 ? arguments[1] : "-";
  if (word == "help") throw CLI::CallForHelp();
  if (word.starts_with('-')) {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
    fmt::print(stderr, "{}", app.help());
    return kWrongUsage;
  }
  const auto command = std::ranges::find(kCommands, word, &Command::name);
  if (command == kCommands.end()) return RefuseCommand(word);

  Flags flags(*app.get_subcommand(word), arguments);
  absl::Status status = command->run(flags);
  if (std::fflush(stdout) != 0) status.Update(absl::DataLossError("cannot write the output"));
  if (status.ok()) return 0;
  fmt::print(stderr, "signpost: {}\n", Printable(MessageOf(status)));
  return kFailure;
}

int Main(std::span<char*> arguments) {
  CLI::App app("Signpost answers \"where next?\" on large maps, at the speed of a table.",
               "signpost");
  app.set_version_flag("--version", "signpost " SIGNPOST_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  for (const Command& command : kCommands)
    app.add_subcommand(std::string(command.name), command.help);
  app.footer(
      "Run \"signpost COMMAND --help\" for a command's flags.\nExit codes: 0 success, 1 failure, "
      "2 wrong usage.");
  try {
    return Dispatch(app, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
}

}  // namespace
}  // namespace signpost

int main(int argc, char** argv) {
  // Debian's Abseil leaves this debugging aid on. It is slow, and aborts on false alarms in gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  try {
    return signpost::Main(std::span(argv, argc));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "signpost: %s\n", error.what());
    return signpost::kFailure;
  }
}
