#include "server/cli/svg/svg.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <numbers>

#include "core/base/text.h"
#include "core/map/geometry.h"
#include "server/api/messages/messages.h"

namespace signpost {
namespace {

constexpr double kPictureSide = 1'000;
constexpr double kPictureMargin = 30;
constexpr int kMaxNamesShown = 100;
// The viewer uses the same colours.
constexpr std::array kNetColours = {"#5a6779", "#f06a00", "#1d9a6c", "#9b51e0",
                                    "#d6408f", "#0e9bb5", "#8a8f00"};

// XML has no way to write control characters, U+FFFE or U+FFFF, so they are spelled out.
std::string Escaped(const std::string& text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\uFFFE", "\\ufffe"}, {"\uFFFF", "\\uffff"}});
}

const char* NetColour(int net) {
  return net < 0 ? "#d9372c" : kNetColours[net == 0 ? 0 : 1 + (net - 1) % (kNetColours.size() - 1)];
}

// From green for the lowest ground, at 0, by way of yellow to brown for the highest, at 1.
std::string HeightColour(double share) {
  const Position rgb = share < 0.5 ? Between({190, 224, 200}, {244, 230, 168}, 2 * share)
                                   : Between({244, 230, 168}, {204, 142, 104}, 2 * share - 1);
  return fmt::format("rgb({:.0f},{:.0f},{:.0f})", rgb.x, rgb.y, rgb.z);
}

class SvgPainter {
 public:
  SvgPainter(const v1::GetDrawingResponse& drawing, const SvgExtras& extras)
      : drawing_(drawing), extras_(extras) {}

  // The first pass finds the extent, and the second paints to that scale.
  std::string Run() && {
    Paint();
    if (low_.x > high_.x) low_ = high_ = {};
    scale_ = kPictureSide / std::max({high_.x - low_.x, high_.y - low_.y, 1e-9});
    const double width = std::max((high_.x - low_.x) * scale_ + 2 * kPictureMargin, 520.0);
    double height = (high_.y - low_.y) * scale_ + 2 * kPictureMargin;
    svg_.clear();
    has_extent_ = true;
    Paint();
    std::vector<std::string> caption = extras_.caption;
    if (!legend_.empty()) caption.push_back(legend_);
    for (const std::string& line : caption)
      Add(R"(<text x="{}" y="{:.0f}" font-size="14">{}</text>)", kPictureMargin, height += 20,
          Escaped(line));
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" font-family="sans-serif" font-size="11">)"
        "\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{2}</svg>\n",
        width, height + 20, svg_);
  }

