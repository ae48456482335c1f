#include "core/graph/graph.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/graph/note_index.h"
#include "core/map/geometry.h"
#include "core/map/projection.h"
#include "core/map/validation.h"
#include "core/surface/ground.h"

namespace signpost {

Graph::Graph() = default;
Graph::~Graph() = default;

Position Graph::ToDegrees(const Position& metres) const { return projection_->ToDegrees(metres); }

absl::StatusOr<Position> Graph::FromGiven(const Position& given) const {
  SP_RETURN_IF_ERROR(CheckPosition(given));
  if (frame_) {
    SP_RETURN_IF_ERROR(CheckPosition(frame_->ToCell(given)));
    return frame_->ToCell(given);
  }
  if (!projection_) return given;
  SP_RETURN_IF_ERROR(CheckDegrees(given));
  return projection_->ToMetres(given);
}

double Graph::Length(NodeIndex a, NodeIndex b) const {
  return geographic() ? MetresBetween(degrees_[a], degrees_[b])
                      : unit() * Distance(positions_[a], positions_[b]);
}

NodeIndex Graph::FindName(std::string_view name) const {
  const std::span<const NodeIndex> nodes = names_.Find(name);
  return nodes.empty() ? kNoNode : nodes.front();
}

std::span<const Alias> Graph::aliases(NodeIndex node) const {
  const auto found = std::ranges::equal_range(aliases_, node, {}, &Alias::node);
  return {found.begin(), found.end()};
}

std::string Graph::NameHint(std::string_view name) const {
  return DidYouMean(names_.Suggest(name));
}

std::string Graph::Describe(NodeIndex node) const {
  return note(node).name.empty() ? std::to_string(id(node)) : Quote(note(node).name);
}

ArcIndex Graph::reverse(ArcIndex arc) const {
  if (edge(arc).one_way) return kNoArc;
  // A node's arcs are in the order of their edges.
  const Range<ArcIndex> back = arcs(head(arc));
  const std::span<const EdgeIndex> edges = arc_edges_[back];
  return back[std::ranges::lower_bound(edges, edge_index(arc)) - edges.begin()];
}

bool Graph::is_leap(ArcIndex arc) const {
  if (is_grid_step(arc) || is_on_surface(arc)) return false;
  const Edge& taken = edge(arc);
  const auto has = [&](std::string_view tag) {
    return std::ranges::binary_search(note(taken).tags, tag);
  };
  if (has("jump") || has("teleporter")) return true;
  return taken.cost == 0 && has_position(taken.source) && has_position(taken.target) &&
         position(taken.source) != position(taken.target);
}

const NoteIndex& Graph::note_index() const {
  std::call_once(note_index_made_, [this] { note_index_ = std::make_unique<NoteIndex>(*this); });
  return *note_index_;
}

size_t Graph::bytes() const {
  size_t total = ids_.bytes() + positions_.bytes() + move_mods_.bytes() + node_notes_.bytes() +
                 id_lookup_.bytes() + names_.bytes() + degrees_.bytes() + edges_.bytes() +
                 first_arcs_.bytes() + heads_.bytes() + arc_edges_.bytes() +
                 first_incoming_.bytes() + incoming_.bytes();
  for (const Note& note : notes_) {
    total += sizeof(Note) + note.name.size();
    for (const std::string& tag : note.tags) total += sizeof(std::string) + tag.size();
  }
  for (const Alias& alias : aliases_) total += sizeof(Alias) + alias.name.size();
  if (open_floor_) total += open_floor_->bytes();
  if (ground_) total += ground_->bytes();
  return total + (grid_ ? grid_->cells.size() : 0);
}

size_t Graph::BytesToRebuild() const {
  return std::max(PeakBytes(node_count(), grid_edge_count_, listed_edges().size()) +
                      (ground_ ? 3 * ground_->bytes() : 0),
                  bytes() * 3 / 2);
}

void Graph::BuildArcs() {
  const auto for_each_arc = [this](const auto& visit) {
    for (const EdgeIndex index : edges_.keys()) {
      const Edge& edge = edges_[index];
      if (edge.source == edge.target) continue;
      visit(edge.source, edge.target, index);
      if (!edge.one_way) visit(edge.target, edge.source, index);
    }
  };
  Array<NodeIndex, uint32_t> cursors(node_count() + 1, 0);
  for_each_arc([&](NodeIndex tail, NodeIndex, EdgeIndex) { ++cursors[Next(tail)]; });
  for (const NodeIndex node : nodes()) cursors[Next(node)] += cursors[node];
  first_arcs_.reserve(cursors.size());
  for (const uint32_t first : cursors) first_arcs_.push_back(ArcIndex{first});
  heads_.resize(cursors.back());
  arc_edges_.resize(cursors.back());
  for_each_arc([&](NodeIndex tail, NodeIndex head, EdgeIndex edge) {
    const ArcIndex arc{cursors[tail]++};
    heads_[arc] = head;
    arc_edges_[arc] = edge;
  });

  first_incoming_.assign(node_count() + 1, 0);
  for (const NodeIndex head : heads_) ++first_incoming_[head];
  for (const NodeIndex node : nodes()) first_incoming_[Next(node)] += first_incoming_[node];
  incoming_.resize(arc_count());
  for (const ArcIndex arc : heads_.keys()) incoming_[--first_incoming_[heads_[arc]]] = arc;
  for (const NodeIndex node : nodes())
    max_degree_ = std::max({max_degree_, arcs(node).size(), incoming(node).size()});
}

}  // namespace signpost
