#include "core/formats/title_row.h"

#include <algorithm>

#include "core/base/text.h"

namespace signpost {
namespace {

bool IsOfKind(const Title& title, Unit::Kind kind) {
  return title.unit && title.unit->kind == kind;
}

bool UnitSuits(const Title& title, Column::Holds holds) {
  if (!title.unit || IsOfKind(title, Unit::Kind::kLength)) return true;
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
std::vector<size_t> Candidates(const Column& column, const std::vector<Title>& titles,
                               const std::vector<std::string_view>& spellings) {
  std::vector<std::string_view> ranks;
  SplitWords(column.titles, "|", ranks);
  for (const std::string_view rank : ranks) {
    std::vector<std::string_view> usual;
    SplitWords(rank, " ", usual);
    std::vector<size_t> places;
    for (const std::string_view title : usual) {
      for (size_t place = 0; place < titles.size(); ++place) {
        // In "From S" or "Bin M", the last word is no unit.
        const bool suits = column.is_number()
                               ? UnitSuits(titles[place], column.holds)
                               : !titles[place].unit || column.holds == Column::Holds::kRemark;
        if (spellings[place] == title && suits) places.push_back(place);
      }
    }
    const auto is_time = [&](size_t place) { return IsOfKind(titles[place], Unit::Kind::kTime); };
    if (!std::ranges::all_of(places, is_time)) std::erase_if(places, is_time);
    if (!places.empty()) return places;
  }
  return {};
}

bool IsUsualTitle(std::string_view folded, std::span<const Column> columns) {
  std::vector<std::string_view> usual;
  return std::ranges::any_of(columns, [&](const Column& column) {
    SplitWords(column.titles, " |", usual);
    return std::ranges::find(usual, folded) != usual.end();
  });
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
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!rules.columns.contains(columns[i].role))
      candidates[i] = Candidates(columns[i], titles, spellings);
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
