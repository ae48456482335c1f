// Reads the triangles of a glTF 2.0 file. TinyGLTF parses it, but checks no offset or index.
#include <tiny_gltf.h>

#include <cstring>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/map/geometry.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

constexpr std::string_view kGlbMagic = "glTF";
// TinyGLTF holds the JSON as a tree, and then as its own structures.
constexpr size_t kBytesPerJsonValue = 1'024;
constexpr size_t kMaxJsonDepth = 64;

// Where a node puts its points: the images of the three axes, and of the origin.
struct Placement {
  static Placement Of(const tinygltf::Node& node) {
    Placement own;
    if (const std::vector<double>& m = node.matrix; m.size() == 16)
      return {{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
              {m[12], m[13], m[14]}};
    if (const std::vector<double>& t = node.translation; t.size() == 3)
      own.origin = {t[0], t[1], t[2]};
    for (size_t axis = 0; axis < 3; ++axis) {
      Position& image = own.axes[axis];
      if (node.scale.size() == 3) image = image * node.scale[axis];
      if (node.rotation.size() != 4) continue;
      const Position spin{node.rotation[0], node.rotation[1], node.rotation[2]};
      image = image + Cross(spin, Cross(spin, image) + image * node.rotation[3]) * 2;
    }
    return own;
  }

  Position Turned(const Position& p) const { return axes[0] * p.x + axes[1] * p.y + axes[2] * p.z; }
  Placement Then(const Placement& child) const {
    return {{Turned(child.axes[0]), Turned(child.axes[1]), Turned(child.axes[2])},
            origin + Turned(child.origin)};
  }

  std::array<Position, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  Position origin{};
};

template <class T>
absl::StatusOr<const T*> ItemOf(const std::vector<T>& list, int index, std::string_view name) {
  if (index >= 0 && index < std::ssize(list)) return &list[index];
  return Invalid("there is no {}[{}]", name, index);
}

template <class T>
double NumberAt(const unsigned char* bytes, bool is_normalized) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  if (!is_normalized || std::is_floating_point_v<T>) return value;
  return std::max(static_cast<double>(value) / std::numeric_limits<T>::max(), -1.0);
}

// Adds the meshes of one scene to a Mesh.
class SceneReader {
 public:
  SceneReader(const tinygltf::Model& model, ReaderMemory& memory, Account& account)
      : model_(model), memory_(memory), account_(account) {}

  absl::StatusOr<Mesh> Run() && {
    for (const std::string& name : model_.extensionsRequired) {
      if (name.find("compression") != std::string::npos ||
          name.find("instancing") != std::string::npos)
        return Invalid("it needs the extension {}; export it without that", Quote(name));
    }
    SP_ASSIGN_OR_RETURN(const tinygltf::Scene* scene,
                        ItemOf(model_.scenes, std::max(model_.defaultScene, 0), "scenes"));
    if (model_.scenes.size() > 1) account_.PassOver("all scenes but the default one");
    std::vector<std::pair<int, Placement>> waiting;
    waiting.reserve(scene->nodes.size());
    for (const int root : scene->nodes) waiting.emplace_back(root, Placement());
    std::vector<bool> seen(model_.nodes.size());
    while (!waiting.empty()) {
      const auto [index, parent] = waiting.back();
      waiting.pop_back();
      SP_ASSIGN_OR_RETURN(const tinygltf::Node* node, ItemOf(model_.nodes, index, "nodes"));
      if (seen[index]) return Invalid("nodes[{}] is in the scene twice", index);
      seen[index] = true;
      const Placement placement = parent.Then(Placement::Of(*node));
      for (const int child : node->children) waiting.emplace_back(child, placement);
      SP_RETURN_IF_ERROR(
          At(fmt::format("nodes[{}] ({})", index, Quote(node->name)), AddNode(*node, placement)));
    }
    if (mesh_.triangles.empty()) return Invalid("the scene has no triangles");
    return std::move(mesh_);
  }

