#include "core/graph/edits.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/text.h"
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
  for (const TargetKind apart : {TargetKind::kBin, TargetKind::kArea}) {
    if (kind == apart || target.kind == apart) return false;
  }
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

// The lasting edit that undoes `edit`, which sets one thing.
Edit ResetOf(const Edit& edit) {
  if (edit.closed) return {edit.target, /*closed=*/false};
  return {edit.target, std::nullopt, /*cost_factor=*/1};
}

}  // namespace

std::vector<Edit> Edit::OneThingEach() const {
  std::vector<Edit> split;
  if (closed) split.push_back({target, closed, std::nullopt, expires_at_ms});
  if (cost_factor) split.push_back({target, std::nullopt, cost_factor, expires_at_ms});
  return split;
}

Edits Edits::Carry(std::span<const Edit> edits, const Graph& graph, std::vector<Edit>* dropped,
                   const std::shared_ptr<MemoryBudget>& budget) {
  Edits carried;
  carried.CountIn(budget);
  for (const Edit& edit : edits) {
    const std::optional<EditTarget> target = edit.target.On(graph);
    if (target &&
        carried.Add(graph, {*target, edit.closed, edit.cost_factor, edit.expires_at_ms}).ok())
      continue;
    if (dropped != nullptr) dropped->push_back(edit);
  }
  return carried;
}

void Edits::CountIn(const std::shared_ptr<MemoryBudget>& budget) {
  budget_ = budget;
  entries_.CountIn(budget);
  expiries_.CountIn(budget);
  timed_nodes_.CountIn(budget);
  timed_arcs_.CountIn(budget);
  areas_.CountIn(budget);
  nodes_.CountIn(budget);
  arcs_.CountIn(budget);
}

absl::Status Edits::Add(const Graph& graph, const Edit& edit) {
  if (!edit.closed && !edit.cost_factor) return Invalid("set closed, cost_factor or both");
  SP_RETURN_IF_ERROR(CheckFactor("cost_factor", edit.cost_factor.value_or(1)));
  if (edit.target.kind == TargetKind::kArea) {
    SP_RETURN_IF_ERROR(AddForArea(graph, WithKnownShape(edit)));
  } else {
    SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph, edit.target));
    if (edit.target.kind == TargetKind::kBin) {
      SP_RETURN_IF_ERROR(AddForBin(graph, edit));
    } else {
      // The crossings are looked up here, and not only when the edit is made, since a stored edit
      // may lack them.
      const Edit whole{edit.target.WithCrossings(graph), edit.closed, edit.cost_factor,
                       edit.expires_at_ms};
      for (Edit& each : whole.OneThingEach()) Set(std::move(each), coverage);
    }
  }
  ForgetWhatIsNotNeeded();
  return absl::OkStatus();
}

void Edits::ForgetWhatIsNotNeeded() {
  if (in_force_ == 0 && areas_.empty()) {
    entries_.Clear();
    expiries_.Clear();
    timed_nodes_.Clear();
    timed_arcs_.Clear();
  }
  if (entries_.size() > kMaxRemembered) ForgetIdleResets();
}

