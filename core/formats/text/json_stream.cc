#include "core/formats/text/json_stream.h"

#include <algorithm>
#include <iterator>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/formats/text/packed_json.h"

namespace signpost {
namespace {

constexpr size_t kMaxDepth = 16;
constexpr size_t kMaxPackedDepth = 64;  // Each of Tiled's groups of layers takes two.
// The most values in one item, or in all that is no item. The largest honest case is a grid's rows.
constexpr size_t kMaxHeldValues = 1'000'000;

// The parser does not tell its handler where it is, so the input keeps count of the lines.
struct LineCountingIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return *place; }
  LineCountingIterator& operator++() {
    // A line end counts once the character after it is read: a number ends by reading one more.
    *line += after_line_end ? 1 : 0;
    after_line_end = *place++ == '\n';
    return *this;
  }
  bool operator==(const LineCountingIterator& other) const { return place == other.place; }

  const char* place;
  uint32_t* line;
  bool after_line_end = false;
};

// What is wrong, from nlohmann's "[id] parse error at line 1, column 2: syntax error while ...".
std::string Cause(const std::string& what) {
  size_t start = what.find(" - ");
  start = start == std::string::npos ? what.find("] ") + 2 : start + 3;
  return Printable(what.substr(start, 200));
}

// A quote in a comment can make this too large or too small, as can any text that is not JSON.
size_t LongestString(std::string_view json) {
  size_t longest = 0;
  for (size_t open = json.find('"'); open != std::string_view::npos;) {
    size_t close = open + 1;
    while (close < json.size() && json[close] != '"') close += json[close] == '\\' ? 2 : 1;
    longest = std::max(longest, close - open);
    open = json.find('"', close + 1);
  }
  return longest;
}

// Builds JsonValues from the parser's events, and hands over the items of top-level arrays.
class Handler final : public nlohmann::json_sax<nlohmann::json> {
 public:
  Handler(const TextFile& file, const JsonItemReader& read_item, ReaderMemory& memory)
      : file_(file), read_item_(read_item), memory_(memory) {}

  absl::StatusOr<JsonValue> Run() && {
    const std::string_view text = file_.text();
    // The parser holds a string twice, as it was written and as it reads, and both grow by
    // doubling.
    const size_t parser_bytes = 3 * LongestString(text);
    SP_RETURN_IF_ERROR(At(file_.name(), memory_.Add(parser_bytes)));
    nlohmann::json::sax_parse(LineCountingIterator{std::to_address(text.begin()), &line_},
                              LineCountingIterator{std::to_address(text.end()), &line_}, this,
                              nlohmann::json::input_format_t::json, /*strict=*/true,
                              /*ignore_comments=*/true);
    memory_.Remove(parser_bytes);
    SP_RETURN_IF_ERROR(status_);
    return std::move(root_);
  }

