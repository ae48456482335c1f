// The backup and restore commands. They go to the store itself, and need no server.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "core/base/text.h"
#include "server/cli/commands.h"
#include "server/runtime/private_files.h"
#include "server/store/store.h"

namespace signpost {
namespace {

absl::Status PrintCopied(const char* done, const Store::Copied& copied, const char* way,
                         const StoreOptions& options) {
  fmt::print(
      "{} {} {} {}.\n", done, Count(copied.maps, "map"), way,
      options.url.empty() ? Printable(Store::FileIn(options.data_folder).string()) : "PostgreSQL");
  if (copied.damaged.empty()) return absl::OkStatus();
  return Error(absl::StatusCode::kDataLoss,
               "the others are whole, but these were already damaged, so upload them again: {}",
               Printable(fmt::to_string(fmt::join(copied.damaged, ", "))));
}

absl::StatusOr<Store::Copied> WriteBackup(const StoreOptions& options,
                                          const std::filesystem::path& path) {
  SP_ASSIGN_OR_RETURN(const auto store,
                      options.url.empty()
                          ? Store::OpenFile(Store::FileIn(options.data_folder), /*create=*/false)
                          : Store::OpenUrl(options.url, /*create=*/false, Database::Intent::kRead));
  SP_ASSIGN_OR_RETURN(const auto backup, Store::OpenFile(path, /*create=*/true));
  SP_ASSIGN_OR_RETURN(Store::Copied maps, backup->CopyFrom(*store));
  SP_RETURN_IF_ERROR(backup->MakeOneFile());
  return maps;
}

// Declares and parses the flags of backup or restore, and returns the path of the backup.
std::string ParseBackupFlags(Flags& flags, StoreOptions& options) {
  std::string file;
  flags.Add("FILE", "", file, "The backup")->required();
  AddStoreFlags(flags, options);
  flags.AllowVariables(kMainGroup);
  flags.Parse();
  return file;
}

}  // namespace

// The copy is renamed only once it is complete, so a file of the backup's name is always whole.
absl::Status RunBackup(Flags& flags) {
  StoreOptions options;
  const std::string file = ParseBackupFlags(flags, options);
  MakeNewFilesPrivate();
  std::error_code error;
  if (std::filesystem::exists(file, error))
    return Error(absl::StatusCode::kAlreadyExists, "{} exists; give the backup a new name",
                 Quote(file));
  const std::string partial = fmt::format("{}.{}.partial", file, getpid());
  const absl::StatusOr<Store::Copied> maps = WriteBackup(options, partial);
  if (maps.ok()) std::filesystem::rename(partial, file, error);
  for (std::error_code ignored; const char* ending : {"", "-wal", "-shm"})
    std::filesystem::remove(partial + ending, ignored);
  SP_RETURN_IF_ERROR(maps.status());
  if (error)
    return Error(absl::StatusCode::kUnavailable, "cannot write {}: {}", Quote(file),
                 error.message());
  if (const int folder = open(std::filesystem::absolute(file).parent_path().c_str(), O_RDONLY);
      folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return PrintCopied("Backed up", *maps, "from", options);
}

absl::Status RunRestore(Flags& flags) {
  StoreOptions options;
  const std::string file = ParseBackupFlags(flags, options);
  MakeNewFilesPrivate();
  SP_ASSIGN_OR_RETURN(const auto backup, Store::OpenFile(file, /*create=*/false));
  SP_ASSIGN_OR_RETURN(const auto store, options.url.empty()
                                            ? Store::Open(options.data_folder)
                                            : Store::OpenUrl(options.url, /*create=*/true));
  SP_ASSIGN_OR_RETURN(const Store::Copied maps, store->CopyFrom(*backup));
  return PrintCopied("Restored", maps, "to", options);
}

}  // namespace signpost
