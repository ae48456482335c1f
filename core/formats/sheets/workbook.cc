// Excel's .xlsx: a zip archive of XML parts (ECMA-376). Only the cells' values are read.
#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <zip.h>

#include <charconv>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <pugixml.hpp>

#include "core/base/text.h"
#include "core/formats/sheets/sheet.h"
#include "core/formats/text/xml_file.h"
#include "core/map/types.h"

namespace signpost {
namespace {

constexpr size_t kMaxSheets = 100;
constexpr size_t kEscapeSize = std::string_view("_x000D_").size();
// The number of a day in 1930, in both of a workbook's calendars. What is typed as 1.5 or 1/2 may
// become a date, but not one before that. A smaller number in such a format is a duration.
constexpr double kFirstTypedDate = 9'497;
// A part is there as text, as the parser's copy, and as the strings made from it.
constexpr size_t kBytesPerXmlByte = 3;

std::vector<pugi::xml_node> Children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node child : parent) {
    if (LocalName(child.name()) == name) found.push_back(child);
  }
  return found;
}

pugi::xml_node Child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return LocalName(child.name()) == name; });
}

// The UTF-16 code unit of an escape such as "_x000D_" at the start of `text`.
std::optional<wchar_t> EscapedUnit(std::string_view text) {
  if (text.size() < kEscapeSize || !text.starts_with("_x") || text[kEscapeSize - 1] != '_')
    return std::nullopt;
  const char* end = &text[kEscapeSize - 1];
  uint16_t unit = 0;
  if (std::from_chars(&text[2], end, unit, 16).ptr != end) return std::nullopt;
  return unit;
}

// A workbook escapes the characters that XML cannot hold, and an "_x" that was typed.
std::string Unescaped(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const std::optional<wchar_t> unit = EscapedUnit(text);
    if (!unit) {
      plain += text[0];
      text.remove_prefix(1);
      continue;
    }
    text.remove_prefix(kEscapeSize);
    wchar_t character = *unit;
    if (const wchar_t low = EscapedUnit(text).value_or(0);
        (character & 0xFC00) == 0xD800 && (low & 0xFC00) == 0xDC00) {
      character = 0x10000 + ((character & 0x3FF) << 10) + (low & 0x3FF);
      text.remove_prefix(kEscapeSize);
    }
    // Of the control characters, a spreadsheet shows only line ends and tabs.
    if (character == '\r') character = '\n';
    if (character >= ' ' || character == '\n' || character == '\t')
      plain += pugi::as_utf8(std::wstring(1, character));
  }
  return plain;
}

// Rich text comes in runs.
std::string StringOf(pugi::xml_node item) {
  std::string text = Unescaped(Child(item, "t").child_value());
  for (const pugi::xml_node run : Children(item, "r"))
    text += Unescaped(Child(run, "t").child_value());
  return text;
}

// "B7" as column 2 and row 7. Each is 0 if it is missing.
std::pair<size_t, uint32_t> CellAddress(std::string_view text) {
  size_t column = 0;
  for (; !text.empty() && text[0] >= 'A' && text[0] <= 'Z'; text.remove_prefix(1))
    column = std::min(26 * column + (text[0] - 'A' + 1), kMaxColumns + 1);
  return {column, ParseInteger(text).value_or(0)};
}

// A cell that is merged over several rows has its value in each of them.
class MergedCells {
 public:
  explicit MergedCells(pugi::xml_node list) {
    for (const pugi::xml_node merge : list) {
      const std::string_view range = merge.attribute("ref").value();
      last_rows_[CellAddress(range.substr(0, range.find(':')))] =
          CellAddress(range.substr(range.find(':') + 1)).second;
    }
  }

