#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <clocale>
#include <cwctype>

#include "core/base/text.h"
#include "core/build/steps.h"

namespace signpost {
namespace {

// Lower case in every alphabet; or only in ASCII, on a system without the C.UTF-8 locale. A
// no-break space becomes the plain one that it looks like.
std::u32string FoldLetterCase(std::string_view text) {
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  std::u32string folded;
  folded.reserve(text.size());
  while (!text.empty()) {
    const size_t length = std::max<size_t>(Utf8Length(text), 1);
    wint_t letter = static_cast<uint8_t>(text[0]) & (length == 1 ? 0xFF : 0x7F >> length);
    for (const char more : text.substr(1, length - 1)) letter = letter << 6 | (more & 0x3F);
    if (letter == U'\u00A0' || letter == U'\u202F') letter = ' ';
    folded += static_cast<char32_t>(kUnicode != nullptr ? towlower_l(letter, kUnicode)
                                                        : std::towlower(letter));
    text.remove_prefix(length);
  }
  return folded;
}

// The first spelling of each text. It holds views, not copies.
class FirstSpellings {
 public:
  // Returns an earlier spelling that differs from `text` only in letter case, if there is one.
  std::optional<std::string_view> Add(std::string_view text) {
    const std::string_view first = *firsts_.insert(text).first;
    return first == text ? std::nullopt : std::optional(first);
  }

 private:
  struct Hash {
    size_t operator()(std::string_view text) const {
      return std::hash<std::u32string>()(FoldLetterCase(text));
    }
  };
  struct Equal {
    bool operator()(std::string_view a, std::string_view b) const {
      return a == b || FoldLetterCase(a) == FoldLetterCase(b);
    }
  };

  absl::flat_hash_set<std::string_view, Hash, Equal> firsts_;
};

absl::Status CaseClash(std::string_view noun, std::string_view first, std::string_view second) {
  return Invalid(
      "the {} {} and {} differ only in {}; spell them alike, or pass --case-sensitive if "
      "they are meant to differ",
      noun, Quote(first), Quote(second),
      std::ranges::count(first, ' ') == std::ranges::count(second, ' ') ? "letter case"
                                                                        : "a no-break space");
}

// A profile or an edit that selects by one spelling would miss what has the other.
absl::Status CheckCaseOfTags(const MapSpec& spec) {
  FirstSpellings spellings;
  const auto check = [&](std::string_view tag) {
    const std::optional<std::string_view> first = spellings.Add(tag);
    return first ? CaseClash("tags", *first, tag) : absl::OkStatus();
  };
  for (size_t ordinal = 0; ordinal < spec.parts.profiles.size(); ++ordinal) {
    const Profile& profile = spec.parts.profiles[ordinal];
    absl::Status status;
    for (const std::string& tag : profile.avoid_tags) status.Update(check(tag));
    for (const auto& [tag, factor] : profile.tag_factors) status.Update(check(tag));
    SP_RETURN_IF_ERROR(At(spec.Where("profiles", ordinal, 0), status));
  }
  const auto check_note = [&](uint32_t index, std::string_view list, size_t ordinal,
                              uint32_t line) {
    const Note& note = spec.notes[index];
    absl::Status status;
    for (const std::string& tag : note.tags) status.Update(check(tag));
    if (status.ok()) return status;
    const std::string name = note.name.empty() ? "" : fmt::format(" ({})", Quote(note.name));
    return At(spec.Where(list, ordinal, line) + name, status);
  };
  for (const MapSpec::Node& node : spec.nodes)
    SP_RETURN_IF_ERROR(check_note(node.note, "nodes", node.ordinal, node.line));
  for (const size_t ordinal : spec.edges.keys())
    SP_RETURN_IF_ERROR(
        check_note(spec.edges[ordinal].note, "edges", ordinal, spec.edges[ordinal].line));
  return absl::OkStatus();
}

// Where a name is all that tells a node from another, a second spelling splits it in two.
absl::Status CheckCaseOfNodeNames(const MapSpec& spec, const Graph& graph) {
  FirstSpellings spellings;
  for (const MapSpec::Node& node : spec.nodes) {
    const std::string& name = spec.notes[node.note].name;
    if (name.empty() || (node.has_own_id && !spec.end_name_indexes.contains(name))) continue;
    const std::optional<std::string_view> other = spellings.Add(name);
    if (!other) continue;
    // The nodes are in the order of their ids, so blame the one that came later.
    const MapSpec::Node& twin = spec.nodes[Raw(graph.FindName(*other))];
    if (twin.ordinal < node.ordinal) return At(spec.Where(node), CaseClash("names", *other, name));
    return At(spec.Where(twin), CaseClash("names", name, *other));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckLetterCase(const MapSpec& spec, const Graph& graph, Account& account) {
  SP_RETURN_IF_ERROR(CheckCaseOfTags(spec));
  SP_RETURN_IF_ERROR(CheckCaseOfNodeNames(spec, graph));

  // The other names only label things, as those of streets and bins do. No edge depends on them.
  FirstSpellings spellings;
  const auto remark = [&](std::string_view noun, std::string_view name) {
    const std::optional<std::string_view> first = name.empty() ? std::nullopt : spellings.Add(name);
    if (first)
      account.Assume(
          fmt::format("{} that differ only in letter case are distinct, such as {} and {}", noun,
                      Quote(*first), Quote(name)));
    return first.has_value();
  };
  // One remark on the nodes, and one on the edges, is enough.
  bool said = false;
  for (const MapSpec::Node& node : spec.nodes)
    said = said || remark("names", spec.notes[node.note].name);
  for (const Alias& alias : graph.aliases()) said = said || remark("names", alias.name);
  spellings = {};
  for (const MapSpec::Edge& edge : spec.edges) {
    if (remark("names of edges", spec.notes[edge.note].name)) break;
  }
  return absl::OkStatus();
}

}  // namespace signpost
