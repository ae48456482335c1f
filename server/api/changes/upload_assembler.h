// Turns the messages or the file of an upload into a map.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/formats/map_files.h"
#include "core/map/map_draft.h"
#include "signpost/v1/map_service.pb.h"

namespace signpost {

// Puts the messages of one UploadMap stream together into a BuiltMap. Not thread-safe.
class UploadAssembler {
 public:
  // `memory` grows with the upload, and must outlive the assembler.
  UploadAssembler(Reservation& memory, size_t max_bytes)
      : max_bytes_(max_bytes), memory_(memory), draft_(&memory) {}

  // Takes the next message of the stream. The first must be the header. After an error, the
  // assembler must not be used again.
  absl::Status Add(const v1::UploadMapRequest& message);
  // Builds the map from all that was added. Call it once, after the last message.
  absl::StatusOr<std::shared_ptr<const BuiltMap>> Finish(const BakeProgress& progress = nullptr);

  // Adds a file in one piece. The caller must have checked its size and reserved its memory.
  absl::Status AddWholeFile(MapFile file);

  // The map's name, which is empty until the header has come.
  const std::string& map() const { return map_; }

  // How the files were read, once Finish() has run. It has no format if the upload had no files.
  const Account& account() const { return account_; }

  // Fails if an upload of this size is over the limit.
  absl::Status CheckSize(size_t bytes) const;

 private:
  absl::Status AddHeader(const v1::UploadHeader& header);
  absl::Status AddChunk(const v1::Graph& chunk);
  absl::Status AddFile(const v1::FileChunk& chunk);
  absl::Status AddSurface(const v1::Graph& chunk);
  absl::Status AddRest();

  absl::Status CountText(size_t bytes) {
    return memory_.Grow(kFileCopies * bytes, "the part of the upload read so far");
  }

  const size_t max_bytes_;
  size_t bytes_ = 0;  // The size so far of the files, or of the chunks.
  Reservation& memory_;
  std::string map_;
  ReadRules header_rules_;

  std::vector<MapFile> files_;
  Account account_;

  bool has_chunks_ = false;
  MapDraft draft_;
  size_t edge_count_ = 0;
  // The parts that are read once all chunks have come.
  v1::Graph rest_;
};

}  // namespace signpost
