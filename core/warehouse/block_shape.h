// Where the aisles, bays and cross-aisles of one block lie.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/warehouse/ground_box.h"
#include "core/warehouse/warehouse.h"

namespace signpost {

// To a millionth, so that 3 bays of 1.2 are 3.6.
inline double RoundLength(double length) { return std::round(length * 1e6) / 1e6; }

// The geometry of a block, before any node is made. A depth is measured from the front cross-aisle
// along the aisles. Aisles, bays and rows are given by their index. A plain value.
struct BlockShape {
  // A line across the block: a stop or a junction in each aisle that reaches it.
  struct Row {
    bool is_cross_aisle() const { return bays == 0; }

    double depth = 0;
    std::string name;
    size_t first_bay = 0;
    size_t bays = 0;
    double front = 0;  // The depths between which a stop's racks stand.
    double back = 0;
  };
  struct Aisle {
    Warehouse::Flow flow;
    Note note;
    bool open_short_ends;
    size_t first_bay;
    size_t last_bay;
    bool has_own_bays = false;  // Whether the layout gives them.
  };
  // Neighbouring aisles of one length.
  struct Group {
    size_t first_aisle;
    size_t last_aisle;
  };
  // The depths between which racks stand without a cross-aisle.
  struct Section {
    double front;
    double back;
  };

  // `block` must outlive the shape. With `qualify`, the names of its places start with its own.
  static absl::StatusOr<BlockShape> Of(const Warehouse::Block& block, bool qualify, double height);

  Position PointAt(double across, double depth) const;
  double Across(size_t aisle) const { return static_cast<double>(aisle) * block->aisle_pitch; }
  double CrossAisleWidth() const;
  // The room between the aisle's racks.
  double WidthBetweenRacks(size_t aisle) const;
  // "A", or "north A" where another block has an aisle A.
  std::string LabelOf(size_t aisle) const { return prefix + block->aisles[aisle]; }

  // The rows of the aisle's first and last stops.
  size_t FirstStop(size_t aisle) const { return row_of_bay[aisles[aisle].first_bay]; }
  size_t LastStop(size_t aisle) const { return row_of_bay[aisles[aisle].last_bay]; }
  // The aisle and the row of the stop that would be nearest, if all aisles had all bays.
  std::pair<size_t, size_t> NearestStop(const Position& position) const;

  std::vector<Group> Groups() const;
  std::vector<Section> SectionsOf(size_t aisle) const;
  // What the group's racks and the aisles between them cover.
  GroundBox GroundOf(const Group& group, const Section& section) const;

  const Warehouse::Block* block = nullptr;
  double height = 0;
  std::string prefix;
  std::map<std::string, size_t> aisle_by_key;  // By LabelKey(), as are the bays.
  std::map<std::string, size_t> bay_by_key;
  std::vector<Aisle> aisles;
  std::vector<Row> rows;
  std::vector<size_t> row_of_bay;
  GroundBox ground;  // What the block would cover, if all aisles had all bays.
};

}  // namespace signpost
