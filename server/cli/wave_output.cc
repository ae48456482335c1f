#include "server/cli/wave_output.h"

#include <filesystem>
#include <fstream>
#include <set>

#include "server/cli/svg/svg.h"

namespace signpost {
namespace {

absl::Status WriteCartFile(const std::string& folder, size_t cart, size_t carts,
                           const std::string& ending, const std::string& bytes) {
  const std::string path = fmt::format("{}/cart-{:0{}}{}", folder, cart + 1,
                                       std::max<size_t>(std::to_string(carts).size(), 2), ending);
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  return file ? absl::OkStatus() : Invalid("cannot write {}", Quote(path));
}

std::string DescribeCart(const v1::PlanWaveResponse& wave, int index) {
  const v1::PlanWaveResponse::Cart& cart = wave.carts(index);
  return fmt::format("Cart {}: {}, {}, cost {:.6g}{}{}", index + 1,
                     Count(cart.orders_size(), "order"), Count(cart.visits_size(), "pick"),
                     cart.cost(),
                     cart.weight() > 0 ? fmt::format(", weight {:.6g}", cart.weight()) : "",
                     cart.has_duration() ? ", " + Describe(cart.duration()) : "");
}

}  // namespace

absl::Status PrepareFolder(const std::string& folder, std::string_view extension) {
  if (folder.empty()) return absl::OkStatus();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) return Invalid("cannot make the folder {}: {}", Quote(folder), error.message());
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    const std::string name = file.path().filename();
    if (name.starts_with("cart-") && name.ends_with(extension))
      return Invalid("{} already has {}; remove the earlier wave's files, or give another folder",
                     Quote(folder), Quote(name));
  }
  return absl::OkStatus();
}

absl::Status WriteLists(const PickingOptions& options, const std::string& folder,
                        const PickList& list, const CartRows& carts,
                        const v1::PlanWaveResponse& wave) {
  std::vector<RouteRow> all;
  for (const std::vector<RouteRow>& rows : carts) all.insert(all.end(), rows.begin(), rows.end());
  // One table, so that every cart has the same columns.
  const TextTable table =
      RouteTable(list, all, options.csv || !folder.empty() ? options.Terms() : RouteTerms());
  if (options.csv) fmt::print("{}", ToCsv(table));
  auto next = table.begin() + 1;
  for (int cart = 0; cart < wave.carts_size(); ++cart) {
    TextTable own = {table.front()};
    own.insert(own.end(), next, next + std::ssize(carts[cart]));
    next += std::ssize(carts[cart]);
    if (!folder.empty())
      SP_RETURN_IF_ERROR(WriteCartFile(folder, cart, carts.size(), ".csv", ToCsv(own)));
    if (options.csv || options.json) continue;
    fmt::print("{}\n", DescribeCart(wave, cart));
    if (!folder.empty()) continue;
    for (std::vector<std::string>& row : own)
      row.erase(row.begin());  // The cart is in the heading.
    PrintRouteTable(std::move(own), carts[cart], options.LastPlace(), wave.carts(cart).cost());
    fmt::print("\n");
  }
  return absl::OkStatus();
}

absl::StatusOr<v1::GetDrawingResponse> DrawingFor(const QueryOptions& options) {
  auto request = options.NewRequest<v1::GetDrawingRequest>();
  request.set_include_nodes(true);
  SP_ASSIGN_OR_RETURN(v1::GetDrawingResponse drawing,
                      options.connection.Call(&PathStub::GetDrawing, request));
  if (drawing.too_large()) return OverLimit("--pictures: the map is too large to draw");
  return drawing;
}

absl::Status WritePictures(const std::string& folder, const v1::GetDrawingResponse& drawing,
                           const v1::PlanWaveResponse& wave) {
  const auto& floors = drawing.floor_plan().floors();
  for (int cart = 0; cart < wave.carts_size(); ++cart) {
    SvgExtras extras{{}, {}, {}, {}};
    for (int i = 0; i < wave.carts(cart).legs_size(); ++i) {
      const v1::PlanTourResponse::Leg& leg = wave.carts(cart).legs(i);
      const auto& points = leg.line().empty() ? leg.positions() : leg.line();
      if (points.empty()) return Invalid("--pictures: the map has no positions to draw");
      extras.route.insert(extras.route.end(), points.begin(), points.end());
      if (i < wave.carts(cart).visits_size()) extras.stops.push_back(extras.route.back());
    }
    std::set<size_t> visited;
    for (const v1::Position& point : extras.route)
      visited.insert(FloorAt(drawing, {point.x(), point.y(), point.z()}));
    for (const size_t floor : visited) {
      extras.caption = {DescribeCart(wave, cart)};
      if (floors.size() > 1) extras.caption.push_back(floors[static_cast<int>(floor)].name());
      if (floors.size() > 1) extras.floor = floor;
      SP_RETURN_IF_ERROR(
          WriteCartFile(folder, cart, wave.carts_size(),
                        floors.size() > 1 ? fmt::format("-floor-{}.svg", floor + 1) : ".svg",
                        DrawSvg(drawing, extras)));
    }
  }
  return absl::OkStatus();
}

}  // namespace signpost
