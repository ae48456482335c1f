// The one table of the server's calls. gRPC and HTTP serve exactly its rows, each under the right
// that the row names, and the metrics take their `method` labels from it.
//
// To add a unary RPC, declare it in its .proto, write its Answer() in queries/ or changes/, declare
// that in queries.h, map_reads.h or map_changes.h, and add one row in call_table.cc. A query also
// needs an EstimateWork().
#pragma once

#include <google/protobuf/message.h>

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "server/access/tokens.h"
#include "server/api/queries/query.h"
#include "server/api/queries/work_estimates.h"
#include "server/maps/registry.h"

namespace signpost {

using ProtoMessage = google::protobuf::Message;

// Where a call's answer goes: into a message of the method's reply type, or for a kChunkedQuery
// into a source of such messages.
using ReplyPointer = std::variant<ProtoMessage*, Chunks*>;

// The fields that say which map a request is about. Those that its type lacks are empty or zero.
struct MapFields {
  const std::string& map;
  const std::string& profile;
  Revision min_revision;
  const google::protobuf::RepeatedPtrField<std::string>& profiles;  // Of single items.
};

// How a method's calls differ from the usual ones of their kind.
struct MethodOptions {
  // kUrgent is for calls that keep agents moving. They go on when the budget has no room for
  // others.
  Need need = Need::kEssential;
  // For a query: it needs no index, so it is also answered during a map's first compile.
  bool answers_uncompiled = false;
  // For a change: it builds a whole graph, so the map's other changes do not queue behind it.
  bool has_own_queue = false;
  // For a change: it first waits until this server serves what a shared store holds.
  bool catches_up = true;
};

// One row of the table: an RPC of PathService or MapService. Immutable.
struct Method {
  // The kind says which threads work on a call, and which of the functions below it has. The unary
  // kinds come first.
  enum class Kind : uint8_t {
    kQuery,         // Reads one snapshot: on the caller's thread if it is quick, or else in a lane.
    kRead,          // Takes some milliseconds at the most, in the small lane.
    kReport,        // Shows a map once its report has been made.
    kChange,        // Writes to the store, in the map's queue of changes.
    kChunkedQuery,  // A query whose answer is a stream.
    kUpload,        // A stream of the parts of a map.
    kWatch,         // A stream of reports.
    kBatches,       // A stream of quick queries.
  };

  bool is_query() const { return kind == Kind::kQuery || kind == Kind::kChunkedQuery; }
  bool is_unary() const { return kind <= Kind::kChange; }

  std::string name;     // Such as "NextHop".
  std::string service;  // Such as "signpost.v1.PathService".
  std::string path;     // Such as "/signpost.v1.PathService/NextHop", for both transports.
  Right right;
  Kind kind;
  MethodOptions options;
  const ProtoMessage& request_prototype;
  const ProtoMessage& reply_prototype;
  MapFields (*map_fields)(const ProtoMessage& request);
  size_t label = kRefusedLabel;  // The method's place in MethodLabels().

  // The functions below are the method's logic. Messages that are passed to them must have the
  // types of the two prototypes.
  //
  // estimate_work and answer are set for kQuery and kChunkedQuery. queries/queries.h describes
  // them.
  WorkEstimate (*estimate_work)(const Index&, const ProtoMessage& request) = nullptr;
  absl::Status (*answer)(const Query&, const ProtoMessage& request, ReplyPointer) = nullptr;
  // Set for kRead and kChange. It answers the whole call, and may block.
  absl::Status (*run)(Registry&, const ProtoMessage& request, ProtoMessage& reply) = nullptr;
  // Set for kReport and kWatch. It fills in the reply from the map's status.
  void (*report)(const MapStatus&, ProtoMessage& reply) = nullptr;

  // The label of any call that is turned away before it has been read.
  static constexpr size_t kRefusedLabel = 0;
};

std::span<const Method> AllMethods();

// Returns the method with this name, which must exist. The search is linear, so keep the result
// where speed matters.
const Method& MethodNamed(std::string_view name);

// The values of the metrics' `method` label, for the constructor of Metrics.
std::vector<std::string> MethodLabels();

}  // namespace signpost
