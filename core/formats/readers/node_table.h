// The nodes of a network, from its table of nodes or else from its edges.
#pragma once

#include "core/formats/readers/network_tables.h"
#include "core/map/map_draft.h"

namespace signpost {

// How the tables name their nodes.
class NodeKeys {
 public:
  static absl::StatusOr<NodeKeys> Of(const NetworkTables& network, Account& account);

  // Returns the id or the name in the row's cell for `role`. Rejects the row if the cell is empty,
  // or was rounded by a spreadsheet.
  std::string_view Read(Table::Row& row, std::string_view role) const;

 private:
  bool drops_zero_fraction_ = false;
};

// What ReadNodes() has learnt that the reader of edges needs.
struct NodesRead {
  bool has_positions = false;
  std::optional<Unit> unit;  // The unit of lengths between the nodes, if it is known.
};

// Settles the roles of the table of nodes, if there is one.
absl::Status UseNodeColumns(NetworkTables& network, const TableRules& rules);

// Adds the nodes to `draft`. `width_unit` is for widths, if the positions have no unit of their
// own.
absl::StatusOr<NodesRead> ReadNodes(const NetworkTables& network, const NodeKeys& keys,
                                    const TableRules& rules, const Unit& width_unit,
                                    MapDraft& draft);

}  // namespace signpost