  void FillIn(uint32_t row, std::vector<std::string>& cells) {
    std::erase_if(open_, [&](const auto& merge) { return merge.second.first < row; });
    for (const auto& [column, merge] : open_) {
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = merge.second;
    }
    for (size_t column = 0; column < cells.size() && !last_rows_.empty(); ++column) {
      if (const auto found = last_rows_.find({column + 1, row}); found != last_rows_.end())
        open_[column] = {found->second, cells[column].substr(0, 1'024)};
    }
  }

 private:
  std::map<std::pair<size_t, uint32_t>, uint32_t> last_rows_;  // By the address of the first cell.
  std::map<size_t, std::pair<uint32_t, std::string>> open_;  // By column: the last row, the value.
};

constexpr int64_t kSecondsInDay = 86'400;

// Such as "2025-03-14", or "2025-03-14 15:09:26".
std::string DateOf(double days, absl::CivilSecond day_zero) {
  constexpr double kLastDay = 3e6;  // Past the year 9999.
  const absl::CivilSecond time = day_zero + std::llround(std::min(days, kLastDay) * kSecondsInDay);
  std::string date = fmt::format("{:04}-{:02}-{:02}", time.year(), time.month(), time.day());
  if (time == absl::CivilDay(time)) return date;
  return fmt::format("{} {:02}:{:02}:{:02}", date, time.hour(), time.minute(), time.second());
}

// How a style shows a number, as far as that changes what a code says.
struct NumberStyle {
  static NumberStyle Of(int id, std::string_view format) {
    NumberStyle style{(id >= 14 && id <= 22) || (id >= 27 && id <= 36) ||
                          (id >= 45 && id <= 58 && id != 48 && id != 49),
                      ""};
    bool is_mask = true;
    for (size_t i = 0; i < format.size() && format[i] != ';'; ++i) {
      const char c = format[i];
      if (c == '"' || c == '[') {
        const size_t end = std::min(format.find(c == '"' ? '"' : ']', i + 1), format.size());
        if (c == '"') style.mask += format.substr(i + 1, end - i - 1);
        i = end;
      } else if (c == '\\' || c == '_' || c == '*') {
        style.mask += format.substr(++i, c == '\\' ? 1 : 0);
      } else {
        style.is_date |= std::string_view("dmyhsDMYHS").find(c) != std::string_view::npos;
        is_mask &= c == '0' || c == '-' || c == ' ';
        style.mask += c == '0' ? '\0' : c;
      }
    }
    // A single digit with a unit after it is a measure, not a code.
    if (!is_mask || std::ranges::count(style.mask, '\0') < 2) style.mask.clear();
    return style;
  }

  // For Sheet::AddCell.
  std::string CellOf(std::string_view text, absl::CivilSecond day_zero) const {
    const std::optional<double> number = ParseNumber(text);
    if (!number || !std::isfinite(*number)) return std::string(text);
    if (is_date && *number >= kFirstTypedDate)
      return Sheet::AlteredCell(Sheet::kDate, DateOf(*number, day_zero));
    const std::string shown = Show(*number);
    return std::ranges::all_of(shown, absl::ascii_isdigit) && ParseNumber(shown) == number
               ? shown
               : Sheet::NumberCell(*number, shown);
  }

  std::string Show(double number) const {
    if (is_date) {
      const int64_t seconds = std::llround(std::max(number, 0.0) * kSecondsInDay);
      return Sheet::AlteredCell(Sheet::kDate, fmt::format("{}:{:02}:{:02}", seconds / 3'600,
                                                          seconds / 60 % 60, seconds % 60));
    }
    if (std::abs(number) >= 1e15)
      return Sheet::AlteredCell(Sheet::kRounded, fmt::format("{:.15g}", number));
    if (number != std::floor(number)) return fmt::format("{:.15g}", number);
    std::string digits = fmt::format("{:.0f}", number);
    if (mask.empty() || number < 0) return digits;
    std::string shown = mask;
    const size_t first = shown.find('\0');
    for (size_t i = shown.size(); i-- > 0;) {
      if (shown[i] != '\0') continue;
      shown[i] = digits.empty() ? '0' : digits.back();
      if (!digits.empty()) digits.pop_back();
    }
    return shown.insert(first, digits);
  }

  bool is_date = false;
  std::string mask;  // Such as 00-00-00, with a null for each digit. Empty for a plain number.
};

// The part that lists what `part` refers to. The archive as a whole is the part "".
std::string RelationsOf(const std::filesystem::path& part) {
  return part.parent_path() / "_rels" / (part.filename().string() + ".rels");
}

// The name in the archive of the part that a relation of `source` leads to.
std::string TargetOf(pugi::xml_node relation, const std::filesystem::path& source) {
  const std::string_view target = relation.attribute("Target").value();
  constexpr size_t kMaxPartNameBytes = 1'024;  // A path takes memory for each of its pieces.
  return (source.parent_path() / target.substr(0, kMaxPartNameBytes))
      .lexically_normal()
      .relative_path();
}

// Reads the sheets of one workbook. Its `bytes` must outlive the reader.
class WorkbookReader {
 public:
  WorkbookReader(std::string name, std::string_view bytes, Reservation& memory)
      : name_(std::move(name)), memory_(memory) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    archive_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!archive_) zip_source_free(source);
  }

