#include "server/cli/picking.h"

#include <absl/strings/ascii.h>

namespace signpost {
namespace {

// Returns those of `entries` whose places are not on the map.
absl::StatusOr<std::vector<std::string>> NotOnTheMap(
    const QueryOptions& options, const std::vector<std::string>& entries,
    const std::map<std::string, v1::Place>& places) {
  constexpr size_t kPlacesPerCall = 500;
  std::vector<std::string> unknown;
  for (size_t first = 0; first < entries.size(); first += kPlacesPerCall) {
    auto request = options.NewRequest<v1::CostMatrixRequest>();
    for (size_t i = first; i < std::min(first + kPlacesPerCall, entries.size()); ++i)
      *request.add_goals() = places.at(entries[i]);
    SP_ASSIGN_OR_RETURN(const v1::CostMatrixResponse reply,
                        options.connection.Call(&PathStub::CostMatrix, request));
    for (const int index : reply.unknown_goals()) unknown.push_back(entries[first + index]);
  }
  return unknown;
}

}  // namespace

void PickingOptions::AddFlags(Flags& flags) {
  flags.Add("--start", "PLACE", start, "Where to start; by default the map's first depot");
  CLI::Option* end_flag = flags.Add("--end", "PLACE", end, "Where to end; by default at the start");
  flags.AddSwitch("--end-anywhere", end_anywhere, "End at the last stop")->excludes(end_flag);
  flags.AddSwitch("--skip", skip, "Leave out what cannot be picked, instead of stopping");
  flags.Add("--speed", "N", speed, "Metres, or units of cost, a second; by default the profile's")
      ->check(Between(1e-9, 1e18));
  flags.AddChecked("--pick-time", "TIME", "The time that each pick takes, such as 12s",
                   Into(pick_seconds, ParseSeconds, "12s"));
  flags.AddSwitch("--csv", csv, "Print the list as CSV, and all else on standard error")
      ->excludes("--json");
  AddSheetFlags(flags, "bin=Location", rules);
}

RouteTerms PickingOptions::Terms() const {
  RouteTerms terms;
  if (!profile.empty()) terms.emplace_back("Moving as", profile);
  if (!is_start_given_ && end.empty() && !end_anywhere) return terms;
  terms.emplace_back("Route start", start);
  terms.emplace_back("Route end", end_anywhere ? "(last bin)" : LastPlace());
  return terms;
}

std::string PickingOptions::LastPlace() const {
  if (end_anywhere) return "";
  return end.empty() ? start : end;
}

absl::Status PickingOptions::ChooseStart() {
  is_start_given_ = !start.empty();
  if (is_start_given_) return absl::OkStatus();
  SP_ASSIGN_OR_RETURN(const v1::GetMapResponse state,
                      connection.Call(&MapStub::GetMap, NewRequest<v1::GetMapRequest>()));
  if (state.map().depots().empty())
    return Invalid("the map has no depot; say where to start with --start");
  start = state.map().depots(0);
  return absl::OkStatus();
}

absl::StatusOr<std::map<std::string, v1::Place>> PickingOptions::PlacesOf(
    const std::vector<std::string>& entries) const {
  std::map<std::string, v1::Place> places;
  std::vector<std::string> doubtful;
  for (const std::string& entry : entries) {
    const auto [known, is_new] = places.try_emplace(entry, ParsePlace(entry));
    if (!is_new || known->second.has_name()) continue;
    known->second.set_name(entry);
    doubtful.push_back(entry);
  }
  SP_ASSIGN_OR_RETURN(doubtful, NotOnTheMap(*this, doubtful, places));
  for (const std::string& entry : doubtful) places[entry] = ParsePlace(entry);
  SP_ASSIGN_OR_RETURN(doubtful, NotOnTheMap(*this, doubtful, places));
  for (const std::string& entry : doubtful) places[entry].set_name(entry);
  return places;
}

absl::StatusOr<MapFile> LoadList(const std::string& path, const ReadRules& rules) {
  SP_ASSIGN_OR_RETURN(MapFile file, LoadMapFile(path == "-" ? "/dev/stdin" : path));
  file.encoding = rules.encoding;
  return file;
}

void PrintRouteTable(TextTable table, std::span<const RouteRow> rows, const std::string& end,
                     double cost) {
  const auto figure = [](double number) { return fmt::format("{:.6g}", number); };
  table[0][0] = "";
  table[0].emplace_back("So far");
  for (std::string& title : table[0]) absl::AsciiStrToUpper(&title);
  double so_far = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    so_far += rows[i].walk;
    table[i + 1].push_back(figure(so_far));
  }
  if (!end.empty()) {
    std::vector<std::string> row = {"end", end};
    row.resize(table[0].size() - 2);
    row.insert(row.end(), {figure(cost - so_far < cost * 1e-12 ? 0 : cost - so_far), figure(cost)});
    table.push_back(std::move(row));
  }
  for (std::vector<std::string>& row : table) {
    for (std::string& cell : row) cell = Printable(cell);
  }
  PrintColumns(table);
}

std::string WithoutField(const std::string& detail) {
  return Printable(detail.substr(detail.find(": ") + 2));
}

std::string Describe(const google::protobuf::Duration& duration) {
  const int64_t seconds = duration.seconds() + (duration.nanos() >= 500'000'000 ? 1 : 0);
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3'600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  const int64_t minutes = (seconds + 30) / 60;
  return fmt::format("{} h {} min", minutes / 60, minutes % 60);
}

}  // namespace signpost
