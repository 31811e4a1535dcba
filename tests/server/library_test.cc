#include <thread>

#include "absl/synchronization/notification.h"
#include "common/attribute_fields.h"
#include "server/queries/seeded_search.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "tests/support/in_process.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

// What a gRPC client accepts unless it is told otherwise.
constexpr size_t kStockLimitBytes = 4 << 20;

class LibraryTest : public testing::Test {
 protected:
  std::string Song(int seed, double seconds = 2) const {
    return folder_.Write(absl::StrCat(seed, ".wav"),
                         Wav({Music(static_cast<Style>(seed % 3), seed, seconds)}));
  }

  static std::string BackUp(InProcess& server, const std::string& file) {
    Must(server.Run<bool>([&](Library& view) -> absl::StatusOr<bool> {
      AKIN_RETURN_IF_ERROR(view.CopyTo(file));
      return true;
    }));
    return file;
  }

  static absl::StatusOr<v1::Info> RestoreFrom(InProcess& server, const std::string& file,
                                              const IsCancelled& hook = NeverCancelled) {
    v1::RestoreRequest::Header header;
    header.set_replace(true);
    return server.Run<v1::Info>([&](Library& view) { return Restore(view, header, file); }, hook);
  }

  static void BeginReindex(InProcess& server) {
    v1::StartReindexRequest::Header header;
    header.set_shipped(true);
    Must(server.Run<v1::Info>([&](Library& view) { return StartReindex(view, header, ""); }));
  }

  // Runs `step` once, at the first read or write at which the library is `is_due`.
  static IsCancelled OnceWhen(std::function<bool()> is_due, std::function<void()> step) {
    return [is_due = std::move(is_due), step = std::move(step), is_done = false]() mutable {
      if (!is_done && is_due()) {
        is_done = true;
        step();
      }
      return false;
    };
  }

  TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
};

TEST_F(LibraryTest, AFileThatTakesOverASourcesIdDuringASearchIsJudgedByItsOwnUri) {
  InProcess server(database_);
  server.Add("in:seed", Song(1));
  server.Add("in:stays", Song(2));
  v1::DeleteTracksRequest removal;
  removal.add_ids(server.Add("in:goes", Song(3)).id());
  v1::SimilarRequest query = SimilarTo(1);
  query.mutable_filter()->mutable_include()->add_uri_prefixes("in:");

  const auto nearest = Must(server.Run<std::vector<Found>>([&](Library& view) {
    const SeededSearch search = Must(SeededSearch::Create(view, query));
    Must(server.Call(DeleteTracks, removal));
    server.Add("out:new", Song(4));
    const auto any = [](const Facets& /*track*/) { return true; };
    // The first answer is of the library as the search found it, and the next of the present one.
    std::set<std::string> first;
    for (const Found& found : Must(search.Nearest(10, any))) first.insert(found.track.source.uri);
    EXPECT_EQ(first, (std::set<std::string>{"in:goes", "in:stays"}));
    return search.Nearest(10, any);
  }));
  ASSERT_EQ(nearest.size(), 1);
  EXPECT_EQ(nearest[0].track.source.uri, "in:stays");
}

TEST_F(LibraryTest, ARestoreIsNotRunAgainWhenItsEditionEndsAtOnce) {
  InProcess server(database_);
  server.Add("test:1", Song(1));
  const std::string backup = BackUp(server, folder_.Write("backup.db", ""));
  server.Add("test:2", Song(2));
  const auto is_restored = [&] { return Must(server.Call(GetInfo)).track_count() == 1; };
  const auto go_on = [&] {
    server.Add("test:3", Song(3));
    BeginReindex(server);
  };
  EXPECT_EQ(Must(RestoreFrom(server, backup, OnceWhen(is_restored, go_on))).track_count(), 2);
  EXPECT_TRUE(Must(server.Call(GetInfo)).has_reindex());
}

TEST_F(LibraryTest, FinishingAReindexDoesNotFinishTheNextOneToo) {
  InProcess server(database_);
  BeginReindex(server);
  v1::FinishReindexRequest cancel;
  cancel.set_ending(v1::FinishReindexRequest::CANCEL);
  const auto has_ended = [&] { return !Must(server.Call(GetInfo)).has_reindex(); };
  Must(server.Call(FinishReindex, cancel, OnceWhen(has_ended, [&] { BeginReindex(server); })));
  EXPECT_FALSE(has_ended());
}

TEST_F(LibraryTest, BatchesTogetherStartNoMoreThreadsThanOne) {
  InProcess server(database_);
  server.Add("test:1", Song(1));
  v1::SimilarBatchRequest batch;
  for (int i = 0; i < 100; ++i) *batch.add_queries() = SimilarTo(1);
  const auto thread_count = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto before = thread_count();
  ptrdiff_t most = 0;
  // The other threads of the first batch wait here, while its caller starts a second.
  absl::Notification is_counted;
  const auto count = [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() == caller) most = std::max(most, thread_count());
    return false;
  };
  const auto nest = [&, caller = std::this_thread::get_id()] {
    if (std::this_thread::get_id() != caller) {
      is_counted.WaitForNotification();
    } else if (!is_counted.HasBeenNotified()) {
      Must(server.Call(SimilarBatch, batch, count));
      is_counted.Notify();
    }
    return false;
  };
  Must(server.Call(SimilarBatch, batch, nest));
  EXPECT_EQ(most - before, 15);
}

