#include "server/maps/snapshot.h"

namespace signpost {

const Reports& Snapshot::reports() const {
  if (edits().changes_nothing()) return source().reports;
  std::call_once(edited_reports->once, [this] {
    Reports made;
    made.reserve(indexes.size());
    for (const Index& index : indexes) made.push_back(MakeReport(*index.costs));
    edited_reports->reports = std::move(made);
    edited_reports->made = true;
  });
  return edited_reports->reports;
}

size_t Snapshot::base_bytes() const {
  size_t total = source().memory->bytes();
  for (const Index& index : base->indexes) total += index.bytes();
  return total;
}

size_t Snapshot::edited_bytes() const {
  size_t total = 0;
  for (size_t i = 0; i < indexes.size(); ++i) {
    const Index& unedited = base->indexes[i];
    if (indexes[i].costs_memory != unedited.costs_memory) total += indexes[i].costs_memory->bytes();
    for (const LayerKind kind : kLayerKinds) {
      const Layer& layer = indexes[i].layer(kind);
      if (layer.memory != unedited.layer(kind).memory) total += layer.bytes();
      total += layer.repair_bytes();
    }
  }
  return total;
}

}  // namespace signpost
