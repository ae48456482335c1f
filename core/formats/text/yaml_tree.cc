#include <yaml-cpp/yaml.h>

#include <set>

#include "core/base/text.h"
#include "core/formats/text/json_stream.h"

namespace signpost {
namespace {

// Anchors can make a few lines stand for any number of values, or for a loop.
constexpr size_t kMaxYamlValues = 100'000;
constexpr size_t kMaxYamlText = size_t{16} << 20;
constexpr size_t kMaxYamlBytes = size_t{2} << 20;
constexpr int kMaxYamlDepth = 16;

// Copies a YAML tree into JsonValues, within the limits above.
class YamlCopier {
 public:
  YamlCopier(const TextFile& file, ReaderMemory& memory) : file_(file), memory_(memory) {}

  absl::Status Copy(const YAML::Node& node, int depth, JsonValue& out) {
    out.line = node.Mark().line + 1;
    if (depth > kMaxYamlDepth)
      return Invalid("{}: values are nested more than {} deep", file_.Place(out.line),
                     kMaxYamlDepth);
    text_bytes_ += out.key.size() + node.Scalar().size();
    if (++values_ > kMaxYamlValues || text_bytes_ > kMaxYamlText)
      return OverLimit("{}: the file holds more than {} or {} of text", file_.name(),
                       Count(kMaxYamlValues, "value"), FormatBytes(kMaxYamlText));
    out.text = node.IsNull() ? "null" : node.Scalar();
    SP_RETURN_IF_ERROR(memory_.Add(out.PeakBytes()));
    if (node.IsScalar()) out.kind = JsonKind::kString;
    if (node.IsSequence()) {
      out.kind = JsonKind::kArray;
      for (const YAML::Node& item : node)
        SP_RETURN_IF_ERROR(Copy(item, depth + 1, out.children.emplace_back()));
    }
    return node.IsMap() ? CopyMembers(node, depth, out) : absl::OkStatus();
  }

 private:
  // The key "<<" brings in the members of another object that this one does not have itself.
  absl::Status CopyMembers(const YAML::Node& node, int depth, JsonValue& out) {
    out.kind = JsonKind::kObject;
    JsonValue merged;
    for (const auto& member : node) {
      JsonValue value{.key = member.first.Scalar()};
      SP_RETURN_IF_ERROR(Copy(member.second, depth + 1, value));
      value.line = member.first.Mark().line + 1;
      if (value.key == "<<" && value.kind == JsonKind::kObject && merged.kind == JsonKind::kNull) {
        merged = std::move(value);
      } else {
        out.children.push_back(std::move(value));
      }
    }
    std::set<std::string> own;
    for (const JsonValue& member : out.children) own.insert(FoldKeyword(member.key));
    for (JsonValue& member : merged.children) {
      if (!own.contains(FoldKeyword(member.key))) out.children.push_back(std::move(member));
    }
    return absl::OkStatus();
  }

  const TextFile& file_;
  ReaderMemory& memory_;
  size_t values_ = 0;
  size_t text_bytes_ = 0;
};

}  // namespace

absl::StatusOr<JsonValue> ParseYaml(const TextFile& file, ReaderMemory& memory) {
  const auto count_of = [&](std::string_view marks) -> size_t {
    return std::ranges::count_if(file.text(),
                                 [&](char c) { return marks.find(c) != std::string_view::npos; });
  };
  if (file.text().size() > kMaxYamlBytes || count_of(",\n[{") > kMaxYamlValues)
    return OverLimit(
        "{}: a YAML file may have up to {} and {}; put the bins in a list of their own",
        file.name(), FormatBytes(kMaxYamlBytes), Count(kMaxYamlValues, "value"));
  // The parser takes most of a kilobyte for each value, and any of these marks may start one.
  SP_RETURN_IF_ERROR(memory.Add(8 * file.text().size() + 768 * count_of(",:[{-?")));
  try {
    JsonValue root;
    SP_RETURN_IF_ERROR(
        YamlCopier(file, memory).Copy(YAML::Load(std::string(file.text())), 0, root));
    for (LineReader lines(file); lines.Next();) {
      if (lines.number() > root.line && lines.line().starts_with("---"))
        return lines.Here(Invalid("a second YAML document starts here; a file holds one"));
    }
    return root;
  } catch (const YAML::Exception& error) {
    const bool has_tab = file.text().find("\n\t") != std::string_view::npos;
    return Invalid("{}: not valid YAML: {}; {}", file.Place(error.mark.line + 1),
                   Printable(error.msg),
                   has_tab ? "indent with spaces, not tabs"
                           : "check the indentation, and put quotes around text with { or : in it");
  }
}

}  // namespace signpost
