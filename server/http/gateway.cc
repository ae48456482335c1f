#include "server/http/gateway.h"

#include <absl/strings/ascii.h>

#include "core/base/text.h"
#include "server/access/loopback.h"
#include "server/http/calls.h"
#include "server/http/connect.h"
#include "server/http/file_upload.h"
#include "server/http/openapi.h"
#include "server/web/embedded.h"

namespace signpost {
namespace {

HttpExchange WrongMethod(const std::string& allowed) {
  HttpReply reply =
      ErrorReply(Error(absl::StatusCode::kUnimplemented, "this path takes {}", allowed), 405);
  reply.headers["Allow"] = allowed;
  return HttpExchange::Of(reply);
}

// Returns whether the request comes from a web page that is not the server's own.
//
// Browsers name the calling page's origin in every POST, even that of a plain HTML form, which
// needs no preflight. Behind a proxy that changes Host,
// Sec-Fetch-Site still says whether the page is the server's own, and no page can set that header.
// A server on loopback has only loopback names, so any other Host means that a page has pointed its
// own name at this machine.
bool IsForeign(const HttpRequest& request, bool on_loopback) {
  const std::string origin = Lower(request.Header("origin"));
  const std::string host = Lower(request.Header("host"));
  if (!origin.empty() && on_loopback && !IsLoopback(host)) return true;
  return !origin.empty() && origin != "http://" + host && origin != "https://" + host &&
         request.Header("sec-fetch-site") != "same-origin";
}

std::optional<HttpReply> Page(const std::string& path) {
  std::string name = path == "/picker" ? "picker/picker.html" : path.substr(1);
  if (path == "/") name = "viewer/viewer.html";
  for (const auto& [extension, type] : {std::pair(".html", "text/html"),
                                        {".css", "text/css"},
                                        {".js", "text/javascript"},
                                        {".svg", "image/svg+xml"}}) {
    const std::string_view text = name.ends_with(extension) ? EmbeddedFile(name) : "";
    if (text.empty()) continue;
    return HttpReply{
        200,
        std::string(text),
        std::string(type) + "; charset=utf-8",
        {{"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"},
         {"Cache-Control", "no-cache"}}};
  }
  return std::nullopt;
}

}  // namespace

Gateway::Gateway(Api& api, const Tokens& tokens, Options options)
    : api_(api), tokens_(tokens), options_(std::move(options)) {}

bool Gateway::Allows(const std::string& origin) const {
  return std::ranges::any_of(options_.allowed_origins, [&](const std::string& allowed) {
    return allowed == "*" || Lower(allowed) == Lower(origin);
  });
}

absl::Status Gateway::Check(const HttpRequest& request, Right right) const {
  // A page can point its own name at loopback, and a GET does not name its origin. For changes,
  // this is a second line of defence.
  const std::string host = Lower(request.Header("host"));
  const bool known_name = host.empty() || IsLoopback(host) || Allows("http://" + host) ||
                          Allows("https://" + host) || Allows(request.Header("origin"));
  const bool is_address = host.starts_with('[') || std::ranges::none_of(host, absl::ascii_isalpha);
  // A container's port may be published on loopback, though its server listens everywhere.
  const bool exposed =
      IsLoopback(options_.listen_host)
          ? right == Right::kAdmin || request.method != "POST"
          : right == Right::kAdmin && !request.Header("origin").empty() && !is_address;
  if (exposed && !known_name && !tokens_.guards(right))
    return Error(absl::StatusCode::kPermissionDenied,
                 "Host is {}, which this server does not know as its name; see --allow-origin",
                 Quote(host));
  return tokens_.Check(request.Header("authorization"), right);
}

std::optional<HttpReply> Gateway::Refusal(const HttpRequest& request, Right right) const {
  const absl::Status allowed = Check(request, right);
  if (allowed.ok()) return std::nullopt;
  HttpReply reply = ErrorReply(api_.Refused(allowed));
  if (absl::IsUnauthenticated(allowed)) reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
}

HttpReply Gateway::Readiness(const HttpRequest& request) const {
  HttpReply reply = options_.ready() ? HttpReply{200, "ready\n"} : HttpReply{503, "not ready\n"};
  if (!Check(request, Right::kQuery).ok()) return reply;  // The names of maps are not for everyone.
  for (const std::string& map : options_.bad_maps())
    reply.body += fmt::format("failed: {}\n", Printable(map));
  return reply;
}

HttpExchange Gateway::Route(const HttpRequest& request) {
  if (request.path == "/openapi.json") return RouteOpenApi(request);
  if (!request.path.starts_with("/signpost.") && !request.path.starts_with(kUploadPrefix))
    return RoutePage(request);
  if (!IsForeign(request, IsLoopback(options_.listen_host))) return RouteCall(request);
  const std::string origin = request.Header("origin");
  if (!Allows(origin)) {
    return HttpExchange::Of(ErrorReply(api_.Refused(
        Error(absl::StatusCode::kPermissionDenied,
              "pages from {} may not call this server; see --allow-origin", Quote(origin)))));
  }
  const HttpReply preflight{204,
                            "",
                            "",
                            {{"Access-Control-Allow-Methods", "POST, PUT"},
                             {"Access-Control-Allow-Headers",
                              "Authorization, Content-Encoding, Content-Type, "
                              "Connect-Protocol-Version, Connect-Timeout-Ms, X-User-Agent"},
                             {"Access-Control-Max-Age", "7200"}}};
  HttpExchange exchange =
      request.method == "OPTIONS" ? HttpExchange::Of(preflight) : RouteCall(request);
  exchange.headers = {{"Access-Control-Allow-Origin", origin}, {"Vary", "Origin"}};
  return exchange;
}

HttpExchange Gateway::RouteCall(const HttpRequest& request) {
  const bool is_upload = request.path.starts_with(kUploadPrefix);
  const absl::StatusOr<const Method*> method =
      is_upload ? &MethodNamed("UploadMap") : FindUnaryMethod(request.path);
  if (!method.ok()) return HttpExchange::Of(ErrorReply(api_.Refused(method.status()), 404));
  if (request.method != "POST" && !(is_upload && request.method == "PUT"))
    return WrongMethod(is_upload ? "POST, PUT" : "POST");
  const Right right = (*method)->right;
  if (const std::optional<HttpReply> refusal = Refusal(request, right))
    return HttpExchange::Of(*refusal);
  if (right == Right::kAdmin && options_.read_only)
    return HttpExchange::Of(ErrorReply(api_.Refused(absl::PermissionDeniedError(
        "the HTTP port is read-only; change maps over gRPC, or with the command line"))));
  return is_upload ? StartUpload(request, api_) : StartCall(**method, request, api_);
}

HttpExchange Gateway::RoutePage(const HttpRequest& request) {
  std::optional<HttpReply> reply =
      request.path.starts_with('/') ? Page(request.path) : std::nullopt;
  if (request.path == "/healthz") reply = {200, "ok\n"};
  if (request.path == "/readyz") reply = Readiness(request);
  if (!reply && request.path != "/metrics")
    return HttpExchange::Of({404,
                             "not found; try /, /picker, /openapi.json, /metrics, /healthz, "
                             "/readyz, or POST /signpost.v1.PathService/FullPath\n"});
  if (request.method != "GET" && request.method != "HEAD") return WrongMethod("GET, HEAD");
  if (!reply) reply = Refusal(request, Right::kQuery);
  if (reply) return HttpExchange::Of(*std::move(reply));
  return ReplyOffThread([this] {
    return HttpReply{200, options_.metrics(), "text/plain; version=0.0.4; charset=utf-8"};
  });
}

// Like gRPC's reflection, the document tells nothing about any map, so it needs no token.
HttpExchange Gateway::RouteOpenApi(const HttpRequest& request) {
  if (request.method != "GET" && request.method != "HEAD") return WrongMethod("GET, HEAD");
  HttpExchange exchange = ReplyOffThread([] {
    static const std::string kDocument = MakeOpenApiDocument();
    return HttpReply{200, kDocument, "application/json"};
  });
  exchange.headers["Vary"] = "Origin";
  if (const std::string origin = request.Header("origin"); !origin.empty() && Allows(origin))
    exchange.headers["Access-Control-Allow-Origin"] = origin;
  return exchange;
}

HttpExchange Gateway::ReplyOffThread(const std::function<HttpReply()>& make) {
  return {[this, make](const std::string&, const HttpExchange::Client& client) {
    if (!scrapes_.Post([make, client] { client.respond(make()); }))
      client.respond(ErrorReply(Api::Busy()));
  }};
}

}  // namespace signpost
