// The command line: flags in, exit code out.
#include <absl/synchronization/mutex.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "core/base/text.h"
#include "server/cli/flags.h"

namespace signpost {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

constexpr const char* kPlaceHelp =
    "A place is an id (17), a name (armory) or a position (3,4 or 3,4,0), which is in a cell\n"
    "or on the nearest edge. Write name:17 for a name that looks like a number.";

constexpr const char* kTargetHelp =
    "A target is a place (a node), tag:TAG, edge:NAME, or edge:A..B for the edges from node A to\n"
    "node B. Use way:A..B for that one direction of a two-way edge.";

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "signpost " SIGNPOST_VERSION);
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(28);
    AddServe();
    AddMapCommands();
    AddChangeCommands();
    AddQueryCommands();
    AddFieldCommands();
    AddTour();
    AddDesignCommands();
    AddBench();
    app_.footer(
        "Run \"signpost COMMAND --help\" for a command's flags.\nExit codes: 0 success, 1 failure, "
        "2 wrong usage.");
  }

  int Run(int argc, char** argv) {
    if (argc > 1 && argv[1][0] != '-' && !IsCommand(argv[1])) return NoSuchCommand(argv[1]);
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? 0 : kWrongUsage;
    }
    if (!run_) {
      fmt::print(stderr, "{}", app_.help());
      return kWrongUsage;
    }
    absl::Status status = run_();
    if (std::fflush(stdout) != 0) status.Update(absl::DataLossError("cannot write the output"));
    if (status.ok()) return 0;
    fmt::print(stderr, "signpost: {}\n", Printable(MessageOf(status)));
    return kFailure;
  }

 private:
  bool IsCommand(const std::string& word) const {
    return !app_.get_subcommands(
                    [&](const CLI::App* command) { return command->get_name() == word; })
                .empty();
  }

  int NoSuchCommand(const std::string& word) const {
    if (word == "help") {
      fmt::print("{}", app_.help());
      return 0;
    }
    SpellingHint hint(word);
    for (const CLI::App* command : app_.get_subcommands({})) hint.Consider(command->get_name());
    fmt::print(stderr, "signpost: there is no command {}{}\nRun with --help for the list.\n",
               Quote(word), hint.Suffix());
    return kWrongUsage;
  }

  void AddServe() {
    CLI::App& serve = *app_.add_subcommand("serve", "Run the server");
    serve.callback([this] { run_ = [this] { return RunServe(serve_); }; });
    AddServeFlags(serve, serve_);
    for (const auto& [name, help, run] :
         {std::tuple("backup", "Copy the whole store to a new file, even while it is in use",
                     &RunBackup),
          {"restore", "Copy a backup into a store that has no maps", &RunRestore}}) {
      CLI::App& command = *app_.add_subcommand(name, help);
      ServeOptions& options = run == RunBackup ? backup_ : restore_;
      command.callback([this, &options, action = run] {
        run_ = [this, &options, action] { return action(options, backup_file_); };
      });
      command.add_option("FILE", backup_file_, "The backup")->type_name("")->required();
      AddStoreFlags(command, options);
    }
    AddConnectionFlags(AddCommand("health", "Succeed if a server is ready", RunHealth), client_);
  }

  CLI::App& AddCommand(const std::string& name, const std::string& help,
                       absl::Status (*run)(const ClientOptions&)) {
    CLI::App& command = *app_.add_subcommand(name, help);
    command.callback([this, run] { run_ = [this, run] { return run(client_); }; });
    command.add_flag("--json", client_.json, "Print the result as JSON");
    return command;
  }

  CLI::App& AddClient(const std::string& name, const std::string& help,
                      absl::Status (*run)(const ClientOptions&), bool needs_map = true) {
    CLI::App& command = AddCommand(name, help, run);
    command.add_option("MAP", client_.map, "The map's name")->type_name("")->required(needs_map);
    AddConnectionFlags(command, client_);
    return command;
  }

  void AddMapCommands() {
    CLI::App& upload =
        AddClient("upload", "Create or replace a map, and wait until it serves", RunUpload);
    AddFileFlags(upload, client_);
    CLI::Option* no_wait =
        upload.add_flag("--no-wait", client_.no_wait, "Return once the map is stored");
    upload
        .add_flag("--wait-compiled", client_.wait_for_table, "Wait for every layer, the table too")
        ->excludes(no_wait);
    upload.footer("Example: signpost upload den den520d.map");

    CLI::App& maps =
        AddClient("maps", "List the maps, or show one in full", RunMaps, /*needs_map=*/false);
    maps.add_flag("--watch", client_.watch, "Print a line whenever the map changes")->needs("MAP");

    AddClient("delete", "Delete a map", RunDelete);

    CLI::App& check =
        AddCommand("check", "Read a map file and report on it, without a server", RunCheck);
    AddFileFlags(check, client_);
    check.add_flag("--strict", client_.strict,
                   "Fail unless every open node can reach every other, with each profile too");
  }

  void AddChangeCommands() {
    const auto add_expected_revision = [this](CLI::App& command) {
      AddChecked(command, "--expect-revision", "N", "Fail unless the map is at this revision",
                 Into(client_.expected_revision, ParseInteger, "7"));
    };
    CLI::App& edit =
        AddClient("edit", "Close, reopen or change the cost of nodes and edges", RunEdit);
    edit.add_flag("--clear", client_.clear, "First end all edits in force");
    edit.add_option("--close", client_.close, "Close these")->type_name("TARGET");
    edit.add_option("--open", client_.open, "Then reopen these")->type_name("TARGET");
    edit.add_option("--scale", client_.scale, "Multiply its uploaded cost; 1 restores it")
        ->type_name("TARGET FACTOR");
    add_expected_revision(edit);
    edit.footer(fmt::format(
        "{}\n\nExample: signpost edit demo-level --close tag:lift --scale edge:teleporter 2",
        kTargetHelp));

    AddClient("edits", "List the edits in force", RunEdits);

    CLI::App& amend = AddClient("amend", "Add or remove a few nodes and edges", RunAmend);
    amend.add_option("--add", client_.files, "Nodes and edges, as JSON or in a JSON file")
        ->type_name("JSON");
    amend.add_option("--remove", client_.remove, "Remove these first")->type_name("TARGET");
    amend.add_flag("--no-wait", client_.no_wait, "Return once the map is stored");
    amend.add_option("--move", client_.move, "Move a node, and link it again")
        ->type_name("PLACE POSITION");
    add_expected_revision(amend);
    amend.footer(fmt::format("{}\n\nExample: signpost amend demo-level --add '{}'", kTargetHelp,
                             R"({"edges": [{"source_name": "spawn", "target_name": "medkit"}]})"));

    CLI::App& fork =
        AddClient("fork", "Make a copy with its own edits that shares compiled data", RunFork);
    fork.add_option("FORK", client_.fork, "The new map's name")->type_name("")->required();
    AddChecked(fork, "--ttl", "TIME", "Delete it after this long, such as 90s or 2h",
               Into(client_.ttl_seconds, ParseSeconds, "90s or 2h"));
    fork.add_flag("--build-table", client_.build_table,
                  "Build a table after edits, as for other maps");
  }

  CLI::App& AddQuery(const std::string& name, const std::string& help,
                     absl::Status (*run)(const ClientOptions&)) {
    CLI::App& command = AddClient(name, help, run);
    command.add_option("--profile", client_.profile, "One of the map's profiles")
        ->type_name("NAME");
    command
        .add_option("--min-revision", client_.min_revision,
                    "Wait for the write that had this revision")
        ->type_name("N");
    command.add_option("--timeout", client_.timeout_seconds, "How long to wait for the answer")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.001, 1e6).description(""))
        ->capture_default_str();
    return command;
  }

  CLI::App& AddRoute(const std::string& name, const std::string& help,
                     absl::Status (*run)(const ClientOptions&)) {
    CLI::App& command = AddQuery(name, help, run);
    command.add_option("START", client_.start, "A place")->type_name("")->required();
    command.add_option("GOAL", client_.goal, "A place")->type_name("")->required();
    command.footer(
        fmt::format("{}\n\nExample: signpost {} demo-level spawn flag", kPlaceHelp, name));
    return command;
  }

  void AddQueryCommands() {
    CLI::App& path = AddRoute("path", "Print the best route between two places", RunPath);
    path.add_flag("--partial", client_.partial,
                  "If the goal is unreachable, get as close as possible");
    path.add_flag("--drop-collinear", client_.drop_collinear,
                  "Leave out nodes where the path runs straight on");
    path.add_flag("--smooth", client_.smooth, "Grids and waypoints: walk at any angle");
    AddDistanceLimits(path);
    AddDistanceLimits(AddRoute("hop", "Print the next node on the best route", RunHop));

    CLI::App& closest = AddQuery("closest", "Print the nodes nearest to a position", RunClosest);
    AddChecked(closest, "POSITION", "", "X,Y or X,Y,Z",
               Into(client_.position, ParsePosition, "3,4 or 3,4,0"))
        ->required();
    closest.add_option("--count", client_.count, "How many nodes")
        ->type_name("N")
        ->check(CLI::Range(1, 1000).description(""))
        ->capture_default_str();
    AddDistanceLimits(closest);
    closest.add_option("--must-reach", client_.must_reach, "Only those with a route to this place")
        ->type_name("PLACE");
    closest.add_flag("--edge", client_.to_edge, "Find edges instead of nodes");
    closest.add_flag("--include-closed", client_.include_closed, "Count closed nodes too");
    closest.footer("Example: signpost closest demo-level 100,50,0 --count 3");

    CLI::App& node = AddQuery("node", "Print a node and the edges that leave it", RunNode);
    node.add_option("PLACE", client_.start, "A place")->type_name("")->required();
    node.footer(kPlaceHelp);
  }

  void AddDistanceLimits(CLI::App& command) {
    AddChecked(command, "--max-distance", "D", "Look no further than this from a position",
               Into(client_.max_distance, ParseNumber, "2.5"));
    AddChecked(command, "--max-vertical", "D", "Look no further up or down than this",
               Into(client_.max_vertical_distance, ParseNumber, "2.5"));
  }

  void AddFieldCommands() {
    const auto add = [this](const std::string& name, const std::string& help, auto run,
                            const std::string& example) -> CLI::App& {
      return *AddQuery(name, help, run)
                  .footer(fmt::format("{}\n\nExample: signpost {} demo-level {}", kPlaceHelp, name,
                                      example));
    };
    const auto places = [](CLI::App& command, const std::string& name, auto& into) {
      command
          .add_option(name, into,
                      name.ends_with('S') || name.starts_with('-') ? "Places" : "A place")
          ->type_name("")
          ->required();
    };
    CLI::App& steer = add("steer", "Print where an agent at any position should walk next",
                          RunSteer, "20,0 flag");
    AddChecked(steer, "POSITION", "", "X,Y or X,Y,Z",
               Into(client_.position, ParsePosition, "3,4 or 3,4,0"))
        ->required();
    places(steer, "GOAL", client_.goal);
    steer.add_option("--arrive-radius", client_.arrive_radius, "This close to a node is at it")
        ->type_name("D");
    AddDistanceLimits(steer);

    CLI::App& flow =
        add("flow", "Print every node's next hop to the nearest goal", RunFlow, "medkit armory");
    places(flow, "GOALS", client_.goals);
    AddChecked(flow, "--max-cost", "COST", "Only the nodes within this cost",
               Into(client_.max_cost, ParseNumber, "100"));

    CLI::App& nearest = add("nearest", "Print which goals are cheapest to reach", RunNearest,
                            "spawn medkit armory");
    places(nearest, "START", client_.start);
    places(nearest, "GOALS", client_.goals);
    nearest.add_option("--count", client_.count, "How many goals")
        ->type_name("N")
        ->capture_default_str();

    CLI::App& reachable =
        add("reachable", "Print every node within a cost", RunReachable, "spawn 130");
    places(reachable, "START", client_.start);
    AddChecked(reachable, "COST", "", "The most that may be spent",
               Into(client_.max_cost, ParseNumber, "100"))
        ->required();

    CLI::App& matrix = add("matrix", "Print the cost from each start to each goal", RunMatrix,
                           "--from spawn flag --to armory medkit");
    places(matrix, "--from", client_.starts);
    places(matrix, "--to", client_.goals);
  }

  void AddTour() {
    CLI::App& tour = AddQuery("tour", "Print the best order for a pick list", RunTour);
    tour.add_option("LIST", client_.files,
                    "A file of bins, one a line, or a CSV or .xlsx table; - for standard input")
        ->type_name("")
        ->expected(1)
        ->required();
    tour.add_option("--start", client_.start, "Where to start; by default the map's first depot")
        ->type_name("PLACE");
    CLI::Option* end =
        tour.add_option("--end", client_.goal, "Where to end; by default at the start")
            ->type_name("PLACE");
    tour.add_flag("--end-anywhere", client_.end_anywhere, "End at the last stop")->excludes(end);
    tour.add_flag("--skip", client_.partial,
                  "Leave out stops that are unknown or cannot be reached");
    AddTableFlags(tour, "bin=Location", client_);
    tour.footer(
        "A table's columns are bin, and optionally group (lower first), quantity, unit, item, "
        "order and tote.\n\nExample: signpost tour demo-warehouse "
        "client_examples/warehouse/picks.csv");
  }

  void AddDesignCommands() {
    CLI::App& search =
        AddRoute("search", "Run a textbook search, which needs no compile", RunSearch);
    search.add_option("--algorithm", client_.algorithm)
        ->type_name("")
        ->check(CLI::IsMember({"a-star", "dijkstra", "best-first", "breadth-first"}))
        ->capture_default_str();
    search.add_option("--heuristic", client_.heuristic, "By default, one that never overestimates")
        ->type_name("")
        ->check(CLI::IsMember({"euclidean", "manhattan", "octile", "chebyshev", "smaller-axis",
                               "squared-euclidean", "none"}));
    search.add_option("--max-expansions", client_.max_expansions, "Give up after this many")
        ->type_name("N");
    AddChecked(search, "--max-cost", "COST", "Give up on dearer routes",
               Into(client_.max_cost, ParseNumber, "100"));
    search
        .add_option("--avoid", client_.avoid, "Places, tag:TAG, edge:NAME or edge:A..B to keep off")
        ->type_name("TARGET");
    search.add_option("--trace", client_.trace, "Print the first N openings and closings")
        ->type_name("N");

    AddClient("export", "Print a map as native JSON, with the same hash", RunExport);

    CLI::App& render = AddQuery("render", "Print a picture of a map as SVG", RunRender);
    CLI::Option* from =
        render.add_option("--from", client_.start, "Show the route from here")->type_name("PLACE");
    from->needs(
        render.add_option("--to", client_.goal, "to here")->type_name("PLACE")->needs(from));
    render.add_flag("--smooth", client_.smooth, "at any angle")->needs(from);
    render.add_flag("--report", client_.with_report, "Ring what is unlinked, cut off or a trap");
    render
        .add_option("--floor", client_.floor,
                    "Of a floor plan (by default the first), or else a height")
        ->type_name("NAME");
    render.footer("Example: signpost render demo-dungeon --from 2,2 --to 45,21 > route.svg");
  }

  void AddBench() {
    CLI::App& bench =
        AddQuery("bench", "Put a server under load, and print its latencies", RunBench);
    bench.add_option("--call", client_.call, "What to ask for")
        ->type_name("KIND")
        ->check(CLI::IsMember({"hop", "batch", "path", "matrix"}))
        ->capture_default_str();
    bench.add_option("--size", client_.size, "Pairs in a batch (1000), or a matrix's side (100)")
        ->type_name("N")
        ->check(CLI::Range(1, 100'000).description(""));
    CLI::Option* rate = bench
                            .add_option("--rate", client_.rate,
                                        "Calls a second, evenly paced; without it, flat out")
                            ->type_name("N")
                            ->check(CLI::Range(0.01, 1e6).description(""));
    bench.add_option("--callers", client_.callers, "Calls kept in flight when flat out")
        ->type_name("N")
        ->check(CLI::Range(1, 2'000).description(""))
        ->capture_default_str()
        ->excludes(rate);
    AddChecked(bench, "--duration", "TIME", "How long to go on, up to a day",
               [this](const std::string& text) {
                 client_.duration_seconds = ParseSeconds(text).value_or(0);
                 if (client_.duration_seconds > 0 && client_.duration_seconds <= 86'400)
                   return absl::OkStatus();
                 return Invalid("{} is not a time of up to a day; write it like 30s or 5m",
                                Quote(text));
               })
        ->default_str("10s");
    bench.footer(
        "A paced call's latency counts from when it was due, so a stall shows in full.\n\nExample, "
        "200 bots at 10 Hz: signpost bench demo-dungeon --rate 2000");
  }

  CLI::App app_{"Signpost answers \"where next?\" on large maps, at the speed of a table.",
                "signpost"};
  ServeOptions serve_;
  // Apart, since CLI11 applies the variables of every command.
  ServeOptions backup_;
  ServeOptions restore_;
  std::string backup_file_;
  ClientOptions client_;
  std::function<absl::Status()> run_;
};

}  // namespace
}  // namespace signpost

int main(int argc, char** argv) {
  // Debian's Abseil leaves this debugging aid on. It is slow, and aborts on false alarms in gRPC.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  try {
    return signpost::CommandLine().Run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "signpost: %s\n", error.what());
    return signpost::kFailure;
  }
}
