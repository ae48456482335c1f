#include "core/formats/text/xml_file.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

constexpr size_t kBytesSearchedForRoot = 16 << 10;
constexpr size_t kBytesPerXmlNode = 80;  // An element or a run of text, and its place in a list.
constexpr size_t kBytesPerXmlAttribute = 48;

// A grid may start with "<" too, as a staircase.
bool IsXml(std::string_view text) {
  if (text.starts_with("<?xml") || text.starts_with("<!--") || text.starts_with("<!DOCTYPE"))
    return true;
  if (!text.starts_with('<') || text.size() < 2 || !absl::ascii_isalpha(text[1])) return false;
  return text.find("</") != std::string_view::npos || text.find("/>") != std::string_view::npos;
}

}  // namespace

absl::StatusOr<XmlFile> XmlFile::Parse(const TextFile& file, ReaderMemory& memory) {
  const std::string_view text = file.text();
  const size_t lines = std::ranges::count(text, '\n');
  SP_RETURN_IF_ERROR(
      At(file.name(), memory.Add(text.size() + TreeBytesOf(text) + lines * sizeof(uint32_t))));
  XmlFile xml;
  xml.line_ends_.reserve(lines);
  for (size_t end = text.find('\n'); end != text.npos; end = text.find('\n', end + 1))
    xml.line_ends_.push_back(end);
  const pugi::xml_parse_result result =
      xml.document_.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result)
    return Invalid("{}: not valid XML: {}", file.Place(xml.LineAt(result.offset)),
                   Lower(result.description()));
  return xml;
}

uint32_t XmlFile::LineAt(ptrdiff_t offset) const {
  return 1 + (std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin());
}

std::string XmlRootName(const TextFile& file) {
  const std::string_view text = Trim(file.text());
  if (!IsXml(text)) return "";
  // The parser keeps what it has read when the text breaks off, and the root is all that is needed.
  pugi::xml_document document;
  document.load_buffer(text.data(), std::min(text.size(), kBytesSearchedForRoot),
                       pugi::parse_minimal, pugi::encoding_utf8);
  const std::string name = Lower(LocalName(document.document_element().name()));
  return name.empty() ? "xml" : name;
}

size_t TreeBytesOf(std::string_view xml) {
  size_t bytes = kBytesPerXmlAttribute * std::ranges::count(xml, '=');
  for (size_t i = 1; i + 1 < xml.size(); ++i) {
    // A closing tag takes nothing, unless text follows it.
    if (xml[i] == '<' && xml[i + 1] != '/') bytes += kBytesPerXmlNode;
    if (xml[i] == '>' && xml[i + 1] != '<') bytes += kBytesPerXmlNode;
  }
  return bytes;
}

}  // namespace signpost
