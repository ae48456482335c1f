#include "server/cli/flags.h"

namespace signpost {
namespace {

struct RuleFlag {
  const char* group;
  const char* name;
  const char* type;
  const char* help;
};

void AddRuleFlag(CLI::App& command, const RuleFlag& flag, ClientOptions& options) {
  const auto read = [&options, rule = flag.name](const std::string& text) {
    return options.rules.Parse(rule, text);
  };
  AddChecked(command, std::string("--") + flag.name, flag.type, flag.help, read)
      ->trigger_on_parse()
      ->group(flag.group);
}

}  // namespace

void AddConnectionFlags(CLI::App& command, ClientOptions& options) {
  for (const auto& [name, value, type, help] :
       {std::tuple("--server", &options.server, "ADDR", "The server's gRPC address"),
        {"--token-file", &options.token_file, "FILE", "Send its token; or set SIGNPOST_TOKEN"},
        {"--ca-file", &options.ca_file, "FILE", "Use TLS, and trust this authority"},
        {"--cert-file", &options.cert_file, "FILE", "Use TLS, with this client certificate"},
        {"--key-file", &options.key_file, "FILE", "and its key"}}) {
    // Not by envname(): CLI11 would apply it for every command, over the flag of the one that is
    // run.
    if (const char* given = std::getenv(VariableOf(name).c_str())) *value = given;
    command.add_option(name, *value, help)
        ->type_name(type)
        ->group("Connection (also as SIGNPOST_SERVER and so on)");
  }
  command.get_option("--server")->capture_default_str();
  const char* tls = std::getenv("SIGNPOST_TLS");
  options.tls = tls != nullptr && (Lower(tls) == "true" || Lower(tls) == "1");
  command.add_flag("--tls", options.tls, "Use TLS, and trust the system's authorities")
      ->group(command.get_option("--server")->get_group());
}

void AddFileFlags(CLI::App& command, ClientOptions& options) {
  command
      .add_option("FILE", options.files,
                  "The map's files, in any of the formats of docs/formats.md")
      ->type_name("")
      ->required();
  constexpr std::array<RuleFlag, 16> kRules = {{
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
      {"Tables", "non-rack-bins", "WHAT", "refuse (default) or skip a bin list's rows in no rack"},
  }};
  for (const RuleFlag& flag : kRules) AddRuleFlag(command, flag, options);
  AddTableFlags(command, "source=From", options);
  command.add_flag("--case-sensitive", options.rules.case_sensitive,
                   "Tags and names that differ only in letter case are meant to differ");
}

void AddTableFlags(CLI::App& command, const std::string& example, ClientOptions& options) {
  const std::string column_help = "Which column is which, such as " + example;
  for (const RuleFlag& flag : std::initializer_list<RuleFlag>{
           {"Tables", "column", "ROLE=TITLE", column_help.c_str()},
           {"Tables", "sheet", "NAME", "Read this sheet of a workbook; give it once for each"},
           {"Tables", "hidden-rows", "WHAT", "skip or read a workbook's hidden rows"},
           {"Options", "encoding", "NAME", "Of text that is not UTF-8, such as windows-1252"}})
    AddRuleFlag(command, flag, options);
}

}  // namespace signpost
