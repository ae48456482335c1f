// Keeps the files that the process makes from other users.
#pragma once

#include <sys/stat.h>

namespace signpost {

// From now on, only their owner can use the files and folders that this process makes. The mask
// covers those that libraries make too, such as SQLite's journals. Call it before starting threads.
inline void MakeNewFilesPrivate() { umask(S_IRWXG | S_IRWXO); }

}  // namespace signpost