  bool null() override { return Scalar(JsonKind::kNull, "null"); }
  bool boolean(bool value) override { return Scalar(JsonKind::kBool, value ? "true" : "false"); }
  bool number_integer(int64_t value) override {
    return Scalar(JsonKind::kNumber, std::to_string(value));
  }
  bool number_unsigned(uint64_t value) override {
    return Scalar(JsonKind::kNumber, std::to_string(value));
  }
  bool number_float(double /*value*/, const std::string& text) override {
    return Scalar(JsonKind::kNumber, text);
  }
  bool string(std::string& text) override { return Scalar(JsonKind::kString, text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return Open(JsonKind::kObject); }
  bool start_array(size_t /*size*/) override { return Open(JsonKind::kArray); }
  bool end_object() override { return Close(); }
  bool end_array() override { return Close(); }
  bool key(std::string& key) override {
    key_ = key;
    return open_.size() != 1 || !stop_at || !stop_at(key);
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    return Fail(Invalid("not valid JSON: {}", Cause(error.what())));
  }

  // If set, it is given each top-level key, and ends the parse by returning true. No value
  // is kept.
  std::function<bool(const std::string&)> stop_at;
  bool packs_numbers = false;  // As ParsePackedJson() does.

 private:
  bool Fail(const absl::Status& status) {
    status_ = At(file_.Place(line_), status);
    return false;
  }

  bool Scalar(JsonKind kind, std::string text) {
    if (packs_numbers && (kind == JsonKind::kNumber || kind == JsonKind::kNull) && !open_.empty() &&
        open_.back().kind == JsonKind::kArray) {
      if (const absl::Status room = memory_.Add(text.size() + 1); !room.ok()) return Fail(room);
      open_.back().text.append(text).append(",");
      return true;
    }
    return Add({kind, line_, std::exchange(key_, {}), std::move(text), {}});
  }

  bool Open(JsonKind kind) {
    // The search for a key does not know the format yet, so it must allow what any does.
    const size_t max_depth = packs_numbers || stop_at ? kMaxPackedDepth : kMaxDepth;
    if (open_.size() == max_depth)
      return Fail(Invalid("values are nested more than {} deep", max_depth));
    if (open_.size() == 1) item_count_ = 0;
    open_.push_back({kind, line_, std::exchange(key_, {}), {}, {}});
    return true;
  }

  bool Close() {
    JsonValue value = std::move(open_.back());
    open_.pop_back();
    return Add(std::move(value));
  }

  bool Add(JsonValue value) {
    if (stop_at) return true;
    const bool in_top_array = read_item_ && open_.size() >= 2 &&
                              open_[0].kind == JsonKind::kObject &&
                              open_[1].kind == JsonKind::kArray;
    size_t& held = in_top_array ? held_in_item_ : held_elsewhere_;
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (in_top_array && open_.size() == 2) {
      held_in_item_ = 0;
      status_ = read_item_(open_[1], item_count_++, value);
      memory_.Remove(std::exchange(item_bytes_, 0));
    } else if (read_item_ && ++held > kMaxHeldValues) {
      return Fail(OverLimit("one value holds more than {}", Count(kMaxHeldValues, "other")));
    } else {
      if (const absl::Status room = memory_.Add(value.PeakBytes()); !room.ok()) return Fail(room);
      if (in_top_array) item_bytes_ += value.PeakBytes();
      open_.back().children.push_back(std::move(value));
    }
    return status_.ok();
  }

  const TextFile& file_;
  const JsonItemReader& read_item_;
  ReaderMemory& memory_;
  uint32_t line_ = 1;
  std::string key_;
  std::vector<JsonValue> open_;
  JsonValue root_;
  size_t item_count_ = 0;
  size_t held_in_item_ = 0;
  size_t item_bytes_ = 0;
  size_t held_elsewhere_ = 0;
  absl::Status status_;
};

}  // namespace

std::string JsonValue::Describe() const {
  if (kind == JsonKind::kArray) return "a list";
  if (kind == JsonKind::kObject) return "an object";
  return kind == JsonKind::kString ? Quote(text) : text.substr(0, 80);
}

absl::StatusOr<JsonValue> StreamJson(const TextFile& file, const JsonItemReader& read_item,
                                     ReaderMemory& memory) {
  return Handler(file, read_item, memory).Run();
}

absl::StatusOr<JsonValue> ParseJson(const TextFile& file, ReaderMemory& memory) {
  return StreamJson(file, nullptr, memory);
}

absl::StatusOr<JsonValue> ParsePackedJson(const TextFile& file, ReaderMemory& memory) {
  const JsonItemReader no_reader;
  Handler handler(file, no_reader, memory);
  handler.packs_numbers = true;
  return std::move(handler).Run();
}

std::string FirstKeyAmong(const TextFile& file, std::span<const std::string_view> keys,
                          ReaderMemory& memory) {
  const JsonItemReader no_reader;
  std::string found;
  Handler handler(file, no_reader, memory);
  handler.stop_at = [&](const std::string& key) {
    if (std::ranges::count(keys, FoldKeyword(key)) > 0) found = FoldKeyword(key);
    return !found.empty();
  };
  std::move(handler).Run().IgnoreError();
  return found;
}

}  // namespace signpost
