// The mesh among the files of a map, and the three things that it can be to that map.
#pragma once

#include <variant>

#include "core/formats/map_files.h"
#include "core/formats/readers/readers.h"

namespace signpost {

// An OBJ file, or a glTF file with its buffers. Each method reads it anew.
class LevelMesh {
 public:
  explicit LevelMesh(TextFile obj) : name_(obj.name()), file_(std::move(obj)) {}
  LevelMesh(MapFile gltf, std::vector<MapFile> buffers);

  const std::string& name() const { return name_; }

  // Makes it the mesh of the draft's link rule, which must be there.
  absl::Status BlockLinks(ReaderInput& in) const;
  // Gives the draft's surface, which must be there, its faces or the polygons baked from them.
  absl::Status MakeSurface(const NetRules& rules, const BakeProgress& progress,
                           ReaderInput& in) const;

 private:
  absl::StatusOr<Mesh> ReadTriangles(ReaderInput& in) const;
  absl::StatusOr<std::vector<SurfacePolygon>> ReadPolygons(ReaderInput& in) const;
  absl::Status AskWhichWayIsUp(UpAxis likely) const;
  bool is_gltf() const { return std::holds_alternative<MapFile>(file_); }

  std::string name_;
  std::variant<TextFile, MapFile> file_;
  std::vector<MapFile> buffers_;
};

}  // namespace signpost
