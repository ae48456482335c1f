// How a command declares and reads its flags.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/formats/map_files.h"
#include "server/app/server.h"

namespace signpost {

// The flags of the one command that is being run. The command binds each flag to a variable of its
// own, calls Parse(), and then uses the variables. A name without dashes is a positional argument.
class Flags {
 public:
  // Takes in a flag's text, or refuses it with the reason.
  using Reader = std::function<absl::Status(const std::string&)>;

  Flags(CLI::App& command, std::span<char*> arguments) : command_(command), arguments_(arguments) {}

  // Binds a flag to `value`. `type` stands for the value in the help, as N does in "--count N".
  template <class T>
  CLI::Option* Add(const std::string& name, const char* type, T& value, const std::string& help) {
    return command_.add_option(name, value, help)->type_name(type);
  }
  CLI::Option* AddSwitch(const std::string& name, bool& value, const std::string& help) {
    return command_.add_flag(name, value, help);
  }
  // Declares a flag whose text is given to `read`. An error from `read` counts as wrong usage.
  CLI::Option* AddChecked(const std::string& name, const char* type, const std::string& help,
                          const Reader& read);

  // The flags that are added next are listed under this heading.
  void StartGroup(const std::string& heading) { command_.option_defaults()->group(heading); }
  void SetFooter(const std::string& text) { command_.footer(text); }
  // Lets each flag of the group be given as a variable too: --max-maps as SIGNPOST_MAX_MAPS.
  void AllowVariables(const std::string& group);

  // Throws CLI::ParseError for wrong usage and for --help, which main() then prints.
  void Parse();

 private:
  CLI::App& command_;
  std::span<char*> arguments_;
};

// The heading of the flags that are in no other group.
inline constexpr const char* kMainGroup = "Options";

// A Reader that stores what `parse` makes of the text. `example` is shown if that is nullopt.
template <class T>
Flags::Reader Into(T& target, auto parse, const char* example) {
  return [&target, parse, example](const std::string& text) {
    const auto value = parse(text);
    if (!value) return Invalid("cannot read {}; write it like {}", Quote(text), example);
    target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional.
    return absl::OkStatus();
  };
}

// Returns a check that a flag's value is from `least` to `most`. It adds nothing to the help.
template <class T>
CLI::Validator Between(T least, T most) {
  return CLI::Range(least, most).description("");
}

// Reads "x,y" and "x,y,z".
std::optional<Position> ParsePosition(std::string_view text);
// Reads "90", "500ms", "90s", "30m", "2h" and "1d".
std::optional<double> ParseSeconds(std::string_view text);
// Turns "a-star" into "A_STAR".
std::string UpperSnakeCase(std::string word);

// Declares --data and --store, which serve, backup and restore share.
void AddStoreFlags(Flags& flags, StoreOptions& options);
// Declares the arguments that name a map's files, and the flags that say how to read them.
void AddFileFlags(Flags& flags, std::vector<std::string>& files, ReadRules& rules);
// Declares the flags of AddFileFlags() that also apply to a pick list. `example` is a value of
// --column, for the help.
void AddSheetFlags(Flags& flags, const std::string& example, ReadRules& rules);

}  // namespace signpost
