#include "core/formats/tiled/tiled_document.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/formats/sheets/table.h"
#include "core/formats/text/json_fields.h"
#include "core/formats/text/packed_json.h"
#include "core/formats/text/xml_file.h"

namespace signpost {
namespace {

constexpr int kMaxTmxDepth = 32;
constexpr double kMaxTiledNumber = 0x1p32;

// Rewrites the elements of TMX as the objects that Tiled's JSON has for them.
class TmxConverter {
 public:
  TmxConverter(const XmlFile& xml, ReaderMemory& memory) : xml_(xml), memory_(memory) {}

  absl::StatusOr<JsonValue> Convert(pugi::xml_node element, int depth) {
    if (depth > kMaxTmxDepth)
      return OverLimit("elements are nested more than {} deep", kMaxTmxDepth);
    const std::string_view name = element.name();
    JsonValue object{.kind = JsonKind::kObject, .line = xml_.LineOf(element)};
    if (IsLayer(name))
      SP_RETURN_IF_ERROR(AddText(object, "type", name == "layer" ? "tilelayer" : name));
    SP_RETURN_IF_ERROR(AddAttributes(element, object));
    if (name == "property" && element.attribute("value").empty())
      SP_RETURN_IF_ERROR(AddText(object, "value", element.text().get()));
    SP_RETURN_IF_ERROR(name == "chunk" ? AddTiles(element, object)
                                       : AddChildren(element, depth, object));
    return object;
  }

 private:
  static bool IsLayer(std::string_view name) {
    return IsWordOf(name, "layer objectgroup imagelayer group");
  }

  // The list that holds such elements in JSON; empty if their parent has only one.
  static std::string_view ListFor(std::string_view name, std::string_view parent) {
    if (parent == "template" || parent == "tile") return "";
    if (IsLayer(name)) return "layers";
    if (name == "tileset") return "tilesets";
    if (name == "tile") return "tiles";
    if (name == "object") return "objects";
    if (name == "chunk") return "chunks";
    return name == "property" ? "properties" : "";
  }

  absl::Status Add(JsonValue value, JsonValue& parent) {
    SP_RETURN_IF_ERROR(memory_.Add(value.PeakBytes()));
    parent.children.push_back(std::move(value));
    return absl::OkStatus();
  }
  absl::Status AddText(JsonValue& object, std::string_view key, std::string_view text) {
    return Add({JsonKind::kString, object.line, std::string(key), std::string(text)}, object);
  }
  absl::Status AddAttributes(pugi::xml_node element, JsonValue& object) {
    for (const pugi::xml_attribute attribute : element.attributes())
      SP_RETURN_IF_ERROR(AddText(object, attribute.name(), attribute.value()));
    return absl::OkStatus();
  }

  // Tiles are text, or in the oldest encoding an element each.
  absl::Status AddTiles(pugi::xml_node data, JsonValue& object) {
    std::string tiles = data.text().get();
    for (const pugi::xml_node tile : data.children("tile"))
      tiles.append(tile.attribute("gid").as_string("0")).append(",");
    return AddText(object, "data", tiles);
  }

  absl::Status AddChildren(pugi::xml_node element, int depth, JsonValue& object) {
    // A few lists are searched for each child, and not all of the object's members.
    std::vector<JsonValue> lists;
    for (const pugi::xml_node child : element) {
      const std::string_view name = child.name();
      if (child.type() != pugi::node_element || IsWordOf(name, "wangsets image animation"))
        continue;
      if (name == "data" || name == "properties") {  // JSON has no object for these.
        if (depth > kMaxTmxDepth) continue;
        SP_RETURN_IF_ERROR(AddAttributes(child, object));
        const bool has_tiles = name == "data" && child.child("chunk").empty();
        SP_RETURN_IF_ERROR(has_tiles ? AddTiles(child, object)
                                     : AddChildren(child, depth + 1, object));
      } else if (IsWordOf(name, "point ellipse capsule")) {
        SP_RETURN_IF_ERROR(AddText(object, name, "true"));
      } else {
        SP_ASSIGN_OR_RETURN(JsonValue value, Convert(child, depth + 1));
        const std::string_view key = ListFor(name, element.name());
        if (key.empty()) value.key = name;
        SP_RETURN_IF_ERROR(Add(std::move(value), key.empty() ? object : ListNamed(key, lists)));
      }
    }
    for (JsonValue& list : lists) SP_RETURN_IF_ERROR(Add(std::move(list), object));
    return absl::OkStatus();
  }

