// Closures and cost factors that apply to a map without changing its graph.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "core/base/shared_map.h"
#include "core/base/status.h"
#include "core/graph/areas.h"
#include "core/graph/edit_target.h"
#include "core/graph/timed_states.h"

namespace signpost {

inline constexpr size_t kMaxEdits = 20'000;  // In force on one map.

// Sets whether its target is closed, or the factor on its cost, or both.
struct Edit {
  EditTarget target;
  std::optional<bool> closed{};
  std::optional<double> cost_factor{};
  // In milliseconds since 1970, or 0 for an edit that lasts. See Edits::DueAt().
  int64_t expires_at_ms = 0;

  // An edit with this expiry sets nothing. It ends the timed edit of its target and setting.
  static constexpr int64_t kEnded = -1;
  bool is_timed() const { return expires_at_ms != 0; }
  // Returns the edit with only `closed`, and the edit with only the factor, as far as it has them.
  std::vector<Edit> OneThingEach() const;

  bool operator==(const Edit&) const = default;
};

// The edits of one graph. For each node and arc, the latest edit that sets `closed` decides that,
// and likewise for the factor. So a door shut by its tag can be opened by its name, and setting
// anything twice is harmless.
//
// Only an edit for the same target replaces another. One that a wider edit covers is kept, since
// after an upload it may no longer be covered. For the same reason a *reset*, which opens its
// target or sets its factor to 1, is remembered while an older edit could come to overlap it.
//
// A timed edit lies over the lasting one for its target, which counts again when it ends. Areas
// stand apart from all this: see Areas.
//
// A value type. Copies share their memory, and take time only for what is then changed. Const
// use is thread-safe. Every call on one Edits must be given the same graph.
class Edits {
 public:
  // The effect of all the edits on one node or arc.
  struct State {
    bool closed = false;
    double cost_factor = 1;

    bool operator==(const State&) const = default;
  };

  // Applies `edits`, oldest first, to `graph`, such as a new upload of their map. Those that do not
  // apply there are added to `dropped`, if given. `budget` is as in CountIn().
  static Edits Carry(std::span<const Edit> edits, const Graph& graph,
                     std::vector<Edit>* dropped = nullptr,
                     const std::shared_ptr<MemoryBudget>& budget = nullptr);

  // What is added from now on counts in `budget`, once however many copies share it.
  void CountIn(const std::shared_ptr<MemoryBudget>& budget);

  // Adds `edit` as the latest. Fails, and changes nothing, if it sets nothing, if its factor is out
  // of range, or if its target is not on `graph`. The caller checks over_limit().
  absl::Status Add(const Graph& graph, const Edit& edit);

  // Returns `edit`, with the shape that its area has if it names one without a shape.
  Edit WithKnownShape(Edit edit) const;
  // Returns the edits that, once added, end all those whose time is up at `now_ms`.
  std::vector<Edit> DueAt(int64_t now_ms) const;
  // When the first timed edit is due, or 0 if there is none.
  int64_t next_expiry_ms() const;
  // Returns a copy in which `parts` are closed too, for one search to avoid them. History() and
  // List() of the copy do not show that.
  Edits Closing(const Coverage& parts) const;

  // Returns every edit and reset that is remembered, oldest first, as Carry() takes them. Each sets
  // either `closed` or `cost_factor`.
  std::vector<Edit> History() const;
  // Returns History() without the resets that override nothing on this graph. Users see this list.
  std::vector<Edit> List() const;
  // How many edits close or scale something.
  size_t size() const { return in_force_; }
  const Areas& areas() const { return areas_; }
  // Whether there are more edits than a map may have. See also Areas::over_limit().
  bool over_limit() const { return in_force_ > kMaxEdits || entries_.size() > kMaxRemembered; }
  // Whether every node and arc, and the ground, is as uploaded. Bins may be closed all the same.
  bool changes_nothing() const {
    return nodes_.empty() && timed_nodes_.empty() && !areas_.changes_nodes() && !changes_arcs() &&
           !areas_.changes_ground();
  }
  bool changes_arcs() const {
    return !arcs_.empty() || !timed_arcs_.empty() || areas_.changes_arcs();
  }