  absl::StatusOr<std::vector<Sheet>> Read() && {
    if (!archive_) return Damaged();
    SP_ASSIGN_OR_RETURN(const std::string path, FindWorkbookPart());
    SP_ASSIGN_OR_RETURN(const auto workbook, Load(path));
    const pugi::xml_node root = workbook->document_element();
    if (LocalName(root.name()) != "workbook") return NotAWorkbook();
    awaits_calculation_ = Child(root, "calcPr").attribute("fullCalcOnLoad").as_bool();
    if (Child(root, "workbookPr").attribute("date1904").as_bool())
      day_zero_ = absl::CivilSecond(1904, 1, 1);

    std::map<std::string, std::string> targets;
    SP_ASSIGN_OR_RETURN(const auto relations, Load(RelationsOf(path)));
    for (const pugi::xml_node relation : relations->document_element()) {
      const std::string& target = targets[relation.attribute("Id").value()] =
          TargetOf(relation, path);
      SP_RETURN_IF_ERROR(Reserve(target.size()));
      const std::string_view type = relation.attribute("Type").value();
      if (type.ends_with("/sharedStrings")) SP_RETURN_IF_ERROR(ReadStrings(target));
      if (type.ends_with("/styles")) SP_RETURN_IF_ERROR(ReadStyles(target));
    }
    std::vector<Sheet> sheets;
    size_t visible_count = 0;
    for (const pugi::xml_node entry : Children(Child(root, "sheets"), "sheet")) {
      const bool hidden =
          std::string_view(entry.attribute("state").as_string("visible")) != "visible";
      sheets.emplace_back(fmt::format("{}[{}]", name_, Printable(entry.attribute("name").value())),
                          0, hidden);
      SP_RETURN_IF_ERROR(Reserve(3 * sizeof(Sheet) + sheets.back().name().size()));
      if (hidden) continue;
      if (++visible_count > kMaxSheets)
        return OverLimit("{}: the workbook has more than {}", name_, Count(kMaxSheets, "sheet"));
      const pugi::xml_attribute id = entry.find_attribute(
          [](pugi::xml_attribute each) { return LocalName(each.name()) == "id"; });
      SP_RETURN_IF_ERROR(ReadSheet(targets[id.value()], sheets.back()));
    }
    return sheets;
  }

 private:
  // No part has a fixed name but the list that leads to this one.
  absl::StatusOr<std::string> FindWorkbookPart() {
    const std::string list = RelationsOf("");
    if (zip_name_locate(archive_.get(), list.c_str(), ZIP_FL_NOCASE) < 0) return NotAWorkbook();
    SP_ASSIGN_OR_RETURN(const auto relations, Load(list));
    for (const pugi::xml_node relation : relations->document_element()) {
      if (!std::string_view(relation.attribute("Type").value()).ends_with("/officeDocument"))
        continue;
      std::string path = TargetOf(relation, "");
      // That of an .xlsb file is binary.
      if (!Lower(path).ends_with(".bin")) return path;
    }
    return NotAWorkbook();
  }

  absl::Status NotAWorkbook() const {
    return Invalid(
        "{}: this is a zip archive, but not an .xlsx workbook; unpack it, or save it as .xlsx or "
        "CSV",
        name_);
  }

  absl::Status Damaged() const {
    return Invalid("{}: the workbook is damaged or cut short; save it again", name_);
  }

  absl::Status Reserve(size_t bytes) { return memory_.Grow(bytes, "reading the workbook"); }

