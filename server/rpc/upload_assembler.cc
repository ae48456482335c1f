#include "server/rpc/upload_assembler.h"

#include "server/maps/registry.h"
#include "server/rpc/messages.h"

namespace signpost {
namespace {

constexpr size_t kMostFiles = 16;
constexpr size_t kMostFileNameBytes = 1'024;

}  // namespace

absl::Status UploadAssembler::Add(const v1::UploadMapRequest& message) {
  if (message.has_header() != map_.empty()) {
    return Invalid("an upload has one header, which is its first message");
  }
  if (message.has_header()) return AddHeader(message.header());
  if (!message.has_chunk() && !message.has_file())
    return Invalid("a message of the upload is empty");
  has_chunks_ |= message.has_chunk();
  if (has_chunks_ && (message.has_file() || !files_.empty()))
    return Invalid("an upload has graph chunks or files, not both");
  return message.has_chunk() ? AddChunk(message.chunk()) : AddFile(message.file());
}

absl::Status UploadAssembler::AddHeader(const v1::UploadHeader& header) {
  SP_RETURN_IF_ERROR(CheckMapName(header.map()));
  map_ = header.map();
  SP_ASSIGN_OR_RETURN(header_rules_.grid, FromMessage(header.grid_rules()));
  SP_ASSIGN_OR_RETURN(header_rules_.table, FromMessage(header.table_rules()));
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddChunk(const v1::Graph& chunk) {
  for (const v1::Node& node : chunk.nodes())
    SP_RETURN_IF_ERROR(builder_.AddNode(FromMessage(node)));
  for (const v1::Edge& message : chunk.edges()) {
    absl::StatusOr<EdgeSpec> edge = FromMessage(message);
    if (!edge.ok()) return At(fmt::format("edges[{}]", edge_count_), edge.status());
    SP_RETURN_IF_ERROR(builder_.AddEdge(*std::move(edge)));
    ++edge_count_;
  }
  for (const v1::Profile& profile : chunk.profiles())
    SP_RETURN_IF_ERROR(builder_.AddProfile(FromMessage(profile)));
  if (chunk.up_axis() != v1::UP_AXIS_UNSPECIFIED) {
    if (!v1::UpAxis_IsValid(chunk.up_axis())) return Invalid("up_axis is not a known value");
    if (up_axis_ != v1::UP_AXIS_UNSPECIFIED && up_axis_ != chunk.up_axis())
      return Invalid("up_axis differs between chunks");
    up_axis_ = chunk.up_axis();
  }
  if (chunk.geographic()) builder_.SetGeographic();
  if (chunk.has_floor_plan()) {
    SP_RETURN_IF_ERROR(CountText(chunk.floor_plan().SpaceUsedLong()));
    floor_plan_.MergeFrom(chunk.floor_plan());
  }
  if (chunk.has_grid()) {
    has_grid_ = true;
    SP_RETURN_IF_ERROR(CountText(chunk.grid().ByteSizeLong()));
    grid_rows_.insert(grid_rows_.end(), chunk.grid().rows().begin(), chunk.grid().rows().end());
    SP_ASSIGN_OR_RETURN(const GridRules rules, FromMessage(chunk.grid().rules()));
    grid_rules_.Override(rules);
  }
  return absl::OkStatus();
}

absl::Status UploadAssembler::AddFile(const v1::FileChunk& chunk) {
  if (chunk.name().size() > kMostFileNameBytes)
    return OverLimit("file.name is longer than {} bytes", kMostFileNameBytes);
  if (files_.empty() || (!chunk.name().empty() && chunk.name() != files_.back().name)) {
    if (files_.size() == kMostFiles)
      return OverLimit("the upload has more than {} files", kMostFiles);
    files_.push_back({chunk.name().empty() ? "upload" : chunk.name(), ""});
  }
  SP_RETURN_IF_ERROR(CountText(chunk.data().size()));
  files_.back().bytes += chunk.data();
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Graph>> UploadAssembler::Finish() {
  if (map_.empty()) return Invalid("the upload has no messages; send a header, then chunks");
  if (!files_.empty()) return ReadMap(std::move(files_), header_rules_, &memory_);
  if (has_grid_) {
    grid_rules_.Override(header_rules_.grid);
    absl::StatusOr<Grid> grid = DrawGrid(grid_rows_, grid_rules_);
    SP_RETURN_IF_ERROR(At("grid", grid.status()));
    builder_.SetGrid(*std::move(grid));
  } else if (!header_rules_.grid.empty()) {
    return Invalid("the header has grid_rules, but the map has no grid");
  }
  if (header_rules_.table != TableRules())
    return Invalid("the header has table_rules, but the upload has no files");
  SP_RETURN_IF_ERROR(builder_.SetFloorPlan(FromMessage(floor_plan_)));
  if (up_axis_ == v1::UP_AXIS_X) builder_.SetUpAxis(UpAxis::kX);
  if (up_axis_ == v1::UP_AXIS_Y) builder_.SetUpAxis(UpAxis::kY);
  return std::move(builder_).Build();
}

}  // namespace signpost
