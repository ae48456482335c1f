#include "server/rpc/path_queries.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/query/routes.h"
#include "server/rpc/messages.h"
#include "server/rpc/places.h"

namespace signpost {
namespace {

using Ids = google::protobuf::RepeatedField<int64_t>;
using Places = google::protobuf::RepeatedPtrField<v1::Place>;

constexpr std::array<v1::Outcome, kOutcomeCount> kOutcomes = {
    v1::OUTCOME_FOUND, v1::OUTCOME_ARRIVED, v1::OUTCOME_UNREACHABLE, v1::OUTCOME_UNKNOWN_START,
    v1::OUTCOME_UNKNOWN_GOAL};

// About a millisecond's worth.
constexpr int kQuickBatchItems = 4'096;
constexpr int kQuickBatchPlaces = 256;

struct Ends {
  NodeIndex start;
  NodeIndex goal;
};

absl::StatusOr<NodeIndex> ResolveField(const Snapshot& snapshot, const char* field,
                                       const v1::Place& place) {
  absl::StatusOr<NodeIndex> node = Resolve(snapshot, place);
  if (!node.ok()) return At(field, node.status());
  return node;
}

template <class Request>
absl::StatusOr<Ends> ResolveEnds(const Snapshot& snapshot, const Request& request) {
  SP_ASSIGN_OR_RETURN(const NodeIndex start, ResolveField(snapshot, "start", request.start()));
  SP_ASSIGN_OR_RETURN(const NodeIndex goal, ResolveField(snapshot, "goal", request.goal()));
  return Ends{start, goal};
}

template <class Request, class Reply>
void SetOutcome(const Query& query, Outcome outcome, const Request& request, Reply& reply) {
  ++query.record.outcomes[Raw(outcome)];
  reply.set_outcome(kOutcomes[Raw(outcome)]);
  const Graph& graph = query.snapshot.graph();
  if (outcome == Outcome::kUnknownStart)
    reply.set_detail("start: " + WhyUnknown(graph, request.start()));
  if (outcome == Outcome::kUnknownGoal)
    reply.set_detail("goal: " + WhyUnknown(graph, request.goal()));
}

// One side of a batch, given as ids or as places.
class BatchColumn {
 public:
  BatchColumn(const char* name, const Ids& ids, const Places& places)
      : name_(name), ids_(ids), places_(places) {}

  size_t size() const { return ids_.size() + places_.size(); }
  NodeId given_id(int item) const { return places_.empty() ? ids_[item] : places_[item].id(); }

  absl::Status Check(const Snapshot& snapshot) const {
    if (!ids_.empty() && !places_.empty())
      return Invalid("give {0}s or {0}_places, not both", name_);
    if (size() > kMaxBatchItems) {
      return OverLimit("{}s has {}; the limit is {}", name_, Count(size(), "item"),
                       Count(kMaxBatchItems, "item"));
    }
    const bool by_position = std::ranges::any_of(places_, &v1::Place::has_position);
    return by_position ? At(fmt::format("{}_places", name_), CheckedPosition(snapshot, {}).status())
                       : absl::OkStatus();
  }

  // A malformed place counts as unknown, so that one agent's NaN does not stop the others.
  void Resolve(const Snapshot& snapshot, int first, std::span<NodeIndex> nodes) const {
    for (int item = first; NodeIndex & node : nodes) {
      node = places_.empty() ? snapshot.graph().FindId(ids_[item])
                             : signpost::Resolve(snapshot, places_[item]).value_or(kNoNode);
      ++item;
    }
  }