TEST_F(LibraryTest, RepliesFitAStockClient) {
  InProcess server(database_);
  v1::AddRequest::Header album;
  album.mutable_source()->set_uri("test:" + std::string(16'000, 'x'));
  for (int number = 1; number <= 300; ++number) {
    v1::Cut& cut = *album.add_cuts();
    cut.set_number(number);
    cut.mutable_range()->set_start_seconds(1.5 * (number - 1));
    cut.mutable_range()->set_end_seconds(1.5 * number);
  }
  ASSERT_EQ(Must(server.Add(album, folder_.Write("a.wav", Wav({Noise(1, 450, 8000)}, 8000))))
                .tracks_size(),
            300);

  v1::ListTracksRequest list;
  *list.mutable_source() = album.source();
  int next_number = 1;
  do {
    const v1::ListTracksResponse page = Must(server.Call(ListTracks, list));
    EXPECT_LT(page.ByteSizeLong(), kStockLimitBytes);
    for (const v1::Track& track : page.tracks()) EXPECT_EQ(track.cut_number(), next_number++);
    list.set_page_token(page.next_page_token());
  } while (!list.page_token().empty());
  EXPECT_EQ(next_number, 301);

  v1::SimilarBatchRequest batch;
  for (const int k : {100, 100, 100, 5}) *batch.add_queries() = SimilarTo(1, k);
  const v1::SimilarBatchResponse reply = Must(server.Call(SimilarBatch, batch));
  EXPECT_LT(reply.ByteSizeLong(), kStockLimitBytes);
  std::vector<int> sizes;
  for (const auto& result : reply.results()) sizes.push_back(result.response().neighbours_size());
  EXPECT_EQ(sizes, (std::vector{100, 100, 0, 5}));
  EXPECT_EQ(reply.results(2).code(), static_cast<int>(absl::StatusCode::kResourceExhausted));
}

TEST_F(LibraryTest, ALibraryWithoutARoleSaysHowToGetItAndGetsIt) {
  Must(OpenSqliteCatalogue(database_, [] {
    return ModelFiles{{Role::kMcRbm, FrozenModels().at(Role::kMcRbm)}};
  }));
  InProcess server(database_);
  for (const int seed : {1, 2}) server.Add(absl::StrCat("test:", seed), Song(seed));
  v1::SimilarRequest by_mcrbm = SimilarTo(1);
  by_mcrbm.set_kind(v1::DESCRIPTOR_MCRBM);
  EXPECT_EQ(Must(server.Call(Similar, by_mcrbm)).neighbours_size(), 1);
  EXPECT_EQ(Must(server.Call(CheckLibrary)).fault_count(), 0);

  v1::ClassifyRequest classify;
  classify.set_track_id(1);
  v1::ListTracksRequest list;
  list.set_kind(v1::DESCRIPTOR_DEFAULT);
  const auto ask_all = [&] {
    return std::vector{server.Call(Similar, SimilarTo(1)).status(),
                       server.Call(Classify, classify).status(),
                       server.Call(ListTracks, list).status(),
                       server
                           .Run<std::vector<v1::TrackList>>(
                               [](Library& library) { return FindDuplicates(library, {}, {}); })
                           .status()};
  };
  for (const absl::Status& status : ask_all())
    EXPECT_TRUE(Fails(status, absl::StatusCode::kFailedPrecondition, "`akin reindex --shipped`"));

  BeginReindex(server);
  for (const int seed : {1, 2}) server.Add(absl::StrCat("test:", seed), Song(seed));
  EXPECT_EQ(Must(server.Call(FinishReindex)).models_size(), kRoles.size());
  for (const absl::Status& status : ask_all()) EXPECT_EQ(status, absl::OkStatus());
}

TEST_F(LibraryTest, EveryAttributeHasItsFieldsAndCanBeEditedAndFiltered) {
  InProcess server(database_);
  for (const int seed : {1, 2}) server.Add(absl::StrCat("test:", seed), Song(seed, 1 + seed));
  for (const Attribute& attribute : kAttributes) {
    SCOPED_TRACE(attribute.name);
    ASSERT_NE(v1::Track::descriptor()->FindFieldByName(attribute.name), nullptr);
    const auto* criterion = v1::Criteria::descriptor()->FindFieldByName(attribute.criterion);
    ASSERT_EQ(criterion != nullptr, attribute.matching != Attribute::kNoFilter);
    ASSERT_EQ(v1::TagEdits::descriptor()->FindFieldByName(attribute.name) != nullptr,
              attribute.source == Attribute::kTag);
    if (attribute.source != Attribute::kTag) continue;

    const std::string text = attribute.type == Attribute::kKey ? "Am"
                             : attribute.most == 999           ? "199"
                                                               : "1999";
    const Value value = Value::OfTag(attribute, text);
    TagEdits tags;
    tags[attribute] = value;
    v1::EditTagsRequest edit;
    edit.add_edits()->set_track_id(2);
    SetEdits(tags, *edit.mutable_edits(0)->mutable_tags());
    Must(server.Call(EditTags, edit));
    const auto tracks = Must(server.Call(ListTracks)).tracks();
    EXPECT_NE(FieldOf(tracks[0], attribute), value);
    EXPECT_EQ(FieldOf(tracks[1], attribute), value);
    // The other track may have a predicted one.
    if (criterion == nullptr || std::ranges::count(kTraitAttributes, &attribute) > 0) continue;

    // Without a lower bound, to show that unknown is not zero.
    v1::Range range;
    range.set_max(1999);
    v1::ListTracksRequest list;
    v1::Criteria& wanted = *list.mutable_filter()->mutable_include();
    attribute.is_number()
        ? v1::Criteria::GetReflection()->MutableMessage(&wanted, criterion)->CopyFrom(range)
        : v1::Criteria::GetReflection()->AddString(&wanted, criterion, text);
    const auto passing = Must(server.Call(ListTracks, list)).tracks();
    ASSERT_EQ(passing.size(), 1);
    EXPECT_EQ(passing[0].id(), 2);
  }
}

}  // namespace
}  // namespace akin
