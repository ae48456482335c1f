// The nodes of a network, from its table of nodes or else from its edges.
#pragma once

#include "core/formats/readers/network_tables.h"
#include "core/map/map_draft.h"

namespace signpost {

// How the tables name their nodes.
class NodeKeys {
 public:
  static absl::StatusOr<NodeKeys> Of(const NetworkTables& network, Account& account);

  // Rejects the row if the cell names no node.
  std::string_view Read(Table::Row& row, std::string_view role) const;

 private:
  bool drops_zero_fraction_ = false;
};

struct NodesRead {
  bool has_positions = false;
  std::optional<Unit> unit;  // Of the lengths between them, if it is known.
};

// Settles the roles of the table of nodes, if there is one.
absl::Status UseNodeColumns(NetworkTables& network, const TableRules& rules);

// `width_unit` is for widths, if the positions have no unit of their own.
absl::StatusOr<NodesRead> ReadNodes(const NetworkTables& network, const NodeKeys& keys,
                                    const TableRules& rules, const Unit& width_unit,
                                    MapDraft& draft);

}  // namespace signpost
