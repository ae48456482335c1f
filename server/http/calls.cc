#include "server/http/calls.h"

#include "core/base/text.h"
#include "server/http/connect.h"

namespace signpost {
namespace {

using google::protobuf::Message;

constexpr Work kJsonWorkAByte{0.08};
constexpr size_t kQuickBodyBytes = 4 << 10;  // A third of a millisecond's worth.
// The body, and the message made from it.
constexpr size_t kBytesABodyByte = 16;
// In protobuf, an empty item of a list takes only two bytes.
constexpr size_t kBytesAProtoBodyByte = 32;

struct Route {
  const Message* request;  // These two are prototypes.
  const Message* reply;
  bool is_change;
  std::function<void(Api&, const Message&, Message&, const Caller&, const Api::Done&)> start;
};

template <class Request, class Reply, class Start>
std::pair<const std::string, Route> RouteOf(std::string_view service, bool is_change, Start start) {
  const std::string& type = Request::descriptor()->name();
  return {fmt::format("/signpost.v1.{}/{}", service, type.substr(0, type.rfind("Request"))),
          {&Request::default_instance(), &Reply::default_instance(), is_change,
           [start](Api& api, const Message& request, Message& reply, const Caller& caller,
                   const Api::Done& done) {
             start(api, static_cast<const Request&>(request), static_cast<Reply&>(reply), caller,
                   done);
           }}};
}

template <class Request, class Reply>
auto Asking(Method method) {
  return RouteOf<Request, Reply>(
      "PathService", false,
      [method](Api& api, const Request& request, Reply& reply, const Caller& caller,
               const Api::Done& done) { api.Ask(method, request, reply, caller, done); });
}

template <class Request, class Reply>
auto Changing(Method method) {
  return RouteOf<Request, Reply>(
      "MapService", true,
      [method](Api& api, const Request& request, Reply& reply, const Caller& caller,
               const Api::Done& done) { api.Write(method, request, reply, caller, done); });
}

template <class Request, class Reply>
auto Reading(Method method) {
  return RouteOf<Request, Reply>(
      "MapService", false,
      [method](Api& api, const Request& request, Reply& reply, const Caller& caller,
               const Api::Done& done) { api.Read(method, request, reply, caller, done); });
}

const std::map<std::string, Route>& Routes() {
  static const std::map<std::string, Route> kRoutes = {
      Asking<v1::NextHopRequest, v1::NextHopResponse>(Method::kNextHop),
      Asking<v1::BatchNextHopRequest, v1::BatchNextHopResponse>(Method::kBatchNextHop),
      Asking<v1::FullPathRequest, v1::FullPathResponse>(Method::kFullPath),
      Asking<v1::ClosestNodeRequest, v1::ClosestNodeResponse>(Method::kClosestNode),
      Asking<v1::GetNodeRequest, v1::GetNodeResponse>(Method::kGetNode),
      Asking<v1::ClosestEdgeRequest, v1::ClosestEdgeResponse>(Method::kClosestEdge),
      Asking<v1::SteerRequest, v1::SteerResponse>(Method::kSteer),
      Asking<v1::NearestGoalRequest, v1::NearestGoalResponse>(Method::kNearestGoal),
      Asking<v1::ReachableRequest, v1::ReachableResponse>(Method::kReachable),
      Asking<v1::CostMatrixRequest, v1::CostMatrixResponse>(Method::kCostMatrix),
      Asking<v1::PlanTourRequest, v1::PlanTourResponse>(Method::kPlanTour),
      Asking<v1::GetDrawingRequest, v1::GetDrawingResponse>(Method::kGetDrawing),
      Asking<v1::SearchRequest, v1::SearchResponse>(Method::kSearch),
      Reading<v1::GetMapRequest, v1::GetMapResponse>(Method::kGetMap),
      Reading<v1::ListMapsRequest, v1::ListMapsResponse>(Method::kListMaps),
      Reading<v1::ListEditsRequest, v1::ListEditsResponse>(Method::kListEdits),
      Reading<v1::ReadPickListRequest, v1::ReadPickListResponse>(Method::kReadPickList),
      Changing<v1::EditMapRequest, v1::EditMapResponse>(Method::kEditMap),
      Changing<v1::AmendMapRequest, v1::AmendMapResponse>(Method::kAmendMap),
      Changing<v1::ForkMapRequest, v1::ForkMapResponse>(Method::kForkMap),
      Changing<v1::DeleteMapRequest, v1::DeleteMapResponse>(Method::kDeleteMap),
  };
  return kRoutes;
}

// Whatever is working on it owns it.
class HttpCall : public std::enable_shared_from_this<HttpCall> {
 public:
  HttpCall(const Route& route, Codec codec, Caller::Clock::time_point deadline, Api& api)
      : route_(route),
        codec_(codec),
        deadline_(deadline),
        api_(api),
        request_(route.request->New()),
        reply_(route.reply->New()) {}

