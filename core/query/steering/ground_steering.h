// Steering on a surface or a map of waypoints, where an agent follows the line of its route.
#pragma once

#include "core/query/ground_router.h"
#include "core/query/steering/walker.h"

namespace signpost {

// Sends each agent to the next bend of its shortest route, so it cannot circle. On uneven ground it
// is sent first to where the slope changes. Points are in the graph's coordinates.
//
// Both arguments must outlive it. Not thread-safe.
class GroundSteerer {
 public:
  GroundSteerer(const MapView& map, const SteerOptions& options)
      : map_(map), options_(options), router_(map) {}

  GroundRouter& router() { return router_; }

  // Returns the answer for an agent that is still on the line that its mark stands for.
  std::optional<Steering> KeepGoing(const Agent& agent, const Location& start) const;
  // Requires two known locations.
  Steering Steer(const Agent& agent, const Location& start, GroundRouter::Goal& goal);

 private:
  const Surface& surface() const { return router_.ways().ground().surface(); }
  bool IsClear(const Spot& from, const Spot& to) const;
  std::optional<Steering> StayOnEdge(const Walker& walker, const Location& start,
                                     NodeIndex heading) const;
  bool MayPass(const Walker& walker, const Location& start, const Bend& bend,
               const Bend& next) const;
  bool HasArrived(const Walker& walker, const Location& start, const Location& goal,
                  const Bend& last) const;
  // The answer that sends an agent on its way to `bend`, which it sees from `from`.
  Steering GoTo(const Bend& from, const Bend& bend) const;
  Steering GoRound(const Bend& start, const Bend& corner) const;
  uint32_t FingerprintOf(const Place& goal) const;

  const MapView& map_;
  const SteerOptions& options_;
  GroundRouter router_;
};

}  // namespace signpost
