// ExportMap.
#include "core/formats/json_writer.h"
#include "server/api/queries/queries.h"

namespace signpost {

bool ExportChunks::Take(v1::ExportMapResponse& chunk) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  chunk.set_revision(revision_);
  chunk.set_data(json_.substr(taken_, kChunkBytes));
  taken_ += chunk.data().size();
  return !chunk.data().empty();
}

bool IsQuick(const Index& /*index*/, const v1::ExportMapRequest& /*request*/) { return false; }

absl::Status Answer(const Query& query, const v1::ExportMapRequest& /*request*/,
                    ExportChunks& reply) {
  // The text of a listed node or edge is up to twice its share of the graph, and grows by doubling.
  const Graph& graph = query.graph();
  SP_RETURN_IF_ERROR(query.Reserve(graph.grid() ? 8 * graph.grid()->cells.size() +
                                                      512 * graph.notes().size() +
                                                      256 * graph.listed_edges().size()
                                                : 4 * graph.bytes()));
  reply.json_ = WriteJsonMap(graph);
  reply.memory_ = query.scratch;
  reply.memory_->Resize(reply.json_.size());
  return absl::OkStatus();
}

}  // namespace signpost
