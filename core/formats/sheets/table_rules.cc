#include "core/formats/sheets/table_rules.h"

#include "core/base/text.h"

namespace signpost {
namespace {

template <class Enum>
absl::Status ParseEither(std::string_view text, std::string_view first, std::string_view second,
                         Enum& value) {
  const std::string word = FoldKeyword(text);
  if (word != FoldKeyword(first) && word != FoldKeyword(second))
    return Invalid("{} is neither {} nor {}", Quote(text), first, second);
  value = static_cast<Enum>(word == FoldKeyword(first) ? 1 : 2);
  return absl::OkStatus();
}

}  // namespace

absl::Status TableRules::ParseColumn(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos || !IsUtf8(text))
    return Invalid("cannot read {}; write a role and a title, like source=From", Quote(text));
  columns[Lower(Trim(text.substr(0, equals)))] = Trim(text.substr(equals + 1));
  return absl::OkStatus();
}

absl::Status TableRules::ParseDirection(std::string_view text) {
  return ParseEither(text, "one-way", "two-way", direction);
}

absl::Status TableRules::ParseCoordinates(std::string_view text) {
  return ParseEither(text, "plane", "degrees", coordinates);
}

absl::Status TableRules::ParseDecimal(std::string_view text) {
  return ParseEither(text, "point", "comma", decimal);
}

absl::Status TableRules::ParseHiddenRows(std::string_view text) {
  return ParseEither(text, "skip", "read", hidden_rows);
}

absl::Status TableRules::ParseNonRackBins(std::string_view text) {
  int choice = 0;
  SP_RETURN_IF_ERROR(ParseEither(text, "skip", "refuse", choice));
  skip_non_rack_bins = choice == 1;
  return absl::OkStatus();
}

}  // namespace signpost
