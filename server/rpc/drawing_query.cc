// GetDrawing.
#include "core/query/outline.h"
#include "server/rpc/messages.h"
#include "server/rpc/path_queries.h"

namespace signpost {
namespace {

// Together they keep a reply under the 4 MB that clients take by default.
constexpr size_t kMaxDrawnLines = 30'000;
constexpr size_t kMaxDrawnCells = 1'500'000;

void AddGridRows(const Query& query, const Grid& grid, v1::GetDrawingResponse& reply) {
  for (uint32_t y = 0; y < grid.height; ++y) {
    std::string& row = *reply.add_grid_rows();
    for (uint32_t x = 0; x < grid.width; ++x) {
      const NodeIndex node = query.graph().FindCell(x, y);
      row += node == kNoNode ? '#' : (query.index.costs->barred(node) ? 'x' : '.');
    }
  }
}

}  // namespace

bool IsQuick(const Index& /*index*/, const v1::GetDrawingRequest& /*request*/) { return false; }

absl::Status Answer(const Query& query, const v1::GetDrawingRequest& /*request*/,
                    v1::GetDrawingResponse& reply) {
  const Graph& graph = query.graph();
  ToMessage(graph.floor_plan(), *reply.mutable_floor_plan());
  reply.set_up_axis(ToMessage(graph.up_axis()));
  reply.set_geographic(graph.geographic());
  if (const std::optional<Grid>& grid = graph.grid()) {
    reply.set_too_large(grid->cells.size() > kMaxDrawnCells);
    if (!reply.too_large()) AddGridRows(query, *grid, reply);
  }
  if (graph.listed_edges().empty()) return absl::OkStatus();
  SP_RETURN_IF_ERROR(query.Reserve(2 * graph.edges().size()));
  const std::optional<std::vector<OutlineLine>> lines = Outline(*query.index.costs, kMaxDrawnLines);
  if (!lines) reply.set_too_large(true);
  const std::array by_kind = {reply.mutable_two_way_lines(), reply.mutable_one_way_lines(),
                              reply.mutable_closed_lines()};
  for (const OutlineLine& line : lines.value_or(std::vector<OutlineLine>())) {
    for (const NodeIndex end : {line.from, line.to}) {
      const Position& position = graph.given_position(end);
      for (const double value : {position.x, position.y, position.z})
        by_kind[Raw(line.kind)]->Add(value);
    }
  }
  return absl::OkStatus();
}

}  // namespace signpost