 private:
  const char* name_;
  const Ids& ids_;
  const Places& places_;
};

void AddPathDetails(const Graph& graph, NodeIndex start, const Path& path,
                    const v1::FullPathRequest& request, v1::FullPathResponse& reply) {
  bool with_positions = request.include_positions();
  const auto add_node = [&](NodeIndex node) {
    reply.add_node_ids(graph.id(node));
    if (request.include_names()) reply.add_names(graph.note(node).name);
    with_positions = with_positions && graph.has_position(node);
    if (with_positions) ToMessage(graph.position(node), *reply.add_positions());
  };
  reply.mutable_node_ids()->Reserve(static_cast<int>(path.arcs.size()) + 1);
  add_node(start);
  for (NodeIndex tail = start; const ArcIndex arc : path.arcs) {
    if (request.include_edges()) ToMessage(graph, tail, arc, *reply.add_edges());
    tail = graph.head(arc);
    add_node(tail);
  }
  if (!with_positions) reply.clear_positions();
}

}  // namespace

absl::Status CheckProfile(const Snapshot& snapshot, const std::string& profile) {
  if (profile.empty()) return absl::OkStatus();
  if (std::ranges::count(snapshot.graph().profiles(), profile, &Profile::name) == 0) {
    return Invalid("profile: the map has no profile {}", Quote(profile));
  }
  return absl::UnimplementedError("profile: this server stores profiles but cannot route by them");
}

bool IsQuick(const Snapshot& snapshot, const v1::NextHopRequest& /*request*/) {
  return snapshot.index.answers_by_lookup();
}

absl::Status Answer(const Query& query, const v1::NextHopRequest& request,
                    v1::NextHopResponse& reply) {
  SP_ASSIGN_OR_RETURN(const Ends ends, ResolveEnds(query.snapshot, request));
  const Hop hop = FindHop(query.snapshot.index, ends.start, ends.goal);
  SetOutcome(query, hop.outcome, request, reply);
  if (hop.next != kNoNode) ToMessage(query.snapshot.graph(), hop.next, *reply.mutable_next());
  reply.set_remaining_cost(hop.remaining_cost);
  return absl::OkStatus();
}

bool IsQuick(const Snapshot& snapshot, const v1::BatchNextHopRequest& request) {
  return snapshot.index.answers_by_lookup() && request.starts_size() <= kQuickBatchItems &&
         request.start_places_size() + request.goal_places_size() <= kQuickBatchPlaces;
}

absl::Status Answer(const Query& query, const v1::BatchNextHopRequest& request,
                    v1::BatchNextHopResponse& reply) {
  const Snapshot& snapshot = query.snapshot;
  const BatchColumn starts("start", request.starts(), request.start_places());
  const BatchColumn goals("goal", request.goals(), request.goal_places());
  SP_RETURN_IF_ERROR(starts.Check(snapshot));
  SP_RETURN_IF_ERROR(goals.Check(snapshot));
  if (starts.size() != goals.size()) {
    return Invalid("starts has {} and goals has {}; they must match", Count(starts.size(), "item"),
                   goals.size());
  }
  const auto size = static_cast<int>(starts.size());
  query.record.batch_items = size;
  reply.mutable_outcomes()->Resize(size, 0);
  reply.mutable_next_ids()->Resize(size, 0);

  constexpr int kBlock = 1'024;
  const int step = snapshot.index.answers_by_lookup() ? kBlock : 1;
  std::array<NodeIndex, kBlock> start_nodes;
  std::array<NodeIndex, kBlock> goal_nodes;
  std::array<NodeIndex, kBlock> nexts;
  std::array<Outcome, kBlock> outcomes;
  for (int first = 0; first < size; first += step) {
    if (first > 0 && query.abandoned()) return absl::CancelledError("the call was cancelled");
    const int count = std::min(step, size - first);
    starts.Resolve(snapshot, first, std::span(start_nodes).first(count));
    goals.Resolve(snapshot, first, std::span(goal_nodes).first(count));
    FindHops(snapshot.index, std::span(start_nodes).first(count), goal_nodes, outcomes, nexts);
    for (int i = 0; i < count; ++i) {
      ++query.record.outcomes[Raw(outcomes[i])];
      reply.set_outcomes(first + i, kOutcomes[Raw(outcomes[i])]);
      reply.set_next_ids(first + i, nexts[i] == kNoNode ? starts.given_id(first + i)
                                                        : snapshot.graph().id(nexts[i]));
    }
  }
  return absl::OkStatus();
}

bool IsQuick(const Snapshot& snapshot, const v1::FullPathRequest& /*request*/) {
  return snapshot.index.answers_by_lookup();
}

absl::Status Answer(const Query& query, const v1::FullPathRequest& request,
                    v1::FullPathResponse& reply) {
  SP_ASSIGN_OR_RETURN(const Ends ends, ResolveEnds(query.snapshot, request));
  const Path path = FindPath(query.snapshot.index, ends.start, ends.goal);
  SetOutcome(query, path.outcome, request, reply);
  reply.set_cost(path.cost);
  if (path.outcome == Outcome::kFound || path.outcome == Outcome::kArrived) {
    AddPathDetails(query.snapshot.graph(), ends.start, path, request, reply);
  }
  return absl::OkStatus();
}

bool IsQuick(const Snapshot& /*snapshot*/, const v1::ClosestNodeRequest& /*request*/) {
  return true;
}

absl::Status Answer(const Query& query, const v1::ClosestNodeRequest& request,
                    v1::ClosestNodeResponse& reply) {
  if (!request.has_position()) return Invalid("position is required");
  SP_ASSIGN_OR_RETURN(const Position position, CheckedPosition(query.snapshot, request.position()));
  if (request.count() < 0) return Invalid("count is {}; it must not be negative", request.count());
  if (request.count() > kMaxMatches)
    return OverLimit("count is {}; the limit is {}", request.count(), kMaxMatches);
  if (!(request.max_distance() >= 0)) {
    return Invalid("max_distance is {}; it must be a number that is not negative",
                   request.max_distance());
  }
  NearestOptions options{.count = static_cast<size_t>(std::max(request.count(), 1)),
                         .include_closed = request.include_closed()};
  if (request.has_max_distance()) options.max_distance = request.max_distance();
  for (const NearbyNode& nearby : query.snapshot.source->spatial.Nearest(position, options)) {
    v1::ClosestNodeResponse::Match& match = *reply.add_matches();
    ToMessage(query.snapshot.graph(), nearby.node, *match.mutable_node());
    match.set_distance(nearby.distance);
  }
  return absl::OkStatus();
}

bool IsQuick(const Snapshot& /*snapshot*/, const v1::GetNodeRequest& /*request*/) { return true; }

absl::Status Answer(const Query& query, const v1::GetNodeRequest& request,
                    v1::GetNodeResponse& reply) {
  const Graph& graph = query.snapshot.graph();
  SP_ASSIGN_OR_RETURN(const NodeIndex node, ResolveField(query.snapshot, "node", request.node()));
  if (node == kNoNode) return absl::NotFoundError("node: " + WhyUnknown(graph, request.node()));
  ToMessage(graph, node, *reply.mutable_node());
  const Range<ArcIndex> arcs = graph.arcs(node);
  reply.set_edge_count(static_cast<int64_t>(arcs.size()));
  for (size_t i = 0; i < std::min(arcs.size(), kMaxListedEdges); ++i)
    ToMessage(graph, node, arcs[i], *reply.add_edges());
  return absl::OkStatus();
}

}  // namespace signpost
