#include "server/http/multipart.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "core/base/text.h"
#include "server/http/percent_decoding.h"

namespace signpost {
namespace {

constexpr size_t kMaxBoundaryBytes = 70;  // As in RFC 2046.
constexpr size_t kMaxPartHeadBytes = 8 << 10;
constexpr size_t kMaxFormParts = 1'000;

using HeaderParameters = std::map<std::string, std::string>;

// Removes `text` up to and including `mark`, and returns what came before the mark. If there is no
// mark, it returns nullopt and removes nothing.
std::optional<std::string_view> TakeThrough(std::string_view& text, std::string_view mark) {
  if (text.empty()) return std::nullopt;  // Its data may be null, which memmem does not allow.
  // Unlike string_view::find, memmem takes linear time whatever the bytes are.
  const void* found = memmem(text.data(), text.size(), mark.data(), mark.size());
  if (found == nullptr) return std::nullopt;
  const std::string_view before = text.substr(0, static_cast<const char*>(found) - text.data());
  text.remove_prefix(before.size() + mark.size());
  return before;
}

// Removes a parameter's value from the start of `text`, and returns it without its quotes.
std::string TakeParameterValue(std::string_view& text) {
  if (!text.starts_with('"')) {
    const std::string_view token = text.substr(0, text.find(';'));
    text.remove_prefix(token.size());
    return std::string(Trim(token));
  }
  std::string value;
  text.remove_prefix(1);
  while (!text.empty() && !text.starts_with('"')) {
    // Browsers send a backslash as it is, so it escapes only a quote, as older clients have it.
    if (text.starts_with("\\\"")) text.remove_prefix(1);
    value += text.front();
    text.remove_prefix(1);
  }
  return value;
}

// Returns the parameters of a header such as `form-data; name="a"`, by their names in lower case.
HeaderParameters ParametersOf(std::string_view header) {
  HeaderParameters parameters;
  while (TakeThrough(header, ";")) {
    const std::optional<std::string_view> name = TakeThrough(header, "=");
    if (!name) break;
    header = Trim(header);
    parameters.emplace(Lower(Trim(*name)), TakeParameterValue(header));
  }
  return parameters;
}

// Returns the parameters of the Content-Disposition among a part's headers.
absl::StatusOr<HeaderParameters> DispositionOf(std::string_view head) {
  HeaderParameters disposition;
  for (std::string_view line : SplitWords(head, "\r\n")) {
    const std::string name = Lower(TakeThrough(line, ":").value_or(""));
    if (name == "content-disposition") disposition = ParametersOf(line);
    if (name == "content-transfer-encoding" && !IsWordOf(Lower(Trim(line)), "binary 8bit 7bit"))
      return Invalid("Content-Transfer-Encoding is {}; send the bytes as they are",
                     Quote(Trim(line)));
  }
  return disposition;
}

absl::StatusOr<std::string> FormFileNameOf(HeaderParameters disposition) {
  std::string name;
  if (disposition.contains("filename*")) {
    // .NET writes a name that is not ASCII as utf-8''caf%C3%A9.csv.
    const std::string& value = disposition["filename*"];
    name = PercentDecoded(value.substr(value.rfind('\'') + 1), /*plus=*/'+');
  } else if (disposition.contains("filename")) {
    name = absl::StrReplaceAll(disposition["filename"], {{"%22", "\""}});
  } else {
    return Invalid(
        "the field {} has no filename; send a file as with curl -F file=@hall.yaml, and put flags "
        "in the URL's query",
        Quote(disposition["name"]));
  }
  if (!IsUtf8(name)) return Invalid("the filename {} is not UTF-8", Quote(name));
  return name;
}

// `part` runs from the end of one boundary to the start of the next.
absl::StatusOr<MapFile> ReadFormPart(std::string_view part) {
  const std::optional<std::string_view> head = TakeThrough(part, "\r\n\r\n");
  if (!head) return Invalid("no empty line follows its headers");
  if (head->size() > kMaxPartHeadBytes)
    return OverLimit("its headers are longer than {}", FormatBytes(kMaxPartHeadBytes));
  SP_ASSIGN_OR_RETURN(HeaderParameters disposition, DispositionOf(*head));
  SP_ASSIGN_OR_RETURN(std::string name, FormFileNameOf(std::move(disposition)));
  return MapFile{std::move(name), std::string(part)};
}

}  // namespace

absl::StatusOr<std::string> FormBoundaryOf(std::string_view content_type) {
  const std::string type = Lower(Trim(content_type.substr(0, content_type.find(';'))));
  if (!type.starts_with("multipart/")) return std::string();
  if (type != "multipart/form-data")
    return Invalid("Content-Type is {}; send several files as multipart/form-data", Quote(type));
  std::string boundary = ParametersOf(content_type)["boundary"];
  if (boundary.empty() || boundary.size() > kMaxBoundaryBytes)
    return Invalid(
        "Content-Type needs a boundary of 1 to {} characters; let your HTTP library set that "
        "header",
        kMaxBoundaryBytes);
  return boundary;
}

absl::Status ForEachFormFile(std::string_view body, std::string_view boundary,
                             const std::function<absl::Status(MapFile)>& take) {
  const std::string delimiter = fmt::format("\r\n--{}", boundary);
  // The first boundary needs no line end before it.
  if (!TakeThrough(body, std::string_view(delimiter).substr(2)))
    return Invalid("the body does not have the boundary that Content-Type gives");
  bool has_file = false;
  for (size_t number = 1; !body.starts_with("--"); ++number) {
    if (number > kMaxFormParts)
      return OverLimit("the form has more than {}", Count(kMaxFormParts, "part"));
    const std::optional<std::string_view> part = TakeThrough(body, delimiter);
    if (!part) return Invalid("the form is cut short: it has no closing boundary");
    SP_ASSIGN_OR_RETURN(MapFile file,
                        At(fmt::format("part {} of the form", number), ReadFormPart(*part)));
    // A browser sends this for a file input in which nothing was chosen.
    if (file.name.empty() && file.bytes.empty()) continue;
    has_file = true;
    SP_RETURN_IF_ERROR(take(std::move(file)));
  }
  return has_file ? absl::OkStatus() : Invalid("the form has no file");
}

}  // namespace signpost
