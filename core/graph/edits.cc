#include "core/graph/edits.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/graph/layout_names.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

using TargetKind = EditTarget::Kind;

constexpr size_t kAllocatorBytes = 64;  // For the few blocks of one entry.

bool NamesNodes(TargetKind kind) {
  return kind == TargetKind::kNodeId || kind == TargetKind::kNodeName;
}

bool NamesEdgesByEnds(TargetKind kind) {
  return kind == TargetKind::kEdge || kind == TargetKind::kEdgeDirection;
}

// Whether, on some graph, another target of this kind has a node or an arc in common with `target`.
bool MayOverlap(TargetKind kind, const EditTarget& target) {
  if (kind == TargetKind::kBin || target.kind == TargetKind::kBin) return false;
  if (kind == TargetKind::kTag || target.kind == TargetKind::kTag) return true;
  if (kind == target.kind && kind == TargetKind::kNodeId) return false;
  // An edge has one name, but "aisle A" also covers "aisle north A".
  if (kind == target.kind && kind == TargetKind::kEdgeName)
    return target.text.starts_with(kAisleWord);
  return NamesNodes(kind) == NamesNodes(target.kind);
}

// An edit's value, whichever of the two things it sets.
double ValueOf(const Edit& edit) {
  return edit.cost_factor.value_or(edit.closed.value_or(false) ? 1 : 0);
}

}  // namespace

Edits Edits::Carry(std::span<const Edit> edits, const Graph& graph, std::vector<Edit>* dropped,
                   const std::shared_ptr<MemoryBudget>& budget) {
  Edits carried;
  carried.CountIn(budget);
  for (const Edit& edit : edits) {
    const std::optional<EditTarget> target = edit.target.On(graph);
    if (target && carried.Add(graph, {*target, edit.closed, edit.cost_factor}).ok()) continue;
    if (dropped != nullptr) dropped->push_back(edit);
  }
  return carried;
}

void Edits::CountIn(const std::shared_ptr<MemoryBudget>& budget) {
  budget_ = budget;
  entries_.CountIn(budget);
  nodes_.CountIn(budget);
  arcs_.CountIn(budget);
}

absl::Status Edits::Add(const Graph& graph, const Edit& edit) {
  if (!edit.closed && !edit.cost_factor) return Invalid("set closed, cost_factor or both");
  SP_RETURN_IF_ERROR(CheckFactor("cost_factor", edit.cost_factor.value_or(1)));
  SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph, edit.target));
  if (edit.target.kind == TargetKind::kBin) return AddForBin(graph, edit);
  // The crossings are looked up here, and not only when the edit is made, since a stored edit may
  // lack them.
  const EditTarget target = edit.target.WithCrossings(graph);
  if (edit.closed) Set({target, edit.closed, std::nullopt}, coverage);
  if (edit.cost_factor) Set({target, std::nullopt, edit.cost_factor}, coverage);
  return absl::OkStatus();
}

absl::Status Edits::AddForBin(const Graph& graph, const Edit& edit) {
  if (edit.closed) {
    EndClosureOfStop(edit.target.text);
    Set({edit.target, edit.closed, std::nullopt}, {});
  }
  if (!edit.cost_factor) return absl::OkStatus();
  // A bin has no cost of its own, so a factor is on entering its stop.
  return Add(
      graph,
      {{.kind = TargetKind::kNodeName, .text = edit.target.text}, std::nullopt, edit.cost_factor});
}

