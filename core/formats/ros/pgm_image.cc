// Reads PGM images.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/formats/ros/grey_image.h"

namespace signpost {
namespace {

// Netpbm's grey map, binary (P5) or plain (P2).
class PgmReader {
 public:
  explicit PgmReader(const MapFile& file)
      : name_(Printable(file.name)),
        plain_(file.bytes[1] == '2'),
        rest_(std::string_view(file.bytes).substr(2)) {}

  absl::StatusOr<Grid> Read(const CellOfPixel& cell_of, ReaderMemory& memory) && {
    const int64_t width = Number();
    const int64_t height = Number();
    const int64_t greatest = Number();
    if (width < 1 || height < 1 || greatest < 1 || greatest > UINT16_MAX || rest_.empty())
      return Invalid("{}: the header needs a width, a height and a greatest value", name_);
    if (std::cmp_greater(height, kMaxGridCells / width))
      return OverLimit("{}: the image has more than {}", name_, Count(kMaxGridCells, "pixel"));
    const size_t most_pixels = std::min<size_t>(width * height, rest_.size());
    SP_RETURN_IF_ERROR(memory.Add(most_pixels));
    Grid grid{.width = static_cast<uint32_t>(width), .height = static_cast<uint32_t>(height)};
    grid.cells.reserve(most_pixels);
    if (!plain_) rest_.remove_prefix(1);
    for (int64_t pixel = 0; pixel < width * height; ++pixel) {
      const int64_t value = plain_ ? Number() : Sample(greatest > UINT8_MAX ? 2 : 1);
      if (value < 0 || value > greatest)
        return Invalid("{}: the image is cut short or damaged in row {} of {}", name_,
                       pixel / width + 1, height);
      grid.cells.push_back(cell_of({static_cast<double>(value), static_cast<double>(greatest)}));
    }
    if (!Trim(rest_).empty())
      return Invalid(
          "{}: there is more than the header's {} by {} pixels; was the file saved as text?", name_,
          width, height);
    return grid;
  }

 private:
  // Number() and Sample() read the next value, as text or as bytes. Both return -1 if there is
  // none.
  int64_t Number() {
    while (!rest_.empty() && (rest_[0] == '#' || absl::ascii_isspace(rest_[0])))
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    rest_.remove_prefix(digits.size());
    return ParseInteger(digits).value_or(-1);
  }
  int64_t Sample(size_t bytes) {
    if (rest_.size() < bytes) return -1;
    int64_t value = 0;
    for (const char byte : rest_.substr(0, bytes))
      value = 256 * value + static_cast<unsigned char>(byte);
    rest_.remove_prefix(bytes);
    return value;
  }

  const std::string name_;
  const bool plain_;
  std::string_view rest_;
};

}  // namespace

bool IsPgm(std::string_view bytes) {
  return (bytes.starts_with("P5") || bytes.starts_with("P2")) && bytes.size() > 2 &&
         absl::ascii_isspace(bytes[2]);
}

absl::StatusOr<Grid> ReadPgm(const MapFile& file, const CellOfPixel& cell_of,
                             ReaderMemory& memory) {
  return PgmReader(file).Read(cell_of, memory);
}

}  // namespace signpost
