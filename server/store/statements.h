// The statements that read and write the store's tables.
#pragma once

#include "server/store/store.h"

namespace signpost {

// Returns the rows that meet `condition`, in the order of their names. `condition` is SQL, in which
// ?1 stands for `value`.
absl::StatusOr<std::vector<StoredMap>> SelectMaps(Database& database, std::string_view condition,
                                                  std::string_view value);
// Returns the row of `name`. A name without a row reads as a map that was deleted at the revision
// floor.
absl::StatusOr<StoredMap> SelectMap(Database& database, const std::string& name);
// Fails with Store::Conflict() unless the row is still `before`.
absl::Status WriteMap(Database& database, const StoredMap& before, const StoredMap& after);

// The highest revision among the deleted maps whose rows have been removed.
absl::StatusOr<Revision> SelectRevisionFloor(Database& database);
// Writing a row for a new name needs this lock, and so do RaiseRevisionFloor() and
// ForgetOldDeletions().
absl::Status LockRevisionFloor(Database& database);
absl::Status RaiseRevisionFloor(Database& database, Revision revision);
// Keeps the rows of deleted maps to a bounded number.
absl::Status ForgetOldDeletions(Database& database);

absl::StatusOr<std::string> SelectSource(Database& database, const std::string& hash);
// Writing, checking for and dropping a source each need Database::Lock() on its hash.
absl::Status WriteSource(Database& database, const std::string& hash, std::string_view source);
absl::StatusOr<bool> HasSource(Database& database, const std::string& hash);
absl::Status DropSourceIfUnused(Database& database, const std::string& hash);

}  // namespace signpost