 private:
  absl::Status AddNode(const tinygltf::Node& node, const Placement& placement) {
    if (node.mesh < 0) return absl::OkStatus();
    if (node.skin >= 0) {
      account_.PassOver("the skinned mesh " + Quote(node.name));
      return absl::OkStatus();
    }
    if (node.extensions.contains("EXT_mesh_gpu_instancing"))
      return Invalid("it uses EXT_mesh_gpu_instancing; export it without that");
    SP_ASSIGN_OR_RETURN(const tinygltf::Mesh* mesh, ItemOf(model_.meshes, node.mesh, "meshes"));
    for (const tinygltf::Primitive& primitive : mesh->primitives) {
      SP_RETURN_IF_ERROR(memory_.Add(sizeof(Position)));  // So that empty ones are bounded too.
      SP_RETURN_IF_ERROR(AddPrimitive(primitive, placement));
    }
    return absl::OkStatus();
  }

  absl::Status AddPrimitive(const tinygltf::Primitive& primitive, const Placement& placement) {
    const auto positions = primitive.attributes.find("POSITION");
    if (primitive.mode < TINYGLTF_MODE_TRIANGLES || positions == primitive.attributes.end())
      return absl::OkStatus();
    SP_ASSIGN_OR_RETURN(const std::vector<double> numbers, ReadAccessor(positions->second, 3));
    const size_t first = mesh_.vertices.size();
    const size_t count = numbers.size() / 3;
    if (first + count > 3 * kMaxTriangles) return TooMany(kMaxTriangles, "triangle");
    for (size_t i = 0; i < numbers.size(); i += 3) {
      mesh_.vertices.push_back(placement.origin +
                               placement.Turned({numbers[i], numbers[i + 1], numbers[i + 2]}));
      SP_RETURN_IF_ERROR(CheckPosition(mesh_.vertices.back()));
    }
    std::vector<double> indexes(count);
    std::iota(indexes.begin(), indexes.end(), 0);
    if (primitive.indices >= 0) {
      SP_ASSIGN_OR_RETURN(indexes, ReadAccessor(primitive.indices, 1));
    }
    for (const double index : indexes) {
      if (!(index >= 0 && index < static_cast<double>(count)))
        return Invalid("the index {} is not one of its {} vertices", index, count);
    }
    const auto vertex = [&](size_t i) {
      return static_cast<uint32_t>(first + static_cast<size_t>(indexes[i]));
    };
    const bool is_fan = primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN;
    for (size_t i = 2; i < indexes.size(); i += primitive.mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1)
      mesh_.triangles.push_back({vertex(is_fan ? 0 : i - 2), vertex(i - 1), vertex(i)});
    return mesh_.triangles.size() <= kMaxTriangles ? absl::OkStatus()
                                                   : TooMany(kMaxTriangles, "triangle");
  }

  // Returns its numbers, of which each item must have `width`.
  absl::StatusOr<std::vector<double>> ReadAccessor(int index, size_t width) {
    SP_ASSIGN_OR_RETURN(const tinygltf::Accessor* accessor,
                        ItemOf(model_.accessors, index, "accessors"));
    if (accessor->sparse.isSparse)
      return Invalid("accessors[{}] is sparse; export it without that", index);
    SP_ASSIGN_OR_RETURN(const tinygltf::BufferView* view,
                        ItemOf(model_.bufferViews, accessor->bufferView, "bufferViews"));
    SP_ASSIGN_OR_RETURN(const tinygltf::Buffer* buffer,
                        ItemOf(model_.buffers, view->buffer, "buffers"));
    const auto read = ReaderOf(accessor->componentType);
    if (read == nullptr ||
        std::cmp_not_equal(tinygltf::GetNumComponentsInType(accessor->type), width))
      return Invalid("accessors[{}] has the wrong type", index);
    const size_t size = tinygltf::GetComponentSizeInBytes(accessor->componentType);
    const size_t stride = view->byteStride != 0 ? view->byteStride : size * width;
    const size_t held = buffer->data.size();
    if (std::max({view->byteOffset, view->byteLength, accessor->byteOffset, accessor->count,
                  stride}) > std::max<size_t>(held, 256) ||
        view->byteOffset + view->byteLength > held ||
        (accessor->count > 0 &&
         accessor->byteOffset + (accessor->count - 1) * stride + size * width > view->byteLength))
      return Invalid("accessors[{}] reaches past the end of its buffer", index);
    // They are copied to lists that grow by doubling.
    SP_RETURN_IF_ERROR(memory_.Add(4 * sizeof(double) * width * accessor->count));
    std::vector<double> numbers(width * accessor->count);
    const unsigned char* bytes = buffer->data.data() + view->byteOffset + accessor->byteOffset;
    for (size_t i = 0; i < numbers.size(); ++i)
      numbers[i] = read(bytes + i / width * stride + i % width * size, accessor->normalized);
    return numbers;
  }