absl::Status Edits::AddForArea(const Graph& graph, const Edit& edit) {
  const std::string& name = edit.target.text;
  SP_RETURN_IF_ERROR(CheckWord("an area's name", name));
  const auto* shape = std::get_if<AreaShape>(&edit.target.said.front());
  if (shape == nullptr)
    return Invalid("no area is named {}; give it a box, a circle or a polygon", Quote(name));
  if (graph.has_surface() && edit.cost_factor.value_or(1) != 1)
    return Invalid(
        "area {}: a surface has no terrain costs, so an area on it can only be closed; for swamps "
        "and danger zones, serve a grid",
        Quote(name));
  // The edit that will decide a setting once `edit` has been added, or null.
  const auto deciding = [&](Setting setting, bool is_in_edit) -> const Edit* {
    if (!is_in_edit) return InForce(edit.target, setting);
    if (edit.expires_at_ms != Edit::kEnded) return &edit;
    const auto* lasting = entries_.Find(KeyOf(edit.target, setting));
    return lasting != nullptr ? &(*lasting)->edit : nullptr;
  };
  const Edit* closing = deciding(Setting::kClosed, edit.closed.has_value());
  const Edit* scaling = deciding(Setting::kFactor, edit.cost_factor.has_value());
  double factor = scaling != nullptr ? *scaling->cost_factor : 1;
  if (closing != nullptr && *closing->closed) factor = INFINITY;
  // Areas::Set() does not lay an idle area on the map. But under a timed edit that makes it idle, a
  // lasting one may wait, and that must still fit when it comes back.
  const auto is_waiting = [&](Setting setting) {
    const auto* lasting = entries_.Find(KeyOf(edit.target, setting));
    return lasting != nullptr && !(*lasting)->is_reset();
  };
  if (factor == 1 && (is_waiting(Setting::kClosed) || is_waiting(Setting::kFactor)) &&
      *areas_.ShapeOf(name) != *shape)
    SP_RETURN_IF_ERROR(At("area " + Quote(name), CoverArea(graph, *shape).status()));
  SP_RETURN_IF_ERROR(At("area " + Quote(name), areas_.Set(graph, name, *shape, factor)));
  for (Edit& each : edit.OneThingEach()) Set(std::move(each), {});
  return absl::OkStatus();
}

absl::Status Edits::AddForBin(const Graph& graph, const Edit& edit) {
  if (edit.closed) {
    if (!edit.is_timed()) EndClosureOfStop(edit.target.text);
    Set({edit.target, edit.closed, std::nullopt, edit.expires_at_ms}, {});
  }
  if (!edit.cost_factor) return absl::OkStatus();
  // A bin has no cost of its own, so a factor is on entering its stop.
  return Add(graph, {{.kind = TargetKind::kNodeName, .text = edit.target.text},
                     std::nullopt,
                     edit.cost_factor,
                     edit.expires_at_ms});
}

Edit Edits::WithKnownShape(Edit edit) const {
  EditTarget& target = edit.target;
  if (target.kind != TargetKind::kArea || std::holds_alternative<AreaShape>(target.said[0]))
    return edit;
  if (const AreaShape* shape = areas_.ShapeOf(target.text)) target.said[0] = *shape;
  return edit;
}

const Edit* Edits::InForce(const EditTarget& target, Setting setting) const {
  for (const bool is_timed : {true, false}) {
    if (const auto* entry = entries_.Find(KeyOf(target, setting, is_timed))) return &(*entry)->edit;
  }
  return nullptr;
}

std::vector<Edit> Edits::DueAt(int64_t now_ms) const {
  std::vector<const Entry*> due;
  expiries_.ForEach([&](const Key& key, int64_t expiry) {
    if (expiry <= now_ms) due.push_back(entries_.Find(key)->get());
  });
  std::ranges::sort(due, {}, &Entry::sequence);
  std::vector<Edit> endings;
  for (const Entry* entry : due) endings.emplace_back(EditOf(*entry)).expires_at_ms = Edit::kEnded;
  return endings;
}

int64_t Edits::next_expiry_ms() const {
  if (expiries_.empty()) return 0;
  int64_t first = INT64_MAX;
  expiries_.ForEach([&](const Key&, int64_t expiry) { first = std::min(first, expiry); });
  return first;
}

void Edits::EndTimed(const Edit& ended) {
  const Setting setting = ended.closed ? Setting::kClosed : Setting::kFactor;
  Forget(KeyOf(ended.target, setting, /*is_timed=*/true));
  // An area keeps its name, so that a game may remove a fire that has just burnt out.
  if (ended.target.kind == TargetKind::kArea && InForce(ended.target, setting) == nullptr)
    Set(ResetOf(ended), {});
}

