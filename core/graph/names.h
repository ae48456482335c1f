// Looking nodes up by name, exactly or in spite of slips in typing.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/map/types.h"

namespace signpost {

// Returns `text` with a space for each no-break space, typographic dash or invisible mark, such as
// pasted text has.
std::string WithPlainSeparators(std::string_view text);

// Finds nodes by name or alias, and what a mistyped name meant. It holds views of the names,
// which must outlive it. Const use is thread-safe.
class Names {
 public:
  // Gives `name` to `node`. Returns false, and adds nothing, if the name is taken. With `share`,
  // several nodes may have one name, provided that they are added one after another.
  bool Add(std::string_view name, NodeIndex node, bool share = false);
  // Builds the index that FindAlike() and Suggest() use. Call it once, after the last Add().
  void PrepareSuggestions();

  // Returns the nodes that have exactly this name; empty if there are none.
  std::span<const NodeIndex> Find(std::string_view name) const;
  // Returns the name that differs from `typed` only in letter case, or in separators that are
  // missing or of another kind. A number may also have lost its leading zeros. Returns an empty
  // string if there is no such name, or several.
  std::string_view FindAlike(std::string_view typed) const;
  // The name that was most likely meant; empty if none is close. Takes well under a millisecond.
  std::string_view Suggest(std::string_view typed) const;

  bool any_shared() const { return firsts_.size() < texts_.size(); }
  size_t bytes() const;

 private:
  // Sorted entries of loose_: all whose spelling is `key`, and perhaps a few others.
  std::span<const uint64_t> LooseEntries(std::string_view key) const;
  std::string_view FindLoosely(std::string_view key) const;
  std::string_view FindOneSlipAway(const std::string& key) const;

  // texts_ and nodes_ are parallel. The entries of a shared name adjoin.
  std::vector<std::string_view> texts_;
  std::vector<NodeIndex> nodes_;
  absl::flat_hash_map<std::string_view, uint32_t, std::hash<std::string_view>, std::equal_to<>>
      firsts_;
  // The hash of a name's loose spelling in the high half, and its entry in the low half. Sorted.
  std::vector<uint64_t> loose_;
};

}  // namespace signpost