  static auto ReaderOf(int type) -> double (*)(const unsigned char*, bool) {
    switch (type) {
      case TINYGLTF_COMPONENT_TYPE_BYTE:
        return NumberAt<int8_t>;
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return NumberAt<uint8_t>;
      case TINYGLTF_COMPONENT_TYPE_SHORT:
        return NumberAt<int16_t>;
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return NumberAt<uint16_t>;
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return NumberAt<uint32_t>;
      case TINYGLTF_COMPONENT_TYPE_FLOAT:
        return NumberAt<float>;
      default:
        return nullptr;
    }
  }

  const tinygltf::Model& model_;
  ReaderMemory& memory_;
  Account& account_;
  Mesh mesh_;
};

struct Buffers {
  std::span<const MapFile> files;
  ReaderMemory& memory;
};

// Lets TinyGLTF read the upload's other files, and nothing on the disk. Later versions have one
// more callback, and keep their own unless all are given.
template <class Callbacks = tinygltf::FsCallbacks>
Callbacks FilesOf(Buffers& buffers) {
  Callbacks callbacks{};
  callbacks.user_data = &buffers;
  callbacks.FileExists = [](const std::string&, void*) { return true; };
  callbacks.ExpandFilePath = [](const std::string& path, void*) { return path; };
  callbacks.WriteWholeFile = [](std::string*, const std::string&, const std::vector<unsigned char>&,
                                void*) { return false; };
  callbacks.ReadWholeFile = [](std::vector<unsigned char>* bytes, std::string* error,
                               const std::string& path, void* files) {
    auto& [given, memory] = *static_cast<Buffers*>(files);
    const auto file =
        std::ranges::find(given, std::filesystem::path(path).filename().string(), &MapFile::name);
    *error = "give that file too, or export one .glb file";
    if (file == given.end()) return false;
    const absl::Status room = memory.Add(file->bytes.size());
    *error = MessageOf(room);
    if (!room.ok()) return false;
    bytes->assign(file->bytes.begin(), file->bytes.end());
    return true;
  };
  if constexpr (requires { callbacks.GetFileSizeInBytes; }) {
    callbacks.GetFileSizeInBytes = [](size_t* size, std::string*, const std::string&, void*) {
      *size = 0;
      return true;
    };
  }
  return callbacks;
}

// The JSON of either form, or an error if the binary form's header is wrong.
absl::StatusOr<std::string_view> JsonOf(std::string_view bytes) {
  constexpr size_t kHeaderBytes = 20;
  if (!bytes.starts_with(kGlbMagic)) return bytes;
  const auto word = [&](size_t offset) {
    return static_cast<size_t>(
        NumberAt<uint32_t>(reinterpret_cast<const unsigned char*>(bytes.data()) + offset, false));
  };
  if (bytes.size() < kHeaderBytes || word(8) > bytes.size() || kHeaderBytes + word(12) > word(8))
    return Invalid("the file is cut short");
  if (word(4) != 2) return Invalid("it is glTF {}; only version 2 is read", word(4));
  const size_t rest = word(8) - kHeaderBytes - word(12);
  if (rest > 0 && (rest < 8 || word(kHeaderBytes + word(12)) > rest - 8))
    return Invalid("the file is cut short");
  return bytes.substr(kHeaderBytes, word(12));
}

