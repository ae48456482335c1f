#include "server/cli/shell/output.h"

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/time_util.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/base/text.h"
#include "core/index/index.h"
#include "server/api/messages/messages.h"

namespace signpost {
namespace {

constexpr int kMaxLines = 5;  // The limit is for each kind of finding; --json has more.

size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

std::string DescribeFinding(const v1::Node& unlinked) { return Describe(unlinked); }
std::string DescribeFinding(const v1::Position& passage) { return "at " + Describe(passage); }
std::string DescribeFinding(const v1::Region& region) {
  if (region.has_point())
    return fmt::format("an area of {:.6g}, at ({:.6g}, {:.6g}, {:.6g})", region.area(),
                       region.point().x(), region.point().y(), region.point().z());
  return fmt::format("{}{} {}", Count(region.node_count(), "node"),
                     region.node_count() == 1 ? ":" : ", such as", Describe(region.examples(0)));
}

// Prints the title, then the first few of `count` findings, and then how many more there are.
void PrintList(const std::string& title, int64_t count, const auto& findings) {
  if (count == 0) return;
  fmt::print("{}:\n", title);
  for (int i = 0; i < std::min(findings.size(), kMaxLines); ++i)
    fmt::print("  {}\n", DescribeFinding(findings[i]));
  if (count > kMaxLines) fmt::print("  and {} more\n", count - kMaxLines);
}

bool IsOfSurface(const v1::Report& report) {
  return !report.nets().empty() && report.nets(0).has_point();
}

void PrintFindings(const v1::Report& report) {
  PrintList(Count(report.unlinked_node_count(), "unlinked node"), report.unlinked_node_count(),
            report.unlinked_nodes());
  if (report.net_count() > 1)
    PrintList(Count(report.net_count(), IsOfSurface(report) ? "separate island" : "separate net"),
              report.net_count(), report.nets());
  PrintList(Count(report.trap_count(), "one-way trap") + " (a way in, but no way back)",
            report.trap_count(), report.traps());
  PrintList(Count(report.no_entry_region_count(), "region") + " with no way in",
            report.no_entry_region_count(), report.no_entry_regions());
}

bool HasSameCounts(const v1::Report& a, const v1::Report& b) {
  return a.closed_node_count() == b.closed_node_count() && a.net_count() == b.net_count() &&
         a.trap_count() == b.trap_count() && a.no_entry_region_count() == b.no_entry_region_count();
}

// Says nothing of a profile that has no findings, or only those of the whole map.
void PrintProfileReport(const v1::ProfileReport& profile, const v1::Report& whole) {
  const v1::Report& report = profile.report();
  if (!HasFindings(report) || HasSameCounts(report, whole)) return;
  const int64_t barred = report.closed_node_count() - whole.closed_node_count();
  fmt::print("With the profile {}{}:\n", Quote(profile.name()),
             barred > 0 ? ", which is barred from " + Count(barred, "node") : "");
  PrintFindings(report);
}

}  // namespace

void PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  options.always_print_primitive_fields = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  if (!status.ok()) throw std::runtime_error(status.ToString());
  fmt::print("{}\n", json);
}

void PrintColumns(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], Width(row[i]));
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] > 0) line += row[i] + std::string(widths[i] - Width(row[i]) + 2, ' ');
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::string FormatNumber(double number) {
  const bool whole = number == std::floor(number) && std::abs(number) < 0x1p53;
  return whole ? fmt::format("{:.0f}", number) : fmt::format("{:.9g}", number);
}

std::string Describe(const Position& position) {
  v1::Position message;
  ToMessage(position, message);
  return Describe(message);
}

std::string Describe(const v1::Position& position) {
  return fmt::format("({}, {}, {})", FormatNumber(position.x()), FormatNumber(position.y()),
                     FormatNumber(position.z()));
}

