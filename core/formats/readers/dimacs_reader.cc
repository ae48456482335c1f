// Reads DIMACS shortest-path files: arcs in a .gr file, and coordinates in a .co file.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "core/formats/readers/readers.h"
#include "core/map/validation.h"

namespace signpost {
namespace {

using Words = std::vector<std::string_view>;

// A slot of the table of nodes, which may be less than half full.
constexpr size_t kBytesPerListedNode = 96;

// Splits on semicolons or commas too, where a spreadsheet saved the line and it has no spaces.
void SplitRecord(std::string_view line, Words& words) {
  SplitWords(line, " \t;", words);
  if (!words.empty() && words[0].size() > 1 && words[0][1] == ',') SplitWords(line, " \t,", words);
}

// A record's letter in lower case, or 0.
char KindOf(const Words& words) {
  return words.empty() || words[0].size() != 1 ? '\0' : Lower(words[0])[0];
}

bool IsComment(const Words& words) {
  return words.empty() || KindOf(words) == 'c' || words[0].starts_with('#') ||
         words[0].starts_with('%');
}

// Whether the line holds no numbers after its first word, or too few to be a damaged record.
bool CouldBeTitle(const Words& words) {
  return std::ranges::count_if(words,
                               [](std::string_view w) { return ParseNumber(w).has_value(); }) < 2 &&
         !(words.size() == 4 && KindOf(words) != 0 && ParseNumber(words[3]));
}

absl::StatusOr<NodeId> ReadId(std::string_view word) {
  const std::optional<int64_t> id = ParseInteger(word);
  if (!id) return Invalid("{} is not a node id; ids are whole numbers", Quote(word));
  return *id;
}

absl::StatusOr<double> ReadNumber(std::string_view what, std::string_view word) {
  const std::optional<double> number = ParseNumber(word);
  if (number) return *number;
  return Invalid("the {} {} is not a number{}", what, Quote(word),
                 word.find(',') == std::string_view::npos
                     ? ""
                     : "; write it with a decimal point and no commas");
}

// Calls read(words) for each line that is no comment. A title may stand above the first.
template <class Read>
absl::Status ForEachRecord(LineReader& lines, const Read& read) {
  Words words;
  bool records_began = false;
  while (lines.Next()) {
    SplitRecord(lines.line(), words);
    if (IsComment(words)) continue;
    if (!records_began && KindOf(words) != 'p' && CouldBeTitle(words)) continue;
    records_began = true;
    SP_RETURN_IF_ERROR(lines.Here(read(words)));
  }
  return absl::OkStatus();
}

// Gathers the nodes and arcs of a .gr file, and then the positions of a .co file.
class DimacsReader {
 public:
  explicit DimacsReader(MapDraft& draft) : draft_(draft) {}

  absl::Status ReadArcs(const TextFile& file) {
    LineReader lines(file);
    SP_RETURN_IF_ERROR(ForEachRecord(lines, [&](const Words& words) {
      if (KindOf(words) == 'p') return ReadProblem(words);
      if (KindOf(words) == 'a' && words.size() == 4) return ReadArc(words);
      return Invalid("expected \"a FROM TO COST\", not {}", Quote(lines.line()));
    }));
    if (declared_nodes_ && declared_arcs_ != arc_count_) {
      return lines.Here(Invalid("the file has {}, but its \"p\" line says {}{}",
                                Count(arc_count_, "arc"), declared_arcs_,
                                arc_count_ < declared_arcs_ ? "; is it cut short?" : ""));
    }
    if (declared_nodes_) {
      const NodeId first = nodes_.contains(0) ? 0 : 1;
      for (NodeId id = first; id < first + *declared_nodes_; ++id) nodes_.try_emplace(id);
    }
    return absl::OkStatus();
  }

  absl::Status ReadCoordinates(const TextFile& file) {
    LineReader lines(file);
    SP_RETURN_IF_ERROR(ForEachRecord(lines, [&](const Words& words) {
      if (KindOf(words) == 'p') return absl::OkStatus();
      if (KindOf(words) == 'v' && (words.size() == 4 || words.size() == 5))
        return ReadPosition(words);
      return Invalid("expected \"v ID X Y\", not {}", Quote(lines.line()));
    }));
    std::optional<NodeId> missing;
    for (const auto& [id, position] : nodes_) {
      if (!position) missing = std::min(id, missing.value_or(id));
    }
    if (!missing) return absl::OkStatus();
    return lines.Here(Invalid(
        "node {} has no coordinates; is the file cut short, or for another graph?", *missing));
  }

