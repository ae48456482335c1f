// The serve command: puts the server together, and takes it from start to shutdown.
#include <grpc/support/log.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>

#include "core/base/text.h"
#include "server/cli/demo_maps.h"
#include "server/cli/options.h"
#include "server/gateway/gateway.h"
#include "server/maps/map_folder.h"
#include "server/metrics/metrics.h"
#include "server/rpc/api.h"
#include "server/rpc/grpc_server.h"

namespace signpost {
namespace {

using std::chrono_literals::operator""ms;

constexpr auto kDrainTime = 3'000ms;
constexpr auto kFolderInterval = 500ms;
constexpr auto kReadinessInterval = 10ms;

// Blocks SIGINT and SIGTERM in every thread started later, and waits for them instead. A handler
// would not do: METIS replaces the one for SIGTERM while it runs.
class StopSignals {
 public:
  StopSignals() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
  }

  bool ArriveWithin(std::chrono::nanoseconds time) const {
    const timespec limit{time.count() / 1'000'000'000, time.count() % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

 private:
  sigset_t signals_{};
};

void SetUpLogging(const std::string& level) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("signpost"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%e%z %^%l%$ %v");
  spdlog::set_level(spdlog::level::from_str(level));
  gpr_set_log_function(
      [](gpr_log_func_args* entry) { spdlog::debug("grpc: {}", Printable(entry->message)); });
}

// The usual soft limit is 1,024 files, which a few hundred tablets would use up.
void AllowManyConnections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &files);
}

// Polls the maps folder on a thread of its own, so that reading a large file delays nothing else.
class FolderFollower {
 public:
  FolderFollower(const std::string& folder, Registry& registry, Metrics& metrics)
      : folder_(folder, registry),
        metrics_(metrics),
        thread_([this](const std::stop_token& stop) { Follow(stop); }) {}

  bool read_once() const { return read_once_; }

 private:
  void Follow(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    for (absl::Status last; !stop.stop_requested();
         never.wait_for(lock, stop, kFolderInterval, [] { return false; })) {
      const absl::Status status = folder_.Poll();
      if (!status.ok() && status != last) spdlog::error("{}", MessageOf(status));
      last = status;
      metrics_.SetBadMapFiles(folder_.bad_count());
      read_once_ = true;
    }
  }

  MapFolder folder_;
  Metrics& metrics_;
  std::atomic<bool> read_once_ = false;
  std::jthread thread_;
};

// Whether each map serves its newest upload, or has failed and so is not worth waiting for.
bool AllSettled(const Registry& registry) {
  return std::ranges::all_of(
      registry.List(), [](const MapStatus& map) { return map.newest_serves() || !map.compiling; });
}

void SuggestCommands(const std::string& server, const std::string& http) {
  const std::string program = program_invocation_name;
  const std::string flag = server == ClientOptions().server ? "" : " --server " + server;
  fmt::print(
      "\nTry this in another terminal:\n  {0} path demo-level spawn flag{1}\n  {0} path "
      "demo-dungeon 2,2 45,21{1}\nOr open the viewer, http://{2}/, or the picker page, "
      "http://{2}/picker\n\n",
      program, flag, http);
}

}  // namespace

absl::Status RunServe(const ServeOptions& options) {
  const StopSignals stop_signals;
  SetUpLogging(options.log_level);
  AllowManyConnections();
  if (std::error_code error;
      !options.maps.empty() && !std::filesystem::is_directory(options.maps, error)) {
    return Invalid("--maps: {} is not a folder", Quote(options.maps));
  }

  Metrics metrics;
  SP_ASSIGN_OR_RETURN(const auto registry,
                      Registry::Open({options.data, options.memory_budget, &metrics}));
  // The program itself, its threads and caches, and the messages of calls in flight.
  const std::shared_ptr<Reservation> overhead = registry->Reserve();
  overhead->Resize(
      std::min<size_t>(options.memory_budget / 3, (size_t{64} << 20) + options.memory_budget / 64));
  std::atomic<bool> ready = false;
  if (options.demo) SP_RETURN_IF_ERROR(AddDemoMaps(*registry));
  Api api(*registry, metrics);
  Gateway gateway(api, {options.allowed_origins, options.http_read_only, options.http.host,
                        [&] { return ready.load(); }, [&] { return metrics.Render(*registry); }});
  SP_ASSIGN_OR_RETURN(const auto grpc,
                      GrpcServer::Start(options.listen.host, options.listen.port, api));
  SP_ASSIGN_OR_RETURN(const auto http,
                      HttpServer::Start(options.http.host, options.http.port,
                                        std::bind_front(&Gateway::Route, &gateway), {}));
  std::optional<FolderFollower> follower;
  if (!options.maps.empty()) follower.emplace(options.maps, *registry, metrics);

  const std::string grpc_address = fmt::format("{}:{}", options.listen.host, grpc->port());
  fmt::print("Signpost is listening: gRPC on {}, HTTP on {}:{}\n", grpc_address, options.http.host,
             http->port());
  std::fflush(stdout);

  do {
    // After a burst of large calls, malloc keeps what they used.
    if (ready && ResidentBytes() > registry->budget().used()) ReturnFreedMemory();
    if (ready || (follower && !follower->read_once()) || !AllSettled(*registry)) continue;
    grpc->SetReady(true);
    ready = true;
    spdlog::info("ready, with {} in {}", Count(registry->List().size(), "map"), options.data);
    if (options.demo)
      SuggestCommands(grpc_address, fmt::format("{}:{}", options.http.host, http->port()));
    std::fflush(stdout);
  } while (!stop_signals.ArriveWithin(ready ? 1'000ms : kReadinessInterval));

  spdlog::info("shutting down");
  ready = false;
  grpc->SetReady(false);
  const auto drained = std::chrono::steady_clock::now() + kDrainTime;
  grpc->Drain(kDrainTime);
  http->Drain(std::chrono::duration_cast<std::chrono::milliseconds>(
      drained - std::chrono::steady_clock::now()));
  // Their threads may still be answering the HTTP server's clients.
  gateway.Stop();
  api.Stop();
  return absl::OkStatus();
}

}  // namespace signpost
