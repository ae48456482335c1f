// GraphML, as NetworkX, OSMnx, igraph and Gephi write it.
#pragma once

#include "core/formats/readers/readers.h"

namespace signpost {

// The attributes of nodes and edges take their roles as the columns of tables do.
absl::Status ReadGraphMl(ReaderInput& in);

}  // namespace signpost
