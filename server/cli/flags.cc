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
               "Where to serve the viewer, the picker page, the JSON gateway, metrics and health",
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
  command
      .add_option("FILE", options.files,
                  "The map's files, in any of the formats of docs/formats.md")
      ->type_name("")
      ->required();
  constexpr std::array<std::array<const char*, 4>, 15> kRules = {{
      {"Grids", "neighbors", "4|8", "Steps to 4 or 8 neighbours (default 8)"},
      {"Grids", "corner-cutting", "RULE", "never (default), one-side or always"},
      {"Grids", "legend", "TEXT", "Terrain costs and walls, such as \"~=3 X=wall\""},
      {"Grids", "coarsen", "K", "Make one cell of each K by K tiles"},
      {"Grids", "threshold", "MEAN", "The least mean value of an open cell's tiles (default 0.5)"},
      {"Grids", "tile-values", "TEXT",
       "Values other than 1 for open and 0 for a wall, such as \"T=0.4\""},
      {"Grids", "waypoints", "WIDTH",
       "Serve waypoints at the corners, for an agent this many cells wide"},
      {"Linking", "link", "RADIUS",
       "Link the nodes this near that see each other (80 with a mesh)"},
      {"Linking", "max-slope", "DEGREES", "But none steeper than this"},
      {"Linking", "eye-height", "H", "Cast the rays this far above the nodes"},
      {"Linking", "tile-size", "SIZE", "Of a grid that blocks sight (default 1)"},
      {"Linking", "up-axis", "x|y|z", "Which way is up"},
      {"Tables", "direction", "WAY", "one-way or two-way, for rows that do not say"},
      {"Tables", "coordinates", "KIND", "Whether x and y are plane or degrees"},
      {"Tables", "decimal", "MARK", "point or comma"},
  }};
  for (const auto& [group, name, type, help] : kRules) {
    const auto read = [&options, rule = name](const std::string& text) {
      return options.rules.Parse(rule, text);
    };
    AddChecked(command, std::string("--") + name, type, help, read)
        ->trigger_on_parse()
        ->group(group);
  }
  AddColumnFlag(command, "source=From", options);
}

void AddColumnFlag(CLI::App& command, const std::string& example, ClientOptions& options) {
  AddChecked(command, "--column", "ROLE=TITLE", "Which column is which, such as " + example,
             [&options](const std::string& text) { return options.rules.table.ParseColumn(text); })
      ->trigger_on_parse()
      ->group("Tables");
}

}  // namespace signpost
