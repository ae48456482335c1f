#include "core/graph/names.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

// A suggestion is a courtesy, and not worth holding a query thread or a compile for long.
constexpr size_t kMostCompared = 5'000;
constexpr size_t kMostSuggestible = 4'000'000;
constexpr size_t kLongestSuggestible = 32;

bool IsSeparator(char c) { return static_cast<unsigned char>(c) < 0x80 && !IsLetterOrDigit(c); }

// "A-01-03" as "a0103".
std::string Squashed(std::string_view name) {
  std::string key = Lower(name);
  std::erase_if(key, IsSeparator);
  return key;
}

// "A-01-03" as " a 1 3".
std::string Unpadded(std::string_view name) {
  std::string key;
  char last = ' ';
  for (const char c : Lower(name)) {
    const bool starts_part = IsSeparator(last) || IsDigit(c) != IsDigit(last);
    last = c;
    if (IsSeparator(c)) continue;
    if (starts_part) key += ' ';
    if (key.ends_with(" 0")) key.pop_back();
    key += c;
  }
  return key;
}

uint64_t HighHash(std::string_view key) { return std::hash<std::string_view>()(key) << 32; }

}  // namespace

bool Names::Add(std::string_view name, NodeIndex node, bool share) {
  const bool added = firsts_.emplace(name, texts_.size()).second;
  if (!added && !(share && texts_.back() == name)) return false;
  texts_.push_back(name);
  nodes_.push_back(node);
  return true;
}

void Names::PrepareSuggestions() {
  if (texts_.size() > kMostSuggestible) return;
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

std::string_view Names::Suggest(std::string_view typed) const {
  if (texts_.empty() || typed.size() > kMaxTextBytes) return {};
  const std::string squashed = Squashed(typed);
  for (const std::string& key : {Unpadded(typed), squashed}) {
    if (const std::string_view name = FindLoosely(key); !name.empty()) return name;
  }
  if (const std::string_view name = FindOneSlipAway(squashed);
      !name.empty() || texts_.size() > kMostCompared)
    return name;
  SpellingHint hint(typed);
  for (const std::string_view name : texts_) hint.Consider(name);
  return hint.best().empty() ? std::string_view() : firsts_.find(hint.best())->first;
}

std::string_view Names::FindLoosely(std::string_view key) const {
  const uint64_t hash = HighHash(key);
  for (auto next = std::ranges::lower_bound(loose_, hash);
       !key.empty() && next != loose_.end() && (*next ^ hash) <= UINT32_MAX; ++next) {
    const std::string_view name = texts_[static_cast<uint32_t>(*next)];
    if (Squashed(name) == key || Unpadded(name) == key) return name;
  }
  return {};
}

// From the end, since a slip there leaves the most of what was typed standing.
std::string_view Names::FindOneSlipAway(const std::string& key) const {
  if (key.size() < 3 || key.size() > kLongestSuggestible) return {};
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