 private:
  template <class... Args>
  void Add(fmt::format_string<Args...> format, Args&&... args) {
    svg_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  UpAxis up() const { return FromMessage(drawing_.up_axis()); }

  bool Shown(const Position& position) const {
    if (Height(position, up()) > extras_.ceiling.value_or(INFINITY)) return false;
    return !extras_.floor || FloorAt(drawing_, position) == *extras_.floor;
  }

  // Converts flat coordinates, with y running down, to the picture's. In the first pass it also
  // widens the extent to include the point.
  Position Place(const Position& flat) {
    if (!has_extent_) {
      low_ = {std::min(low_.x, flat.x), std::min(low_.y, flat.y)};
      high_ = {std::max(high_.x, flat.x), std::max(high_.y, flat.y)};
    }
    return (flat - low_) * scale_ + Position{kPictureMargin, kPictureMargin};
  }

  // A grid is drawn upright, with its first row on top.
  Position Project(const Position& position) {
    if (drawing_.has_grid_frame())
      return Place(FromMessage(drawing_.grid_frame()).ToCell({position.x, position.y}));
    const Position ground = OnGround(position, up());
    if (!drawing_.grid_rows().empty()) return Place(ground * (1 / drawing_.tile_size()));
    if (drawing_.geographic() && squeeze_ == 1)
      squeeze_ = std::cos(ground.y * std::numbers::pi / 180);
    return Place({ground.x * squeeze_, -ground.y});
  }

  void Paint() {
    PaintGrid();
    PaintSurface();
    for (const v1::FloorPlan::Floor& floor : drawing_.floor_plan().floors()) {
      if (!Shown({0, 0, floor.z()})) continue;
      for (const v1::FloorPlan::Rack& rack : floor.racks()) {
        const Position a = Project({rack.x(), rack.y()});
        const Position b = Project({rack.x() + rack.size_x(), rack.y() + rack.size_y()});
        Add(R"(<path d="M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z" fill="#cfd6e0"/>)", a.x, a.y, b.x,
            b.y, a.x);
      }
    }
    PaintLines(drawing_.wall_lines(), R"(stroke="#3c4757" stroke-width="2")", false);
    PaintLines(drawing_.two_way_lines(), R"(stroke="#7d9fd6")", false);
    PaintLines(drawing_.one_way_lines(), R"(stroke="#5a6779")", true);
    PaintLines(drawing_.closed_lines(), R"(stroke="#d9372c" stroke-width="2" stroke-dasharray="4")",
               false);
    // An area may reach far past the map, so it does not count towards the extent.
    if (has_extent_)
      PaintLines(drawing_.area_lines(), R"(id="areas" stroke="#9b51e0" stroke-width="2")", false);
    google::protobuf::RepeatedField<double> route;
    for (size_t i = 1; i < extras_.route.size(); ++i) {
      for (const size_t end : {i - 1, i}) AddPoint(FromMessage(extras_.route[end]), route);
    }
    PaintLines(route, R"(id="route" stroke="#1560d4" stroke-width="4" stroke-linecap="round")",
               false);
    PaintNodes();
    for (size_t end = 0; end < 2 && !extras_.route.empty(); ++end) {
      const Position point =
          Project(FromMessage(end == 0 ? extras_.route.front() : extras_.route.back()));
      Add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="6" fill="{}" stroke="#1560d4" stroke-width="3"/>)",
          point.x, point.y, end == 0 ? "#fff" : "#1560d4");
    }

    for (const v1::Position& position : extras_.flagged) {
      const Position point = Project(FromMessage(position));
      if (Shown(FromMessage(position)))
        Add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="10" fill="none" stroke="#d9372c" stroke-width="2"/>)",
            point.x, point.y);
    }
    PaintStops();
  }

  // A stop that would be hidden under the mark of the one before it shares that mark, as in "3-5".
  void PaintStops() {
    constexpr double kRadius = 9;
    const std::vector<v1::Position>& stops = extras_.stops;
    for (size_t first = 0, end = 0; first < stops.size(); first = end) {
      end = first + 1;
      if (!Shown(FromMessage(stops[first]))) continue;
      const Position point = Project(FromMessage(stops[first]));
      while (end < stops.size() && Shown(FromMessage(stops[end])) &&
             Distance(Project(FromMessage(stops[end])), point) < 2 * kRadius)
        ++end;
      const std::string label =
          end == first + 1 ? std::to_string(end) : fmt::format("{}-{}", first + 1, end);
      const double half_width = std::max(kRadius, 3 + 3.3 * static_cast<double>(label.size()));
      Add(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" rx="{}" fill="#fff" stroke="#1560d4" stroke-width="2"/>)",
          point.x - half_width, point.y - kRadius, 2 * half_width, 2 * kRadius, kRadius);
      Add(R"(<text class="stop" x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", point.x,
          point.y + 4, label);
    }
  }

  void PaintGrid() {
    if (drawing_.grid_rows().empty()) return;
    std::map<std::string, std::string> paths;  // By style.
    for (int y = 0; y < drawing_.grid_rows_size(); ++y) {
      const std::string& row = drawing_.grid_rows(y);
      const std::string& nets = drawing_.grid_net_rows().empty() ? row : drawing_.grid_net_rows(y);
      for (size_t x = 0, end = 0; x < row.size(); x = end) {
        while (end < row.size() && row[end] == row[x] && nets[end] == nets[x]) ++end;
        std::string style = row[x] == '#' ? "#aeb8c7" : (row[x] == 'x' ? "#d9372c" : "");
        if (absl::ascii_isdigit(row[x]))
          style = fmt::format("#dfc88f\" fill-opacity=\"{:.2f}", 0.3 + (row[x] - '0') * 0.06);
        if (style.empty() && &nets != &row && nets[x] != 'a')
          style = NetColour(nets[x] == '!' ? -1 : nets[x] - 'a');
        if (!style.empty()) paths[style] += fmt::format("M{} {}h{}v1H{}z", x, y, end - x, x);
      }
    }
    Place(
        {static_cast<double>(drawing_.grid_rows(0).size()) - 0.5, drawing_.grid_rows_size() - 0.5});
    const Position corner = Place({-0.5, -0.5});
    for (const auto& [style, path] : paths)
      Add(R"svg(<path transform="translate({:.2f} {:.2f}) scale({})" fill="{}" d="{}"/>)svg",
          corner.x, corner.y, scale_, style, path);
  }

  // Faces come lowest first, so a bridge covers the ground beneath it.
  void PaintSurface() {
    const v1::GetDrawingResponse::Surface& surface = drawing_.surface();
    std::vector<double> heights(surface.points_size() / 3);
    for (int i = 0; i < std::ssize(heights); ++i)
      heights[i] = Height(PointAt(surface.points(), i), up());
    if (heights.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(heights);
    for (int first = 0; const int count : surface.point_counts()) {
      std::string face;
      std::string walls;
      Position middle;
      for (int i = 0; i < count; ++i) {
        const Position a = Project(PointAt(surface.points(), first + i));
        const Position b = Project(PointAt(surface.points(), first + (i + 1) % count));
        face += fmt::format("{}{:.1f} {:.1f}", i == 0 ? 'M' : 'L', a.x, a.y);
        if (surface.walls(first + i))
          walls += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", a.x, a.y, b.x, b.y);
        middle = middle + PointAt(surface.points(), first + i) * (1.0 / count);
      }
      first += count;
      if (!Shown(middle)) continue;
      Add(R"(<path fill="{0}" stroke="{0}" stroke-width="0.6" d="{1}z"/>)",
          HeightColour(highest > lowest ? (Height(middle, up()) - lowest) / (highest - lowest) : 0),
          face);
      if (!walls.empty()) Add(R"(<path stroke="#3c4757" stroke-width="1.2" d="{}"/>)", walls);
    }
    std::string corners;
    for (int i = 0; i < surface.corners_size() / 3; ++i) {
      const Position point = Project(PointAt(surface.corners(), i));
      if (Shown(PointAt(surface.corners(), i)))
        corners += fmt::format("M{:.1f} {:.1f}h0", point.x, point.y);
    }
    Add(R"(<path id="corners" stroke="#16202e" stroke-width="{}" stroke-linecap="round" d="{}"/>)",
        surface.corners_size() > 3'000 ? 2 : 4, corners);
    if (highest > lowest && has_extent_)
      legend_ = fmt::format("Heights run from {:.4g} (green) to {:.4g} (brown); dots are corners",
                            lowest, highest);
  }

  void PaintLines(const google::protobuf::RepeatedField<double>& packed, std::string_view style,
                  bool with_arrows) {
    std::string path;
    for (int i = 0; 3 * i < packed.size(); i += 2) {
      if (!Shown(PointAt(packed, i)) || !Shown(PointAt(packed, i + 1))) continue;
      const Position a = Project(PointAt(packed, i));
      const Position b = Project(PointAt(packed, i + 1));
      path += fmt::format("M{:.1f} {:.1f}L{:.1f} {:.1f}", a.x, a.y, b.x, b.y);
      if (!with_arrows || Distance(a, b) < 12) continue;
      const Position tip = Between(a, b, 0.6);
      const Position back = (a - b) * (4 / Distance(a, b));
      for (const double side : {-1, 1})
        path += fmt::format("M{:.1f} {:.1f}l{:.1f} {:.1f}", tip.x, tip.y, back.x - side * back.y,
                            back.y + side * back.x);
    }
    if (!path.empty()) Add(R"(<path fill="none" {} d="{}"/>)", style, path);
  }

  void PaintNodes() {
    const v1::GetDrawingResponse::Nodes& nodes = drawing_.nodes();
    const bool with_names = std::ranges::count_if(nodes.names(), [](const std::string& name) {
                              return !name.empty();
                            }) <= kMaxNamesShown;
    for (int i = 0; i < nodes.ids_size(); ++i) {
      if (!Shown(PointAt(nodes.points(), i))) continue;
      const Position point = Project(PointAt(nodes.points(), i));
      Add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}"/>)", point.x, point.y,
          nodes.ids_size() > 2'000 ? 1.2 : 3, NetColour(nodes.closed(i) ? -1 : nodes.nets(i)));
      if (with_names && !nodes.names(i).empty())
        Add(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)", point.x, point.y - 7,
            Escaped(nodes.names(i)));
    }
  }

  const v1::GetDrawingResponse& drawing_;
  const SvgExtras& extras_;
  Position low_{INFINITY, INFINITY};
  Position high_{-INFINITY, -INFINITY};
  bool has_extent_ = false;
  double scale_ = 1;
  double squeeze_ = 1;  // Scales longitudes, whose degrees shrink towards the poles.
  std::string svg_;
  std::string legend_;
};

}  // namespace

size_t FloorAt(const v1::GetDrawingResponse& drawing, const Position& position) {
  const auto& floors = drawing.floor_plan().floors();
  const auto gap = [&](const v1::FloorPlan::Floor& floor) {
    return std::abs(floor.z() - Height(position, FromMessage(drawing.up_axis())));
  };
  return std::ranges::min_element(floors, {}, gap) - floors.begin();
}

std::string DrawSvg(const v1::GetDrawingResponse& drawing, const SvgExtras& extras) {
  return SvgPainter(drawing, extras).Run();
}

}  // namespace signpost
