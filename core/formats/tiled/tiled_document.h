// One of Tiled's files, in the shape of its JSON form whichever form it was saved in.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/formats/text/json_stream.h"

namespace signpost {

enum class TiledFileKind : uint8_t { kNone, kMap, kTileset, kTemplate };

TiledFileKind TiledKindOf(const TextFile& file, ReaderMemory& memory);

// Parses a map, a tileset or a template. Lists of numbers are packed, as by ParsePackedJson().
absl::StatusOr<JsonValue> ParseTiledFile(const TextFile& file, ReaderMemory& memory);

// A view of one object in such a file, such as a layer. A getter returns its default for a member
// that is absent. One that cannot be read also sets the status, which all views of a map share, so
// read what is wanted and then check that once.
class TiledElement {
 public:
  // All three must outlive the view.
  TiledElement(const JsonValue& value, const TextFile& file, absl::Status& status)
      : value_(&value), file_(&file), status_(&status) {}

  // An object takes the members that it lacks from its template, which must outlive the result.
  TiledElement WithDefaults(const TiledElement& defaults) const;

  std::optional<TiledElement> Child(std::string_view name) const;
  bool Has(std::string_view name) const { return Child(name).has_value(); }
  // The items of a list, or the members of an object.
  std::vector<TiledElement> Items() const;
  // The same of a member; none if it is absent.
  std::vector<TiledElement> Items(std::string_view name) const;
  std::string_view Text(std::string_view name) const;
  bool Flag(std::string_view name, bool otherwise = false) const;
  // Both refuse what is beyond 2^32 either way, so that sums and products of a few stay in range.
  double Number(std::string_view name, double otherwise = 0) const;
  int64_t Integer(std::string_view name, int64_t otherwise = 0) const;

  const JsonValue& value() const { return *value_; }
  std::string Place() const { return file_->Place(value_->line); }
  // Records `error` with this element's place, unless there has been one before.
  void Fail(const absl::Status& error) const {
    if (status_->ok() && !error.ok()) *status_ = At(Place(), error);
  }

 private:
  const JsonValue* value_;
  const TextFile* file_;
  absl::Status* status_;
  const TiledElement* defaults_ = nullptr;
};

}  // namespace signpost