std::string Describe(v1::Outcome outcome) {
  std::string words = Lower(v1::Outcome_Name(outcome).substr(std::string_view("OUTCOME_").size()));
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string Describe(const v1::Node& node) {
  std::string text = std::to_string(node.id());
  if (!node.name().empty()) text += " " + Quote(node.name());
  if (node.has_position()) text += " at " + Describe(node.position());
  return text;
}

std::string Describe(const v1::Edge& edge) {
  const std::string tags =
      edge.tags().empty() ? "" : fmt::format(" [{}]", fmt::join(edge.tags(), ", "));
  return Printable(Trim(edge.name() + tags));
}

std::string Describe(const v1::Area& area) {
  const auto point = [](const v1::Position& at) {
    return fmt::format(":{},{}{}", at.x(), at.y(), at.z() == 0 ? "" : fmt::format(",{}", at.z()));
  };
  std::string text = "area:" + area.name();
  if (area.has_box()) text += "=box" + point(area.box().min()) + point(area.box().max());
  if (area.has_circle())
    text += fmt::format("=circle{}:{}", point(area.circle().center()), area.circle().radius());
  if (area.has_polygon()) text += "=polygon";
  for (const v1::Position& corner : area.polygon().points()) text += point(corner);
  return text;
}

std::string Describe(const v1::Edit& edit) {
  std::string target =
      edit.node().has_id() ? std::to_string(edit.node().id()) : "name:" + edit.node().name();
  if (edit.has_tag()) target = "tag:" + edit.tag();
  if (edit.has_edge_name()) target = "edge:" + edit.edge_name();
  if (edit.has_edge())
    target = fmt::format("{}:{}..{}", edit.edge().one_way() ? "way" : "edge", edit.edge().source(),
                         edit.edge().target());
  if (edit.has_area()) target = Describe(edit.area());
  const std::string until = edit.has_expire_time() ? " until " + Describe(edit.expire_time()) : "";
  if (edit.has_cost_factor())
    return fmt::format("scale {} {}{}", Printable(target), FormatNumber(edit.cost_factor()), until);
  return fmt::format("{} {}{}", edit.closed() ? "close" : "open", Printable(target), until);
}

std::string Describe(google::protobuf::Timestamp time) {
  time.clear_nanos();
  return google::protobuf::util::TimeUtil::ToString(time);
}

std::string_view NameOf(v1::LayerKind kind) {
  const bool is_layer = kind != v1::LAYER_KIND_UNSPECIFIED && v1::LayerKind_IsValid(kind);
  return is_layer ? NameOf(static_cast<LayerKind>(kind - 1)) : "preparing";
}

std::string DescribeSize(const v1::Map& map) {
  if (map.has_surface()) {
    const int64_t places = map.node_count() - map.surface().corner_count();
    return fmt::format("a surface of area {:.6g}, {}, {}{}", map.surface().area(),
                       Count(map.surface().polygon_count(), "polygon"),
                       Count(map.surface().corner_count(), "corner"),
                       places > 0 ? ", " + Count(places, "place") : "");
  }
  const std::string grid = map.grid_width() == 0
                               ? ""
                               : fmt::format("{} x {} grid, ", map.grid_width(), map.grid_height());
  return fmt::format("{}{}{}, {}{}", grid, Count(map.node_count(), "node"),
                     map.geographic() ? " by longitude and latitude" : "",
                     Count(map.edge_count(), "edge"),
                     map.alias_count() == 0
                         ? ""
                         : ", " + Count(map.alias_count(), "bin") +
                               (map.alias_count() == 1 ? " or other alias" : " or other aliases"));
}

std::string DescribeState(const v1::Map& map) {
  if (!map.compiling()) return map.error().empty() ? "ready" : "failed: " + Printable(map.error());
  std::string state = map.revision() == 0 ? "starting" : "updating";
  if (map.progress().layer() == v1::LAYER_KIND_UNSPECIFIED) return state;
  return fmt::format("{} ({} {:.0f}%)", state, NameOf(map.progress().layer()),
                     100 * map.progress().fraction());
}

std::string_view FastestLayer(const google::protobuf::RepeatedPtrField<v1::Layer>& layers) {
  std::string_view fastest = layers.empty() ? "-" : "live search";
  for (const v1::Layer& layer : layers) {
    if (layer.state() == v1::LAYER_STATE_READY)
      fastest = layer.reason().empty() ? NameOf(layer.kind()) : "part of the labels";
  }
  return fastest;
}

bool HasFindings(const v1::Report& report) {
  return report.net_count() + report.unlinked_node_count() > 1 ||
         report.trap_count() + report.no_entry_region_count() > 0;
}

void PrintReport(const v1::Report& report) {
  PrintList("Coarsening closed " + Count(report.closed_passage_count(), "passage"),
            report.closed_passage_count(), report.closed_passages());
  PrintList("Coarsening opened " + Count(report.opened_passage_count(), "passage"),
            report.opened_passage_count(), report.opened_passages());
  if (report.closed_node_count() > 0)
    fmt::print("{} closed.\n", Count(report.closed_node_count(), "node"));
  if (HasFindings(report)) {
    PrintFindings(report);
  } else if (IsOfSurface(report)) {
    fmt::print("All of the ground is joined.\n");
  } else {
    const bool a_profile_differs =
        std::ranges::any_of(report.profiles(), HasFindings, &v1::ProfileReport::report);
    fmt::print("{} {}node can reach every other.\n",
               a_profile_differs ? "With no profile, every" : "Every",
               report.closed_node_count() > 0 ? "open " : "");
  }
  for (const v1::ProfileReport& profile : report.profiles()) PrintProfileReport(profile, report);
}

void PrintAccount(const v1::Account& account, std::FILE* out) {
  fmt::print(out, "Read as {}.\n", Printable(account.format()));
  for (int i = 0; i < account.columns_size(); ++i) {
    const v1::Account::Column& column = account.columns(i);
    const auto is_same_table = [&](int other) {
      return other >= 0 && other < account.columns_size() &&
             account.columns(other).table() == column.table();
    };
    fmt::print(out, "{}{} is {}{}{}",
               is_same_table(i - 1) ? ", " : "  " + Printable(column.table()) + ": ",
               Printable(column.role()), Quote(column.title()),
               column.unit().empty() ? "" : " in " + Printable(column.unit()),
               is_same_table(i + 1) ? "" : ".\n");
  }
  for (const std::string& remark : account.passed_over())
    fmt::print(out, "  Passed over: {}.\n", Printable(remark));
  for (const std::string& remark : account.assumed())
    fmt::print(out, "  Assumed: {}.\n", Printable(remark));
}

void PrintMap(const v1::Map& map) {
  std::vector<std::vector<std::string>> rows = {
      {"name", map.name()}, {"state", DescribeState(map)}, {"size", DescribeSize(map)}};
  if (map.revision() > 0) {
    rows.push_back({"revision", std::to_string(map.revision())});
    rows.push_back({"hash", map.hash()});
    rows.push_back({"memory", FormatBytes(map.memory_bytes())});
  }
  if (!map.pending_hash().empty()) rows.push_back({"pending", map.pending_hash()});
  if (map.edit_count() > 0) rows.push_back({"edits", std::to_string(map.edit_count())});
  if (!map.depots().empty())
    rows.push_back({"depots", Printable(fmt::format("{}", fmt::join(map.depots(), ", ")))});
  if (!map.parent().empty()) rows.push_back({"fork of", map.parent()});
  if (map.has_expire_time()) rows.push_back({"expires", Describe(map.expire_time())});
  for (const v1::ProfileLayers& profile : map.profiles()) {
    rows.push_back({"profile", fmt::format("{}, from the {}", Quote(profile.name()),
                                           FastestLayer(profile.layers()))});
  }
  for (const v1::Layer& layer : map.layers()) {
    std::string state = "pending";
    if (layer.state() == v1::LAYER_STATE_READY)
      state = "ready, " + FormatBytes(layer.memory_bytes()) +
              (layer.reason().empty() ? "" : ": " + Printable(layer.reason()));
    if (layer.state() == v1::LAYER_STATE_SKIPPED) state = "skipped: " + Printable(layer.reason());
    rows.push_back({std::string(NameOf(layer.kind())), state});
  }
  PrintColumns(rows);
  if (map.has_report()) PrintReport(map.report());
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::Show(std::string_view label, double fraction) const {
  constexpr int kWidth = 30;
  const std::string done(static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth), '#');
  ShowText(fmt::format("{:<10} [{:.<{}}] {:3.0f}%", label, done, kWidth, 100 * fraction));
}

void ProgressBar::ShowText(std::string_view text) const {
  if (on_terminal_) fmt::print(stderr, "\r{}\x1b[K", text);
}

}  // namespace signpost
