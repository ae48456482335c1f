// The commands that list, fork and delete maps; and health.
#include <cmath>

#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"
#include "server/grpc/health.grpc.pb.h"

namespace signpost {
namespace {

absl::Status PrintChanges(const MapOptions& options) {
  std::string last_line;
  const absl::Status status = WatchMap(options, 0, [&](const v1::WatchMapResponse& change) {
    const std::string line =
        fmt::format("serving revision {}; {}\n", change.revision(), DescribeState(change.map()));
    if (options.json) PrintJson(change);
    if (std::exchange(last_line, line) != line && !options.json) fmt::print("{}", line);
    return std::fflush(stdout) == 0;
  });
  return absl::IsNotFound(status) && !last_line.empty() ? absl::NotFoundError("the map was deleted")
                                                        : status;
}

absl::Status ListAll(const MapOptions& options) {
  v1::ListMapsRequest request;
  v1::ListMapsResponse all;
  do {
    SP_ASSIGN_OR_RETURN(const v1::ListMapsResponse page,
                        options.connection.Call(&MapStub::ListMaps, request));
    all.mutable_maps()->MergeFrom(page.maps());
    all.mutable_bakes()->MergeFrom(page.bakes());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());

  if (options.json) {
    PrintJson(all);
  } else if (all.maps().empty() && all.bakes().empty()) {
    fmt::print(stderr, "There are no maps. Add one with \"signpost upload MAP FILE\".\n");
  } else {
    std::vector<std::vector<std::string>> rows = {
        {"NAME", "REVISION", "NODES", "EDGES", "MEMORY", "ANSWERS FROM", "STATE"}};
    for (const v1::Map& map : all.maps()) {
      rows.push_back({map.name(), std::to_string(map.revision()), std::to_string(map.node_count()),
                      std::to_string(map.edge_count()), FormatBytes(map.memory_bytes()),
                      std::string(FastestLayer(map.layers())), DescribeState(map)});
    }
    for (const v1::Bake& bake : all.bakes())
      rows.push_back({bake.map(), "-", "-", "-", "-", "-",
                      fmt::format("baking an upload ({:.0f}%)", 100 * bake.fraction())});
    PrintColumns(rows);
  }
  return absl::OkStatus();
}

void PrintEdits(const v1::ListEditsResponse& reply) {
  if (reply.edits().empty()) fmt::print(stderr, "No edits are in force.\n");
  for (const v1::Edit& edit : reply.edits()) fmt::print("{}\n", Describe(edit));
}

}  // namespace

absl::Status RunHealth(Flags& flags) {
  namespace health = grpc::health::v1;
  Connection connection(flags);
  bool json = false;
  AddJsonFlag(flags, json);
  flags.Parse();

  SP_ASSIGN_OR_RETURN(const health::HealthCheckResponse reply,
                      connection.Call(&health::Health::Stub::Check, health::HealthCheckRequest()));
  if (reply.status() != health::HealthCheckResponse::SERVING)
    return absl::UnavailableError("the server is not ready");
  fmt::print("{}\n", json ? R"({"status": "SERVING"})" : "The server is ready.");
  return absl::OkStatus();
}

absl::Status RunMaps(Flags& flags) {
  MapOptions options(flags, /*needs_map=*/false);
  bool watch = false;
  flags.AddSwitch("--watch", watch, "Print a line whenever the map changes")->needs("MAP");
  flags.Parse();

  if (options.map.empty()) return ListAll(options);
  if (watch) return PrintChanges(options);
  return options.Print(
      options.connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()),
      [](const auto& reply) { PrintMap(reply.map()); });
}

absl::Status RunDelete(Flags& flags) {
  MapOptions options(flags);
  flags.Parse();

  const auto request = options.NewRequest<v1::DeleteMapRequest>();
  return options.Print(options.connection.Call(&MapStub::DeleteMap, request),
                       [&](const auto&) { fmt::print("Deleted {}.\n", options.map); });
}

absl::Status RunEdits(Flags& flags) {
  MapOptions options(flags);
  flags.Parse();

  const auto request = options.NewRequest<v1::ListEditsRequest>();
  return options.Print(options.connection.Call(&MapStub::ListEdits, request), PrintEdits);
}

absl::Status RunFork(Flags& flags) {
  MapOptions options(flags);
  std::string fork;
  std::optional<double> ttl_seconds;
  bool build_table = false;
  flags.Add("FORK", "", fork, "The new map's name")->required();
  flags.AddChecked("--ttl", "TIME", "Delete it after this long, such as 90s or 2h",
                   Into(ttl_seconds, ParseSeconds, "90s or 2h"));
  flags.AddSwitch("--build-table", build_table, "Build a table after edits, as for other maps");
  flags.Parse();

  auto request = options.NewRequest<v1::ForkMapRequest>();
  request.set_fork(Sendable(fork));
  request.set_build_table(build_table);
  if (ttl_seconds) SetSeconds(*ttl_seconds, *request.mutable_ttl());
  return options.Print(options.connection.Call(&MapStub::ForkMap, request), [&](const auto& reply) {
    fmt::print(
        "{}: forked from {}, and serving revision {}{}.\n", fork, options.map, reply.revision(),
        reply.map().has_expire_time() ? " until " + Describe(reply.map().expire_time()) : "");
  });
}

}  // namespace signpost