// An area's older edits may have the shape that it had before it was moved.
Edit Edits::EditOf(const Entry& entry) const {
  Edit edit = entry.edit;
  if (edit.target.kind == TargetKind::kArea)
    edit.target.said[0] = *areas_.ShapeOf(edit.target.text);
  return edit;
}

// A stored edit may close a whole stop by one of its codes. Users see that as the bin's edit, so
// the bin's next one replaces it. The stop is then as the remaining edits have it.
void Edits::EndClosureOfStop(const std::string& code) {
  const EditTarget stop{.kind = TargetKind::kNodeName, .text = code};
  const std::shared_ptr<const Entry>* found = entries_.Find(KeyOf(stop, Setting::kClosed));
  if (found == nullptr || (*found)->is_reset()) return;
  Entry rest{{stop, /*closed=*/false}, (*found)->coverage, 0};
  Forget(KeyOf(rest));
  entries_.ForEach([&](const Key&, const auto& entry) {
    if (entry->setting() == Setting::kClosed && !entry->edit.is_timed() &&
        entry->sequence > rest.sequence &&
        std::ranges::binary_search(entry->coverage.nodes, rest.coverage.nodes.front())) {
      rest.edit.closed = entry->edit.closed;
      rest.sequence = entry->sequence;
    }
  });
  Write(rest);
}

bool Edits::closes_bin(std::string_view code) const {
  const Edit* edit =
      InForce({.kind = TargetKind::kBin, .text = std::string(code)}, Setting::kClosed);
  return edit != nullptr && *edit->closed;
}

Edits Edits::Closing(const Coverage& parts) const {
  Edits edits = *this;
  edits.Write({{{TargetKind::kTag}, /*closed=*/true}, parts, 0});
  return edits;
}

void Edits::Set(Edit edit, Coverage coverage) {
  if (edit.expires_at_ms == Edit::kEnded) return EndTimed(edit);
  auto entry = std::make_shared<Entry>(std::move(edit), std::move(coverage), ++last_sequence_);
  if (budget_) {
    entry->memory.emplace(budget_).Resize(sizeof(Entry) + kAllocatorBytes +
                                          2 * entry->edit.target.text.size() +
                                          entry->coverage.nodes.size() * sizeof(NodeIndex) +
                                          entry->coverage.arcs.size() * sizeof(ArcIndex));
  }
  Write(*entry);
  Forget(KeyOf(entry->edit.target, entry->setting(), /*is_timed=*/true));
  Forget(KeyOf(*entry));
  // A reset of an area is what remembers the area's shape.
  if (!entry->is_reset() || entry->edit.is_timed() ||
      entry->edit.target.kind == TargetKind::kArea || MayOverrideAnother(*entry))
    Remember(std::move(entry));
}

void Edits::Write(const Entry& entry) {
  if (entry.edit.is_timed()) {
    timed_nodes_.Add(entry.coverage.nodes,
                     {entry.sequence, entry.edit.closed, entry.edit.cost_factor});
    timed_arcs_.Add(entry.coverage.arcs,
                    {entry.sequence, entry.edit.closed, entry.edit.cost_factor});
    return;
  }
  const auto is_overridden = [&](const auto& timed) {
    return timed.closed.has_value() == entry.edit.closed.has_value();
  };
  timed_nodes_.RemoveIf(entry.coverage.nodes, is_overridden);
  timed_arcs_.RemoveIf(entry.coverage.arcs, is_overridden);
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
  const Key key = KeyOf(*entry);
  if (entry->edit.is_timed()) expiries_.Set(key, entry->edit.expires_at_ms);
  if (!entry->is_reset()) {
    ++in_force_;
    ++counts_[Raw(entry->setting())][Raw(entry->edit.target.kind)];
  }
  entries_.Set(key, std::move(entry));
}