// A stored edit may close a whole stop by one of its codes. Users see that as the bin's edit, so
// the bin's next one replaces it. The stop is then as the remaining edits have it.
void Edits::EndClosureOfStop(const std::string& code) {
  const EditTarget stop{.kind = TargetKind::kNodeName, .text = code};
  const std::shared_ptr<const Entry>* found = entries_.Find(KeyOf(stop, Setting::kClosed));
  if (found == nullptr || (*found)->is_reset()) return;
  Entry rest{{stop, /*closed=*/false}, (*found)->coverage, 0};
  Forget(rest);
  entries_.ForEach([&](const Key&, const auto& entry) {
    if (entry->setting() == Setting::kClosed && entry->sequence > rest.sequence &&
        std::ranges::binary_search(entry->coverage.nodes, rest.coverage.nodes.front())) {
      rest.edit.closed = entry->edit.closed;
      rest.sequence = entry->sequence;
    }
  });
  Write(rest);
}

bool Edits::closes_bin(std::string_view code) const {
  // An edit that opens a bin overrides no other, and so is not remembered.
  return entries_.Find(KeyOf({.kind = TargetKind::kBin, .text = std::string(code)},
                             Setting::kClosed)) != nullptr;
}

Edits Edits::Closing(const Coverage& parts) const {
  Edits edits = *this;
  edits.Write({{{TargetKind::kTag}, /*closed=*/true}, parts, 0});
  return edits;
}

void Edits::Set(Edit edit, Coverage coverage) {
  auto entry = std::make_shared<Entry>(std::move(edit), std::move(coverage), ++last_sequence_);
  if (budget_) {
    entry->memory.emplace(budget_).Resize(sizeof(Entry) + kAllocatorBytes +
                                          2 * entry->edit.target.text.size() +
                                          entry->coverage.nodes.size() * sizeof(NodeIndex) +
                                          entry->coverage.arcs.size() * sizeof(ArcIndex));
  }
  Write(*entry);
  Forget(*entry);
  if (!entry->is_reset() || MayOverrideAnother(*entry)) Remember(std::move(entry));
  if (in_force_ == 0) entries_.Clear();
  if (entries_.size() == kMaxRemembered + 1) ForgetIdleResets();
}

void Edits::Write(const Entry& entry) {
  const auto write = [&edit = entry.edit](auto& states, const auto& parts) {
    for (const auto part : parts) {
      const State old = Lookup(states, part);
      const State state{edit.closed.value_or(old.closed),
                        edit.cost_factor.value_or(old.cost_factor)};
      if (state == State{}) {
        states.Erase(part);
      } else if (state != old) {
        states.Set(part, state);
      }
    }
  };
  write(nodes_, entry.coverage.nodes);
  write(arcs_, entry.coverage.arcs);
}

void Edits::Remember(std::shared_ptr<const Entry> entry) {
  const Key key = KeyOf(entry->edit.target, entry->setting());
  if (!entry->is_reset()) {
    ++in_force_;
    ++counts_[Raw(entry->setting())][Raw(entry->edit.target.kind)];
  }
  entries_.Set(key, std::move(entry));
}

void Edits::Forget(const Entry& like) {
  const Key key = KeyOf(like.edit.target, like.setting());
  const std::shared_ptr<const Entry>* entry = entries_.Find(key);
  if (entry == nullptr) return;
  if (!(*entry)->is_reset()) {
    --in_force_;
    --counts_[Raw(like.setting())][Raw(like.edit.target.kind)];
  }
  entries_.Erase(key);
}

bool Edits::MayOverrideAnother(const Entry& reset) const {
  const EditTarget& target = reset.edit.target;
  for (const TargetKind kind : Range<TargetKind>(EditTarget::kKindCount)) {
    if (counts_[Raw(reset.setting())][Raw(kind)] == 0 || !MayOverlap(kind, target)) continue;
    if (!NamesEdgesByEnds(kind) || !NamesEdgesByEnds(target.kind)) return true;
    // Two such targets overlap only if they have the same ends.
    if (entries_.Find(KeyOf({kind, target.source, target.target}, reset.setting())) != nullptr ||
        entries_.Find(KeyOf({kind, target.target, target.source}, reset.setting())) != nullptr)
      return true;
  }
  return false;
}

