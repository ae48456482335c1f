// The commands. Each declares its own flags, parses them, and prints its results. Its error is
// printed by main(), which then exits with 1.
#pragma once

#include "server/cli/shell/flags.h"

namespace signpost {

absl::Status RunServe(Flags& flags);
absl::Status RunBackup(Flags& flags);
absl::Status RunRestore(Flags& flags);
absl::Status RunHealth(Flags& flags);
absl::Status RunUpload(Flags& flags);
absl::Status RunMaps(Flags& flags);
absl::Status RunDelete(Flags& flags);
absl::Status RunCheck(Flags& flags);
absl::Status RunEdit(Flags& flags);
absl::Status RunEdits(Flags& flags);
absl::Status RunAmend(Flags& flags);
absl::Status RunFork(Flags& flags);
absl::Status RunPath(Flags& flags);
absl::Status RunHop(Flags& flags);
absl::Status RunClosest(Flags& flags);
absl::Status RunNode(Flags& flags);
absl::Status RunSteer(Flags& flags);
absl::Status RunMoves(Flags& flags);
absl::Status RunRaycast(Flags& flags);
absl::Status RunRandom(Flags& flags);
absl::Status RunFlee(Flags& flags);
absl::Status RunFlow(Flags& flags);
absl::Status RunNearest(Flags& flags);
absl::Status RunReachable(Flags& flags);
absl::Status RunMatrix(Flags& flags);
absl::Status RunTour(Flags& flags);
absl::Status RunWave(Flags& flags);
absl::Status RunSearch(Flags& flags);
absl::Status RunExport(Flags& flags);
absl::Status RunRender(Flags& flags);
absl::Status RunBench(Flags& flags);

}  // namespace signpost
