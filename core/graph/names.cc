#include "core/graph/names.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

// A suggestion is a courtesy, and not worth holding a query thread or a compile for long.
constexpr size_t kMaxCompared = 5'000;
constexpr size_t kMaxSuggestible = 4'000'000;
constexpr size_t kMaxSuggestibleLength = 32;

bool IsSeparator(char c) { return static_cast<unsigned char>(c) < 0x80 && !absl::ascii_isalnum(c); }

// "A-01-03" as "a0103".
std::string Squashed(std::string_view name) {
  std::string key = Lower(WithPlainSeparators(name));
  std::erase_if(key, IsSeparator);
  return key;
}

// "A-01-03" as " a 1 3".
std::string Unpadded(std::string_view name) {
  std::string key;
  char last = ' ';
  for (const char c : Lower(WithPlainSeparators(name))) {
    const bool starts_part =
        IsSeparator(last) || absl::ascii_isdigit(c) != absl::ascii_isdigit(last);
    last = c;
    if (IsSeparator(c)) continue;
    if (starts_part) key += ' ';
    if (key.ends_with(" 0")) key.pop_back();
    key += c;
  }
  return key;
}

// Where in Squashed(name) a separator stood between two digits, or between two letters.
std::vector<size_t> CutsIn(std::string_view name) {
  std::vector<size_t> cuts;
  std::string kept;
  bool after_separator = false;
  for (const char c : WithPlainSeparators(name)) {
    if (!IsSeparator(c)) {
      if (after_separator && !kept.empty() &&
          absl::ascii_isdigit(c) == absl::ascii_isdigit(kept.back()))
        cuts.push_back(kept.size());
      kept += c;
    }
    after_separator = IsSeparator(c);
  }
  return cuts;
}

// A separator may be missing but not elsewhere, since "A-1-11" is not "A-11-1".
bool AreAlike(std::string_view typed, std::string_view name) {
  if (Squashed(typed) == Squashed(name)) return std::ranges::includes(CutsIn(name), CutsIn(typed));
  return std::ranges::all_of(name, absl::ascii_isdigit) && Unpadded(typed) == Unpadded(name) &&
         name.ends_with(Squashed(typed));
}

// The length of the separator beyond ASCII that starts `text`, or 0 if none does.
size_t WideSeparatorLength(std::string_view text) {
  if (text.starts_with("\u00A0")) return 2;
  const std::string_view three = text.substr(0, 3);
  const bool is_space_or_dash = three >= "\u2000" && three <= "\u2015";
  return is_space_or_dash || three == "\u202F" || three == "\u2212" || three == "\uFEFF" ? 3 : 0;
}

uint64_t HighHash(std::string_view key) { return std::hash<std::string_view>()(key) << 32; }

}  // namespace

std::string WithPlainSeparators(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const bool is_ascii = static_cast<unsigned char>(text.front()) < 0x80;
    const size_t wide = is_ascii ? 0 : WideSeparatorLength(text);
    plain += wide > 0 ? ' ' : text.front();
    text.remove_prefix(std::max<size_t>(wide, 1));
  }
  return plain;
}

bool Names::Add(std::string_view name, NodeIndex node, bool share) {
  const bool added = firsts_.emplace(name, texts_.size()).second;
  if (!added && !(share && texts_.back() == name)) return false;
  texts_.push_back(name);
  nodes_.push_back(node);
  return true;
}

void Names::PrepareSuggestions() {
  if (texts_.size() > kMaxSuggestible) return;
  loose_.reserve(2 * texts_.size());
  for (uint32_t entry = 0; entry < texts_.size(); ++entry) {
    loose_.push_back(HighHash(Squashed(texts_[entry])) | entry);
    loose_.push_back(HighHash(Unpadded(texts_[entry])) | entry);
  }
  std::ranges::sort(loose_);
}

std::span<const NodeIndex> Names::Find(std::string_view name) const {
  const auto found = firsts_.find(name);
  if (found == firsts_.end()) return {};
  size_t end = found->second + 1;
  while (any_shared() && end < texts_.size() && texts_[end] == name) ++end;
  return std::span(nodes_).subspan(found->second, end - found->second);
}

std::string_view Names::FindAlike(std::string_view typed) const {
  if (typed.size() > kMaxTextBytes) return {};
  std::string_view found;
  for (const std::string& key : {Squashed(typed), Unpadded(typed)}) {
    for (const uint64_t entry : LooseEntries(key)) {
      const std::string_view name = texts_[static_cast<uint32_t>(entry)];
      if (name == found || !AreAlike(typed, name)) continue;
      if (!found.empty()) return {};
      found = name;
    }
  }
  return found;
}

std::string_view Names::Suggest(std::string_view typed) const {
  if (texts_.empty() || typed.size() > kMaxTextBytes) return {};
  const std::string squashed = Squashed(typed);
  for (const std::string& key : {Unpadded(typed), squashed}) {
    if (const std::string_view name = FindLoosely(key); !name.empty()) return name;
  }
  if (const std::string_view name = FindOneSlipAway(squashed);
      !name.empty() || texts_.size() > kMaxCompared)
    return name;
  SpellingHint hint(typed);
  for (const std::string_view name : texts_) hint.Consider(name);
  return hint.best().empty() ? std::string_view() : firsts_.find(hint.best())->first;
}

std::span<const uint64_t> Names::LooseEntries(std::string_view key) const {
  if (key.empty()) return {};
  const auto found = std::ranges::equal_range(loose_, HighHash(key) >> 32, {},
                                              [](uint64_t entry) { return entry >> 32; });
  return {found.begin(), found.end()};
}

std::string_view Names::FindLoosely(std::string_view key) const {
  for (const uint64_t entry : LooseEntries(key)) {
    const std::string_view name = texts_[static_cast<uint32_t>(entry)];
    if (Squashed(name) == key || Unpadded(name) == key) return name;
  }
  return {};
}

// Tries each single slip in `key`, from the end, since a slip there leaves the most of what was
// typed standing.
std::string_view Names::FindOneSlipAway(const std::string& key) const {
  if (key.size() < 3 || key.size() > kMaxSuggestibleLength) return {};
  std::string_view found;
  const auto consider = [&](const std::string& other) {
    if (found.empty()) found = FindLoosely(other);
  };
  for (size_t place = key.size() + 1; found.empty() && place-- > 0;) {
    std::string swapped = key;
    if (place + 1 < key.size()) std::swap(swapped[place], swapped[place + 1]);
    consider(swapped);
    for (const char c : std::string_view("0123456789abcdefghijklmnopqrstuvwxyz")) {
      consider(std::string(key).replace(place, 1, 1, c));
      consider(std::string(key).insert(place, 1, c));
    }
    consider(std::string(key).erase(place, 1));
  }
  return found;
}

size_t Names::bytes() const {
  return texts_.capacity() * sizeof(std::string_view) + nodes_.capacity() * sizeof(NodeIndex) +
         firsts_.capacity() * 25 + loose_.capacity() * sizeof(uint64_t);
}

}  // namespace signpost
