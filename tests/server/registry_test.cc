#include "tests/server/registry_fixture.h"

namespace signpost::testing {
namespace {

TEST_F(RegistryTest, AnEditThatPassesAnUploadDoesNotPassForIt) {
  Serve(1);
  UploadAndHold(2, LayerKind::kHierarchy);
  const Revision edited = Must(registry_->writer().ApplyEdits(
                                   "m", {{{{EditTarget::Kind::kNodeName, 0, 0, "C"}, true}}}))
                              .revision;
  EXPECT_EQ(edited, 3);
  EXPECT_EQ(Upload(2).revision, 2);
  EXPECT_TRUE(Must(registry_->catalog().Pin("m"))->Includes(3));
  EXPECT_FALSE(Must(registry_->catalog().Pin("m"))->Includes(2));
  gate_.Release();
  EXPECT_TRUE(Settled().serving->Includes(2));
}

TEST_F(RegistryTest, IsUnavailableDuringTheFirstCompile) {
  EXPECT_THAT(registry_->catalog().Pin("m").status(), IsError(Code::kNotFound, "no map \"m\""));
  UploadAndHold(1, LayerKind::kHierarchy);
  EXPECT_EQ(registry_->catalog().Pin("m").status().code(), Code::kUnavailable);
  EXPECT_EQ(Must(registry_->catalog().Get("m")).progress.layer, LayerKind::kHierarchy);
  gate_.Release();
  EXPECT_EQ(Settled().state(), MapState::kReady);
}

TEST_F(RegistryTest, ServesFromLabelsWhileTheTableIsBuilt) {
  UploadAndHold(1, LayerKind::kTable);
  EXPECT_EQ(Must(registry_->catalog().Get("m")).state(), MapState::kUpdating);
  EXPECT_EQ(Cost(), 1);
  Upload(2, "other");
  EXPECT_TRUE(Settled("other").serving->indexes[0].has_table()) << "another map must not wait";
  gate_.Release();
  EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  EXPECT_EQ(Settled().serving->revision, 1);
}

TEST_F(RegistryTest, CompilesNothingForAnUnchangedUpload) {
  Serve(1);
  EXPECT_EQ(Upload(1).verdict, MapWriter::Verdict::kUnchanged);
  EXPECT_EQ(Settled().serving->revision, 1);
  EXPECT_EQ(gate_.indexes, 1);
}

TEST_F(RegistryTest, KeepsTheLaterOfASlowAndAQuickUpload) {
  Serve(1);
  UploadAndHold(2, LayerKind::kHierarchy);
  Upload(3);
  Upload(4);
  EXPECT_EQ(Cost(), 1);
  gate_.Release();
  EXPECT_EQ(Settled().serving->revision, 4);
  EXPECT_EQ(Cost(), 4);
  EXPECT_EQ(gate_.cancelled, 1);
  EXPECT_EQ(gate_.indexes, 2) << "the upload in between is never compiled";
}

TEST_F(RegistryTest, AnUploadThatWasSlowToReadDoesNotReplaceALaterOne) {
  const MapWriter::Sender earlier;
  Serve(1);
  EXPECT_EQ(Must(registry_->writer().Upload("m", GraphFrom(MapText(2)), earlier)).verdict,
            MapWriter::Verdict::kSuperseded);
  const MapWriter::Sender gone{.gave_up = [] { return true; }};
  EXPECT_EQ(registry_->writer().Upload("m", GraphFrom(MapText(3)), gone).status().code(),
            Code::kCancelled);
  EXPECT_EQ(Settled().newest.revision, 1);
}

TEST_F(RegistryTest, EndsOnAAfterABA) {
  Serve(1);
  UploadAndHold(2, LayerKind::kLabels);
  EXPECT_EQ(Upload(1).verdict, MapWriter::Verdict::kStored);
  gate_.Release();
  EXPECT_EQ(Settled().serving->revision, 3);
  EXPECT_EQ(Cost(), 1);
}

TEST_F(RegistryTest, KeepsTheOldRevisionWhenACompileFailsEvenAcrossARestart) {
  Serve(1);
  gate_.fail = true;
  EXPECT_THAT(Serve(2).error, HasSubstr("out of memory"));
  EXPECT_EQ(Cost(), 1);
  Restart();
  EXPECT_EQ(Settled().state(), MapState::kFailed);
  EXPECT_EQ(Cost(), 1);
  gate_.fail = false;
  EXPECT_EQ(Serve(2).state(), MapState::kReady) << "the same upload retries";
  EXPECT_EQ(Cost(), 2);
}

TEST_F(RegistryTest, DeleteCancelsTheCompileAndRevisionsGoOnRising) {
  Serve(1);
  UploadAndHold(2, LayerKind::kHierarchy);
  const auto pinned = Must(registry_->catalog().Pin("m"));
  EXPECT_EQ(Must(registry_->writer().Delete("m")), 2);
  gate_.Release();
  Restart();
  EXPECT_EQ(registry_->catalog().Get("m").status().code(), Code::kNotFound);
  EXPECT_EQ(CostOn(*pinned), 1);
  EXPECT_EQ(Serve(1).serving->revision, 3);
}

TEST_F(RegistryTest, ARestartLoadsTheCacheAndRebuildsWhatIsDamaged) {
  Serve(1);
  Restart();
  EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  EXPECT_EQ(gate_.indexes + gate_.tables, 2);
  for (const std::string suffix : {".table", ".index"}) {
    const std::string whole = ReadFile(CachePath(1, suffix));
    WriteFile(CachePath(1, suffix), whole.substr(0, whole.size() - 1));
    Restart();
    EXPECT_EQ(Settled().serving->revision, 1);
    EXPECT_EQ(gate_.indexes, suffix == ".table" ? 1 : 2);
    EXPECT_EQ(ReadFile(CachePath(1, suffix)), whole);
  }
}

TEST_F(RegistryTest, StopsRetryingACompileThatKillsTheProcess) {
  UploadAndHold(1, LayerKind::kHierarchy);
  EXPECT_EQ(ReadFile(CachePath(1, ".index.attempts")), ".") << "what a death would leave";
  gate_.Release();
  Settled();
  registry_.reset();
  std::filesystem::remove(CachePath(1, ".index"));
  WriteFile(CachePath(1, ".index.attempts"), "...");
  Restart();
  EXPECT_THAT(Settled().error, HasSubstr("died 3 times"));
  EXPECT_EQ(Cost(), 1) << "it serves by live search";
  EXPECT_TRUE(Serve(1).serving->indexes[0].has_table());
}

TEST_F(RegistryTest, FreesTheMemoryAndFilesOfOldRevisions) {
  Serve(1);
  const size_t bytes = Serve(2).serving->bytes();
  EXPECT_TRUE(Eventually([&] { return registry_->budget().used() == bytes; }));
  EXPECT_FALSE(std::filesystem::exists(CachePath(1, ".index")));
  Must(registry_->writer().Delete("m"));
  EXPECT_TRUE(Eventually([&] { return registry_->budget().used() == 0; }));
  EXPECT_TRUE(std::filesystem::is_empty(folder_ / "data/compiled"));
}

TEST_F(RegistryTest, AnOutgoingRevisionDoesNotCostItsSuccessorALayer) {
  Must(registry_->writer().Upload("m", GraphFrom(RandomGridText(90, 1))));
  budget_ = Settled().serving->bytes() * 8 / 5;
  Restart();
  for (const unsigned seed : {2, 3}) {
    Settled();
    Must(registry_->writer().Upload("m", GraphFrom(RandomGridText(90, seed))));
    EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  }
}

TEST_F(RegistryTest, RefusesBadNames) {
  for (const std::string& name :
       std::vector<std::string>{"", "../up", "a b", "a\"}", "-x", std::string(129, 'a')}) {
    EXPECT_EQ(registry_->writer().Upload(name, Sketch("A")).status().code(), Code::kInvalidArgument)
        << name;
  }
}

// Revision r is the map on which the route costs r.
TEST_F(RegistryTest, ReadersSeeTheRightAnswerThroughHundredsOfSwaps) {
  constexpr int kSwaps = 300;
  Serve(1);
  std::atomic<int> changes = 0;
  const Watchers::Subscription watch = registry_->catalog().watchers().Add("m", [&] { ++changes; });
  std::vector<std::jthread> readers(2);
  for (std::jthread& reader : readers) {
    reader = std::jthread([this](const std::stop_token& stop) {
      for (Revision last = 0; !stop.stop_requested();
           std::this_thread::sleep_for(std::chrono::microseconds(20))) {
        const auto snapshot = registry_->catalog().Pin("m");
        ASSERT_TRUE(snapshot.ok());
        ASSERT_EQ(CostOn(**snapshot), (*snapshot)->revision);
        ASSERT_GE((*snapshot)->revision, std::exchange(last, (*snapshot)->revision));
        ASSERT_EQ(registry_->catalog().List().size(), 1);
      }
    });
  }
  Revision revision = 1;
  for (int swap = 0; swap < kSwaps; ++swap) {
    for (int burst = swap % 3; burst >= 0; --burst) Upload(++revision);
    ASSERT_TRUE(
        Eventually([&] { return Must(registry_->catalog().Pin("m"))->revision == revision; }));
  }
  EXPECT_GT(changes, kSwaps);
}

// On a map where A to B costs `cost`, this makes it cost `factor` times that.
MapWriter::EditRequest Scale(double factor) {
  return {{{{EditTarget::Kind::kNodeName, 0, 0, "M"}, std::nullopt, factor}}};
}

TEST_F(RegistryTest, AnEditDuringACompileServesAtOnceAndCarriesOver) {
  Serve(1);
  UploadAndHold(5, LayerKind::kHierarchy);
  EXPECT_EQ(Must(registry_->writer().ApplyEdits("m", Scale(2))).revision, 3);
  EXPECT_EQ(Cost(), 2);
  gate_.Release();
  EXPECT_EQ(Settled().serving->revision, 4);
  EXPECT_EQ(Cost(), 10);
  EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  Restart();
  EXPECT_EQ(Settled().serving->revision, 4);
  EXPECT_EQ(Cost(), 10);
}

TEST_F(RegistryTest, AnEditCancelsTheTableOfTheRevisionBefore) {
  UploadAndHold(1, LayerKind::kTable);
  Must(registry_->writer().ApplyEdits("m", Scale(3)));
  gate_.Release();
  EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  EXPECT_EQ(Cost(), 3);
  EXPECT_EQ(gate_.cancelled, 1);
  Must(registry_->writer().ApplyEdits("m", Scale(1)));
  EXPECT_TRUE(Settled().serving->indexes[0].has_table());
  EXPECT_EQ(Cost(), 1);
}

TEST_F(RegistryTest, UndoingTheLastEditBringsTheTableBackAtOnce) {
  const auto table = Serve(1).serving->indexes[0].layer(LayerKind::kTable).router;
  Must(registry_->writer().ApplyEdits("m", Scale(3)));
  Must(registry_->writer().ApplyEdits("m", Scale(1)));
  EXPECT_EQ(Must(registry_->catalog().Pin("m"))->indexes[0].layer(LayerKind::kTable).router, table);
}

TEST_F(RegistryTest, ForksShareOneCopyAndBuildNoTableUnlessAsked) {
  UploadAndHold(1, LayerKind::kTable);
  for (const char* fork : {"plain", "edited"}) Must(registry_->writer().Fork("m", fork));
  Must(registry_->writer().Fork("edited", "asked", {"", 0, true}));
  for (const char* fork : {"edited", "asked"}) Must(registry_->writer().ApplyEdits(fork, Scale(2)));
  gate_.Release();
  for (int start = 0; start < 2; ++start) {
    const Index parent = Settled().serving->indexes[0];
    EXPECT_EQ(Settled("plain").serving->indexes[0].layer(LayerKind::kTable).router,
              parent.layer(LayerKind::kTable).router);
    EXPECT_EQ(Settled("edited").serving->indexes[0].hierarchy, parent.hierarchy);
    EXPECT_FALSE(Settled("edited").serving->indexes[0].has_table());
    EXPECT_TRUE(Settled("asked").serving->indexes[0].has_table());
    EXPECT_EQ(Settled("asked").fork.parent, "m");
    EXPECT_EQ(gate_.indexes, 1);
    Restart();
  }
}

TEST_F(RegistryTest, ReadersSeeTheRightAnswerWhileEditsForksAndUploadsRace) {
  Serve(1);
  std::map<Revision, double> seen;
  {
    const std::jthread reader([&](const std::stop_token& stop) {
      for (Revision last = 0; !stop.stop_requested();
           std::this_thread::sleep_for(std::chrono::microseconds(50))) {
        const auto snapshot = Must(registry_->catalog().Pin("m"));
        ASSERT_GE(snapshot->revision, std::exchange(last, snapshot->revision));
        ASSERT_EQ(seen.try_emplace(last, CostOn(*snapshot)).first->second, CostOn(*snapshot));
      }
    });
    const std::jthread uploader([&] {
      for (int cost = 1; cost <= 40; ++cost) Upload(cost);
    });
    const std::jthread forker([&] {
      for (int round = 0; round < 40; ++round) {
        if (registry_->writer().Fork("m", "f").ok()) Must(registry_->writer().Delete("f"));
      }
    });
    for (int factor = 2; factor <= 100; ++factor) {
      Must(registry_->writer().ApplyEdits("m", Scale(factor)));
      EXPECT_EQ(std::fmod(Cost(), factor), 0);
    }
  }
  Settled();
  EXPECT_EQ(Cost(), 4000);
}

TEST_F(RegistryTest, AnAmendmentDoesNotSupersedeAnUploadThatIsStillBeingRead) {
  Serve(1);
  const MapWriter::Sender earlier;
  Must(registry_->writer().Amend("m",
                                 [](const Source&) { return Amendment{{}, {{.id = 99}}, {}}; }));
  EXPECT_EQ(Must(registry_->writer().Upload("m", GraphFrom(MapText(2)), earlier)).verdict,
            MapWriter::Verdict::kStored);
  EXPECT_EQ(CostOn(*Settled().serving), 2);
}

TEST_F(RegistryTest, AnEditThatWasReportedAsDroppedStaysDropped) {
  Serve(1);
  Must(registry_->writer().ApplyEdits("m", Scale(3)));
  gate_.Arm(LayerKind::kHierarchy);
  EXPECT_EQ(Must(registry_->writer().Upload("m", Sketch("A-B:5"))).dropped_edits.size(), 1);
  gate_.AwaitArrival();
  EXPECT_EQ(Upload(2).dropped_edits.size(), 1);
  EXPECT_EQ(Cost(), 3);
  gate_.Release();
  EXPECT_EQ(CostOn(*Settled().serving), 2);
}

TEST_F(RegistryTest, TablesOfManyForksAtOnceAreNotTakenForCrashes) {
  constexpr auto kTable = CompiledCache::Part::kTable;
  const CompiledCache cache(folder_ / "marks");
  const CompiledCache::CrashMark a(cache, "h", kTable);
  const CompiledCache::CrashMark b(cache, "h", kTable);
  const CompiledCache::CrashMark c(cache, "h", kTable);
  EXPECT_EQ(cache.CountCrashes("h", kTable), 0);
  EXPECT_EQ(CompiledCache(folder_ / "marks").CountCrashes("h", kTable), 1)
      << "what the next process would find";
}

TEST_F(RegistryTest, AForkCountsTheUploadOnceItNoLongerSharesIt) {
  Serve(1);
  EXPECT_EQ(Must(registry_->writer().Fork("m", "f")).bytes(), 0);
  Must(registry_->writer().Amend("f",
                                 [](const Source&) { return Amendment{{}, {{.id = 99}}, {}}; }));
  EXPECT_EQ(Settled("f").bytes(), Settled("f").serving->bytes());
}

TEST_F(RegistryTest, ManyEditsAreStoredOnceAndSharedByForksAfterARestart) {
  Must(registry_->writer().Upload("m", GraphFrom(std::string(3'000, '.'))));
  Settled();
  MapWriter::EditRequest many;
  for (NodeId cell = 1; cell < 2'000; ++cell)
    many.edits.push_back({{EditTarget::Kind::kNodeId, cell}, std::nullopt, 2});
  Must(registry_->writer().ApplyEdits("m", many));
  Must(registry_->writer().Fork("m", "f"));
  // Enough to rewrite the long part of the parent's edits more than once.
  for (NodeId cell = 2'000; cell < 2'300; ++cell) {
    Must(registry_->writer().ApplyEdits("m",
                                        {{{{EditTarget::Kind::kNodeId, cell}, std::nullopt, 3}}}));
    ASSERT_LT(Must(registry_->store().Read("m")).edits.recent.size(), 5'000);
  }
  Must(registry_->writer().Fork("m", "g"));
  Restart();
  for (const auto& [map, cost] : {std::pair("m", 5'598), {"f", 4'998}, {"g", 5'598}}) {
    const Index index = Settled(map).serving->indexes[0];
    EXPECT_EQ(FindPath(index, index.graph->FindId(0), index.graph->FindId(2'999)).cost, cost);
  }
  EXPECT_EQ(Settled("g").serving->indexes[0].layer(LayerKind::kLabels).router,
            Settled("m").serving->indexes[0].layer(LayerKind::kLabels).router);
}

}  // namespace
}  // namespace signpost::testing
