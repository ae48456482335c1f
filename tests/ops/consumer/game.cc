// Loads the level that it is given, in the short way and then step by step.
#include "core/formats/map_files.h"
#include "core/index/compiler.h"
#include "core/query/routes.h"
#include "core/routing/pathfinder.h"

absl::StatusOr<double> CostByPathfinder(const char* level) {
  SP_ASSIGN_OR_RETURN(const auto map, signpost::Pathfinder::Load({level}));
  return map.Cost(signpost::Position{0, 0}, signpost::Position{2, 0});
}

absl::StatusOr<double> CostByIndex(const char* level) {
  SP_ASSIGN_OR_RETURN(const auto graph, signpost::ReadMapAt({level}));
  SP_ASSIGN_OR_RETURN(signpost::Index index, signpost::Compile(graph, {}));
  SP_ASSIGN_OR_RETURN(index, signpost::AddTable(index, {}));
  const signpost::Path path = signpost::FindPath(index, graph->FindId(0), graph->FindId(2));
  if (!signpost::HasRoute(path.outcome)) return absl::NotFoundError("no route");
  return path.cost;
}

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  return CostByPathfinder(argv[1]).value() == 4 && CostByIndex(argv[1]).value() == 4 ? 0 : 1;
}
