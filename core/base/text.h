// Helpers for reading and showing users' text. None depends on the locale, and all are thread-safe.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace signpost {

// The length of the UTF-8 character that starts `text`, or 0 if none does.
size_t Utf8Length(std::string_view text);
bool IsUtf8(std::string_view text);

// `text` with control characters and broken UTF-8 escaped: safe for a log line or a terminal.
std::string Printable(std::string_view text);
// Returns Printable(text) in quotes, and cut short if it is long, to name a value in an error.
std::string Quote(std::string_view text);
// Returns Printable(text) as a JSON string literal.
std::string QuoteForJson(std::string_view text);

// `text` without the spaces, tabs and line ends around it. Unlike absl::StripAsciiWhitespace, this
// keeps vertical tabs and form feeds, which may be part of a name and so of a map's hash.
std::string_view Trim(std::string_view text);
// `text` with its ASCII letters in lower case.
std::string Lower(std::string_view text);
// Lower case without `_`, `-` and spaces, so that one_way, oneWay and "One way" are one word.
std::string FoldKeyword(std::string_view text);
// Replaces `words` with views of the pieces of `text` between runs of `separators`. To keep the
// list small, the 100,000th word holds all the rest of the text.
void SplitWords(std::string_view text, std::string_view separators,
                std::vector<std::string_view>& words);
// Like the overload above, but returns a new list.
std::vector<std::string_view> SplitWords(std::string_view text, std::string_view separators);
// Whether `word` is one of the words of `list`, which are parted by spaces.
bool IsWordOf(std::string_view word, std::string_view list);

// The parsers return nullopt unless the whole of `text` is one value.
std::optional<int64_t> ParseInteger(std::string_view text);
std::optional<double> ParseNumber(std::string_view text);
// Reads sizes such as "4GiB", "1.5 GB" and "1000".
std::optional<uint64_t> ParseBytes(std::string_view text);

// Formats a size, such as "512 B" or "1.5 GiB".
std::string FormatBytes(uint64_t bytes);
// Formats a number with commas, such as "28,178".
std::string FormatCount(uint64_t count);
// Formats a number with its noun, such as "1 node" or "28,178 nodes".
std::string Count(uint64_t count, std::string_view noun);

// Returns `; did you mean "x"?` to end an error with, or an empty string if `guess` is empty.
std::string DidYouMean(std::string_view guess);

// Finds the candidate that a mistyped word most likely meant. Call Consider() with each candidate,
// and then read best() or Suffix(). Not thread-safe.
class SpellingHint {
 public:
  explicit SpellingHint(std::string_view typed);

  void Consider(std::string_view candidate);
  // Returns the closest candidate so far, or an empty string if none is close.
  const std::string& best() const { return best_; }

  std::string Suffix() const { return DidYouMean(best_); }

 private:
  std::string typed_;
  std::string best_;
  size_t best_distance_;
};

// DidYouMean() for the one of `candidates` that `typed` most likely meant.
template <class Candidates, class TextOf = std::identity>
std::string HintAmong(std::string_view typed, const Candidates& candidates, TextOf text_of = {}) {
  SpellingHint hint(typed);
  for (const auto& candidate : candidates) hint.Consider(std::invoke(text_of, candidate));
  return hint.Suffix();
}

}  // namespace signpost