  static JsonValue& ListNamed(std::string_view key, std::vector<JsonValue>& lists) {
    const auto list = std::ranges::find(lists, key, &JsonValue::key);
    if (list != lists.end()) return *list;
    return lists.emplace_back(JsonValue{.kind = JsonKind::kArray, .key = std::string(key)});
  }

  const XmlFile& xml_;
  ReaderMemory& memory_;
};

}  // namespace

TiledFileKind TiledKindOf(const TextFile& file, ReaderMemory& memory) {
  const std::string root = XmlRootName(file);
  if (root == "map") return TiledFileKind::kMap;
  if (root == "tileset") return TiledFileKind::kTileset;
  if (root == "template") return TiledFileKind::kTemplate;
  if (!Trim(file.text()).starts_with('{')) return TiledFileKind::kNone;
  // Searching the text first spares the files of other formats a parse for each key.
  const auto mentions = [&](std::string_view word) {
    return file.text().find(fmt::format("\"{}\"", word)) != std::string_view::npos;
  };
  const auto has = [&](std::string_view key) {
    return mentions(key) && !FirstKeyAmong(file, Fields(key), memory).empty();
  };
  if (has("layers") && (has("orientation") || has("tilewidth"))) return TiledFileKind::kMap;
  if (has("tilewidth")) return TiledFileKind::kTileset;
  return mentions("template") && has("object") ? TiledFileKind::kTemplate : TiledFileKind::kNone;
}

absl::StatusOr<JsonValue> ParseTiledFile(const TextFile& file, ReaderMemory& memory) {
  if (XmlRootName(file).empty()) return ParsePackedJson(file, memory);
  SP_ASSIGN_OR_RETURN(const XmlFile xml, XmlFile::Parse(file, memory));
  return At(file.name(), TmxConverter(xml, memory).Convert(xml.root(), 0));
}

TiledElement TiledElement::WithDefaults(const TiledElement& defaults) const {
  TiledElement merged = *this;
  merged.defaults_ = &defaults;
  return merged;
}

std::optional<TiledElement> TiledElement::Child(std::string_view name) const {
  const auto member = std::ranges::find(value_->children, name, &JsonValue::key);
  if (member != value_->children.end() && member->kind != JsonKind::kNull)
    return TiledElement(*member, *file_, *status_);
  return defaults_ != nullptr ? defaults_->Child(name) : std::nullopt;
}

std::vector<TiledElement> TiledElement::Items() const {
  std::vector<TiledElement> items;
  items.reserve(value_->children.size());
  for (const JsonValue& item : value_->children) items.emplace_back(item, *file_, *status_);
  return items;
}

std::vector<TiledElement> TiledElement::Items(std::string_view name) const {
  const std::optional<TiledElement> list = Child(name);
  return list ? list->Items() : std::vector<TiledElement>();
}

std::string_view TiledElement::Text(std::string_view name) const {
  const std::optional<TiledElement> member = Child(name);
  return member ? std::string_view(member->value_->text) : "";
}

bool TiledElement::Flag(std::string_view name, bool otherwise) const {
  if (!Has(name)) return otherwise;
  const std::optional<bool> flag = ParseFlag(Text(name));
  if (!flag) Fail(Invalid("{} is {}; it must be true or false", name, Quote(Text(name))));
  return flag.value_or(otherwise);
}

double TiledElement::Number(std::string_view name, double otherwise) const {
  if (!Has(name)) return otherwise;
  const std::optional<double> number = ParseNumber(Trim(Text(name)));
  if (number && std::abs(*number) < kMaxTiledNumber) return *number;
  Fail(Invalid("{} is {}; it must be a number below 2^32", name, Quote(Text(name))));
  return otherwise;
}

int64_t TiledElement::Integer(std::string_view name, int64_t otherwise) const {
  const double number = Number(name, static_cast<double>(otherwise));
  if (number != std::floor(number)) Fail(Invalid("{} is {}; it must be whole", name, number));
  return static_cast<int64_t>(number);
}

}  // namespace signpost
