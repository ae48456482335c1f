#include "core/map/account.h"

#include <algorithm>

namespace signpost {
namespace {

constexpr size_t kMaxRemarks = 50;
constexpr size_t kMaxAccountedColumns = 500;

}  // namespace

void Account::AddColumn(Column column) {
  if (columns_.size() < kMaxAccountedColumns) columns_.push_back(std::move(column));
}

void Account::Add(std::string remark, std::vector<std::string>& remarks) {
  if (remarks.size() > kMaxRemarks || std::ranges::find(remarks, remark) != remarks.end()) return;
  remarks.push_back(remarks.size() == kMaxRemarks ? "and more" : std::move(remark));
}

}  // namespace signpost
