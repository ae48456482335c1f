// MapService on a real server.

#include <cmath>
#include <csignal>
#include <thread>

#include "tests/support/matchers.h"
#include "tests/support/server/test_server.h"

namespace signpost::testing {
namespace {

v1::UploadMapRequest Nodes(std::initializer_list<int64_t> ids) {
  v1::UploadMapRequest message;
  for (const int64_t id : ids) message.mutable_chunk()->add_nodes()->set_id(id);
  return message;
}

v1::UploadMapRequest Link(int64_t source, int64_t target, double cost) {
  v1::UploadMapRequest message;
  v1::Edge& edge = *message.mutable_chunk()->add_edges();
  edge.set_source(source);
  edge.set_target(target);
  edge.set_cost(cost);
  return message;
}

class Maps : public ::testing::Test {
 protected:
  // The route from 1 to 2 costs `cost`.
  v1::UploadMapResponse Upload(double cost) {
    return Must(server_.Upload({Header("m"), Nodes({1, 2}), Link(1, 2, cost)}));
  }
  double Cost() {
    server_.WaitUntilCompiled("m");
    return Must(server_.Path("m", Id(1), Id(2))).cost();
  }
  void AwaitCancelledUploads(int count) {
    ASSERT_TRUE(Eventually([&] {
      return server_.Metric(
                 R"(signpost_requests_total{map="m",method="UploadMap",code="CANCELLED"})") +
                 server_.Metric(
                     R"(signpost_requests_total{map="",method="UploadMap",code="CANCELLED"})") ==
             count;
    }));
  }

