// Reads the mesh of a Wavefront OBJ file.
#include <absl/strings/ascii.h>

#include <functional>
#include <span>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/map/geometry.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr size_t kMaxCornersPerFace = 256;

// Cuts off one ear after another, since a fan would cover the notch of a concave face.
void AddFace(std::vector<uint32_t> corners, Mesh& mesh) {
  const auto at = [&](size_t i) { return mesh.vertices[corners[i % corners.size()]]; };
  Position normal;
  for (size_t i = 2; i < corners.size(); ++i)
    normal = normal + Cross(at(i - 1) - at(0), at(i) - at(0));
  const auto turn = [&](const Position& a, const Position& b, const Position& c) {
    return Dot(Cross(b - a, c - a), normal);
  };
  const auto is_ear = [&](size_t i) {
    for (size_t other = i + 3; other < i + corners.size(); ++other) {
      const Position point = at(other);
      if (turn(at(i), at(i + 1), point) > 0 && turn(at(i + 1), at(i + 2), point) > 0 &&
          turn(at(i + 2), at(i), point) >= 0)
        return false;
    }
    return turn(at(i), at(i + 1), at(i + 2)) >= 0;
  };
  while (corners.size() >= 3) {
    size_t ear = 0;
    while (ear < corners.size() && !is_ear(ear)) ++ear;
    const size_t tip = (ear + 1) % corners.size();
    mesh.triangles.push_back(
        {corners[ear % corners.size()], corners[tip], corners[(ear + 2) % corners.size()]});
    corners.erase(corners.begin() + static_cast<ptrdiff_t>(tip));
  }
}

// Is given each face, as indexes of vertices, and its line.
using FaceReader = std::function<absl::Status(std::vector<uint32_t> corners, uint32_t line)>;

absl::Status ReadObjLine(std::span<const std::string_view> words, uint32_t line,
                         std::vector<Position>& vertices, const FaceReader& read_face,
                         ReaderMemory& memory) {
  const std::string kind = Lower(words[0]);
  if (kind == "v") {
    std::array<double, 3> values{};
    for (size_t i = 0; i < values.size(); ++i) {
      const std::optional<double> value =
          i + 1 < words.size() ? ParseNumber(words[i + 1]) : std::nullopt;
      if (!value) return Invalid("a vertex needs three numbers, with decimal points");
      values[i] = *value;
    }
    SP_RETURN_IF_ERROR(memory.Add(2 * sizeof(Position)));  // Both lists grow by doubling.
    return CheckPosition(vertices.emplace_back(Position{values[0], values[1], values[2]}));
  }
  if (!absl::ascii_isalpha(kind[0]))
    return Invalid("{} is not a statement of an OBJ file", Quote(words[0]));
  if (kind != "f") return absl::OkStatus();
  if (words.size() < 4 || words.size() > kMaxCornersPerFace + 1)
    return Invalid("a face needs from 3 to {} corners; this has {}", kMaxCornersPerFace,
                   words.size() - 1);
  std::vector<uint32_t> corners;
  for (const std::string_view word : words.subspan(1)) {
    const int64_t index = ParseInteger(word.substr(0, word.find('/'))).value_or(0);
    const int64_t count = std::ssize(vertices);
    if (index == 0 || index > count || index < -count)
      return Invalid("the corner {} is not one of the {} vertices above", Quote(word), count);
    corners.push_back(index < 0 ? count + index : index - 1);
  }
  return read_face(std::move(corners), line);
}

absl::Status ReadObjFaces(const TextFile& file, std::vector<Position>& vertices,
                          const FaceReader& read_face, ReaderMemory& memory) {
  std::vector<std::string_view> words;
  LineReader lines(file);
  bool has_face = false;
  for (std::string statement; lines.Next(); statement.clear()) {
    statement = Trim(lines.line().substr(0, lines.line().find('#')));
    while (statement.ends_with('\\') && lines.Next())
      statement.replace(statement.size() - 1, 1, " ") += Trim(lines.line());
    SplitWords(statement, " \t", words);
    if (words.empty()) continue;
    SP_RETURN_IF_ERROR(lines.Here(ReadObjLine(words, lines.number(), vertices, read_face, memory)));
    has_face |= words[0] == "f" || words[0] == "F";
  }
  return has_face ? absl::OkStatus() : lines.Here(Invalid("the file ends without a face"));
}

}  // namespace

absl::StatusOr<Mesh> ReadObj(const TextFile& file, ReaderMemory& memory) {
  Mesh mesh;
  const auto add = [&](std::vector<uint32_t> corners, uint32_t /*line*/) {
    SP_RETURN_IF_ERROR(memory.Add(2 * sizeof(mesh.triangles[0]) * (corners.size() - 2)));
    AddFace(std::move(corners), mesh);
    if (mesh.triangles.size() <= kMaxTriangles) return absl::OkStatus();
    return OverLimit("the mesh has more than {}", Count(kMaxTriangles, "triangle"));
  };
  SP_RETURN_IF_ERROR(ReadObjFaces(file, mesh.vertices, add, memory));
  return mesh;
}

absl::StatusOr<std::vector<SurfacePolygon>> ReadObjPolygons(const TextFile& file,
                                                            ReaderMemory& memory) {
  std::vector<Position> vertices;
  std::vector<SurfacePolygon> polygons;
  const auto add = [&](const std::vector<uint32_t>& corners, uint32_t line) {
    if (polygons.size() == kMaxPolygons) return TooMany(kMaxPolygons, "polygon");
    SurfacePolygon& polygon = polygons.emplace_back(SurfacePolygon{.points = {}, .line = line});
    polygon.points.reserve(corners.size());
    for (const uint32_t corner : corners) polygon.points.push_back(vertices[corner]);
    return memory.Add(3 * sizeof(polygon) + sizeof(Position) * corners.size());
  };
  SP_RETURN_IF_ERROR(ReadObjFaces(file, vertices, add, memory));
  return polygons;
}

}  // namespace signpost
