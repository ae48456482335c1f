#include "server/api/queries/map_reads.h"

#include "core/base/text.h"
#include "server/api/messages/targets.h"

namespace signpost {

absl::Status Answer(const Registry& registry, const v1::ListMapsRequest& request,
                    v1::ListMapsResponse& reply) {
  constexpr int kMaxMapsPerPage = 1'000;
  if (request.page_size() < 0)
    return Invalid("page_size is {}; it must not be negative", request.page_size());
  const size_t size =
      request.page_size() == 0 ? kMaxMapsPerPage : std::min(request.page_size(), kMaxMapsPerPage);
  std::vector<MapStatus> maps = registry.catalog().List(request.page_token(), size + 1);
  if (maps.size() > size) {
    maps.pop_back();
    reply.set_next_page_token(maps.back().name);
  }
  for (const MapStatus& status : maps) ToMessage(status, /*with_report=*/false, *reply.add_maps());
  if (!request.page_token().empty()) return absl::OkStatus();
  for (const Bakes::Entry& entry : registry.bakes().List()) {
    v1::Bake& bake = *reply.add_bakes();
    bake.set_map(entry.map);
    bake.set_fraction(entry.fraction);
  }
  return absl::OkStatus();
}

absl::Status Answer(const Registry& registry, const v1::ListEditsRequest& request,
                    v1::ListEditsResponse& reply) {
  SP_ASSIGN_OR_RETURN(const auto snapshot, registry.catalog().Pin(request.map()));
  reply.set_revision(snapshot->revision);
  for (const Edit& edit : snapshot->edits().List()) ToMessage(edit, *reply.add_edits());
  return absl::OkStatus();
}

absl::Status Answer(const Registry& registry, const v1::ReadPickListRequest& request,
                    v1::ReadPickListResponse& reply) {
  constexpr size_t kMaxPickListBytes = 4 << 20;
  if (!request.text().empty() && !request.file().empty())
    return Invalid("give text or file, not both");
  const std::string& bytes = request.file().empty() ? request.text() : request.file();
  if (bytes.size() > kMaxPickListBytes)
    return OverLimit("the list is larger than the limit of {}", FormatBytes(kMaxPickListBytes));
  SP_ASSIGN_OR_RETURN(const TableRules rules, FromMessage(request.table_rules()));
  Account account;
  const auto memory = registry.Reserve();
  SP_ASSIGN_OR_RETURN(const PickList list, ReadPickList({"list", bytes}, rules, *memory, account));
  ToMessage(list, *reply.mutable_picks());
  ToMessage(account, *reply.mutable_account());
  return absl::OkStatus();
}

}  // namespace signpost