// Counts what the parsed JSON will take, and refuses nesting that would overflow TinyGLTF's stack.
absl::Status CheckJson(std::string_view json, ReaderMemory& memory) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < json.size(); ++i) {
    const char c = json[i];
    if (c == '\\') ++i;
    in_string ^= c == '"';
    if (in_string) continue;
    if (c == ',' || c == '[' || c == '{')
      SP_RETURN_IF_ERROR(memory.Add(c == '{' ? kBytesPerJsonValue : kBytesPerJsonValue / 4));
    if ((c == '[' || c == '{') && ++depth > kMaxJsonDepth)
      return OverLimit("the JSON is nested more than {} deep", kMaxJsonDepth);
    if ((c == ']' || c == '}') && depth > 0) --depth;
  }
  return absl::OkStatus();
}

// TinyGLTF gives each buffer without a file its own copy of the binary chunk, and throws at an
// empty one.
absl::Status CheckBuffers(std::string_view text) {
  const auto json = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("buffers") || !json["buffers"].is_array()) return absl::OkStatus();
  for (size_t i = 0; const nlohmann::json& buffer : json["buffers"]) {
    if (!buffer.contains("byteLength") || buffer["byteLength"] == 0)
      return Invalid("buffers[{}] is empty", i);
    const bool has_uri = buffer.contains("uri") && buffer["uri"].is_string() &&
                         !buffer["uri"].get_ref<const std::string&>().empty();
    if (i > 0 && !has_uri)
      return Invalid("buffers[{}] has no uri; if the file is compressed, export it without that",
                     i);
    ++i;
  }
  return absl::OkStatus();
}

absl::StatusOr<Mesh> ReadModel(const MapFile& file, std::span<const MapFile> buffers,
                               ReaderMemory& memory, Account& account) {
  SP_ASSIGN_OR_RETURN(const std::string_view json, JsonOf(file.bytes));
  SP_RETURN_IF_ERROR(memory.Add(3 * file.bytes.size()));
  SP_RETURN_IF_ERROR(CheckJson(json, memory));
  SP_RETURN_IF_ERROR(CheckBuffers(json));
  tinygltf::TinyGLTF loader;
  Buffers others{buffers, memory};
  loader.SetFsCallbacks(FilesOf(others));
  loader.SetImageLoader([](tinygltf::Image*, int, std::string*, std::string*, int, int,
                           const unsigned char*, int, void*) { return true; },
                        nullptr);
  tinygltf::Model model;
  std::string error;
  std::string warning;
  const bool is_loaded =
      file.bytes.starts_with(kGlbMagic)
          ? loader.LoadBinaryFromMemory(&model, &error, &warning,
                                        reinterpret_cast<const unsigned char*>(file.bytes.data()),
                                        file.bytes.size())
          : loader.LoadASCIIFromString(&model, &error, &warning, json.data(), json.size(), "");
  if (!is_loaded) return Invalid("{}", Printable(Trim(error.substr(0, kMaxTextBytes))));
  return SceneReader(model, memory, account).Run();
}

}  // namespace

bool IsGltf(const MapFile& file) {
  const std::string name = Lower(file.name);
  return file.bytes.starts_with(kGlbMagic) || name.ends_with(".gltf") || name.ends_with(".glb");
}

absl::StatusOr<Mesh> ReadGltf(const MapFile& file, std::span<const MapFile> buffers,
                              ReaderMemory& memory, Account& account) {
  return At(Printable(file.name), ReadModel(file, buffers, memory, account));
}

}  // namespace signpost