void Edits::Forget(const Key& key) {
  const std::shared_ptr<const Entry>* entry = entries_.Find(key);
  if (entry == nullptr) return;
  if (!(*entry)->is_reset()) {
    --in_force_;
    --counts_[Raw((*entry)->setting())][Raw((*entry)->edit.target.kind)];
  }
  if ((*entry)->edit.is_timed()) {
    const auto is_its_own = [&](const auto& timed) { return timed.sequence == (*entry)->sequence; };
    timed_nodes_.RemoveIf((*entry)->coverage.nodes, is_its_own);
    timed_arcs_.RemoveIf((*entry)->coverage.arcs, is_its_own);
    expiries_.Erase(key);
  }
  entries_.Erase(key);
}

bool Edits::MayOverrideAnother(const Entry& reset) const {
  const EditTarget& target = reset.edit.target;
  for (const TargetKind kind : Range<TargetKind>(EditTarget::kKindCount)) {
    if (counts_[Raw(reset.setting())][Raw(kind)] == 0 || !MayOverlap(kind, target)) continue;
    if (!NamesEdgesByEnds(kind) || !NamesEdgesByEnds(target.kind)) return true;
    // Two such targets overlap only if they have the same ends.
    if (InForce({kind, target.source, target.target}, reset.setting()) != nullptr ||
        InForce({kind, target.target, target.source}, reset.setting()) != nullptr)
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
        if (entry.is_reset() && entry.edit.is_timed()) return;  // What is under it comes back.
        if (entry.is_reset()) {
          overridden += changed.erase({part, entry.setting()});
        } else {
          changed.emplace(part, entry.setting());
        }
      }
    };
    play(nodes, entry.coverage.nodes);
    play(arcs, entry.coverage.arcs);
    idle[i] = entry.is_reset() && !entry.edit.is_timed() && overridden == 0;
  }
  return idle;
}

void Edits::ForgetIdleResets() {
  const std::vector<const Entry*> entries = OldestFirst();
  const std::vector<bool> idle = FindIdleResets(entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!idle[i]) continue;
    const EditTarget target = entries[i]->edit.target;
    Forget(KeyOf(*entries[i]));
    if (target.kind == TargetKind::kArea && InForce(target, Setting::kClosed) == nullptr &&
        InForce(target, Setting::kFactor) == nullptr)
      areas_.Erase(target.text);
  }
}

std::vector<Edit> Edits::History() const {
  std::vector<Edit> edits;
  edits.reserve(entries_.size());
  for (const Entry* entry : OldestFirst()) edits.push_back(EditOf(*entry));
  return edits;
}

std::vector<Edit> Edits::List() const {
  const std::vector<const Entry*> entries = OldestFirst();
  const std::vector<bool> idle = FindIdleResets(entries);
  std::vector<Edit> edits;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (!idle[i]) edits.push_back(EditOf(*entries[i]));
  }
  return edits;
}

Coverage Edits::Differences(const Edits& other) const {
  Coverage differences;
  nodes_.ForEachDifference(other.nodes_,
                           [&](NodeIndex node, auto, auto) { differences.nodes.push_back(node); });
  arcs_.ForEachDifference(other.arcs_,
                          [&](ArcIndex arc, auto, auto) { differences.arcs.push_back(arc); });
  timed_nodes_.AddDifferences(other.timed_nodes_, differences.nodes);
  timed_arcs_.AddDifferences(other.timed_arcs_, differences.arcs);
  areas_.AddDifferences(other.areas_, differences);
  return differences;
}

bool Edits::OnlyRepeats(const Edits& earlier) const {
  if (!Differences(earlier).empty()) return false;
  // For each sort of edit that was repeated, the lowest sequence that one had before.
  std::map<std::tuple<Setting, TargetKind, double>, uint64_t> repeated;
  bool says_more = false;
  entries_.ForEachDifference(earlier.entries_, [&](const Key&, auto* now, auto* before) {
    if (now == nullptr || before == nullptr || (*now)->edit != (*before)->edit ||
        (*now)->edit.target.said != earlier.EditOf(**before).target.said) {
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
