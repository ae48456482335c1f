#include "server/app/server.h"

#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>

#include "core/base/mutex.h"
#include "core/base/text.h"
#include "server/access/loopback.h"
#include "server/api/api.h"
#include "server/app/demo_maps.h"
#include "server/app/logging.h"
#include "server/app/secrets.h"
#include "server/app/stop_signals.h"
#include "server/grpc/grpc_server.h"
#include "server/http/gateway.h"
#include "server/maps/map_folder.h"
#include "server/maps/replication.h"
#include "server/metrics/metrics.h"
#include "server/runtime/allocator.h"
#include "server/runtime/grpc_cores.h"
#include "server/runtime/private_files.h"
#include "server/runtime/resources.h"

namespace signpost {
namespace {

using std::chrono_literals::operator""ms;

constexpr auto kReadinessInterval = 10ms;
constexpr auto kMaxTeardown = 5'000ms;

// The usual soft limit is 1,024 files, which a few hundred tablets would use up.
void AllowManyConnections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &files);
}

absl::Status CheckOptions(const ServerOptions& options) {
  if (std::error_code error;
      !options.maps_folder.empty() && !std::filesystem::is_directory(options.maps_folder, error))
    return Invalid("--maps: {} is not a folder", Quote(options.maps_folder));
  for (const auto& [variable, file] : {std::pair("SIGNPOST_ADMIN_TOKEN", options.admin_token_file),
                                       {"SIGNPOST_QUERY_TOKEN", options.query_token_file}}) {
    if (std::getenv(variable) != nullptr && file.empty())
      return Invalid(
          "{0} is set, but the server reads tokens only from files; set {0}_FILE instead",
          variable);
  }
  for (const std::string& prefix : options.map_prefixes)
    SP_RETURN_IF_ERROR(CheckMapName(prefix, "--map-prefix"));
  for (const auto& [flag, host] :
       {std::pair("--listen", options.listen.host), {"--http", options.http.host}}) {
    if (IsLoopback(Lower(host))) continue;
    if (options.admin_token_file.empty() && !options.allow_no_admin_token)
      return Invalid(
          "{}: {} is not loopback, so others could reach it; give --admin-token-file, or on a "
          "trusted network --allow-no-admin-token",
          flag, Quote(host));
  }
  return absl::OkStatus();
}

bool AnyoneMayQuery(const ServerOptions& options) {
  return options.allow_no_query_token ||
         (IsLoopback(Lower(options.listen.host)) && IsLoopback(Lower(options.http.host)));
}

// Fills in the threads and the memory budget, and logs them.
ServerOptions FitToMachine(ServerOptions options) {
  const Resources resources =
      ChooseResources(Machine::Detect(), options.threads, options.memory_budget);
  spdlog::info("using {}", resources.Describe());
  if (resources.memory_budget > resources.safe_budget)
    spdlog::warn("--memory-budget is over the {} that is safe here, so the server may be killed",
                 FormatBytes(resources.safe_budget));
  options.memory_budget = resources.memory_budget;
  options.limits.threads = resources.threads;
  options.limits.budget_floor =
      std::min<size_t>(options.limits.budget_floor, resources.safe_budget);
  return options;
}

// Owns all the parts of a running server. The main thread starts, checks and drains it.
class Server {
 public:
  explicit Server(const ServerOptions& options)
      : options_(FitToMachine(options)), secrets_(options, AnyoneMayQuery(options)) {}

