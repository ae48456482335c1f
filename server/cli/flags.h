// Declaring flags, and the larger groups of them.
#pragma once

#include <CLI/CLI.hpp>

#include "core/base/text.h"
#include "server/cli/options.h"

namespace signpost {

// A flag whose text `read` takes in, or refuses with the reason.
inline CLI::Option* AddChecked(CLI::App& app, const std::string& name, const std::string& type,
                               const std::string& help,
                               const std::function<absl::Status(const std::string&)>& read) {
  const auto take = [=](const std::string& text) {
    if (const absl::Status status = read(text); !status.ok())
      throw CLI::ValidationError(name, MessageOf(status));
  };
  return app.add_option_function<std::string>(name, take, help)->type_name(type);
}

template <class T>
auto Into(T& target, auto parse, std::string example) {
  return [&target, parse, example = std::move(example)](const std::string& text) {
    const auto value = parse(text);
    if (!value) return Invalid("cannot read {}; write it like {}", Quote(text), example);
    target = *value;  // NOLINT(bugprone-optional-value-conversion): only some targets are optional.
    return absl::OkStatus();
  };
}

// "--max-maps" as "SIGNPOST_MAX_MAPS".
inline std::string VariableOf(std::string flag) {
  for (char& c : flag) c = c == '-' ? '_' : static_cast<char>(std::toupper(c));
  return "SIGNPOST" + flag.substr(1);
}

// Each also has its environment variable.
void AddServeFlags(CLI::App& serve, ServeOptions& options);
void AddStoreFlags(CLI::App& command, ServeOptions& options);
void AddConnectionFlags(CLI::App& command, ClientOptions& options);
// A map's files, and how to read them.
void AddFileFlags(CLI::App& command, ClientOptions& options);
void AddTableFlags(CLI::App& command, const std::string& example, ClientOptions& options);

}  // namespace signpost
