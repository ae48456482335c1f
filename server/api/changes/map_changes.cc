#include "server/api/changes/map_changes.h"

#include "core/base/text.h"
#include "core/query/places.h"
#include "server/api/changes/change_log.h"
#include "server/api/messages/messages.h"
#include "server/api/messages/targets.h"
#include "server/runtime/wall_clock.h"

namespace signpost {
namespace {

constexpr int64_t kMaxTtlSeconds = int64_t{366} * 24 * 60 * 60;

template <class Request>
std::optional<Revision> ExpectedRevision(const Request& request) {
  return request.has_expected_revision() ? std::optional(request.expected_revision())
                                         : std::nullopt;
}

template <class Reply>
void SetAccepted(const MapWriter::Accepted& accepted, Reply& out) {
  ToMessage(accepted.status, /*with_report=*/true, *out.mutable_map());
  out.set_unchanged(accepted.verdict == MapWriter::Verdict::kUnchanged);
  out.set_revision(accepted.revision);
  out.set_hash(accepted.hash);
  for (const Edit& edit : accepted.dropped_edits) ToMessage(edit, *out.add_dropped_edits());
}

absl::Status CheckChangeCount(std::string_view field, size_t count) {
  if (count <= kMaxEdits) return absl::OkStatus();
  return OverLimit("{} has {}; the limit is {}", field, Count(count, "item"),
                   Count(kMaxEdits, "item"));
}

// Expiries are in milliseconds since 1970.
absl::StatusOr<int64_t> ExpiryAfter(const google::protobuf::Duration& ttl, int64_t now_ms) {
  const int64_t ttl_ms =
      std::clamp<int64_t>(ttl.seconds(), -1, kMaxTtlSeconds + 1) * 1'000 + ttl.nanos() / 1'000'000;
  if (ttl_ms <= 0 || ttl_ms > kMaxTtlSeconds * 1'000)
    return Invalid("ttl must be from a millisecond to 366 days, or absent for no limit");
  return now_ms + ttl_ms;
}

// Returns 0 for an edit that lasts. One whose time has passed is made, and ends at once.
absl::StatusOr<int64_t> ExpiryOf(const v1::Edit& edit, int64_t now_ms) {
  if (edit.has_ttl()) return ExpiryAfter(edit.ttl(), now_ms);
  if (!edit.has_expire_time()) return 0;
  const google::protobuf::Timestamp& time = edit.expire_time();
  if (time.seconds() <= 0 || time.seconds() > now_ms / 1'000 + kMaxTtlSeconds || time.nanos() < 0)
    return Invalid("expire_time must be after 1970, and at most 366 days from now");
  return time.seconds() * 1'000 + time.nanos() / 1'000'000;
}

absl::StatusOr<MapWriter::EditRequest> EditsFor(const v1::EditMapRequest& request,
                                                const Source& source) {
  if (request.edits().empty() && !request.clear_edits())
    return Invalid("edits is empty; give some, or set clear_edits");
  SP_RETURN_IF_ERROR(CheckChangeCount("edits", request.edits_size()));
  MapWriter::EditRequest edits{{}, request.clear_edits(), ExpectedRevision(request)};
  const int64_t now_ms = NowMs();  // So that edits with one ttl end together.
  for (const v1::Edit& message : request.edits()) {
    const absl::StatusOr<EditTarget> target = TargetOf(*source.graph, source.spatial, message);
    const absl::StatusOr<int64_t> expiry =
        target.ok() ? ExpiryOf(message, now_ms) : target.status();
    if (!expiry.ok()) return At(fmt::format("edits[{}]", edits.edits.size()), expiry.status());
    Edit& edit = edits.edits.emplace_back(Edit{.target = *target, .expires_at_ms = *expiry});
    if (message.has_closed()) edit.closed = message.closed();
    if (message.has_cost_factor()) edit.cost_factor = message.cost_factor();
  }
  return edits;
}

absl::StatusOr<std::vector<Amendment::Paint>> PaintFor(const v1::AmendMapRequest& request) {
  // Each item takes a pass over the whole grid, and a grid has no more terrains than this.
  constexpr int kMaxItems = 256;
  if (request.paint_size() > kMaxItems) {
    return OverLimit("paint has {}; the limit is {}", Count(request.paint_size(), "item"),
                     kMaxItems);
  }
  std::vector<Amendment::Paint> items;
  for (const v1::AmendMapRequest::Paint& message : request.paint()) {
    if (message.cells_size() % 2 != 0)
      return Invalid("paint[{}]: cells needs a column and a row for each cell", items.size());
    Amendment::Paint& paint = items.emplace_back();
    if (message.has_cost()) paint.cost = message.cost();
    for (int i = 0; i < message.cells_size(); i += 2)
      paint.cells.push_back({message.cells(i), message.cells(i + 1)});
  }
  return items;
}

absl::StatusOr<Amendment> AmendmentFor(const v1::AmendMapRequest& request, const Source& source) {
  SP_RETURN_IF_ERROR(CheckChangeCount("remove", request.remove_size()));
  Amendment amendment;
  for (const auto& message : request.remove()) {
    const absl::StatusOr<EditTarget> target = TargetOf(*source.graph, source.spatial, message);
    if (!target.ok())
      return At(fmt::format("remove[{}]", amendment.remove.size()), target.status());
    amendment.remove.push_back(*target);
  }
  SP_RETURN_IF_ERROR(CheckChangeCount("move_nodes", request.move_nodes_size()));
  for (const v1::AmendMapRequest::Move& move : request.move_nodes()) {
    const absl::StatusOr<EditTarget> target =
        move.has_position() ? NodeTarget(source.spatial, FromMessage(move.node()))
                            : Invalid("position is required");
    if (!target.ok())
      return At(fmt::format("move_nodes[{}]", amendment.move.size()), target.status());
    amendment.move.push_back({*target, FromMessage(move.position()), move.stretch_edges()});
  }
  SP_ASSIGN_OR_RETURN(amendment.paint, PaintFor(request));
  for (const v1::Node& node : request.add_nodes()) amendment.add_nodes.push_back(FromMessage(node));
  for (const v1::Edge& message : request.add_edges()) {
    const absl::StatusOr<EdgeSpec> edge = FromMessage(message);
    if (!edge.ok()) return At(fmt::format("edges[{}]", amendment.add_edges.size()), edge.status());
    amendment.add_edges.push_back(*edge);
  }
  return amendment;
}

}  // namespace

absl::Status Answer(Registry& registry, const v1::EditMapRequest& request,
                    v1::EditMapResponse& reply) {
  const auto edits = [&](const Source& source) { return EditsFor(request, source); };
  SP_ASSIGN_OR_RETURN(const MapWriter::Edited edited,
                      registry.writer().ApplyEdits(request.map(), edits));
  reply.set_revision(edited.revision);
  for (const Edit& edit : edited.dropped_edits) ToMessage(edit, *reply.add_dropped_edits());
  LogChange(request, reply);
  return absl::OkStatus();
}

absl::Status Answer(Registry& registry, const v1::AmendMapRequest& request,
                    v1::AmendMapResponse& reply) {
  const auto amendment = [&](const Source& source) { return AmendmentFor(request, source); };
  SP_ASSIGN_OR_RETURN(const MapWriter::Accepted accepted,
                      registry.writer().Amend(request.map(), amendment, ExpectedRevision(request)));
  SetAccepted(accepted, reply);
  LogChange(request, reply);
  return absl::OkStatus();
}

absl::Status Answer(Registry& registry, const v1::ForkMapRequest& request,
                    v1::ForkMapResponse& reply) {
  ForkTerms terms{"", 0, request.build_table()};
  if (request.has_ttl()) {
    SP_ASSIGN_OR_RETURN(terms.expires_at_ms, ExpiryAfter(request.ttl(), NowMs()));
  }

  SP_ASSIGN_OR_RETURN(const MapStatus status,
                      registry.writer().Fork(request.map(), request.fork(), terms));
  ToMessage(status, /*with_report=*/false, *reply.mutable_map());
  reply.set_revision(reply.map().revision());
  return absl::OkStatus();
}

absl::Status Answer(Registry& registry, const v1::DeleteMapRequest& request,
                    v1::DeleteMapResponse& reply) {
  const bool was_baking = registry.bakes().Cancel(request.map(), MapClock::now(),
                                                  "the map was deleted during the bake");
  const absl::StatusOr<Revision> revision = registry.writer().Delete(request.map());
  reply.set_revision(revision.value_or(0));
  return was_baking && absl::IsNotFound(revision.status()) ? absl::OkStatus() : revision.status();
}

absl::Status CommitUpload(Registry& registry, UploadAssembler& upload,
                          const MapWriter::Sender& sender, v1::UploadMapResponse& reply) {
  Bakes::Reading reading(registry.bakes(), upload.map(), sender);
  SP_ASSIGN_OR_RETURN(auto graph, upload.Finish(std::ref(reading)));
  SP_RETURN_IF_ERROR(reading.status());
  SP_ASSIGN_OR_RETURN(const MapWriter::Accepted accepted,
                      registry.writer().Upload(upload.map(), std::move(graph), sender));
  registry.bakes().Cancel(upload.map(), *sender.finished, "a newer upload has replaced this one");
  SetAccepted(accepted, reply);
  reply.set_superseded(accepted.verdict == MapWriter::Verdict::kSuperseded);
  if (!upload.account().format().empty()) ToMessage(upload.account(), *reply.mutable_account());
  return absl::OkStatus();
}

}  // namespace signpost
