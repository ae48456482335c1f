// Parses XML into a tree whose elements know their lines.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/reader_memory.h"
#include "core/formats/text/text_file.h"

namespace signpost {

// The tree of one XML file. No entity that a file declares is expanded, and nothing outside the
// file is fetched. Const use is thread-safe.
class XmlFile {
 public:
  // Fails, naming the line, if the file is not well formed. Counts the tree in `memory`.
  static absl::StatusOr<XmlFile> Parse(const TextFile& file, ReaderMemory& memory);

  pugi::xml_node root() const { return document_.document_element(); }
  uint32_t LineOf(pugi::xml_node element) const { return LineAt(element.offset_debug()); }

 private:
  uint32_t LineAt(ptrdiff_t offset) const;

  pugi::xml_document document_;
  std::vector<uint32_t> line_ends_;
};

// The name of the file's root element, in lower case and without a prefix. It is empty if the file
// is not XML. Only the start of the file is parsed.
std::string XmlRootName(const TextFile& file);

// The name of an element or attribute without the prefix that some writers give it.
inline std::string_view LocalName(std::string_view name) { return name.substr(name.find(':') + 1); }

// About what the parser's tree of `xml` takes, beside its copy of the text.
size_t TreeBytesOf(std::string_view xml);

}  // namespace signpost
