// The serve command: puts the server together, and takes it from start to shutdown.
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>

#include "core/base/array.h"
#include "core/base/text.h"
#include "server/access/certificates.h"
#include "server/access/loopback.h"
#include "server/api/api.h"
#include "server/cli/demo_maps.h"
#include "server/cli/logging.h"
#include "server/cli/options.h"
#include "server/grpc/grpc_server.h"
#include "server/http/gateway.h"
#include "server/maps/folder_follower.h"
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
constexpr auto kLongestTeardown = 5'000ms;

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
    std::signal(SIGHUP, SIG_IGN);   // Renewal scripts send it, but files are followed anyway.
    std::signal(SIGXFSZ, SIG_IGN);  // A quota on file sizes then fails the write, like a full disk.
  }

  bool ArriveWithin(std::chrono::nanoseconds time) const {
    const timespec limit{time.count() / 1'000'000'000, time.count() % 1'000'000'000};
    return sigtimedwait(&signals_, nullptr, &limit) > 0;
  }

 private:
  sigset_t signals_{};
};

// The usual soft limit is 1,024 files, which a few hundred tablets would use up.
void AllowManyConnections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = std::max(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 65'536));
  setrlimit(RLIMIT_NOFILE, &files);
}

absl::Status CheckOptions(const ServeOptions& options) {
  if (std::error_code error;
      !options.maps.empty() && !std::filesystem::is_directory(options.maps, error))
    return Invalid("--maps: {} is not a folder", Quote(options.maps));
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

bool AnyoneMayQuery(const ServeOptions& options) {
  return options.allow_no_query_token ||
         (IsLoopback(Lower(options.listen.host)) && IsLoopback(Lower(options.http.host)));
}

// Fills in the threads and the memory budget, and logs them.
ServeOptions FitToMachine(ServeOptions options) {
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

// Tokens and certificates, which follow their files.
class Secrets {
 public:
  explicit Secrets(const ServeOptions& options)
      : tokens_(options.admin_token_file, options.query_token_file, AnyoneMayQuery(options)) {
    if (!options.tls.chain.empty()) tls_.emplace(options.tls);
  }

  absl::Status Load() {
    SP_RETURN_IF_ERROR(tokens_.Reload().status());
    return tls_ ? tls_->Reload().status() : absl::OkStatus();
  }
  void Reload() {
    Note("tokens", tokens_.Reload(), token_trouble_);
    if (tls_) Note("TLS files", tls_->Reload(), tls_trouble_);
    bad_files_ = (token_trouble_.ok() ? 0 : 1) + (tls_trouble_.ok() ? 0 : 1);
  }

  const Tokens& tokens() const { return tokens_; }
  const Certificates* tls() const { return tls_ ? &*tls_ : nullptr; }
  size_t bad_files() const { return bad_files_; }

 private:
  static void Note(const char* what, const absl::StatusOr<bool>& changed, absl::Status& last) {
    if (changed.ok() && (*changed || !last.ok())) spdlog::info("now using the new {}", what);
    if (!changed.ok() && changed.status() != last)
      spdlog::error("{}; keeping the old {}", MessageOf(changed.status()), what);
    last = changed.status();
  }

  Tokens tokens_;
  std::optional<Certificates> tls_;
  absl::Status token_trouble_;
  absl::Status tls_trouble_;
  std::atomic<size_t> bad_files_ = 0;
};

class Server {
 public:
  explicit Server(const ServeOptions& options)
      : options_(FitToMachine(options)), secrets_(options) {}

  absl::Status Start() {
    SP_RETURN_IF_ERROR(secrets_.Load());
    const size_t budget = *options_.memory_budget;
    SP_ASSIGN_OR_RETURN(registry_, Registry::Open({options_.data, budget, &metrics_, options_.store,
                                                   options_.map_prefixes, options_.limits}));
    // The program itself, its threads and caches, and the messages of calls in flight.
    overhead_ = registry_->Reserve();
    overhead_->Resize(std::min<size_t>(budget / 3, (size_t{64} << 20) + budget / 64));
    if (options_.demo) SP_RETURN_IF_ERROR(AddDemoMaps(*registry_));
    if (registry_->store().shared()) replication_.emplace(*registry_);
    if (std::error_code error;
        replication_ && std::filesystem::exists(Store::FileIn(options_.data), error))
      spdlog::warn("the maps in {} are not used, since --store is set",
                   Store::FileIn(options_.data).string());
    if (!options_.maps.empty()) folder_.emplace(options_.maps, *registry_);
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

  // Called often until the server is ready, and then once a second.
  void Tend() {
    secrets_.Reload();
    // After a burst of large calls, malloc keeps what they used.
    if (ready_ && ResidentBytes() > registry_->budget().used()) ReturnFreedMemory();
    const bool turns_ready = !ready_ && (!folder_ || folder_->read_once()) && AllSettled();
    const std::vector<std::string> bad = FindBadMaps();
    if (!turns_ready) return;
    SetReady(true);
    spdlog::info("ready, with {} in {}{}", Count(registry_->catalog().List().size(), "map"),
                 registry_->store().shared() ? "PostgreSQL" : options_.data,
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
    // Their threads may still be answering the HTTP server's clients.
    gateway_->Stop();
    api_->Stop();
  }

 private:
  absl::Status Listen() {
    const Limits& limits = options_.limits;
    const Certificates* tls = secrets_.tls();
    LimitGrpcCores(limits.threads);
    SP_ASSIGN_OR_RETURN(grpc_, GrpcServer::Start(options_.listen.host, options_.listen.port, *api_,
                                                 secrets_.tokens(), tls));
    SP_ASSIGN_OR_RETURN(
        http_,
        HttpServer::Start(
            options_.http.host, options_.http.port, std::bind_front(&Gateway::Route, &*gateway_),
            {limits.idle, limits.stall, limits.connections, limits.connection_age},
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

  // It takes a pass over every map, which is too long for the thread that answers /readyz.
  std::vector<std::string> FindBadMaps() {
    std::vector<std::string> names = folder_ ? folder_->BadMaps() : std::vector<std::string>();
    for (const MapStatus& map : registry_->catalog().List()) {
      if (map.state() == MapState::kFailed && std::ranges::count(names, map.name) == 0)
        names.push_back(map.name);
    }
    const std::scoped_lock lock(bad_maps_mutex_);
    bad_maps_ = names;
    return names;
  }

  std::vector<std::string> LastBadMaps() {
    const std::scoped_lock lock(bad_maps_mutex_);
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
        program_invocation_name, server == ClientOptions().server ? "" : " --server " + server,
        fmt::format("{}://{}:{}", secrets_.tls() != nullptr ? "https" : "http", options_.http.host,
                    http_->port()));
    std::fflush(stdout);
  }

  // Each part may use those above it.
  const ServeOptions options_;
  Secrets secrets_;
  Metrics metrics_{MethodLabels()};
  std::atomic<bool> ready_ = false;
  std::mutex bad_maps_mutex_;
  std::vector<std::string> bad_maps_;
  std::optional<std::map<std::string, Revision>> awaited_;
  std::unique_ptr<Registry> registry_;
  std::shared_ptr<Reservation> overhead_;
  std::optional<Replication> replication_;
  std::optional<FolderFollower> folder_;
  std::optional<Api> api_;
  std::optional<Gateway> gateway_;
  std::unique_ptr<GrpcServer> grpc_;
  std::unique_ptr<HttpServer> http_;
};

absl::Status ServeUntilStopped(const ServeOptions& options) {
  const StopSignals stop_signals;
  SetUpLogging(options.log_level, options.log_format);
  AllowManyConnections();
  MakeNewFilesPrivate();
  KeepLittleFreedMemory();
  SP_RETURN_IF_ERROR(CheckOptions(options));
  // Outlives the server. Whatever was acknowledged is durable, so a slow step need not be awaited.
  WorkerPool watchdog({});
  Server server(options);
  SP_RETURN_IF_ERROR(server.Start());
  do {
    server.Tend();
  } while (!stop_signals.ArriveWithin(server.ready() ? 1'000ms : kReadinessInterval));

  spdlog::info("shutting down");
  server.SetReady(false);
  stop_signals.ArriveWithin(options.drain_delay);
  watchdog.Post(
      [] {
        spdlog::warn("some work would not stop; exiting without it");
        std::_Exit(0);
      },
      options.drain_timeout + kLongestTeardown);
  server.Drain();
  return absl::OkStatus();
}

}  // namespace

absl::Status RunServe(const ServeOptions& options) {
  absl::Status status = ServeUntilStopped(options);
  if (status.ok() || options.log_format != "json") return status;
  spdlog::error("{}", MessageOf(status));
  std::_Exit(1);  // Or main would say it again, as plain text.
}

}  // namespace signpost
