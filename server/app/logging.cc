#include "server/app/logging.h"

#include <grpc/support/log.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "core/base/text.h"

namespace signpost {
namespace {

// Writes the "map" and "message" fields of a JSON line. It knows a message about a map by its
// start, "map NAME: ".
class JsonLogFields final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    constexpr std::string_view kMap = "map ";
    std::string_view message(entry.payload.data(), entry.payload.size());
    if (const size_t end = message.find(": ");
        message.starts_with(kMap) && end != std::string_view::npos) {
      fmt::format_to(std::back_inserter(out), R"("map":{},)",
                     QuoteForJson(message.substr(kMap.size(), end - kMap.size())));
      message.remove_prefix(end + 2);
    }
    fmt::format_to(std::back_inserter(out), R"("message":{})", QuoteForJson(message));
  }
  std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<JsonLogFields>();
  }
};

}  // namespace

void SetUpLogging(const std::string& level, const std::string& format) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>();
  formatter->add_flag<JsonLogFields>('*').set_pattern(
      format == "json" ? R"({"time":"%Y-%m-%dT%H:%M:%S.%e%z","level":"%l",%*})"
                       : "%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  spdlog::set_default_logger(spdlog::stderr_color_mt("signpost"));
  spdlog::set_formatter(std::move(formatter));
  spdlog::set_level(spdlog::level::from_str(level));
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { spdlog::debug("grpc: {}", Printable(entry->message)); });
}

}  // namespace signpost