  absl::Status Start() {
    SP_RETURN_IF_ERROR(secrets_.Load());
    const size_t budget = *options_.memory_budget;
    SP_ASSIGN_OR_RETURN(
        registry_, Registry::Open({options_.store.data_folder, budget, &metrics_,
                                   options_.store.url, options_.map_prefixes, options_.limits}));
    // Part of the budget is set aside for the program itself, its threads and caches, and the
    // messages of calls in flight.
    overhead_ = registry_->Reserve();
    overhead_->Resize(std::min<size_t>(budget / 3, (size_t{64} << 20) + budget / 64));
    if (options_.demo) SP_RETURN_IF_ERROR(AddDemoMaps(*registry_));
    if (registry_->store().shared()) replication_.emplace(*registry_);
    if (std::error_code error;
        replication_ && std::filesystem::exists(Store::FileIn(options_.store.data_folder), error))
      spdlog::warn("the maps in {} are not used, since --store is set",
                   Store::FileIn(options_.store.data_folder).string());
    if (!options_.maps_folder.empty()) folder_.emplace(options_.maps_folder, *registry_).Follow();
    api_.emplace(*registry_, metrics_);
    gateway_.emplace(
        *api_, secrets_.tokens(),
        Gateway::Options{options_.allowed_origins, options_.http_read_only,
                         Lower(options_.http.host), [this] { return ready_.load(); },
                         [this] { return LastBadMaps(); },
                         [this] { return metrics_.Render(*registry_, TakeVitals()); }});
    return Listen();
  }

  bool ready() const { return ready_; }

  // Reloads the secrets, notes the maps that have failed, and turns the server ready when it is. It
  // is called often until then, and afterwards once a second.
  void CheckFilesAndMaps() {
    secrets_.Reload();
    // After a burst of large calls, malloc keeps what they used.
    if (ready_ && ResidentBytes() > registry_->budget().used()) ReturnFreedMemory();
    const bool turns_ready = !ready_ && (!folder_ || folder_->read_once()) && AllSettled();
    const std::vector<std::string> bad = FindBadMaps();
    if (!turns_ready) return;
    SetReady(true);
    spdlog::info("ready, with {} in {}{}", Count(registry_->catalog().List().size(), "map"),
                 registry_->store().shared() ? "PostgreSQL" : options_.store.data_folder,
                 bad.empty() ? "" : Printable(fmt::format("; failed: {}", fmt::join(bad, ", "))));
    if (options_.demo && registry_->catalog().Holds("demo-level")) SuggestCommands();
  }

  void SetReady(bool ready) {
    grpc_->SetReady(ready);
    ready_ = ready;
    if (!ready) http_->EndKeepAlive();
  }

  void Drain() {
    const auto end = std::chrono::steady_clock::now() + options_.drain_timeout;
    grpc_->Drain(options_.drain_timeout);
    http_->Drain(std::chrono::duration_cast<std::chrono::milliseconds>(
        end - std::chrono::steady_clock::now()));
    // The gateway and the Api stop last, since their threads may still be answering HTTP clients.
    gateway_->Stop();
    api_->Stop();
  }

 private:
  absl::Status Listen() {
    const Limits& limits = options_.limits;
    const Certificates* tls = secrets_.tls();
    LimitGrpcCores(limits.threads);
    grpc_.emplace(*api_, secrets_.tokens());
    SP_RETURN_IF_ERROR(grpc_->Start(options_.listen.host, options_.listen.port, tls));
    SP_ASSIGN_OR_RETURN(
        http_,
        HttpServer::Start(
            options_.http.host, options_.http.port, std::bind_front(&Gateway::Route, &*gateway_),
            limits,
            tls != nullptr ? HttpServer::TlsSource([tls] { return tls->context(); }) : nullptr));
    fmt::print("Signpost is listening: gRPC on {}:{}, HTTP on {}:{}{}\n", options_.listen.host,
               grpc_->port(), options_.http.host, http_->port(),
               tls != nullptr ? ", with TLS" : "");
    std::fflush(stdout);
    return absl::OkStatus();
  }

  // Whether each map has come to serve, or has failed and so is not worth waiting for. Only the
  // first sight of a map counts, or a stream of uploads would keep a new replica unready.
  bool AllSettled() {
    const std::vector<MapStatus> maps = registry_->catalog().List();
    if (!awaited_) {
      awaited_.emplace();
      for (const MapStatus& map : maps) (*awaited_)[map.name] = map.newest.revision;
    }
    return std::ranges::all_of(maps, [this](const MapStatus& map) {
      return !awaited_->contains(map.name) || !map.compiling ||
             (map.serving && map.serving->revision >= awaited_->at(map.name));
    });
  }

