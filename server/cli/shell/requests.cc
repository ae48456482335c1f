#include "server/cli/shell/requests.h"

#include "server/api/messages/messages.h"

namespace signpost {

std::string Sendable(const std::string& text) { return IsUtf8(text) ? text : Printable(text); }

void SetSeconds(double seconds, google::protobuf::Duration& out) {
  out.set_seconds(static_cast<int64_t>(std::min(seconds, 1e15)));
  out.set_nanos(static_cast<int32_t>(std::fmod(seconds, 1) * 1e9));
}

v1::Place ParsePlace(const std::string& text) {
  v1::Place place;
  const std::optional<int64_t> id = ParseInteger(text);
  if (id && std::to_string(*id) == text) {  // "007" is a name.
    place.set_id(*id);
  } else if (const std::optional<Position> position = ParsePosition(text)) {
    ToMessage(*position, *place.mutable_position());
  } else {
    place.set_name(Sendable(text.starts_with("name:") ? text.substr(5) : text));
  }
  return place;
}

v1::EdgeRef ParseEdge(const std::string& source, const std::string& target) {
  const v1::Place from = ParsePlace(source);
  const v1::Place to = ParsePlace(target);
  v1::EdgeRef edge;
  if (!from.has_id()) edge.set_source_name(from.has_name() ? from.name() : source);
  if (!to.has_id()) edge.set_target_name(to.has_name() ? to.name() : target);
  if (from.has_id()) edge.set_source(from.id());
  if (to.has_id()) edge.set_target(to.id());
  return edge;
}

absl::StatusOr<v1::Area> ParseArea(const std::string& text) {
  v1::Area area;
  const size_t equals = std::min(text.find('='), text.size());
  area.set_name(Sendable(text.substr(kAreaPrefix.size(), equals - kAreaPrefix.size())));
  if (equals == text.size()) return area;
  absl::Status malformed = Invalid(
      "{} is no area; write area:NAME=box:X,Y:X,Y, area:NAME=circle:X,Y:RADIUS or "
      "area:NAME=polygon:X,Y:X,Y:X,Y",
      Quote(text));
  std::vector<std::string_view> words = SplitWords(std::string_view(text).substr(equals + 1), ":");
  if (words.size() < 3) return malformed;
  const std::optional<double> radius = ParseNumber(words.back());
  if (words[0] == "circle" && radius) words.pop_back();
  std::vector<v1::Position> points;
  for (const std::string_view word : std::span(words).subspan(1)) {
    const std::optional<Position> point = ParsePosition(word);
    if (!point) return malformed;
    ToMessage(*point, points.emplace_back());
  }
  if (words[0] == "box" && points.size() == 2) {
    *area.mutable_box()->mutable_min() = points[0];
    *area.mutable_box()->mutable_max() = points[1];
  } else if (words[0] == "circle" && radius && points.size() == 1) {
    *area.mutable_circle()->mutable_center() = points[0];
    area.mutable_circle()->set_radius(*radius);
  } else if (words[0] == "polygon") {
    area.mutable_polygon()->mutable_points()->Add(points.begin(), points.end());
  } else {
    return malformed;
  }
  return area;
}

MapOptions::MapOptions(Flags& flags, bool needs_map) : connection(flags) {
  AddJsonFlag(flags, json);
  flags.Add("MAP", "", map, "The map's name")->required(needs_map);
}

QueryOptions::QueryOptions(Flags& flags, double timeout_seconds) : MapOptions(flags) {
  flags.Add("--profile", "NAME", profile, "One of the map's profiles");
  flags.Add("--min-revision", "N", min_revision, "Wait for the write that had this revision");
  connection.AddTimeoutFlag(flags, timeout_seconds);
}

RouteOptions::RouteOptions(Flags& flags, std::string_view command) : QueryOptions(flags) {
  flags.Add("START", "", start, "A place")->required();
  flags.Add("GOAL", "", goal, "A place")->required();
  ExplainPlaces(flags, fmt::format("{} demo-level spawn flag", command));
}

DistanceOptions::DistanceOptions(Flags& flags) {
  flags.AddChecked("--max-distance", "D", "Look no further than this from a position",
                   Into(max_distance, ParseNumber, "2.5"));
  flags.AddChecked("--max-vertical", "D", "Look no further up or down than this",
                   Into(max_vertical, ParseNumber, "2.5"));
}

absl::Status WatchMap(const MapOptions& options, int64_t min_revision,
                      const std::function<bool(const v1::WatchMapResponse&)>& on_change) {
  MapStub stub(options.connection.channel());
  grpc::ClientContext context;
  v1::WatchMapRequest request;
  request.set_map(Printable(options.map));
  request.set_min_revision(min_revision);
  const auto stream = stub.WatchMap(&context, request);
  bool wanted = true;
  for (v1::WatchMapResponse reply; wanted && stream->Read(&reply);) wanted = on_change(reply);
  if (!wanted) context.TryCancel();
  const grpc::Status status = stream->Finish();
  return wanted ? options.connection.Explain(status) : absl::OkStatus();
}

void AddJsonFlag(Flags& flags, bool& json) {
  flags.AddSwitch("--json", json, "Print the result as JSON");
}

void ExplainTargets(Flags& flags, std::string_view example) {
  flags.SetFooter(fmt::format(
      "A target is a place (a node), tag:TAG, edge:NAME, or edge:A..B for the edges from node A "
      "to\n"
      "node B. Use way:A..B for that one direction of a two-way edge.\n\nExample: signpost {}",
      example));
}

void ExplainPlaces(Flags& flags, std::string_view example) {
  flags.SetFooter(fmt::format(
      "A place is an id (17), a name (armory) or a position (3,4 or 3,4,0), which is in a cell\n"
      "or on the nearest edge. Write name:17 for a name that looks like a number.\n\n"
      "Example: signpost {}",
      example));
}

}  // namespace signpost
