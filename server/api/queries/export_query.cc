// Answers ExportMap, with the map as native JSON in chunks.
#include "core/formats/json_writer.h"
#include "server/api/queries/queries.h"

namespace signpost {

WorkEstimate EstimateWork(const Index& index, const v1::ExportMapRequest& /*request*/) {
  return {static_cast<double>(index.graph->listed_edges().size()) * Work(1) +
          WholeMapSearch(index)};
}

absl::Status Answer(const Query& query, const v1::ExportMapRequest& /*request*/, Chunks& reply) {
  constexpr size_t kChunkBytes = size_t{1} << 20;
  // The text of a listed node or edge is up to twice its share of the graph, and grows by doubling.
  const Graph& graph = query.graph();
  SP_RETURN_IF_ERROR(query.Reserve(graph.grid() ? 8 * graph.grid()->cells.size() +
                                                      512 * graph.notes().size() +
                                                      256 * graph.listed_edges().size()
                                                : 4 * graph.bytes()));
  std::string text = WriteJsonMap(query.map);
  query.scratch->Resize(text.size());
  // The chunks keep the call's share of the budget for as long as they keep the text.
  reply = [revision = query.revision, memory = query.scratch, json = std::move(text),
           sent = size_t{0}]() mutable {
    if (sent == json.size()) return std::unique_ptr<v1::ExportMapResponse>();
    auto chunk = std::make_unique<v1::ExportMapResponse>();
    chunk->set_revision(revision);
    chunk->set_data(json.substr(sent, kChunkBytes));
    sent += chunk->data().size();
    return chunk;
  };
  return absl::OkStatus();
}

}  // namespace signpost
