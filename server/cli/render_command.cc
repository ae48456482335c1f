// The render command.
#include <set>

#include "core/map/geometry.h"
#include "core/map/map_spec.h"
#include "server/api/messages/messages.h"
#include "server/cli/commands.h"
#include "server/cli/shell/requests.h"
#include "server/cli/svg/svg.h"

namespace signpost {
namespace {

struct RenderOptions : QueryOptions {
  explicit RenderOptions(Flags& flags) : QueryOptions(flags) {
    CLI::Option* from = flags.Add("--from", "PLACE", start, "Show the route from here");
    from->needs(flags.Add("--to", "PLACE", goal, "to here")->needs(from));
    flags.AddSwitch("--smooth", smooth, "at any angle")->needs(from);
    flags.AddSwitch("--report", with_report, "Ring what is unlinked, cut off or a trap");
    flags.Add("--floor", "NAME", floor,
              "Of a floor plan (by default the first), or else a height; on a surface, the highest "
              "to show");
    flags.SetFooter("Example: signpost render demo-dungeon --from 2,2 --to 45,21 > route.svg");
  }

  std::string start;
  std::string goal;
  bool smooth = false;
  bool with_report = false;
  std::string floor;
};

void AddReport(const v1::Report& report, SvgExtras& extras) {
  extras.caption.push_back(fmt::format(
      "{}, {}, {}, {} with no way in", Count(report.net_count(), "net"),
      Count(report.unlinked_node_count(), "unlinked node"),
      Count(report.trap_count(), "one-way trap"), Count(report.no_entry_region_count(), "region")));
  const auto flag = [&](const v1::Node& node) {
    if (node.has_position()) extras.flagged.push_back(node.position());
  };
  std::ranges::for_each(report.unlinked_nodes(), flag);
  if (report.closed_passage_count() + report.opened_passage_count() > 0)
    extras.caption.push_back(fmt::format("Coarsening closed {} and opened {}",
                                         Count(report.closed_passage_count(), "passage"),
                                         report.opened_passage_count()));
  for (const auto* cells : {&report.closed_passages(), &report.opened_passages()})
    extras.flagged.insert(extras.flagged.end(), cells->begin(), cells->end());
  const auto flag_region = [&](const v1::Region& region) {
    if (region.has_point()) extras.flagged.push_back(region.point());
    if (!region.examples().empty()) flag(region.examples(0));
  };
  for (int net = 1; net < report.nets_size(); ++net) flag_region(report.nets(net));
  std::ranges::for_each(report.traps(), flag_region);
  std::ranges::for_each(report.no_entry_regions(), flag_region);
}

// Gives a map without a floor plan one floor for each height, named by that height.
void AddFloorsByHeight(v1::GetDrawingResponse& drawing) {
  const auto& points = drawing.nodes().points();
  std::set<double> heights;
  for (int i = 0; i < points.size() / 3 && heights.size() < kMaxFloors; ++i)
    heights.insert(Height(PointAt(points, i), FromMessage(drawing.up_axis())));
  for (const double height : heights) {
    v1::FloorPlan::Floor& floor = *drawing.mutable_floor_plan()->add_floors();
    floor.set_name(FormatNumber(height));
    floor.set_z(height);
  }
}

absl::Status AddRoute(const RenderOptions& options, SvgExtras& extras) {
  auto request = options.NewRequest<v1::FullPathRequest>();
  *request.mutable_start() = ParsePlace(options.start);
  *request.mutable_goal() = ParsePlace(options.goal);
  request.set_include_positions(true);
  request.set_smooth(options.smooth);
  SP_ASSIGN_OR_RETURN(const v1::FullPathResponse path,
                      options.connection.Call(&PathStub::FullPath, request));
  if (!path.detail().empty()) return absl::NotFoundError(path.detail());
  const auto& points = path.line().empty() ? path.positions() : path.line();
  extras.route.assign(points.begin(), points.end());
  extras.caption.push_back(fmt::format("From {} to {}: {}", options.start, options.goal,
                                       path.outcome() == v1::OUTCOME_UNREACHABLE
                                           ? "unreachable"
                                           : "cost " + FormatNumber(path.cost())));
  return absl::OkStatus();
}

}  // namespace

absl::Status RunRender(Flags& flags) {
  RenderOptions options(flags);
  flags.Parse();

  SP_ASSIGN_OR_RETURN(
      const v1::GetMapResponse state,
      options.connection.Call(&MapStub::GetMap, options.NewRequest<v1::GetMapRequest>()));
  auto request = options.NewRequest<v1::GetDrawingRequest>();
  request.set_include_nodes(true);
  SP_ASSIGN_OR_RETURN(v1::GetDrawingResponse drawing,
                      options.connection.Call(&PathStub::GetDrawing, request));
  if (!state.map().has_positions())
    return Invalid("the map has no positions, so there is nothing to draw");
  if (drawing.too_large()) return OverLimit("the map is too large to draw");

  SvgExtras extras{{fmt::format("{}: {}", options.map, DescribeSize(state.map()))}, {}, {}, {}};
  if (drawing.has_surface() && !options.floor.empty()) {
    extras.ceiling = ParseNumber(std::exchange(options.floor, ""));
    if (!extras.ceiling) return Invalid("--floor: on a surface, give the greatest height to show");
  }
  if (!options.floor.empty() && drawing.floor_plan().floors().empty()) AddFloorsByHeight(drawing);
  const auto& floors = drawing.floor_plan().floors();
  const auto floor = std::ranges::find(floors, options.floor, &v1::FloorPlan::Floor::name);
  if (!options.floor.empty() && floor == floors.end())
    return Invalid("the map has no floor {}; the first is {}", Quote(options.floor),
                   Quote(floors.empty() ? "" : floors[0].name()));
  if (!floors.empty()) extras.floor = options.floor.empty() ? 0 : floor - floors.begin();
  if (!options.start.empty()) SP_RETURN_IF_ERROR(AddRoute(options, extras));
  if (options.with_report) AddReport(state.map().report(), extras);
  fmt::print("{}", DrawSvg(drawing, extras));
  return absl::OkStatus();
}

}  // namespace signpost