  TestServer server_;
};

TEST_F(Maps, TheHashIgnoresChunkingAndFormat) {
  const v1::UploadMapResponse first = Upload(5);
  server_.WaitUntilCompiled("m");
  EXPECT_FALSE(first.unchanged());
  EXPECT_TRUE(
      Must(server_.Upload({Header("m"), Link(2, 1, 5), Nodes({2}), Nodes({1})})).unchanged());
  const v1::UploadMapResponse file = Must(
      server_.Upload({Header("m"), FilePart("m.json", R"({"nodes": [{"id": 1}, {"id": 2}], "edg)"),
                      FilePart("", R"(es": [{"source": 1, "target": 2, "cost": 5}]})")}));
  EXPECT_TRUE(file.unchanged());
  EXPECT_EQ(file.map().hash(), first.hash());
  EXPECT_EQ(file.revision(), 1);
  EXPECT_EQ(server_.Metric("signpost_compiles_total"), 1);
}

TEST_F(Maps, AGridInChunksEqualsTheSameGridAsAFile) {
  v1::UploadMapRequest header = Header("m");
  header.mutable_header()->mutable_grid_rules()->set_neighbors(4);
  v1::UploadMapRequest top;
  top.mutable_chunk()->mutable_grid()->add_rows(".~");
  (*top.mutable_chunk()->mutable_grid()->mutable_rules()->mutable_terrain_costs())["~"] = 3;
  v1::UploadMapRequest bottom;
  bottom.mutable_chunk()->mutable_grid()->add_rows("#.");
  EXPECT_EQ(Must(server_.Upload({header, top, bottom})).hash(),
            HashOf(*GraphFrom("neighbors 4\nlegend ~=3\nmap\n.~\n#.")));
}

TEST_F(Maps, ABadUploadIsRefusedByNameAndTheOldRevisionServesOn) {
  Upload(5);
  const std::vector<std::pair<std::vector<v1::UploadMapRequest>, std::string>> uploads = {
      {{Header("m"), Nodes({1, 2}), Link(1, 2, -1)}, "edges[0] (1 to 2): cost is -1"},
      {{Header("m"), Nodes({1, 2}), Link(1, 2, 1), Link(2, 1, NAN)},
       "edges[1] (2 to 1): cost is nan"},
      {{Header("m"), Nodes({1, 2}), Link(1, 3, 1)}, "edges[0]: target 3 is not a node"},
      {{Header("m"), Nodes({1, 2}), Nodes({1})}, "nodes[2]: id 1 is already used by nodes[0]"},
      {{Header("m")}, "the map has no nodes"},
      {{Nodes({1})}, "header"},
      {{Header("m"), Header("m")}, "one header"},
      {{Header("m"), Nodes({1}), FilePart("a", "..")}, "not both"},
      {{Header("a/b"), Nodes({1})}, "map is \"a/b\""},
      {{}, "no messages"}};
  for (const auto& [messages, cause] : uploads)
    EXPECT_THAT(server_.Upload(messages).status(), IsInvalid(cause));
  EXPECT_EQ(Cost(), 5);
  EXPECT_EQ(Must(server_.GetMap("m")).revision(), 1);
}

// What has arrived is a valid map each time, so only noticing the cut keeps it out.
TEST_F(Maps, AnUploadCutOffHalfwayChangesNothing) {
  Upload(5);
  MapStub stub(server_.channel());
  for (int round = 1; round <= 20; ++round) {
    grpc::ClientContext context;
    v1::UploadMapResponse reply;
    const auto stream = stub.UploadMap(&context, &reply);
    for (const auto& message : {Header("m"), Nodes({1, 2}), Link(1, 2, 9)}) stream->Write(message);
    if (round % 2 == 0) Must(server_.GetMap("m"));
    context.TryCancel();
    EXPECT_EQ(stream->Finish().error_code(), grpc::CANCELLED);
    AwaitCancelledUploads(round);
  }
  EXPECT_EQ(Cost(), 5);
}

TEST_F(Maps, AnUploaderThatDiesChangesNothing) {
  Upload(5);
  const std::string script = R"(
import grpc, signal, sys
from signpost.v1 import map_service_pb2 as m, map_service_pb2_grpc as g
def messages():
    yield m.UploadMapRequest(header=m.UploadHeader(map="m"))
    yield m.UploadMapRequest(file=m.FileChunk(data=b"...\n"))
    print("sent", flush=True)
    signal.pause()
g.MapServiceStub(grpc.insecure_channel(sys.argv[1])).UploadMap(messages()))";
  Process uploader({SIGNPOST_PYTHON, "-c", script, server_.address()},
                   {"PYTHONPATH=" SIGNPOST_PYTHON_STUBS});
  ASSERT_TRUE(Eventually([&] {
    return uploader.out() == "sent\n" && server_.Metric("signpost_calls_in_flight") == 1;
  }));
  uploader.Signal(SIGKILL);
  EXPECT_EQ(uploader.Wait(), 128 + SIGKILL);
  AwaitCancelledUploads(1);
  EXPECT_EQ(Cost(), 5);
}

TEST_F(Maps, AMessageThatDoesNotParseIsNotTakenForTheEndOfTheStream) {
  Upload(5);
  v1::UploadMapRequest garbled = Nodes({3});
  garbled.mutable_chunk()->mutable_nodes(0)->set_name("\xff");
  EXPECT_THAT(server_.Upload({Header("m"), Nodes({1, 2}), garbled}).status(),
              IsInvalid("message 3 of the upload"));
  EXPECT_EQ(Cost(), 5);
}

TEST_F(Maps, A100MegabyteGraphUploadsWithADefaultClient) {
  std::vector<v1::UploadMapRequest> messages = {Header("m")};
  size_t bytes = 0;
  int64_t last = 0;
  for (; bytes < 100'000'000; bytes += messages.back().ByteSizeLong()) {
    v1::Graph& chunk = *messages.emplace_back().mutable_chunk();
    for (int i = 0; i < 2'000; ++i) {
      v1::Node& node = *chunk.add_nodes();
      node.set_id(++last);
      node.set_name(fmt::format("{:0>250}", last));
      v1::Edge& edge = *chunk.add_edges();
      edge.set_source(last / 2 + last % 2);
      edge.set_target(last);
      edge.set_name(node.name());
      for (const char tag : {'a', 'b', 'c', 'd'}) edge.add_tags(std::string(250, tag));
    }
  }
  EXPECT_EQ(Must(server_.Upload(messages)).map().node_count(), last);
  ASSERT_TRUE(Eventually([&] { return Must(server_.GetMap("m")).revision() == 1; }));
  EXPECT_EQ(Must(server_.Path("m", Id(1), Id(32'768))).cost(), 15);
}

TEST_F(Maps, ListsInPagesAndDeletes) {
  for (const char* name : {"c", "a", "b"}) server_.Serve(name, "..\n");
  v1::ListMapsRequest request;
  request.set_page_size(2);
  const v1::ListMapsResponse first = Must(server_.Call(&MapStub::ListMaps, request));
  ASSERT_EQ(first.maps_size(), 2);
  EXPECT_EQ(first.maps(1).name(), "b");
  request.set_page_token(first.next_page_token());
  const v1::ListMapsResponse second = Must(server_.Call(&MapStub::ListMaps, request));
  ASSERT_EQ(second.maps_size(), 1);
  EXPECT_EQ(second.next_page_token(), "");
  Must(server_.Delete("a"));
  EXPECT_EQ(server_.Delete("a").code(), Code::kNotFound);
  EXPECT_EQ(server_.Hop("a", Id(0), Id(1)).status().code(), Code::kNotFound);
}

TEST_F(Maps, AWatcherFollowsRevisionsUntilTheDelete) {
  Upload(1);
  grpc::ClientContext context;
  MapStub stub(server_.channel());
  v1::WatchMapRequest request;
  request.set_map("m");
  const auto stream = stub.WatchMap(&context, request);
  v1::WatchMapResponse change;
  for (int64_t revision = 1; revision <= 5; ++revision) {
    Upload(static_cast<double>(revision));
    while (change.revision() < revision || change.map().compiling())
      ASSERT_TRUE(stream->Read(&change));
    EXPECT_EQ(change.revision(), revision);
    EXPECT_EQ(change.map().state(), v1::MAP_STATE_READY);
  }
  Must(server_.Delete("m"));
  while (stream->Read(&change)) {
  }
  EXPECT_EQ(stream->Finish().error_code(), grpc::NOT_FOUND);
}

TEST_F(Maps, QueriesNeverFailOrGoBackWhileRevisionsSwap) {
  Upload(1);
  Cost();
  std::vector<std::jthread> readers(2);
  for (std::jthread& reader : readers) {
    reader = std::jthread([this](const std::stop_token& stop) {
      for (int64_t last = 0; !stop.stop_requested();
           std::this_thread::sleep_for(std::chrono::microseconds(300))) {
        const absl::StatusOr<v1::NextHopResponse> hop = server_.Hop("m", Id(1), Id(2));
        ASSERT_TRUE(hop.ok()) << hop.status();
        ASSERT_EQ(hop->remaining_cost(), hop->revision());
        ASSERT_GE(hop->revision(), std::exchange(last, hop->revision()));
      }
    });
  }
  for (int revision = 2; revision <= 200; ++revision) {
    ASSERT_EQ(Upload(revision).revision(), revision);
    ASSERT_TRUE(Eventually([&] { return Must(server_.GetMap("m")).revision() == revision; }));
  }
}

TEST_F(Maps, AnAcknowledgedUploadSurvivesKill9) {
  for (int revision = 1; revision <= 5; ++revision) {
    Upload(revision * 10);
    server_.Stop(SIGKILL);
    server_.Start();
    const v1::FullPathResponse path = Must(server_.Path("m", Id(1), Id(2)));
    EXPECT_EQ(path.cost(), revision * 10);
    EXPECT_EQ(path.revision(), revision);
  }
  server_.WaitUntilCompiled("m");
  server_.Stop(SIGKILL);
  server_.Start();
  EXPECT_EQ(server_.Metric("signpost_compiles_total"), 0);
  EXPECT_EQ(server_.Metric("signpost_cache_loads_total"), 1);
  EXPECT_EQ(Must(server_.GetMap("m")).layers(2).state(), v1::LAYER_STATE_READY);
}

}  // namespace
}  // namespace signpost::testing