  std::optional<HttpReply> Refuse(size_t bytes) {
    const size_t most = std::min(kMaxHttpCallBytes, api_.limits().message_bytes);
    if (bytes > most)
      return Refusal(OverLimit("the body is larger than the limit of {}", FormatBytes(most)));
    if (bytes <= kQuickBodyBytes) return std::nullopt;
    const size_t growth = codec_ == Codec::kProto ? kBytesAProtoBodyByte : kBytesABodyByte;
    const absl::Status room = memory_->Require(growth * bytes, "the request");
    return room.ok() ? std::nullopt : std::optional(Refusal(room));
  }

  void Answer(std::string body, const HttpExchange::Client& client) {
    client_ = client;
    if (body.size() <= kQuickBodyBytes) return Run(body);
    const size_t bytes = body.size();
    Post(bytes, [this, large = std::move(body)] { Run(large); });
  }

 private:
  HttpReply Refusal(const absl::Status& status) { return ErrorReply(api_.Refused(status)); }

  void Post(size_t bytes, std::function<void()> step) {
    WorkerPool& lane = api_.lanes().For(static_cast<double>(bytes) * kJsonWorkAByte);
    if (!lane.Post([self = shared_from_this(), step = std::move(step)] { step(); }))
      Respond(Refusal(Api::Busy()));
  }

  // Frees the messages here, or the thread that serves every connection would have to.
  void Respond(HttpReply reply) {
    request_.reset();
    reply_.reset();
    client_.respond(std::move(reply));
  }

  bool IsLate() const { return Caller::Clock::now() >= deadline_; }

  void Run(const std::string& body) {
    if (const absl::Status read = Guarded([&] { return Decode(codec_, body, *request_); });
        !read.ok())
      return Respond(Refusal(read));
    began_ = Caller::Clock::now();
    route_.start(api_, *request_, *reply_,
                 {[this] { return IsLate() || client_.gone(); }, deadline_},
                 [self = shared_from_this()](const absl::Status& status) { self->Finish(status); });
  }

  void Finish(const absl::Status& status) {
    if (absl::IsCancelled(status) && IsLate())
      return Respond(ErrorReply(absl::DeadlineExceededError("the timeout passed")));
    if (!status.ok()) return Respond(ErrorReply(status));
    const std::chrono::duration<double, std::milli> took = Caller::Clock::now() - began_;
    const auto encoded = [this, took] {
      HttpReply reply = Encode(codec_, *reply_);
      reply.headers["Server-Timing"] = fmt::format("answer;dur={:.4f}", took.count());
      return reply;
    };
    const size_t bytes = reply_->ByteSizeLong();
    if (bytes <= kQuickBodyBytes) return Respond(encoded());
    Post(bytes, [this, bytes, encoded] {
      const absl::Status room =
          memory_->Require(memory_->bytes() + kBytesABodyByte * bytes, "the reply");
      Respond(room.ok() ? encoded() : Refusal(room));
    });
  }

  const Route& route_;
  const Codec codec_;
  const Caller::Clock::time_point deadline_;
  Caller::Clock::time_point began_;
  Api& api_;
  const Metrics::InFlight in_flight_{api_.metrics()};
  const std::shared_ptr<Reservation> memory_ = api_.registry().Reserve(NeedOf(*route_.request));
  std::unique_ptr<Message> request_;
  std::unique_ptr<Message> reply_;
  HttpExchange::Client client_;
};

}  // namespace

absl::StatusOr<bool> IsChange(const std::string& path) {
  if (const auto found = Routes().find(path); found != Routes().end())
    return found->second.is_change;
  SpellingHint hint(path);
  for (const auto& route : Routes()) hint.Consider(route.first);
  return Error(absl::StatusCode::kUnimplemented, "{} is not a unary RPC{}", Quote(path),
               hint.best().empty() ? "; streams need gRPC, and a map file goes to /maps/NAME"
                                   : hint.Suffix());
}

HttpExchange StartCall(const HttpRequest& request, Api& api) {
  const std::optional<Codec> codec = CodecOf(request);
  if (!codec) {
    HttpReply reply =
        ErrorReply(api.Refused(Invalid("send the header \"Content-Type: application/json\"")), 415);
    reply.headers["Accept-Post"] = "application/json, application/proto";
    return HttpExchange::Of(reply);
  }
  const auto timeout = ReadConnectHeaders(request);
  if (!timeout.ok()) return HttpExchange::Of(ErrorReply(api.Refused(timeout.status())));
  const auto call = std::make_shared<HttpCall>(
      Routes().at(request.path), *codec,
      *timeout ? Caller::Clock::now() + **timeout : Caller::Clock::time_point::max(), api);
  return {std::bind_front(&HttpCall::Answer, call), std::bind_front(&HttpCall::Refuse, call)};
}

}  // namespace signpost
