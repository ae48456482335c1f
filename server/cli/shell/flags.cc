#include "server/cli/shell/flags.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

namespace signpost {
namespace {

struct RuleFlag {
  const char* group;
  const char* name;
  const char* type;
  const char* help;
};

void AddRuleFlag(Flags& flags, const RuleFlag& flag, ReadRules& rules) {
  const auto read = [&rules, rule = flag.name](const std::string& text) {
    return rules.Parse(rule, text);
  };
  flags.AddChecked(std::string("--") + flag.name, flag.type, flag.help, read)
      ->trigger_on_parse()
      ->group(flag.group);
}

}  // namespace

CLI::Option* Flags::AddChecked(const std::string& name, const char* type, const std::string& help,
                               const Reader& read) {
  const auto take = [=](const std::string& text) {
    if (const absl::Status status = read(text); !status.ok())
      throw CLI::ValidationError(name, MessageOf(status));
  };
  return command_.add_option_function<std::string>(name, take, help)->type_name(type);
}

void Flags::AllowVariables(const std::string& group) {
  for (CLI::Option* flag : command_.get_options()) {
    if (flag->get_group() == group && flag->nonpositional() && flag != command_.get_help_ptr())
      flag->envname("SIGNPOST" + UpperSnakeCase(flag->get_name().substr(1)));
  }
}

void Flags::Parse() {
  command_.get_parent()->parse(static_cast<int>(arguments_.size()), arguments_.data());
  // CLI11 2.4 passes over a variable whose value fails a check, where a flag would be refused.
  for (CLI::Option* flag : command_.get_options()) {
    const char* value = std::getenv(flag->get_envname().c_str());
    if (flag->empty() && value != nullptr && *value != '\0')
      flag->add_result(value)->run_callback();
  }
}

std::optional<Position> ParsePosition(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  std::vector<std::string_view> parts;
  SplitWords(text, ",", parts);
  if (parts.size() < 2 || parts.size() > 3 ||
      std::ranges::count(text, ',') + 1 != std::ssize(parts))
    return std::nullopt;
  parts.resize(3, "0");
  const std::optional<double> x = ParseNumber(Trim(parts[0]));
  const std::optional<double> y = ParseNumber(Trim(parts[1]));
  const std::optional<double> z = ParseNumber(Trim(parts[2]));
  if (!x || !y || !z) return std::nullopt;
  return Position{*x, *y, *z};
}

std::optional<double> ParseSeconds(std::string_view text) {
  double unit = 1;
  for (const auto& [suffix, seconds] : {std::pair<std::string_view, double>("ms", 1e-3),
                                        {"s", 1},
                                        {"m", 60},
                                        {"h", 3'600},
                                        {"d", 86'400}}) {
    if (!text.ends_with(suffix)) continue;
    unit = seconds;
    text.remove_suffix(suffix.size());
    break;
  }
  const std::optional<double> number = ParseNumber(text);
  if (!number || !(*number > 0 && *number < 1e9)) return std::nullopt;
  return *number * unit;
}

std::string UpperSnakeCase(std::string word) {
  std::ranges::replace(word, '-', '_');
  return absl::AsciiStrToUpper(word);
}

void AddStoreFlags(Flags& flags, StoreOptions& options) {
  flags.Add("--data", "DIR", options.data_folder, "The folder for the store and compiled files")
      ->capture_default_str();
  flags.Add("--store", "URL", options.url,
            "Keep the store in PostgreSQL instead: postgresql://...");
}

void AddFileFlags(Flags& flags, std::vector<std::string>& files, ReadRules& rules) {
  flags.Add("FILE", "", files, "The map's files, in any of the formats of docs/formats.md")
      ->required();
  constexpr auto kRules = std::to_array<RuleFlag>({
      {"Grids", "neighbors", "4|8", "Steps to 4 or 8 neighbours (default 8)"},
      {"Grids", "corner-cutting", "RULE", "never (default), one-side or always"},
      {"Grids", "legend", "TEXT", "Terrain costs and walls, such as \"~=3 X=wall\""},
      {"Grids", "numbers", "WHAT", "Whether bare numbers are tiles, costs or a matrix"},
      {"Grids", "wall-values", "LIST",
       "The numbers or tile ids that are walls, such as 1,5-9, or none"},
      {"Grids", "wall-layer", "NAME",
       "A layer of a Tiled map that is all walls; give it once for each"},
      {"Grids", "coarsen", "K", "Make one cell of each K by K tiles"},
      {"Grids", "threshold", "MEAN", "The least mean value of an open cell's tiles (default 0.5)"},
      {"Grids", "tile-values", "TEXT",
       "Values other than 1 for open and 0 for a wall, such as \"T=0.4\""},
      {"Grids", "waypoints", "WIDTH",
       "Serve waypoints at the corners, for an agent this many cells wide"},
      {"Surfaces", "agent-radius", "R",
       "Keep this far from walls (0.6 for a level, and otherwise 0)"},
      {"Surfaces", "agent-height", "H", "The headroom that a level must have (default 2)"},
      {"Surfaces", "max-climb", "C", "The highest step, for links too (default 0.9)"},
      {"Surfaces", "max-slope", "DEGREES",
       "The steepest ground (default 45), or the steepest link"},
      {"Surfaces", "up-axis", "x|y|z", "Which way is up"},
      {"Linking", "link", "RADIUS",
       "Link the nodes this near that see each other (80 with a mesh)"},
      {"Linking", "eye-height", "H", "Cast the rays this far above the nodes"},
      {"Linking", "tile-size", "SIZE", "Of a grid that blocks sight (default 1)"},
      {"Tables", "direction", "WAY", "one-way or two-way, for rows that do not say"},
      {"Tables", "coordinates", "KIND", "Whether x and y are plane or degrees"},
      {"Tables", "non-rack-bins", "WHAT", "refuse (default) or skip a bin list's rows in no rack"},
  });
  for (const RuleFlag& flag : kRules) AddRuleFlag(flags, flag, rules);
  flags
      .AddSwitch("--surface", rules.net.surface,
                 "Make a surface of the grid, or bake the mesh beside the nodes")
      ->group("Surfaces");
  flags
      .AddSwitch("--navmesh", rules.net.navmesh,
                 "The mesh's faces are the walkable polygons, as they are")
      ->group("Surfaces");
  flags
      .AddSwitch("--sight-only", rules.net.sight_only,
                 "Link over pits and ledges too, as for fliers")
      ->group("Linking");
  AddSheetFlags(flags, "source=From", rules);
  flags.AddSwitch("--case-sensitive", rules.case_sensitive,
                  "Tags and names that differ only in letter case are meant to differ");
}

void AddSheetFlags(Flags& flags, const std::string& example, ReadRules& rules) {
  const std::string column_help = "Which column is which, such as " + example;
  for (const RuleFlag& flag : std::initializer_list<RuleFlag>{
           {"Tables", "column", "ROLE=TITLE", column_help.c_str()},
           {"Tables", "sheet", "NAME", "Read this sheet of a workbook; give it once for each"},
           {"Tables", "decimal", "MARK", "point or comma"},
           {"Tables", "hidden-rows", "WHAT", "skip or read a workbook's hidden rows"},
           {kMainGroup, "encoding", "NAME", "Of text that is not UTF-8, such as windows-1252"}})
    AddRuleFlag(flags, flag, rules);
}

}  // namespace signpost