  absl::Status AddNodes() {
    for (const auto& [id, position] : nodes_) {
      SP_RETURN_IF_ERROR(draft_.AddNode({.id = id, .position = position}));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status ReadProblem(const Words& words) {
    if (declared_nodes_ || arc_count_ > 0)
      return Invalid("the \"p\" line must come once, before the arcs");
    const bool shaped = words.size() == 4 && Lower(words[1]) == "sp";
    const int64_t nodes = shaped ? ParseInteger(words[2]).value_or(-1) : -1;
    declared_arcs_ = shaped ? ParseInteger(words[3]).value_or(-1) : -1;
    if (nodes < 0 || declared_arcs_ < 0) return Invalid("expected \"p sp NODES ARCS\"");
    if (std::cmp_greater(nodes, kMaxNodes)) {
      return OverLimit("{} are declared; the limit is {}", Count(nodes, "node"),
                       Count(kMaxNodes, "node"));
    }
    declared_nodes_ = nodes;
    SP_RETURN_IF_ERROR(draft_.reader_memory().Add(kBytesPerListedNode * nodes));
    nodes_.reserve(nodes);
    return absl::OkStatus();
  }

  // While the table grows, the old one is there beside the new.
  absl::Status ListUndeclared(NodeId id) {
    if (!nodes_.try_emplace(id).second) return absl::OkStatus();
    return draft_.reader_memory().Add(kBytesPerListedNode * 3 / 2);
  }

  absl::Status ReadArc(const Words& words) {
    SP_ASSIGN_OR_RETURN(const NodeId source, ReadId(words[1]));
    SP_ASSIGN_OR_RETURN(const NodeId target, ReadId(words[2]));
    SP_ASSIGN_OR_RETURN(const double cost, ReadNumber("cost", words[3]));
    SP_RETURN_IF_ERROR(CheckCost("the cost", cost));
    for (const NodeId id : {source, target}) {
      if (!declared_nodes_) {
        SP_RETURN_IF_ERROR(ListUndeclared(id));
        continue;
      }
      nodes_.try_emplace(id);
      // Ids run from 1, or from 0, but not both.
      const bool at_an_end = id == 0 || id == *declared_nodes_;
      if (id < 0 || id > *declared_nodes_ ||
          (at_an_end && nodes_.contains(*declared_nodes_ - id))) {
        return Invalid("node {} is outside the {} that the \"p\" line declares", id,
                       Count(*declared_nodes_, "node"));
      }
    }
    ++arc_count_;
    return draft_.AddEdge({.source = source, .target = target, .cost = cost, .one_way = true});
  }

  absl::Status ReadPosition(const Words& words) {
    SP_ASSIGN_OR_RETURN(const NodeId id, ReadId(words[1]));
    Position position;
    SP_ASSIGN_OR_RETURN(position.x, ReadNumber("coordinate", words[2]));
    SP_ASSIGN_OR_RETURN(position.y, ReadNumber("coordinate", words[3]));
    SP_ASSIGN_OR_RETURN(position.z, ReadNumber("coordinate", words.size() == 5 ? words[4] : "0"));
    SP_RETURN_IF_ERROR(CheckPosition(position));
    if (declared_nodes_ && !nodes_.contains(id)) {
      return Invalid("node {} is not among the graph's {}", id, Count(*declared_nodes_, "node"));
    }
    if (!declared_nodes_) SP_RETURN_IF_ERROR(ListUndeclared(id));
    if (nodes_[id]) return Invalid("node {} already has coordinates", id);
    nodes_[id] = position;
    return absl::OkStatus();
  }

  MapDraft& draft_;
  absl::flat_hash_map<NodeId, std::optional<Position>> nodes_;
  std::optional<int64_t> declared_nodes_;
  int64_t declared_arcs_ = 0;
  int64_t arc_count_ = 0;
};

}  // namespace

absl::Status ReadDimacs(ReaderInput& in) {
  DimacsReader reader(in.draft);
  SP_RETURN_IF_ERROR(reader.ReadArcs(*in.file));
  if (in.coordinates != nullptr) SP_RETURN_IF_ERROR(reader.ReadCoordinates(*in.coordinates));
  return reader.AddNodes();
}

char DimacsKind(const TextFile& file) {
  Words words;
  int others = 0;
  for (LineReader lines(file); others < 10 && lines.Next();) {
    SplitRecord(lines.line(), words);
    if (words.size() >= 4 && ParseInteger(words.back()) && KindOf(words) == 'p') {
      return Lower(words[1]) == "aux" ? 'v' : 'a';
    }
    if (words.size() >= 4 && ParseInteger(words[1]) &&
        (KindOf(words) == 'a' || KindOf(words) == 'v')) {
      return KindOf(words);
    }
    others += words.empty() || KindOf(words) == 'c' ? 0 : 1;
  }
  return 0;
}

}  // namespace signpost
