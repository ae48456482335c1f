#include "core/formats/sheets/title_row.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

bool IsOfKind(const Title& title, Unit::Kind kind) {
  return title.unit && title.unit->kind == kind;
}

bool UnitSuits(const Title& title, Column::Holds holds) {
  if (!title.unit || holds == Column::Holds::kRemark) return true;
  if (holds == Column::Holds::kText) return false;  // In "From S" or "Bin M", that is no unit.
  if (IsOfKind(title, Unit::Kind::kLength)) return true;
  if (holds == Column::Holds::kLength) return IsOfKind(title, Unit::Kind::kDegrees);
  return holds != Column::Holds::kCost || IsOfKind(title, Unit::Kind::kTime);
}

std::vector<size_t> PlaceTitled(std::string_view given, std::span<const std::string_view> cells,
                                const std::vector<Title>& titles) {
  if (given.empty()) return {};
  if (const auto exact = std::ranges::find(cells, given); exact != cells.end())
    return {static_cast<size_t>(exact - cells.begin())};
  const Title wanted(given);
  std::vector<size_t> places;
  for (size_t place = 0; place < titles.size() && !wanted.folded.empty(); ++place) {
    if (titles[place].folded == wanted.folded &&
        (!wanted.unit || titles[place].unit == wanted.unit))
      places.push_back(place);
  }
  return places;
}

// `spellings` has, for each place, the text to look for; empty for one that is taken.
std::vector<std::vector<size_t>> CandidatesByRank(const Column& column,
                                                  const std::vector<Title>& titles,
                                                  const std::vector<std::string_view>& spellings) {
  std::vector<std::vector<size_t>> by_rank;
  for (const std::string_view rank : SplitWords(column.titles, "|")) {
    std::vector<size_t>& places = by_rank.emplace_back();
    for (const std::string_view title : SplitWords(rank, " ")) {
      for (size_t place = 0; place < titles.size(); ++place) {
        if (spellings[place] == title && UnitSuits(titles[place], column.holds))
          places.push_back(place);
      }
    }
    const auto is_time = [&](size_t place) { return IsOfKind(titles[place], Unit::Kind::kTime); };
    if (!std::ranges::all_of(places, is_time)) std::erase_if(places, is_time);
  }
  return by_rank;
}

bool IsUsualTitle(std::string_view folded, std::span<const Column> columns) {
  return std::ranges::any_of(columns,
                             [&](const Column& column) { return IsWordOf(folded, column.titles); });
}

}  // namespace

TitleRow::TitleRow(std::span<const std::string_view> cells, std::span<const Column> columns,
                   const TableRules& rules)
    : titles(cells.begin(), cells.end()), candidates(columns.size()) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (const auto given = rules.columns.find(columns[i].role); given != rules.columns.end())
      candidates[i] = PlaceTitled(given->second, cells, titles);
  }
  std::vector<std::string_view> spellings(titles.size());
  for (size_t place = 0; place < titles.size(); ++place) {
    const Title& title = titles[place];
    if (IsKnown(place)) continue;
    const bool is_whole = title.core == title.folded || IsUsualTitle(title.folded, columns);
    spellings[place] = is_whole ? title.folded : title.core;
  }
  std::vector<std::vector<std::vector<size_t>>> by_rank(columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    if (rules.columns.contains(columns[i].role)) continue;
    by_rank[i] = CandidatesByRank(columns[i], titles, spellings);
    const auto best = std::ranges::find_if_not(by_rank[i], &std::vector<size_t>::empty);
    if (best != by_rank[i].end()) candidates[i] = *best;
    if (i == 0 || !columns[i - 1].pairs_with_next) continue;
    for (size_t rank = 0; rank < std::min(by_rank[i - 1].size(), by_rank[i].size()); ++rank) {
      if (by_rank[i - 1][rank].empty() || by_rank[i][rank].empty()) continue;
      candidates[i - 1] = by_rank[i - 1][rank];
      candidates[i] = by_rank[i][rank];
      break;
    }
  }
}

size_t TitleRow::role_count() const {
  return std::ranges::count_if(candidates, [](const auto& places) { return !places.empty(); });
}

bool TitleRow::IsKnown(size_t place) const {
  return std::ranges::any_of(candidates,
                             [&](const auto& places) { return std::ranges::count(places, place); });
}

}  // namespace signpost
