#include "server/api/call_table.h"

#include <gmock/gmock.h>
#include <google/protobuf/descriptor.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

namespace signpost::testing {
namespace {

using google::protobuf::MethodDescriptor;

// Every RPC of every .proto in the source tree.
std::vector<const MethodDescriptor*> DeclaredRpcs() {
  std::vector<const MethodDescriptor*> rpcs;
  for (const auto& entry :
       std::filesystem::directory_iterator(SIGNPOST_SOURCE_DIR "/proto/signpost/v1")) {
    const auto* file = google::protobuf::DescriptorPool::generated_pool()->FindFileByName(
        "signpost/v1/" + entry.path().filename().string());
    EXPECT_NE(file, nullptr) << "no row uses " << entry.path();
    for (int service = 0; file != nullptr && service < file->service_count(); ++service) {
      for (int rpc = 0; rpc < file->service(service)->method_count(); ++rpc)
        rpcs.push_back(file->service(service)->method(rpc));
    }
  }
  return rpcs;
}

TEST(CallTable, HasOneRowForEachRpcWithItsTypes) {
  std::vector<std::string> declared;
  for (const MethodDescriptor* rpc : DeclaredRpcs()) {
    declared.push_back(
        fmt::format("/{}/{} {}{} {}{}", rpc->service()->full_name(), rpc->name(),
                    rpc->client_streaming() ? "stream " : "", rpc->input_type()->full_name(),
                    rpc->server_streaming() ? "stream " : "", rpc->output_type()->full_name()));
  }
  std::vector<std::string> rows;
  for (const Method& method : AllMethods()) {
    const bool reads =
        method.kind == Method::Kind::kUpload || method.kind == Method::Kind::kBatches;
    const bool writes = !method.is_unary() && method.kind != Method::Kind::kUpload;
    rows.push_back(fmt::format("{} {}{} {}{}", method.path, reads ? "stream " : "",
                               method.request_prototype.GetTypeName(), writes ? "stream " : "",
                               method.reply_prototype.GetTypeName()));
  }
  EXPECT_THAT(rows, ::testing::UnorderedElementsAreArray(declared));
}

TEST(CallTable, OnlyAnAdminMayChangeAMap) {
  for (const Method& method : AllMethods()) {
    const bool changes =
        method.kind == Method::Kind::kChange || method.kind == Method::Kind::kUpload;
    EXPECT_EQ(method.right, changes ? Right::kAdmin : Right::kQuery) << method.name;
  }
}

TEST(CallTable, CountsEachCallUnderItsOwnName) {
  const std::vector<std::string> labels = MethodLabels();
  EXPECT_EQ(labels[Method::kRefusedLabel], "refused");
  for (const Method& method : AllMethods()) {
    if (method.name == "WatchMap" || method.name == "StreamBatches") {
      EXPECT_THAT(labels, ::testing::Not(::testing::Contains(method.name)));
    } else {
      EXPECT_EQ(labels[method.label], method.name);
    }
  }
}

}  // namespace
}  // namespace signpost::testing