  absl::StatusOr<std::unique_ptr<pugi::xml_document>> Load(const std::string& path) {
    zip_stat_t state;
    if (zip_stat(archive_.get(), path.c_str(), ZIP_FL_NOCASE, &state) != 0) return Damaged();
    if (state.size > kMaxUnzippedBytes - unzipped_bytes_) return TooLarge();
    unzipped_bytes_ += state.size;
    SP_RETURN_IF_ERROR(Reserve(kBytesPerXmlByte * state.size));
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive_.get(), state.index, 0), zip_fclose);
    std::string xml(state.size, '\0');
    char more = 0;  // Reading up to the end is what checks the checksum.
    if (!file || zip_fread(file.get(), xml.data(), xml.size()) != std::ssize(xml) ||
        zip_fread(file.get(), &more, 1) != 0)
      return Damaged();
    SP_RETURN_IF_ERROR(Reserve(TreeBytesOf(xml)));
    auto document = std::make_unique<pugi::xml_document>();
    if (!document->load_buffer(
            xml.data(), xml.size(),
            pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_embed_pcdata))
      return Damaged();
    return document;
  }

  absl::Status ReadStrings(const std::string& target) {
    SP_ASSIGN_OR_RETURN(const auto part, Load(target));
    const std::vector<pugi::xml_node> items = Children(part->document_element(), "si");
    SP_RETURN_IF_ERROR(Reserve(2 * sizeof(std::string) * items.size()));
    for (const pugi::xml_node item : items) strings_.push_back(StringOf(item));
    return absl::OkStatus();
  }

  absl::Status ReadStyles(const std::string& target) {
    SP_ASSIGN_OR_RETURN(const auto part, Load(target));
    std::map<int, std::string_view> formats;
    for (const pugi::xml_node format : Child(part->document_element(), "numFmts"))
      formats[format.attribute("numFmtId").as_int()] = format.attribute("formatCode").value();
    for (const pugi::xml_node style : Children(Child(part->document_element(), "cellXfs"), "xf")) {
      const int id = style.attribute("numFmtId").as_int();
      styles_.push_back(NumberStyle::Of(id, formats[id].substr(0, 255)));
      SP_RETURN_IF_ERROR(Reserve(2 * (sizeof(NumberStyle) + styles_.back().mask.size())));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> ValueOf(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    const std::string_view value = Child(cell, "v").child_value();
    if (type == "inlineStr") return StringOf(Child(cell, "is"));
    // Libraries that cannot calculate save each formula as 0, and ask the spreadsheet to do it.
    if (awaits_calculation_ && !Child(cell, "f").empty() && (value.empty() || value == "0"))
      return std::string(Sheet::kUncalculated);
    if (type == "e" || (type != "str" && value.empty() && !Child(cell, "f").empty()))
      return std::string(Sheet::kFailedFormula);
    if (type == "str") return Unescaped(value);
    if (value.empty() || type == "b") return std::string(value);
    if (type == "d") return Sheet::AlteredCell(Sheet::kDate, value);
    if (type == "s") {
      const auto index = static_cast<size_t>(ParseInteger(value).value_or(-1));
      if (index >= strings_.size()) return Damaged();
      return strings_[index];
    }
    const size_t style = cell.attribute("s").as_uint();
    return (style < styles_.size() ? styles_[style] : NumberStyle()).CellOf(value, day_zero_);
  }

  absl::Status ReadSheet(const std::string& target, Sheet& sheet) {
    SP_ASSIGN_OR_RETURN(const auto part, Load(target));
    MergedCells merged(Child(part->document_element(), "mergeCells"));
    uint32_t line = 0;
    for (const pugi::xml_node row : Child(part->document_element(), "sheetData")) {
      std::vector<std::string> cells;
      size_t bytes = 0;
      for (const pugi::xml_node cell : Children(row, "c")) {
        cells.resize(
            std::min(std::max(cells.size() + 1, CellAddress(cell.attribute("r").value()).first),
                     kMaxColumns + 1));
        SP_ASSIGN_OR_RETURN(cells.back(), ValueOf(cell));
        if (bytes += cells.back().size(); bytes > kMaxUnzippedBytes - unzipped_bytes_)
          return TooLarge();
        // One long shared string may fill every cell of the row.
        if (cells.back().size() > kMaxTextBytes) SP_RETURN_IF_ERROR(Reserve(cells.back().size()));
      }
      line = row.attribute("r").as_uint(line + 1);
      merged.FillIn(line, cells);
      // Shared strings, merges and skipped columns can make the cells far larger than their XML.
      bytes = 0;
      for (const std::string& cell : cells) bytes += 4 + cell.size();
      if (unzipped_bytes_ += bytes; unzipped_bytes_ > kMaxUnzippedBytes) return TooLarge();
      SP_RETURN_IF_ERROR(Reserve(2 * bytes));
      for (const std::string& cell : cells) sheet.AddCell(cell);
      SP_RETURN_IF_ERROR(sheet.EndRow(line, row.attribute("hidden").as_bool()));
    }
    return absl::OkStatus();
  }

  absl::Status TooLarge() const {
    return OverLimit("{}: the workbook unpacks to more than {}; save it as CSV", name_,
                     FormatBytes(kMaxUnzippedBytes));
  }

  const std::string name_;
  Reservation& memory_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_{nullptr, zip_discard};
  size_t unzipped_bytes_ = 0;
  bool awaits_calculation_ = false;
  std::vector<std::string> strings_;
  std::vector<NumberStyle> styles_;
  absl::CivilSecond day_zero_{1899, 12, 30};
};

}  // namespace

bool IsWorkbook(std::string_view bytes) { return bytes.starts_with("PK\x03\x04"); }

absl::StatusOr<std::vector<Sheet>> ReadWorkbook(const std::string& name, std::string_view bytes,
                                                Reservation& memory) {
  // The zip library keeps several times the size of the archive's directory, which may be all of
  // it.
  SP_RETURN_IF_ERROR(memory.Grow(8 * bytes.size(), "reading the workbook"));
  return WorkbookReader(Printable(name), bytes, memory).Read();
}

}  // namespace signpost
