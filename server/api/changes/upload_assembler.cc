#include "server/api/changes/upload_assembler.h"

#include "core/base/text.h"
#include "core/build/embree/ray_caster.h"
#include "core/formats/readers/readers.h"
#include "server/api/messages/messages.h"
#include "server/maps/catalog.h"

namespace signpost {
namespace {

constexpr size_t kMaxFiles = 256;
constexpr size_t kMaxFileNameBytes = 1'024;

absl::StatusOr<Grid> GridOf(const v1::Grid& message, const GridRules& overrides,
                            ReaderMemory& memory) {
  SP_ASSIGN_OR_RETURN(GridRules rules, FromMessage(message.rules()));
  rules.Override(overrides);
  return DrawGrid({message.rows().begin(), message.rows().end()}, rules, memory,
                  message.has_frame() ? std::optional(FromMessage(message.frame())) : std::nullopt);
}

absl::StatusOr<LinkRule> LinkRuleOf(const v1::LinkRule& message, ReaderMemory& memory) {
  LinkRule rule;
  FromMessage(message).ApplyTo(rule);
  if (message.has_grid()) {
    if (message.grid().rules().coarsen() > 1)
      return Invalid("a grid that blocks sight cannot be coarsened");
    SP_ASSIGN_OR_RETURN(rule.walls, GridOf(message.grid(), {}, memory));
  }
  if (message.mesh_obj().empty()) return rule;
  SP_ASSIGN_OR_RETURN(const TextFile text, TextFile::Decode("mesh_obj", message.mesh_obj()));
  SP_ASSIGN_OR_RETURN(rule.mesh, ReadObj(text, memory));
  return rule;
}

}  // namespace

absl::Status UploadAssembler::Add(const v1::UploadMapRequest& message) {
  if (message.has_header() != map_.empty())
    return Invalid("an upload has one header, which is its first message");
  if (message.has_header()) return AddHeader(message.header());
  if (!message.has_chunk() && !message.has_file())
    return Invalid("a message of the upload is empty");
  has_chunks_ |= message.has_chunk();
  if (has_chunks_ && (message.has_file() || !files_.empty()))
    return Invalid("an upload has graph chunks or files, not both");
  bytes_ += message.has_chunk() ? message.chunk().ByteSizeLong() : message.file().data().size();
  SP_RETURN_IF_ERROR(CheckSize(bytes_));
  return message.has_chunk() ? AddChunk(message.chunk()) : AddFile(message.file());
}

absl::Status UploadAssembler::CheckSize(size_t bytes) const {
  if (bytes <= max_bytes_) return absl::OkStatus();
  return OverLimit("the upload is larger than the limit of {} (--max-upload-size)",
                   FormatBytes(max_bytes_));
}

absl::Status UploadAssembler::AddHeader(const v1::UploadHeader& header) {
  SP_RETURN_IF_ERROR(CheckMapName(header.map()));
  map_ = header.map();
  SP_ASSIGN_OR_RETURN(header_rules_, FromMessage(header));
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddChunk(const v1::Graph& chunk) {
  for (const v1::Node& node : chunk.nodes()) SP_RETURN_IF_ERROR(draft_.AddNode(FromMessage(node)));
  for (const v1::Edge& message : chunk.edges()) {
    absl::StatusOr<EdgeSpec> edge = FromMessage(message);
    if (!edge.ok()) return At(fmt::format("edges[{}]", edge_count_), edge.status());
    SP_RETURN_IF_ERROR(draft_.AddEdge(*std::move(edge)));
    ++edge_count_;
  }
  for (const v1::Profile& profile : chunk.profiles())
    SP_RETURN_IF_ERROR(draft_.spec().AddProfile(FromMessage(profile)));
  if (chunk.has_surface() || !chunk.polygons().empty()) SP_RETURN_IF_ERROR(AddSurface(chunk));
  if (chunk.up_axis() != v1::UP_AXIS_UNSPECIFIED) {
    if (!v1::UpAxis_IsValid(chunk.up_axis())) return Invalid("up_axis is not a known value");
    if (rest_.up_axis() != v1::UP_AXIS_UNSPECIFIED && rest_.up_axis() != chunk.up_axis())
      return Invalid("up_axis differs between chunks");
    rest_.set_up_axis(chunk.up_axis());
  }
  if (chunk.geographic()) draft_.parts().geographic = true;
  // The floor plan, the grid and the link rule are charged by their size in memory. Their size on
  // the wire would be far too low, since an empty row or rack takes two bytes there.
  if (chunk.has_floor_plan()) SP_RETURN_IF_ERROR(CountText(chunk.floor_plan().SpaceUsedLong()));
  if (chunk.has_grid()) SP_RETURN_IF_ERROR(CountText(chunk.grid().SpaceUsedLong()));
  if (chunk.has_link()) SP_RETURN_IF_ERROR(CountText(chunk.link().SpaceUsedLong()));
  if (chunk.has_floor_plan()) rest_.mutable_floor_plan()->MergeFrom(chunk.floor_plan());
  if (chunk.has_grid()) rest_.mutable_grid()->MergeFrom(chunk.grid());
  if (chunk.has_waypoints()) draft_.parts().waypoint_width = chunk.waypoints().agent_width();
  if (chunk.has_link()) {
    std::string mesh = std::move(*rest_.mutable_link()->mutable_mesh_obj());
    rest_.mutable_link()->MergeFrom(chunk.link());
    rest_.mutable_link()->set_mesh_obj(std::move(mesh.append(chunk.link().mesh_obj())));
  }
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddSurface(const v1::Graph& chunk) {
  std::optional<SurfaceSpec>& surface = draft_.parts().surface;
  if (!surface) surface.emplace();
  const v1::SurfaceRule& rule = chunk.surface();
  if (rule.has_max_slope_degrees()) return Invalid("surface: to bake a level, upload it as a file");
  if (rule.has_agent_radius()) surface->agent_radius = rule.agent_radius();
  if (rule.has_agent_height()) surface->agent_height = rule.agent_height();
  if (rule.has_max_climb()) surface->max_climb = rule.max_climb();
  surface->is_exact |= rule.exact();
  for (const v1::Polygon& message : chunk.polygons()) {
    SP_RETURN_IF_ERROR(
        draft_.reader_memory().Add(2 * message.SpaceUsedLong() + 2 * sizeof(SurfacePolygon)));
    absl::StatusOr<SurfacePolygon> polygon = FromMessage(message);
    if (!polygon.ok())
      return At(fmt::format("polygons[{}]", surface->polygons.size()), polygon.status());
    surface->polygons.push_back(*std::move(polygon));
  }
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddRest() {
  if (header_rules_.table != TableRules() || header_rules_.net != NetRules() ||
      header_rules_.tiles != TileRules())
    return Invalid(
        "the header's table_rules, tile_rules, link, waypoints, surface and up_axis are for files; "
        "a chunk has "
        "its own");
  if (!rest_.has_grid() && !header_rules_.grid.empty())
    return Invalid("the header has grid_rules, but the map has no grid");
  if (rest_.has_grid()) {
    absl::StatusOr<Grid> grid = GridOf(rest_.grid(), header_rules_.grid, draft_.reader_memory());
    SP_RETURN_IF_ERROR(At("grid", grid.status()));
    draft_.spec().grid = *std::move(grid);
  }
  if (rest_.has_link()) {
    absl::StatusOr<LinkRule> rule = LinkRuleOf(rest_.link(), draft_.reader_memory());
    SP_RETURN_IF_ERROR(At("link", rule.status()));
    draft_.parts().link_rule = *std::move(rule);
  }
  draft_.parts().floor_plan = FromMessage(rest_.floor_plan());
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddWholeFile(MapFile file) {
  if (file.name.size() > kMaxFileNameBytes)
    return OverLimit("file.name is longer than {} bytes", kMaxFileNameBytes);
  if (files_.size() == kMaxFiles) return OverLimit("the upload has more than {} files", kMaxFiles);
  if (file.name.empty()) file.name = "upload";
  files_.push_back(std::move(file));
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddFile(const v1::FileChunk& chunk) {
  if (files_.empty() || (!chunk.name().empty() && chunk.name() != files_.back().name))
    SP_RETURN_IF_ERROR(AddWholeFile({chunk.name(), ""}));
  SP_RETURN_IF_ERROR(CountText(chunk.data().size()));
  files_.back().bytes += chunk.data();
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const BuiltMap>> UploadAssembler::Finish(
    const BakeProgress& progress) {
  if (map_.empty()) return Invalid("the upload has no messages; send a header, then chunks");
  if (!files_.empty())
    return ReadMap(std::move(files_), header_rules_, &memory_, &account_, progress);
  SP_RETURN_IF_ERROR(AddRest());
  draft_.parts().up_axis = FromMessage(rest_.up_axis());
  return BuildMap(draft_,
                  {CastRaysWithEmbree, /*check_letter_case=*/!header_rules_.case_sensitive});
}

}  // namespace signpost
