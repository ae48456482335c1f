#include "core/formats/text/text_file.h"

#include <iconv.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace signpost {
namespace {

using std::string_view_literals::operator""sv;

// Stops at the first bytes that are not in that encoding, and puts a zero in their place.
absl::StatusOr<std::string> ToUtf8(std::string bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1)
    return Invalid("--encoding: {} is not known; usual ones are windows-1252 and utf-16le",
                   Quote(encoding));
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
  if (in_left > 0) text += '\0';
  return text;
}

std::string EncodingOf(std::string_view bytes, const std::string& stated) {
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  return bytes.starts_with("\xEF\xBB\xBF") || stated.empty() ? "UTF-8" : stated;
}

bool IsText(std::string_view text) { return IsUtf8(text) && text.find('\0') == text.npos; }

std::string_view KnownBinaryKind(std::string_view bytes) {
  if (bytes.starts_with("\x1F\x8B")) return "a gzip archive; unpack it first";
  if (bytes.starts_with("PK\x03\x04")) return "a zip archive or an Office file, not a text file";
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    return "an old .xls file or a workbook with a password; save it as plain .xlsx or CSV";
  if (bytes.starts_with("%PDF")) return "a PDF document, not a text file";
  if (bytes.starts_with("\x89PNG") || bytes.starts_with("\xFF\xD8\xFF"))
    return "an image, not a text file; an occupancy map must be converted to PGM or PNG";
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

absl::StatusOr<TextFile> TextFile::Decode(std::string_view name, std::string bytes,
                                          const std::string& encoding) {
  if (const std::string_view kind = KnownBinaryKind(bytes); !kind.empty())
    return Invalid("{}: this is {}", Printable(name), kind);
  const std::string from = EncodingOf(bytes, encoding);
  if (from != "UTF-8") {
    SP_ASSIGN_OR_RETURN(bytes, ToUtf8(std::move(bytes), from));
  }
  while (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS's end-of-file mark.
  NormalizeLineEnds(bytes);
  TextFile file(Printable(name), std::move(bytes));
  if (Trim(file.text()).empty()) return Invalid("{}: the file is empty", file.name());
  if (IsText(file.text())) return file;
  LineReader lines(file);
  while (lines.Next() && IsText(lines.line())) {
  }
  return lines.Here(
      Invalid("this line is not text in {}; save the file as UTF-8, or name its encoding, as in "
              "--encoding windows-1252",
              Printable(from)));
}

}  // namespace signpost
