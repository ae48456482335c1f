#include "core/formats/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/text.h"

namespace signpost {
namespace {

using std::string_view_literals::operator""sv;

std::optional<std::string> ToUtf8(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text;
  char* in = bytes.data();
  size_t in_left = bytes.size();
  for (bool advanced = true; in_left > 0 && advanced;) {
    std::array<char, 16384> buffer;
    char* out = buffer.data();
    size_t out_left = buffer.size();
    iconv(converter, &in, &in_left, &out, &out_left);
    text.append(buffer.data(), out);
    advanced = out != buffer.data();
  }
  iconv_close(converter);
  return in_left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

// Returns nullptr for UTF-8. Without a mark, UTF-16 shows by the zero in its first character.
const char* ForeignEncoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0')) return "UTF-16BE";
  return IsUtf8(bytes) ? nullptr : "WINDOWS-1252";
}

std::string_view KnownBinaryKind(std::string_view bytes) {
  if (bytes.starts_with("\x1F\x8B")) return "a gzip archive; unpack it first";
  if (bytes.starts_with("PK\x03\x04")) return "a zip archive or an Office file, not a text file";
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "an old .xls file or a workbook with a password; save it as plain .xlsx or CSV";
  if (bytes.starts_with("%PDF")) return "a PDF document, not a text file";
  if (bytes.starts_with("\x89PNG") || bytes.starts_with("\xFF\xD8\xFF"))
    return "an image, not a text file; an occupancy map must be converted to PGM";
  return "";
}

// Also takes "\r\r\n", which converting a Windows file to Windows a second time leaves.
void NormalizeLineEnds(std::string& text) {
  size_t kept = std::min(text.find('\r'), text.size());
  for (size_t i = kept; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    if (rest.starts_with("\r\n") || rest.starts_with("\r\r\n")) continue;
    text[kept++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(kept);
}

}  // namespace

absl::StatusOr<TextFile> TextFile::Decode(std::string_view name, std::string bytes) {
  std::string shown = Printable(name);
  if (const std::string_view kind = KnownBinaryKind(bytes); !kind.empty()) {
    return Invalid("{}: this is {}", shown, kind);
  }
  const char* encoding = ForeignEncoding(bytes);
  std::optional<std::string> text =
      encoding == nullptr ? std::move(bytes) : ToUtf8(std::move(bytes), encoding);
  if (!text || text->find('\0') != std::string::npos) {
    return Invalid("{}: this is not a text file in UTF-8, UTF-16 or Windows-1252", shown);
  }
  while (text->starts_with("\xEF\xBB\xBF")) text->erase(0, 3);
  if (text->ends_with('\x1A')) text->pop_back();  // DOS's end-of-file mark.
  NormalizeLineEnds(*text);
  if (Trim(*text).empty()) return Invalid("{}: the file is empty", shown);
  return TextFile(std::move(shown), *std::move(text));
}

}  // namespace signpost