std::vector<const Edits::Entry*> Edits::OldestFirst() const {
  std::vector<const Entry*> entries;
  entries.reserve(entries_.size());
  entries_.ForEach([&](const Key&, const auto& entry) { entries.push_back(entry.get()); });
  std::ranges::sort(entries, {}, &Entry::sequence);
  return entries;
}

std::vector<bool> Edits::FindIdleResets(const std::vector<const Entry*>& entries) {
  std::vector<bool> idle(entries.size());
  if (std::ranges::none_of(entries, &Entry::is_reset)) return idle;
  // What the entries so far leave closed or scaled.
  absl::flat_hash_set<std::pair<NodeIndex, Setting>> nodes;
  absl::flat_hash_set<std::pair<ArcIndex, Setting>> arcs;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = *entries[i];
    size_t overridden = 0;
    const auto play = [&](auto& changed, const auto& parts) {
      for (const auto part : parts) {
        if (entry.is_reset()) {
          overridden += changed.erase({part, entry.setting()});
        } else {
          changed.emplace(part, entry.setting());
        }
      }
    };
    play(nodes, entry.coverage.nodes);
    play(arcs, entry.coverage.arcs);
    idle[i] = entry.is_reset() && overridden == 0;
  }
  return idle;
}

void Edits::ForgetIdleResets() {
  const std::vector<const Entry*> entries = OldestFirst();
  const std::vector<bool> idle = FindIdleResets(entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (idle[i]) Forget(*entries[i]);
  }
}

std::vector<Edit> Edits::History() const {
  std::vector<Edit> edits;
  edits.reserve(entries_.size());
  for (const Entry* entry : OldestFirst()) edits.push_back(entry->edit);
  return edits;
}

std::vector<Edit> Edits::List() const {
  const std::vector<const Entry*> entries = OldestFirst();
  const std::vector<bool> idle = FindIdleResets(entries);
  std::vector<Edit> edits;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!idle[i]) edits.push_back(entries[i]->edit);
  }
  return edits;
}

Coverage Edits::Differences(const Edits& other) const {
  Coverage differences;
  nodes_.ForEachDifference(other.nodes_,
                           [&](NodeIndex node, auto, auto) { differences.nodes.push_back(node); });
  arcs_.ForEachDifference(other.arcs_,
                          [&](ArcIndex arc, auto, auto) { differences.arcs.push_back(arc); });
  return differences;
}

bool Edits::OnlyRepeats(const Edits& earlier) const {
  if (!Differences(earlier).empty()) return false;
  // For each sort of edit that was repeated, the lowest sequence that one had before.
  std::map<std::tuple<Setting, TargetKind, double>, uint64_t> repeated;
  bool says_more = false;
  entries_.ForEachDifference(earlier.entries_, [&](const Key&, auto* now, auto* before) {
    if (now == nullptr || before == nullptr || (*now)->edit != (*before)->edit ||
        (*now)->edit.target.said != (*before)->edit.target.said) {
      says_more = true;
      return;
    }
    uint64_t& first =
        repeated
            .try_emplace({(*now)->setting(), (*now)->edit.target.kind, ValueOf((*now)->edit)},
                         UINT64_MAX)
            .first->second;
    first = std::min(first, (*before)->sequence);
  });
  if (says_more || repeated.empty()) return !says_more;

  // A repeat matters if it passes an edit that says otherwise, and that could come to overlap it.
  entries_.ForEach([&](const Key&, const auto& entry) {
    if (entry->sequence > earlier.last_sequence_) return;
    const TargetKind its_kind = entry->edit.target.kind;
    for (const auto& [sort, first] : repeated) {
      const auto& [setting, kind, value] = sort;
      const bool both_by_ends = NamesEdgesByEnds(kind) && NamesEdgesByEnds(its_kind);
      says_more |= first < entry->sequence && setting == entry->setting() && !both_by_ends &&
                   value != ValueOf(entry->edit) && MayOverlap(kind, entry->edit.target);
    }
  });
  return !says_more;
}

}  // namespace signpost
