// Builds the rows of the first-move table on several threads.
#pragma once

#include <vector>

#include "core/index/first_move_table.h"
#include "core/index/sweep_plan.h"

namespace signpost {

// Estimates and builds the first-move table. The result does not depend on the number of threads.
// Every node must have a label, and the labels must outlive the builder.
template <class Word>
class TableBuilder {
 public:
  struct Estimate {
    size_t bytes;
    double work;  // In vector steps.
  };

  TableBuilder(const Labels<Word>& labels, SweepPlan<Word> plan);

  // Extrapolates from a sample of rows.
  Estimate Sample() const;

  // `progress` and `may_grow` are called on this thread only. The build fails with
  // RESOURCE_EXHAUSTED if may_grow(the table's bytes so far) returns false.
  absl::StatusOr<FirstMoveTable::Rows> Build(unsigned threads, const Progress& progress,
                                             const std::function<bool(size_t)>& may_grow) const;

 private:
  // Starts that share a sweep: a range of starts_.
  struct Group {
    uint32_t first;
    uint32_t count;
    bool many_arcs;
  };
  class Worker;

  FirstMoveTable::Rows EmptyRows() const;

  const Labels<Word>& labels_;
  SweepPlan<Word> plan_;
  std::vector<NodeIndex> starts_;
  std::vector<Group> groups_;
};

}  // namespace signpost
