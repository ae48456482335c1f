#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/query/routes.h"

int main() {
  const auto graph = signpost::ReadMap({{"level.txt", ".#.\n...\n"}}).value();
  const signpost::Index index = signpost::Compile(graph, {}).value();
  return signpost::FindPath(index, graph->FindId(0), graph->FindId(2)).cost == 4 ? 0 : 1;
}
