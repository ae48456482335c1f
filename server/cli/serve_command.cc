// The serve command: its flags become the options of the server.
#include <spdlog/spdlog.h>

#include <cmath>

#include "server/app/server.h"
#include "server/cli/commands.h"

namespace signpost {
namespace {

// A bare small number is more likely a forgotten unit than a count of bytes.
std::optional<uint64_t> ParseBudget(const std::string& text) {
  const double bare = ParseNumber(text).value_or(0);
  return bare > 0 && bare < 1'024 ? std::nullopt : ParseBytes(text);
}

// Reads "host:port", "[::1]:port", ":port" (every interface) and "port" (loopback).
std::optional<Address> ParseAddress(const std::string& text) {
  const size_t colon = text.rfind(':');
  const std::optional<int64_t> port = ParseInteger(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return std::nullopt;
  const std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  return Address{host.empty() ? "0.0.0.0" : host, static_cast<int>(*port)};
}

// Returns whether `text` is "*" or an origin such as "https://wms.example:8443".
bool IsOrigin(std::string_view text) {
  const size_t mark = text.find("://");
  return text == "*" || (mark != std::string_view::npos && mark + 3 < text.size() &&
                         text.find_first_of("/* ", mark + 3) == std::string_view::npos);
}

void AddAddress(Flags& flags, const char* name, const char* help, const char* usual,
                Address& address) {
  address = *ParseAddress(usual);
  flags.AddChecked(name, "ADDR", help, Into(address, ParseAddress, usual))->default_str(usual);
}

// Declares a flag for a duration. It may be zero only if its default is zero.
void AddTime(Flags& flags, const char* name, const char* help, std::chrono::milliseconds& time) {
  const auto read = [&time, may_be_zero = time.count() == 0](const std::string& text) {
    const double seconds = text == "0" || text == "0s" ? 0 : ParseSeconds(text).value_or(-1);
    if (seconds > 7 * 86'400 || (seconds < 0.001 && !(may_be_zero && seconds == 0)))
      return Invalid("{} is not a time from 1ms to 7d; write it like 30s or 5m", Quote(text));
    time = std::chrono::milliseconds(std::llround(seconds * 1'000));
    return absl::OkStatus();
  };
  flags.AddChecked(name, "TIME", help, read)->default_str(fmt::format("{}s", time.count() / 1'000));
}

void AddSize(Flags& flags, const char* name, const char* help, size_t& bytes) {
  const auto read = [&bytes](const std::string& text) {
    bytes = ParseBytes(text).value_or(0);
    if (bytes >= 1'024 && bytes <= kMaxUploadBytes) return absl::OkStatus();
    return Invalid("{} is not a size from 1KiB to 1GiB", Quote(text));
  };
  flags.AddChecked(name, "SIZE", help, read)->default_str(FormatBytes(bytes));
}

void AddCount(Flags& flags, const char* name, const char* help, size_t& count,
              size_t most = 1'000'000) {
  flags.Add(name, "N", count, help)->check(Between(size_t{1}, most))->capture_default_str();
}

void AddGeneralFlags(Flags& flags, ServerOptions& options) {
  AddAddress(flags, "--listen", "Where to serve gRPC; port 0 picks a free one", kDefaultAddress,
             options.listen);
  AddAddress(flags, "--http", "Where to serve the pages, the JSON gateway, metrics and health",
             "127.0.0.1:7071", options.http);
  AddStoreFlags(flags, options.store);
  flags
      .Add("--map-prefix", "TEXT", options.map_prefixes,
           "Hold only the maps whose names start with one of these")
      ->delimiter(',');
  flags.Add("--maps", "DIR", options.maps_folder,
            "Serve this folder's map files, and follow changes to them");
  flags.AddSwitch("--demo", options.demo,
                  "Add the maps demo-level, demo-dungeon, demo-canyon and demo-warehouse");
  flags.Add("--log-level", "LEVEL", options.log_level, "The least that is logged")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
      ->capture_default_str();
  flags.Add("--log-format", "", options.log_format, "")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  AddTime(flags, "--slow-call", "Log the calls that take this long", options.limits.slow_call);
  AddTime(flags, "--drain-delay", "On SIGTERM, be unready but go on serving for this long",
          options.drain_delay);
  AddTime(flags, "--drain-timeout", "Then give the calls under way this long",
          options.drain_timeout);
  flags.AllowVariables(kMainGroup);
}

void AddAccessFlags(Flags& flags, ServerOptions& options) {
  flags.StartGroup("Access");
  flags.Add("--admin-token-file", "FILE", options.admin_token_file,
            "Changes to maps need this token");
  flags.Add("--query-token-file", "FILE", options.query_token_file,
            "All other calls need this token, or the admin's");
  flags.AddSwitch("--allow-no-admin-token", options.allow_no_admin_token,
                  "Listen beyond loopback even without any token");
  flags.AddSwitch("--allow-no-query-token", options.allow_no_query_token,
                  "Beyond loopback, let anyone query and export maps");
  CLI::Option* chain = flags.Add("--tls-cert", "FILE", options.tls.chain,
                                 "Use TLS on both ports, with this PEM chain");
  chain->needs(flags.Add("--tls-key", "FILE", options.tls.key, "and its key")->needs(chain));
  flags
      .Add("--tls-client-ca", "FILE", options.tls.client_ca,
           "gRPC clients need a certificate from this authority")
      ->needs(chain);
  flags.AddSwitch("--http-read-only", options.http_read_only,
                  "Refuse changes to maps on the HTTP port");
  flags
      .Add("--allow-origin", "ORIGIN", options.allowed_origins,
           "Let web pages from here call the gateway, such as https://wms.example")
      ->delimiter(',')
      ->check([](const std::string& text) {
        return IsOrigin(text) ? ""
                              : "write it like https://wms.example:8443, without a path, or as *";
      });
  flags.AllowVariables("Access");
}

void AddLimitFlags(Flags& flags, ServerOptions& options) {
  Limits& limits = options.limits;
  flags.StartGroup("Limits");
  flags.AddChecked("--memory-budget", "SIZE",
                   "For the whole server; by default what its container allows, or else 4GiB",
                   Into(options.memory_budget, ParseBudget, "4GiB or 500MB"));
  flags
      .Add("--threads", "N", options.threads,
           "For each kind of work; by default the cores that its container allows")
      ->check(Between(1, 1'024));
  AddSize(flags, "--max-message-size", "Of one request", limits.message_bytes);
  AddSize(flags, "--max-upload-size", "Of one map's files or chunks", limits.upload_bytes);
  AddCount(flags, "--max-nodes", "In one map", limits.nodes, kMaxNodes);
  AddCount(flags, "--max-edges", "In one map", limits.edges, kMaxEdges);
  AddCount(flags, "--max-maps", "That are not forks", limits.maps);
  AddCount(flags, "--max-forks", "Of all maps together", limits.forks);
  AddCount(flags, "--max-batch-items", "In a batch, or a list of places", limits.batch_items);
  AddCount(flags, "--max-streams", "Open gRPC streams", limits.streams);
  AddCount(flags, "--max-connections", "On each port", limits.connections);
  AddCount(flags, "--max-queue-depth", "Calls of one kind that wait for a worker",
           limits.queue_depth);
  AddTime(flags, "--idle-timeout", "Close a connection that has no call for this long",
          limits.idle);
  AddTime(flags, "--stall-timeout", "End a transfer that pauses for this long", limits.stall);
  AddTime(flags, "--max-connection-age", "Have clients reconnect after this long; 0 for never",
          limits.connection_age);
  flags.AllowVariables("Limits");
}

}  // namespace

absl::Status RunServe(Flags& flags) {
  ServerOptions options;
  AddGeneralFlags(flags, options);
  AddAccessFlags(flags, options);
  AddLimitFlags(flags, options);
  flags.Parse();

  absl::Status status = ServeUntilStopped(options);
  if (status.ok() || options.log_format != "json") return status;
  spdlog::error("{}", MessageOf(status));
  std::_Exit(1);  // Returning would have main() print the error again, as plain text.
}

}  // namespace signpost
