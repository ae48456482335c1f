// The flags of the serve command.
#include "server/cli/flags.h"

namespace signpost {
namespace {

// A bare small number is more likely a forgotten unit than a count of bytes.
std::optional<uint64_t> ParseBudget(const std::string& text) {
  const double bare = ParseNumber(text).value_or(0);
  return bare > 0 && bare < 1'024 ? std::nullopt : ParseBytes(text);
}

void AddWithDefault(CLI::App& serve, const std::string& name, const std::string& type,
                    const std::string& help, const std::string& value,
                    const std::function<absl::Status(const std::string&)>& read) {
  read(value).IgnoreError();
  AddChecked(serve, name, type, help, read)->default_str(value);
}

// Zero is allowed where it is the default.
void AddTime(CLI::App& serve, const std::string& name, const std::string& help,
             std::chrono::milliseconds& time) {
  AddChecked(
      serve, name, "TIME", help,
      [&time, may_be_zero = time.count() == 0](const std::string& text) {
        const double seconds = text == "0" || text == "0s" ? 0 : ParseSeconds(text).value_or(-1);
        if (seconds > 7 * 86'400 || (seconds < 0.001 && !(may_be_zero && seconds == 0)))
          return Invalid("{} is not a time from 1ms to 7d; write it like 30s or 5m", Quote(text));
        time = std::chrono::milliseconds(std::llround(seconds * 1'000));
        return absl::OkStatus();
      })
      ->default_str(fmt::format("{}s", time.count() / 1'000));
}

void AddAccessFlags(CLI::App& serve, ServeOptions& options) {
  serve.option_defaults()->group("Access");
  const auto file = [&](const std::string& name, std::string& path, const std::string& help) {
    return serve.add_option(name, path, help)->type_name("FILE");
  };
  file("--admin-token-file", options.admin_token_file, "Changes to maps need this token");
  file("--query-token-file", options.query_token_file,
       "All other calls need this token, or the admin's");
  serve.add_flag("--allow-no-admin-token", options.allow_no_admin_token,
                 "Listen beyond loopback even without any token");
  serve.add_flag("--allow-no-query-token", options.allow_no_query_token,
                 "Beyond loopback, let anyone query and export maps");
  CLI::Option* chain =
      file("--tls-cert", options.tls.chain, "Use TLS on both ports, with this PEM chain");
  chain->needs(file("--tls-key", options.tls.key, "and its key")->needs(chain));
  file("--tls-client-ca", options.tls.client_ca,
       "gRPC clients need a certificate from this authority")
      ->needs(chain);
  serve.add_flag("--http-read-only", options.http_read_only,
                 "Refuse changes to maps on the HTTP port");
  serve
      .add_option("--allow-origin", options.allowed_origins,
                  "Let web pages from here call the gateway, such as https://wms.example")
      ->type_name("ORIGIN")
      ->delimiter(',')
      ->check([](const std::string& text) {
        return IsOrigin(text) ? ""
                              : "write it like https://wms.example:8443, without a path, or as *";
      });
}

void AddLimitFlags(CLI::App& serve, ServeOptions& options) {
  constexpr size_t kMillion = 1'000'000;
  Limits& limits = options.limits;
  serve.option_defaults()->group("Limits");
  AddChecked(serve, "--memory-budget", "SIZE",
             "For the whole server; by default what its container allows, or else 4GiB",
             Into(options.memory_budget, ParseBudget, "4GiB or 500MB"));
  serve
      .add_option("--threads", options.threads,
                  "For each kind of work; by default the cores that its container allows")
      ->type_name("N")
      ->check(CLI::Range(1, 1'024).description(""));
  for (const auto& [name, size, help] :
       {std::tuple("--max-message-size", &limits.message_bytes, "Of one request"),
        {"--max-upload-size", &limits.upload_bytes, "Of one map's files or chunks"}}) {
    AddChecked(serve, name, "SIZE", help, [into = size](const std::string& text) {
      *into = ParseBytes(text).value_or(0);
      return *into >= 1'024 && *into <= kMaxUploadBytes
                 ? absl::OkStatus()
                 : Invalid("{} is not a size from 1KiB to 1GiB", Quote(text));
    })->default_str(FormatBytes(*size));
  }
  for (const auto& [name, count, most, help] :
       {std::tuple("--max-nodes", &limits.nodes, kMaxNodes, "In one map"),
        {"--max-edges", &limits.edges, kMaxEdges, "In one map"},
        {"--max-maps", &limits.maps, kMillion, "That are not forks"},
        {"--max-forks", &limits.forks, kMillion, "Of all maps together"},
        {"--max-batch-items", &limits.batch_items, kMillion, "In a batch, or a list of places"},
        {"--max-streams", &limits.streams, kMillion, "Open gRPC streams"},
        {"--max-connections", &limits.connections, kMillion, "On each port"},
        {"--max-queue-depth", &limits.queue_depth, kMillion,
         "Calls of one kind that wait for a worker"}}) {
    serve.add_option(name, *count, help)
        ->type_name("N")
        ->check(CLI::Range(size_t{1}, most).description(""))
        ->capture_default_str();
  }
  AddTime(serve, "--idle-timeout", "Close a connection that has no call for this long",
          limits.idle);
  AddTime(serve, "--stall-timeout", "End a transfer that pauses for this long", limits.stall);
  AddTime(serve, "--max-connection-age", "Have clients reconnect after this long; 0 for never",
          limits.connection_age);
}

void AddVariables(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option->nonpositional() && option != command.get_help_ptr())
      option->envname(VariableOf(option->get_name()));
  }
}

}  // namespace

void AddStoreFlags(CLI::App& command, ServeOptions& options) {
  command.add_option("--data", options.data, "The folder for the store and compiled files")
      ->type_name("DIR")
      ->capture_default_str();
  command
      .add_option("--store", options.store,
                  "Keep the store in PostgreSQL instead: postgresql://...")
      ->type_name("URL");
  AddVariables(command);
}

void AddServeFlags(CLI::App& serve, ServeOptions& options) {
  AddWithDefault(serve, "--listen", "ADDR", "Where to serve gRPC; port 0 picks a free one",
                 "127.0.0.1:7070", Into(options.listen, Address::Parse, "127.0.0.1:7070"));
  AddWithDefault(serve, "--http", "ADDR",
                 "Where to serve the pages, the JSON gateway, metrics and health", "127.0.0.1:7071",
                 Into(options.http, Address::Parse, "127.0.0.1:7071"));
  AddStoreFlags(serve, options);
  serve
      .add_option("--map-prefix", options.map_prefixes,
                  "Hold only the maps whose names start with one of these")
      ->type_name("TEXT")
      ->delimiter(',');
  serve
      .add_option("--maps", options.maps,
                  "Serve this folder's map files, and follow changes to them")
      ->type_name("DIR");
  serve.add_flag("--demo", options.demo,
                 "Add the maps demo-level, demo-dungeon and demo-warehouse");
  serve.add_option("--log-level", options.log_level, "The least that is logged")
      ->type_name("LEVEL")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
      ->capture_default_str();
  serve.add_option("--log-format", options.log_format)
      ->type_name("")
      ->check(CLI::IsMember({"text", "json"}))
      ->capture_default_str();
  AddTime(serve, "--slow-call", "Log the calls that take this long", options.limits.slow_call);
  AddTime(serve, "--drain-delay", "On SIGTERM, be unready but go on serving for this long",
          options.drain_delay);
  AddTime(serve, "--drain-timeout", "Then give the calls under way this long",
          options.drain_timeout);
  AddAccessFlags(serve, options);
  AddLimitFlags(serve, options);
  AddVariables(serve);
}

}  // namespace signpost
