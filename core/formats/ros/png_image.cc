// Reads PNG with libpng. Its simplified interface would correct the gamma, which ROS does not.
#include <png.h>

#include <csetjmp>

#include "core/base/text.h"
#include "core/formats/ros/grey_image.h"

namespace signpost {
namespace {

// One decoding of one file. libpng reports an error by a long jump, so the functions that call it
// hold nothing that has a destructor.
class PngDecoder {
 public:
  explicit PngDecoder(std::string_view bytes) : rest_(bytes) {}
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // ReadHeader() and ReadRows() return false on an error.
  bool ReadHeader() {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_read_fn(png_, this, OnRead);
    // Comments and colour profiles are compressed too, and need not be unpacked.
    png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png_, info_);
    png_set_expand(png_);  // Palettes, small depths and transparent colours become plain channels.
    passes_ = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    return true;
  }
  bool ReadRows(uint8_t* samples) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    for (int pass = 0; pass < passes_; ++pass) {
      for (size_t y = 0; y < height(); ++y) png_read_row(png_, samples + y * row_bytes(), nullptr);
    }
    png_read_end(png_, nullptr);
    return true;
  }

  GreyPixel PixelAt(const uint8_t* samples) const {
    const bool is_wide = png_get_bit_depth(png_, info_) == 16;
    const auto sample = [&](int i) -> double {
      return is_wide ? 256 * samples[2 * i] + samples[2 * i + 1] : samples[i];
    };
    const int channels = png_get_channels(png_, info_);
    const double greatest = is_wide ? UINT16_MAX : UINT8_MAX;
    const bool has_alpha = channels % 2 == 0;
    return {channels < 3 ? sample(0) : (sample(0) + sample(1) + sample(2)) / 3, greatest,
            !has_alpha || sample(channels - 1) == greatest};
  }

  uint32_t width() const { return png_get_image_width(png_, info_); }
  uint32_t height() const { return png_get_image_height(png_, info_); }
  size_t row_bytes() const { return png_get_rowbytes(png_, info_); }
  const std::string& error() const { return error_; }

 private:
  static void OnRead(png_structp png, png_bytep out, size_t size) {
    std::string_view& rest = static_cast<PngDecoder*>(png_get_io_ptr(png))->rest_;
    if (rest.size() < size) png_error(png, "it is cut short");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), size));
  }
  static void OnError(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->error_ = message;
    png_longjmp(png, 1);
  }
  static void OnWarning(png_structp /*png*/, png_const_charp /*message*/) {}

  std::string_view rest_;
  std::string error_;
  png_structp png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, OnError, OnWarning);
  png_infop info_ = png_create_info_struct(png_);
  int passes_ = 1;
};

}  // namespace

absl::StatusOr<Grid> ReadPng(const MapFile& file, const CellOfPixel& cell_of,
                             ReaderMemory& memory) {
  const std::string name = Printable(file.name);
  PngDecoder png(file.bytes);
  const auto damaged = [&] {
    return Invalid("{}: the image is damaged: {}", name, Printable(png.error()));
  };
  if (!png.ReadHeader()) return damaged();
  const size_t pixels = size_t{png.width()} * png.height();
  if (pixels > kMaxGridCells)
    return OverLimit("{}: the image has more than {}", name, Count(kMaxGridCells, "pixel"));
  const size_t bytes = png.row_bytes() * png.height();
  SP_RETURN_IF_ERROR(At(name, memory.Add(bytes + pixels)));
  std::vector<uint8_t> samples(bytes);
  if (!png.ReadRows(samples.data())) return damaged();

  Grid grid{.width = png.width(), .height = png.height()};
  grid.cells.reserve(pixels);
  for (size_t start = 0; start < bytes; start += bytes / pixels)
    grid.cells.push_back(cell_of(png.PixelAt(&samples[start])));
  memory.Remove(bytes);
  return grid;
}

}  // namespace signpost
