#include "server/cli/options.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {

std::optional<Address> Address::Parse(const std::string& text) {
  const size_t colon = text.rfind(':');
  const std::optional<int64_t> port = ParseInteger(text.substr(colon + 1));
  if (!port || *port < 0 || *port > 65535) return std::nullopt;
  const std::string host = colon == std::string::npos ? "127.0.0.1" : text.substr(0, colon);
  return Address{host.empty() ? "0.0.0.0" : host, static_cast<int>(*port)};
}

bool IsOrigin(std::string_view text) {
  const size_t mark = text.find("://");
  return text == "*" || (mark != std::string_view::npos && mark + 3 < text.size() &&
                         text.find_first_of("/* ", mark + 3) == std::string_view::npos);
}

std::optional<Position> ParsePosition(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = text.substr(1, text.size() - 2);
  std::vector<std::string_view> parts;
  SplitWords(text, ",", parts);
  if (parts.size() < 2 || parts.size() > 3 ||
      std::ranges::count(text, ',') + 1 != std::ssize(parts))
    return std::nullopt;
  parts.resize(3, "0");
  const std::optional<double> x = ParseNumber(Trim(parts[0]));
  const std::optional<double> y = ParseNumber(Trim(parts[1]));
  const std::optional<double> z = ParseNumber(Trim(parts[2]));
  if (!x || !y || !z) return std::nullopt;
  return Position{*x, *y, *z};
}

std::optional<double> ParseSeconds(std::string_view text) {
  double unit = 1;
  for (const auto& [suffix, seconds] : {std::pair<std::string_view, double>("ms", 1e-3),
                                        {"s", 1},
                                        {"m", 60},
                                        {"h", 3'600},
                                        {"d", 86'400}}) {
    if (!text.ends_with(suffix)) continue;
    unit = seconds;
    text.remove_suffix(suffix.size());
    break;
  }
  const std::optional<double> number = ParseNumber(text);
  if (!number || !(*number > 0 && *number < 1e9)) return std::nullopt;
  return *number * unit;
}

}  // namespace signpost
