// The commands, and what the command line gives each of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/map_files.h"
#include "core/map/types.h"
#include "server/access/certificates.h"
#include "server/runtime/limits.h"

namespace signpost {

struct Address {
  // Reads "host:port", "[::1]:port", ":port" (every interface) and "port" (loopback).
  static std::optional<Address> Parse(const std::string& text);

  std::string host;
  int port = 0;
};

// Such as "https://wms.example:8443"; or "*".
bool IsOrigin(std::string_view text);
// Reads "x,y" and "x,y,z".
std::optional<Position> ParsePosition(std::string_view text);
// Reads "90", "500ms", "90s", "30m", "2h" and "1d".
std::optional<double> ParseSeconds(std::string_view text);

struct ServeOptions {
  Address listen;
  Address http;
  bool http_read_only = false;
  std::vector<std::string> allowed_origins;
  std::string data = "signpost-data";
  std::string maps;
  bool demo = false;
  // Where these two are absent, they follow the machine.
  std::optional<uint64_t> memory_budget;
  std::optional<unsigned> threads;
  std::string log_level = "info";
  std::string log_format = "text";
  std::string store;
  std::vector<std::string> map_prefixes;
  std::string admin_token_file;
  std::string query_token_file;
  bool allow_no_admin_token = false;
  bool allow_no_query_token = false;
  Certificates::Files tls;
  Limits limits;
  std::chrono::milliseconds drain_delay{};
  std::chrono::milliseconds drain_timeout = std::chrono::seconds(3);
};

// Each command reads the members that it has flags for.
struct ClientOptions {
  std::string server = "127.0.0.1:7070";
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
  int64_t min_revision = 0;
  bool json = false;
  double timeout_seconds = 30;
  std::string map;

  std::vector<std::string> files;
  ReadRules rules;
  bool no_wait = false;
  bool wait_for_table = false;
  bool strict = false;
  bool watch = false;

  std::string start;
  std::string goal;
  std::string profile;
  Position position;
  int count = 1;
  std::optional<double> max_distance;
  bool include_closed = false;
  std::optional<double> max_vertical_distance;
  std::string must_reach;
  bool to_edge = false;
  bool partial = false;
  bool end_anywhere = false;
  std::string algorithm = "a-star";
  std::string heuristic;
  int64_t max_expansions = 0;
  int trace = 0;
  std::vector<std::string> avoid;
  std::string floor;
  bool with_report = false;
  bool drop_collinear = false;
  bool smooth = false;
  std::vector<std::string> starts;
  std::vector<std::string> goals;
  std::optional<double> max_cost;
  double arrive_radius = 0;

  std::vector<std::string> close;
  std::vector<std::string> open;
  std::vector<std::pair<std::string, std::string>> scale;  // Targets and factors.
  std::vector<std::string> remove;
  std::vector<std::pair<std::string, std::string>> move;  // Places and positions.
  bool clear = false;
  std::optional<int64_t> expected_revision;
  std::string fork;
  std::optional<double> ttl_seconds;
  bool build_table = false;

  std::string call = "hop";
  std::optional<int> size;
  double rate = 0;
  int callers = 1;
  double duration_seconds = 10;
};

// A command prints its own results. Its error is printed by main, which then exits with 1.
absl::Status RunServe(const ServeOptions& options);
// These two read `data` and `store`.
absl::Status RunBackup(const ServeOptions& options, const std::string& file);
absl::Status RunRestore(const ServeOptions& options, const std::string& file);
absl::Status RunHealth(const ClientOptions& options);

absl::Status RunUpload(const ClientOptions& options);
absl::Status RunMaps(const ClientOptions& options);
absl::Status RunDelete(const ClientOptions& options);
absl::Status RunCheck(const ClientOptions& options);

absl::Status RunEdit(const ClientOptions& options);
absl::Status RunEdits(const ClientOptions& options);
absl::Status RunAmend(const ClientOptions& options);
absl::Status RunFork(const ClientOptions& options);

absl::Status RunPath(const ClientOptions& options);
absl::Status RunHop(const ClientOptions& options);
absl::Status RunClosest(const ClientOptions& options);
absl::Status RunNode(const ClientOptions& options);
absl::Status RunSteer(const ClientOptions& options);
absl::Status RunFlow(const ClientOptions& options);
absl::Status RunNearest(const ClientOptions& options);
absl::Status RunReachable(const ClientOptions& options);
absl::Status RunMatrix(const ClientOptions& options);

absl::Status RunTour(const ClientOptions& options);
absl::Status RunSearch(const ClientOptions& options);
absl::Status RunExport(const ClientOptions& options);
absl::Status RunRender(const ClientOptions& options);
absl::Status RunBench(const ClientOptions& options);

}  // namespace signpost
