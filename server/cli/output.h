// Replies as text for people, or as JSON for scripts. Users' text is escaped for the terminal.
#pragma once

#include <string>
#include <vector>

#include "signpost/v1/map_service.pb.h"

namespace signpost {

// One line of protobuf's JSON, with the fields named as in the .proto files and zeros included.
void PrintJson(const google::protobuf::Message& message);

// Aligns the columns.
void PrintColumns(const std::vector<std::vector<std::string>>& rows);

std::string FormatNumber(double number);
std::string Describe(const v1::Position& position);
std::string Describe(google::protobuf::Timestamp time);
// Such as `17 "armory" at (64, 0, 96)`.
std::string Describe(const v1::Node& node);
// The name and the tags, if any.
std::string Describe(const v1::Edge& edge);
// Such as "close tag:door".
std::string Describe(const v1::Edit& edit);

std::string_view NameOf(v1::LayerKind kind);
std::string DescribeSize(const v1::Map& map);
std::string DescribeState(const v1::Map& map);
// The layer that answers queries.
std::string_view FastestLayer(const google::protobuf::RepeatedPtrField<v1::Layer>& layers);

void PrintAccount(const v1::Account& account);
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

  void Show(std::string_view label, double fraction) const;

 private:
  bool on_terminal_;
};

}  // namespace signpost
