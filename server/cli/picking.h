// What the tour and wave commands share: their flags, their places and their tables.
#pragma once

#include <map>

#include "core/formats/lists/route_table.h"
#include "server/cli/shell/requests.h"

namespace signpost {

// The flags that say where a picker starts and ends, and how fast they work.
struct PickingOptions : QueryOptions {
  using QueryOptions::QueryOptions;

  // Call it after the command's own arguments have been declared.
  void AddFlags(Flags& flags);

  // Returns a request with all that the flags say. It settles `start` if that is left to the map.
  template <class Request>
  absl::StatusOr<Request> NewPlan() {
    SP_RETURN_IF_ERROR(ChooseStart());
    auto request = NewRequest<Request>();
    SP_ASSIGN_OR_RETURN(auto places, PlacesOf({start, end.empty() ? start : end}));
    *request.mutable_start() = places[start];
    if (!end.empty()) *request.mutable_end() = places[end];
    request.set_round_trip(end.empty() && !end_anywhere);
    request.set_allow_partial(skip);
    request.set_speed(speed);
    SetSeconds(pick_seconds, *request.mutable_pick_time());
    return request;
  }

  // Returns the place for each entry of a list. An entry is tried as a name first, since a bin may
  // well be called 1001 or "3,4", and only then as an id or a position.
  absl::StatusOr<std::map<std::string, v1::Place>> PlacesOf(
      const std::vector<std::string>& entries) const;

  // What the flags say of the walk, for the picker page to follow. Empty unless they say something.
  RouteTerms Terms() const;
  // Where the walk ends; empty if that is its last stop.
  std::string LastPlace() const;

  std::string start;
  std::string end;
  bool end_anywhere = false;
  bool skip = false;
  double speed = 0;
  double pick_seconds = 0;
  bool csv = false;
  ReadRules rules;

 private:
  absl::Status ChooseStart();

  bool is_start_given_ = false;
};

// Loads a list's file; "-" is standard input.
absl::StatusOr<MapFile> LoadList(const std::string& path, const ReadRules& rules);

// Prints a RouteTable() for people, with the walk so far. `end` is shown last, if the walk goes on
// to it so that it comes to `cost` in all.
void PrintRouteTable(TextTable table, std::span<const RouteRow> rows, const std::string& end,
                     double cost);

// A problem's detail without the request's field, for a message that names a file's line instead.
std::string WithoutField(const std::string& detail);

// Such as "7 min 30 s".
std::string Describe(const google::protobuf::Duration& duration);

}  // namespace signpost
