// Answers BatchNextHop. A malformed item counts as unknown, so that it does not stop the others.
#include <algorithm>

#include "core/base/text.h"
#include "server/api/messages/messages.h"
#include "server/api/queries/queries.h"

namespace signpost {
namespace {

// One side of a batch, given as ids or as places.
class BatchColumn {
 public:
  BatchColumn(const char* name, const google::protobuf::RepeatedField<int64_t>& ids,
              const Places& places)
      : name_(name), ids_(ids), places_(places) {}

  size_t size() const { return ids_.size() + places_.size(); }
  NodeId given_id(int item) const { return places_.empty() ? ids_[item] : places_[item].id(); }

  absl::Status Check(const Query& query) const {
    if (!ids_.empty() && !places_.empty())
      return Invalid("give {0}s or {0}_places, not both", name_);
    SP_RETURN_IF_ERROR(query.CheckItemCount(std::string(name_) + "s", size()));
    const bool by_position = std::ranges::any_of(places_, &v1::Place::has_position);
    return by_position ? At(fmt::format("{}_places", name_), query.CheckedPosition({}).status())
                       : absl::OkStatus();
  }

  bool by_id() const { return places_.empty(); }
  NodeIndex FindId(const Graph& graph, int item) const { return graph.FindId(ids_[item]); }
  // Returns an item as a place. If the column has only ids, the place is built in `scratch`.
  const v1::Place& place(int item, v1::Place& scratch) const {
    if (!by_id()) return places_[item];
    scratch.set_id(ids_[item]);
    return scratch;
  }

 private:
  const char* name_;
  const google::protobuf::RepeatedField<int64_t>& ids_;
  const Places& places_;
};

absl::Status AnswerByIds(const Query& query, const BatchColumn& starts, const BatchColumn& goals,
                         v1::BatchNextHopResponse& reply) {
  constexpr int kBlock = 1'024;
  const Graph& graph = query.graph();
  const auto size = static_cast<int>(starts.size());
  const int step = query.index.answers_by_lookup() ? kBlock : 1;
  std::array<NodeIndex, kBlock> start_nodes;
  std::array<NodeIndex, kBlock> goal_nodes;
  std::array<NodeIndex, kBlock> nexts;
  std::array<Outcome, kBlock> outcomes;
  for (int first = 0; first < size; first += step) {
    if (first > 0) SP_RETURN_IF_ERROR(query.CheckWanted());
    const int count = std::min(step, size - first);
    for (int i = 0; i < count; ++i) start_nodes[i] = starts.FindId(graph, first + i);
    for (int i = 0; i < count; ++i) goal_nodes[i] = goals.FindId(graph, first + i);
    FindHops(query.index, std::span(start_nodes).first(count), goal_nodes, outcomes, nexts,
             query.work);
    for (int i = 0; i < count; ++i) {
      reply.set_outcomes(first + i, query.Tally(outcomes[i]));
      reply.set_next_ids(first + i,
                         nexts[i] == kNoNode ? starts.given_id(first + i) : graph.id(nexts[i]));
    }
  }
  return absl::OkStatus();
}

absl::Status AnswerByPlaces(const Query& query, const BatchColumn& starts, const BatchColumn& goals,
                            v1::BatchNextHopResponse& reply) {
  v1::Place start_scratch;
  v1::Place goal_scratch;
  for (int item = 0; std::cmp_less(item, starts.size()); ++item) {
    if (item % 64 == 63 || !query.index.answers_by_lookup() || !Spend(query.work, 0))
      SP_RETURN_IF_ERROR(query.CheckWanted());
    const v1::Place& start = starts.place(item, start_scratch);
    absl::StatusOr<TripEnds> ends = query.LocateEnds(start, goals.place(item, goal_scratch));
    if (!ends.ok()) ends = TripEnds{query.Locate("start", start).value_or(Location()), {}};
    const TripHop hop = FindTripHop(query.view(), *ends);
    reply.set_outcomes(item, query.Tally(hop.outcome));
    reply.set_next_ids(
        item, hop.towards == kNoNode ? starts.given_id(item) : query.graph().id(hop.towards));
    if (query.graph().has_surface())
      AddPoint(hop.next != kNoNode ? query.graph().position(hop.next) : hop.point,
               *reply.mutable_points());
  }
  return absl::OkStatus();
}

}  // namespace

WorkEstimate EstimateWork(const Index& index, const v1::BatchNextHopRequest& request) {
  const size_t places = request.start_places_size() + request.goal_places_size();
  const int items = request.starts_size() + request.start_places_size();
  return {items * LookupWork(index) + static_cast<double>(places) * PlaceWork(index),
          AreQuickLookups(index, request.starts_size() + places * kLookupsPerAgent) &&
              (places == 0 || LocatesQuickly(index))};
}

absl::Status Answer(const Query& query, const v1::BatchNextHopRequest& request,
                    v1::BatchNextHopResponse& reply) {
  const BatchColumn starts("start", request.starts(), request.start_places());
  const BatchColumn goals("goal", request.goals(), request.goal_places());
  SP_RETURN_IF_ERROR(starts.Check(query));
  SP_RETURN_IF_ERROR(goals.Check(query));
  if (starts.size() != goals.size()) {
    return Invalid("starts has {} and goals has {}; they must match", Count(starts.size(), "item"),
                   goals.size());
  }
  const auto size = static_cast<int>(starts.size());
  query.record.batch_items = size;
  reply.mutable_outcomes()->Resize(size, 0);
  reply.mutable_next_ids()->Resize(size, 0);
  return starts.by_id() && goals.by_id() && !query.graph().has_surface()
             ? AnswerByIds(query, starts, goals, reply)
             : AnswerByPlaces(query, starts, goals, reply);
}

}  // namespace signpost