  // Returns the maps that have failed, and keeps the list for LastBadMaps(). Finding them takes a
  // pass over every map, which is too long for the thread that answers /readyz.
  std::vector<std::string> FindBadMaps() {
    std::vector<std::string> names = folder_ ? folder_->BadMaps() : std::vector<std::string>();
    for (const MapStatus& map : registry_->catalog().List()) {
      if (map.state() == MapState::kFailed && std::ranges::count(names, map.name) == 0)
        names.push_back(map.name);
    }
    const MutexLock lock(bad_maps_mutex_);
    bad_maps_ = names;
    return names;
  }

  std::vector<std::string> LastBadMaps() {
    const MutexLock lock(bad_maps_mutex_);
    return bad_maps_;
  }

  Vitals TakeVitals() {
    return {SIGNPOST_VERSION,
            folder_ ? folder_->BadMaps().size() : 0,
            secrets_.bad_files(),
            !replication_ || replication_->store_is_up(),
            replication_ ? replication_->Lag().count() : 0,
            secrets_.tls() != nullptr ? secrets_.tls()->expiry() : 0,
            api_->QueueDepths()};
  }

  void SuggestCommands() const {
    const std::string server = fmt::format("{}:{}", options_.listen.host, grpc_->port());
    fmt::print(
        "\nTry this in another terminal:\n  {0} path demo-level spawn flag{1}\n  {0} path "
        "demo-dungeon 2,2 45,21{1}\nOr open the viewer, {2}/, or the picker page, {2}/picker\n\n",
        program_invocation_name, server == kDefaultAddress ? "" : " --server " + server,
        fmt::format("{}://{}:{}", secrets_.tls() != nullptr ? "https" : "http", options_.http.host,
                    http_->port()));
    std::fflush(stdout);
  }

  // Each part may use those above it.
  const ServerOptions options_;
  Secrets secrets_;
  Metrics metrics_{MethodLabels()};
  std::atomic<bool> ready_ = false;
  Mutex bad_maps_mutex_;
  std::vector<std::string> bad_maps_ SP_GUARDED_BY(bad_maps_mutex_);
  std::optional<std::map<std::string, Revision>> awaited_;
  std::unique_ptr<Registry> registry_;
  std::shared_ptr<Reservation> overhead_;
  std::optional<Replication> replication_;
  std::optional<MapFolder> folder_;
  std::optional<Api> api_;
  std::optional<Gateway> gateway_;
  std::optional<GrpcServer> grpc_;
  std::unique_ptr<HttpServer> http_;
};

}  // namespace

absl::Status ServeUntilStopped(const ServerOptions& options) {
  const StopSignals stop_signals;
  SetUpLogging(options.log_level, options.log_format);
  AllowManyConnections();
  MakeNewFilesPrivate();
  KeepLittleFreedMemory();
  SP_RETURN_IF_ERROR(CheckOptions(options));
  // The watchdog outlives the server, and ends the process if the shutdown takes too long. That is
  // safe, since every acknowledged change is durable.
  WorkerPool watchdog({});
  Server server(options);
  SP_RETURN_IF_ERROR(server.Start());
  do {
    server.CheckFilesAndMaps();
  } while (!stop_signals.ArriveWithin(server.ready() ? 1'000ms : kReadinessInterval));

  spdlog::info("shutting down");
  server.SetReady(false);
  stop_signals.ArriveWithin(options.drain_delay);
  watchdog.Post(
      [] {
        spdlog::warn("some work would not stop; exiting without it");
        std::_Exit(0);
      },
      options.drain_timeout + kMaxTeardown);
  server.Drain();
  return absl::OkStatus();
}

}  // namespace signpost