  State of(NodeIndex node) const { return UnderAreas(ApartFromAreas(node), areas_.EffectOn(node)); }
  State of(ArcIndex arc) const { return UnderAreas(ApartFromAreas(arc), areas_.EffectOn(arc)); }
  State ApartFromAreas(NodeIndex node) const { return UnderTimed(nodes_, timed_nodes_, node); }
  State ApartFromAreas(ArcIndex arc) const { return UnderTimed(arcs_, timed_arcs_, arc); }
  // Whether any bin is closed. A closed bin cannot be a goal or a stop. It changes no cost, so
  // Costs and indexes know nothing of it.
  bool closes_bins() const {
    return counts_[Raw(Setting::kClosed)][Raw(EditTarget::Kind::kBin)] > 0;
  }
  bool closes_bin(std::string_view code) const;
  // Returns the nodes and arcs whose state may differ in `other`, in no order.
  Coverage Differences(const Edits& other) const;
  // Returns whether the edits that were added since `earlier` only repeat it, so that the two agree
  // on this graph and on any other. Requires that this object began as a copy of `earlier`.
  bool OnlyRepeats(const Edits& earlier) const;

 private:
  // Past this many edits and resets, the resets that override nothing are forgotten.
  static constexpr size_t kMaxRemembered = 5 * kMaxEdits;

  enum class Setting : uint8_t { kClosed, kFactor };
  struct Entry {
    Setting setting() const { return edit.closed ? Setting::kClosed : Setting::kFactor; }
    bool is_reset() const {
      return !edit.closed.value_or(false) && edit.cost_factor.value_or(1) == 1;
    }

    Edit edit;  // It sets one thing.
    Coverage coverage;
    uint64_t sequence;  // Higher for later edits.
    std::optional<Reservation> memory{};
  };
  // A target without how it was said, what is set for it, and whether that is timed.
  using Key = std::tuple<EditTarget::Kind, Setting, NodeId, NodeId, std::string, bool>;

  static Key KeyOf(const EditTarget& target, Setting setting, bool is_timed = false) {
    return {target.kind, setting, target.source, target.target, target.text, is_timed};
  }
  static Key KeyOf(const Entry& entry) {
    return KeyOf(entry.edit.target, entry.setting(), entry.edit.is_timed());
  }
  static State UnderAreas(const State& state, const Areas::Effect& areas) {
    return {state.closed || areas.closed,
            std::clamp(state.cost_factor * areas.factor, kMinCostFactor, kMaxCostFactor)};
  }
  template <class Part>
  static State Lookup(const SharedMap<Part, State>& states, Part part) {
    const State* state = states.Find(part);
    return state != nullptr ? *state : State{};
  }

  template <class Part>
  static State UnderTimed(const SharedMap<Part, State>& lasting, const TimedStates<Part>& timed,
                          Part part) {
    State state = Lookup(lasting, part);
    for (const auto& setting : timed.Of(part))
      state = {setting.closed.value_or(state.closed),
               setting.cost_factor.value_or(state.cost_factor)};
    return state;
  }

  absl::Status AddForArea(const Graph& graph, const Edit& edit);
  absl::Status AddForBin(const Graph& graph, const Edit& edit);
  void EndClosureOfStop(const std::string& code);
  void Set(Edit edit, Coverage coverage);
  void Write(const Entry& entry);
  void Remember(std::shared_ptr<const Entry> entry);
  void Forget(const Key& key);
  void EndTimed(const Edit& ended);
  // The timed edit of this target and setting, or else the lasting one, or else null.
  const Edit* InForce(const EditTarget& target, Setting setting) const;
  Edit EditOf(const Entry& entry) const;
  bool MayOverrideAnother(const Entry& reset) const;
  std::vector<const Entry*> OldestFirst() const;
  // Parallel to `entries`: which are resets that override nothing.
  static std::vector<bool> FindIdleResets(const std::vector<const Entry*>& entries);
  void ForgetIdleResets();
  void ForgetWhatIsNotNeeded();

  SharedMap<Key, std::shared_ptr<const Entry>> entries_;
  SharedMap<Key, int64_t> expiries_;  // Of the timed entries.
  TimedStates<NodeIndex> timed_nodes_;
  TimedStates<ArcIndex> timed_arcs_;
  Areas areas_;
  SharedMap<NodeIndex, State> nodes_;  // By the lasting edits; only those that are not as uploaded.
  SharedMap<ArcIndex, State> arcs_;
  std::shared_ptr<MemoryBudget> budget_;
  uint64_t last_sequence_ = 0;
  size_t in_force_ = 0;
  // The entries that are no resets, by setting and by the kind of their target.
  std::array<std::array<uint32_t, EditTarget::kKindCount>, 2> counts_{};
};

// The bytes in which edits are stored beside a map. They are no part of its hash. Decoding fails
// with DATA_LOSS if they are damaged.
std::string EncodeEdits(std::span<const Edit> edits);
absl::StatusOr<std::vector<Edit>> DecodeEdits(std::string_view bytes);

}  // namespace signpost
