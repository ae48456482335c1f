#include "core/graph/edits.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/graph/validation.h"

namespace signpost {
namespace {

absl::StatusOr<NodeIndex> NodeWithId(const Graph& graph, NodeId id) {
  const NodeIndex node = graph.FindId(id);
  if (node == kNoNode) return Invalid("no node has id {}", id);
  return node;
}

absl::Status CoverEdge(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  SP_ASSIGN_OR_RETURN(const NodeIndex from, NodeWithId(graph, target.source));
  SP_ASSIGN_OR_RETURN(const NodeIndex to, NodeWithId(graph, target.target));
  for (const ArcIndex arc : graph.arcs(from)) {
    if (graph.head(arc) == to) coverage.arcs.push_back(arc);
  }
  if (coverage.arcs.empty())
    return Invalid("no edge leads from {} to {}", graph.Describe(from), graph.Describe(to));
  if (target.kind == EditTarget::Kind::kEdgeDirection) return absl::OkStatus();
  for (const ArcIndex arc : graph.arcs(to)) {
    if (graph.head(arc) == from && !graph.edge(arc).one_way) coverage.arcs.push_back(arc);
  }
  return absl::OkStatus();
}

absl::Status CoverByText(const Graph& graph, const EditTarget& target, Coverage& coverage) {
  const bool by_tag = target.kind == EditTarget::Kind::kTag;
  const auto matches = [&](const Note& note) {
    return by_tag ? std::ranges::binary_search(note.tags, target.text)
                  : !note.name.empty() && note.name == target.text;
  };
  std::vector<NodeIndex> tails;
  for (const Edge& edge : graph.listed_edges()) {
    if (matches(graph.note(edge))) tails.insert(tails.end(), {edge.source, edge.target});
  }
  std::ranges::sort(tails);
  tails.erase(std::unique(tails.begin(), tails.end()), tails.end());
  for (const NodeIndex tail : tails) {
    for (const ArcIndex arc : graph.arcs(tail)) {
      if (matches(graph.note(graph.edge(arc)))) coverage.arcs.push_back(arc);
    }
  }
  for (const NodeIndex node : Range<NodeIndex>(by_tag ? graph.node_count() : 0)) {
    if (matches(graph.note(node))) coverage.nodes.push_back(node);
  }
  if (!coverage.arcs.empty() || !coverage.nodes.empty()) return absl::OkStatus();

  SpellingHint hint(target.text);
  for (const Note& note :
       std::span(graph.notes()).first(std::min<size_t>(graph.notes().size(), 5'000))) {
    for (const std::string& text : by_tag ? note.tags : std::vector{note.name}) {
      if (text != target.text && !text.empty()) hint.Consider(text);
    }
  }
  return Invalid("{} {}{}", by_tag ? "nothing has the tag" : "no edge is named", Quote(target.text),
                 hint.Suffix());
}

template <class Key>
bool Contains(const std::vector<Key>& all, const std::vector<Key>& some) {
  return std::ranges::all_of(some, [&](Key key) { return std::ranges::binary_search(all, key); });
}

template <class Key>
bool Intersect(const std::vector<Key>& a, const std::vector<Key>& b) {
  if (a.size() > b.size()) return Intersect(b, a);
  return std::ranges::any_of(a, [&](Key key) { return std::ranges::binary_search(b, key); });
}

bool IsNeutral(const Edit& edit) {
  return !edit.closed.value_or(false) && edit.cost_factor.value_or(1) == 1;
}

}  // namespace

absl::StatusOr<Coverage> Coverage::Of(const Graph& graph, const EditTarget& target) {
  using Kind = EditTarget::Kind;
  Coverage coverage;
  if (target.kind == Kind::kNodeId) {
    SP_ASSIGN_OR_RETURN(coverage.nodes.emplace_back(), NodeWithId(graph, target.source));
  } else if (target.kind == Kind::kNodeName) {
    const std::span<const NodeIndex> nodes = graph.names().Find(target.text);
    coverage.nodes.assign(nodes.begin(), nodes.end());
    if (nodes.empty()) {
      Coverage edges;
      if (CoverByText(graph, {.kind = Kind::kEdgeName, .text = target.text}, edges).ok())
        return Invalid("no node is named {0}, but edges are; write edge:{0}, or use edge_name",
                       Quote(target.text));
      return Invalid("no node is named {}{}", Quote(target.text), graph.NameHint(target.text));
    }
  } else if (target.kind == Kind::kEdge || target.kind == Kind::kEdgeDirection) {
    SP_RETURN_IF_ERROR(CoverEdge(graph, target, coverage));
  } else {
    SP_RETURN_IF_ERROR(CoverByText(graph, target, coverage));
  }
  std::ranges::sort(coverage.arcs);
  return coverage;
}

Edits Edits::Carry(std::span<const Edit> edits, const Graph& graph, std::vector<Edit>* dropped) {
  Edits carried;
  for (const Edit& edit : edits) {
    if (!carried.Add(graph, edit).ok() && dropped != nullptr) dropped->push_back(edit);
  }
  return carried;
}

absl::Status Edits::Add(const Graph& graph, const Edit& edit) {
  if (!edit.closed && !edit.cost_factor) return Invalid("set closed, cost_factor or both");
  SP_RETURN_IF_ERROR(CheckFactor("cost_factor", edit.cost_factor.value_or(1)));
  SP_ASSIGN_OR_RETURN(const Coverage coverage, Coverage::Of(graph, edit.target));
  if (edit.closed) Set({edit.target, edit.closed, std::nullopt}, coverage);
  if (edit.cost_factor) Set({edit.target, std::nullopt, edit.cost_factor}, coverage);
  return absl::OkStatus();
}

void Edits::Set(const Edit& edit, const Coverage& coverage) {
  const auto write = [&](auto& states, const auto& keys) {
    for (const auto key : keys) {
      State& state = states[key];
      state = {edit.closed.value_or(state.closed), edit.cost_factor.value_or(state.cost_factor)};
      if (state == State{}) states.erase(key);
    }
  };
  write(nodes_, coverage.nodes);
  write(arcs_, coverage.arcs);

  const auto rivals = [&](const Entry& older) {
    return older.edit.closed.has_value() == edit.closed.has_value();
  };
  // An older edit is forgotten once this one decides all that it did. One by tag stays until the
  // same tag is edited, since it may name more after a re-upload.
  std::erase_if(entries_, [&](const auto& older) {
    if (!rivals(*older)) return false;
    if (older->edit.target.kind == EditTarget::Kind::kTag) return older->edit.target == edit.target;
    return Contains(coverage.nodes, older->coverage.nodes) &&
           Contains(coverage.arcs, older->coverage.arcs);
  });
  const bool needed = !IsNeutral(edit) || std::ranges::any_of(entries_, [&](const auto& older) {
    return rivals(*older) && !IsNeutral(older->edit) &&
           (Intersect(older->coverage.nodes, coverage.nodes) ||
            Intersect(older->coverage.arcs, coverage.arcs));
  });
  if (needed) entries_.push_back(std::make_shared<Entry>(Entry{edit, coverage}));
}

std::vector<Edit> Edits::List() const {
  std::vector<Edit> edits;
  edits.reserve(entries_.size());
  for (const auto& entry : entries_) edits.push_back(entry->edit);
  return edits;
}

Coverage Edits::Differences(const Edits& other) const {
  const auto compare = [](const auto& mine, const auto& theirs, auto& keys) {
    for (const auto& [key, state] : mine) {
      if (Lookup(theirs, key) != state) keys.push_back(key);
    }
    for (const auto& [key, state] : theirs) {
      if (!mine.contains(key)) keys.push_back(key);
    }
  };
  Coverage differences;
  compare(nodes_, other.nodes_, differences.nodes);
  compare(arcs_, other.arcs_, differences.arcs);
  return differences;
}

}  // namespace signpost
