// Replies as text for people, or as JSON for scripts. Users' text is escaped for the terminal.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "core/map/types.h"
#include "signpost/v1/map_service.pb.h"
#include "signpost/v1/path_service.pb.h"

namespace signpost {

// Prints one line of protobuf's JSON, with the fields named as in the .proto files and zeros
// included.
void PrintJson(const google::protobuf::Message& message);

// Prints the rows with their columns aligned. A column that is empty in every row is left out.
void PrintColumns(const std::vector<std::vector<std::string>>& rows);

std::string FormatNumber(double number);
std::string Describe(const v1::Position& position);
std::string Describe(const Position& position);
std::string Describe(google::protobuf::Timestamp time);
// Returns text such as "unknown start".
std::string Describe(v1::Outcome outcome);
// Returns text such as `17 "armory" at (64, 0, 96)`.
std::string Describe(const v1::Node& node);
// Returns the edge's name and tags, or an empty string if it has neither.
std::string Describe(const v1::Edge& edge);
// Returns text such as "close tag:door".
std::string Describe(const v1::Area& area);
std::string Describe(const v1::Edit& edit);

std::string_view NameOf(v1::LayerKind kind);
std::string DescribeSize(const v1::Map& map);
std::string DescribeState(const v1::Map& map);
// Returns the name of the layer that answers queries.
std::string_view FastestLayer(const google::protobuf::RepeatedPtrField<v1::Layer>& layers);

void PrintAccount(const v1::Account& account, std::FILE* out = stdout);
// Returns whether the report shows that some open nodes cannot reach each other.
bool HasFindings(const v1::Report& report);
void PrintReport(const v1::Report& report);
void PrintMap(const v1::Map& map);

// One line on standard error that is redrawn in place. It draws nothing unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  bool is_shown() const { return on_terminal_; }
  void Show(std::string_view label, double fraction) const;
  // For work whose end is not known.
  void ShowText(std::string_view text) const;

 private:
  bool on_terminal_;
};

}  // namespace signpost
