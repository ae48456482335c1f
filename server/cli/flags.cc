#include "server/cli/flags.h"

namespace signpost {
namespace {

// A bare small number is more likely a forgotten unit than a count of bytes.
std::optional<uint64_t> ParseBudget(const std::string& text) {
  const double bare = ParseNumber(text).value_or(0);
  return bare > 0 && bare < 1'024 ? std::nullopt : ParseBytes(text);
}

}  // namespace

void AddServeFlags(CLI::App& serve, ServeOptions& options) {
  const auto with_default = [&](const std::string& name, const std::string& type,
                                const std::string& help, const std::string& value,
                                const auto& read) {
    read(value).IgnoreError();
    return AddChecked(serve, name, type, help, read)->default_str(value);
  };
  with_default("--listen", "ADDR", "Where to serve gRPC; port 0 picks a free one", "127.0.0.1:7070",
               Into(options.listen, Address::Parse, "127.0.0.1:7070"))
      ->envname("SIGNPOST_LISTEN");
  with_default("--http", "ADDR",
               "Where to serve the JSON gateway, the picker page, metrics and health",
               "127.0.0.1:7071", Into(options.http, Address::Parse, "127.0.0.1:7071"))
      ->envname("SIGNPOST_HTTP");
  serve
      .add_flag("--http-read-only", options.http_read_only,
                "Refuse changes to maps on the HTTP port")
      ->envname("SIGNPOST_HTTP_READ_ONLY");
  serve
      .add_option("--allow-origin", options.allowed_origins,
                  "Let web pages from here call the gateway, such as https://wms.example")
      ->type_name("ORIGIN")
      ->delimiter(',')
      ->check([](const std::string& text) {
        return IsOrigin(text) ? ""
                              : "write it like https://wms.example:8443, without a path, or as *";
      })
      ->envname("SIGNPOST_ALLOW_ORIGIN");
  serve.add_option("--data", options.data, "The folder that keeps uploads; made if missing")
      ->type_name("DIR")
      ->capture_default_str()
      ->envname("SIGNPOST_DATA");
  serve
      .add_option("--maps", options.maps,
                  "Serve this folder's map files, and follow changes to them")
      ->type_name("DIR")
      ->envname("SIGNPOST_MAPS");
  serve
      .add_flag("--demo", options.demo, "Add the maps demo-level, demo-dungeon and demo-warehouse")
      ->envname("SIGNPOST_DEMO");
  with_default("--memory-budget", "SIZE",
               "For the whole server; what does not fit is skipped or refused", "4GiB",
               Into(options.memory_budget, ParseBudget, "4GiB or 500MB"))
      ->envname("SIGNPOST_MEMORY_BUDGET");
  serve.add_option("--log-level", options.log_level, "The least that is logged")
      ->type_name("LEVEL")
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
      ->capture_default_str()
      ->envname("SIGNPOST_LOG_LEVEL");
}

void AddFileFlags(CLI::App& command, ClientOptions& options) {
  GridRules& rules = options.rules.grid;
  TableRules& table = options.rules.table;
  command
      .add_option("FILE", options.files,
                  "Native JSON; a grid; DIMACS .gr [.co]; LIF; tables of nodes and edges; or "
                  "a\nwarehouse layout [with its bin list]")
      ->type_name("")
      ->required();
  AddChecked(command, "--neighbors", "4|8", "Grids: steps to 4 or 8 neighbours (default 8)",
             [&](const std::string& text) { return rules.ParseNeighbors(text); });
  AddChecked(command, "--corner-cutting", "RULE", "Grids: never (default), one-side or always",
             [&](const std::string& text) { return rules.ParseCornerCutting(text); });
  AddChecked(command, "--legend", "TEXT", "Grids: terrain costs and walls, such as \"~=3 X=wall\"",
             [&](const std::string& text) { return rules.ParseLegend(text); })
      ->multi_option_policy(CLI::MultiOptionPolicy::Join)
      ->delimiter('\0');
  AddColumnFlag(command, "source=From", options);
  AddChecked(command, "--direction", "WAY", "Tables: one-way or two-way, for rows that do not say",
             [&](const std::string& text) { return table.ParseDirection(text); });
  AddChecked(command, "--coordinates", "KIND", "Tables: whether x and y are plane or degrees",
             [&](const std::string& text) { return table.ParseCoordinates(text); });
  AddChecked(command, "--decimal", "MARK", "Tables: point or comma",
             [&](const std::string& text) { return table.ParseDecimal(text); });
}

void AddColumnFlag(CLI::App& command, const std::string& example, ClientOptions& options) {
  AddChecked(command, "--column", "ROLE=TITLE", "Tables: which column is which, such as " + example,
             [&options](const std::string& text) { return options.rules.table.ParseColumn(text); })
      ->trigger_on_parse();
}

}  // namespace signpost
