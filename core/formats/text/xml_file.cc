#include "core/formats/text/xml_file.h"

#include <absl/strings/ascii.h>

#include <pugixml.hpp>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kBytesSearchedForRoot = 16 << 10;

// A grid may start with "<" too, as a staircase.
bool IsXml(std::string_view text) {
  if (text.starts_with("<?xml") || text.starts_with("<!--") || text.starts_with("<!DOCTYPE"))
    return true;
  if (!text.starts_with('<') || text.size() < 2 || !absl::ascii_isalpha(text[1])) return false;
  return text.find("</") != std::string_view::npos || text.find("/>") != std::string_view::npos;
}

std::string_view XmlFormatOf(pugi::xml_node root) {
  const std::string_view qualified = root.name();
  const std::string name = Lower(qualified.substr(qualified.find(':') + 1));
  if (name == "graphml") return "a GraphML file";
  if (name == "osm" || name == "osmchange") return "an OpenStreetMap file";
  if (name == "tileset") return "a Tiled tileset";
  if (name == "map" && !root.attribute("orientation").empty()) return "a Tiled map";
  if (name == "model" && !root.attribute("version").empty() && !root.attribute("name").empty())
    return "an openTCS plant model";
  return "an XML file";
}

}  // namespace

absl::Status RefuseXml(const TextFile& file) {
  const std::string_view text = Trim(file.text());
  if (!IsXml(text)) return absl::OkStatus();
  // The parser keeps what it has read when the text breaks off, and the root is all that is needed.
  pugi::xml_document document;
  document.load_buffer(text.data(), std::min(text.size(), kBytesSearchedForRoot),
                       pugi::parse_minimal, pugi::encoding_utf8);
  return Invalid(
      "{}: this is {}, which Signpost does not read; convert it to tables of nodes and edges, a "
      "grid or JSON, as in docs/formats.md",
      file.name(), XmlFormatOf(document.document_element()));
}

}  // namespace signpost
