// Short by default. `./run soak damage` sets AKIN_SOAK for the long run, on real music if it has
// any.

#include "absl/strings/str_format.h"
#include "models/math/random.h"
#include "storage/sqlite/sqlite.h"
#include "tests/support/in_process.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

constexpr int kTracks = 60;
constexpr size_t kPageBytes = 4096;

class DamageTest : public testing::Test {
 protected:
  DamageTest() {
    InProcess server(database_);
    for (int id = 1; id <= kTracks; ++id) Must(server.Add(HeaderOf(id), SongOf(id)));
    v1::MarkSourcesRequest gone;
    gone.set_mark(v1::MarkSourcesRequest::MISSING);
    gone.add_files()->set_uri(HeaderOf(kTracks / 2).source().uri());
    Must(server.Call(MarkSources, gone));
    right_ = Answers(server);
  }

  std::string SongOf(int id) const {
    const int seed = id % 12;
    if (const char* data = std::getenv("AKIN_DATA");
        data != nullptr && std::getenv("AKIN_SOAK") != nullptr)
      return absl::StrFormat("%s/gtzan6/blues/blues.%05d.ogg", data, 8 * seed);
    const std::string name = absl::StrCat(seed, ".wav");
    if (std::filesystem::exists(folder_ / name)) return folder_ / name;
    return folder_.Write(name, Wav({Music(static_cast<Style>(seed % 3), seed, 7)}));
  }

  static v1::AddRequest::Header HeaderOf(int id) {
    v1::AddRequest::Header header;
    header.mutable_source()->set_uri(absl::StrCat("test:", id % 3, "/song ", id));
    header.mutable_tags()->set_title(absl::StrCat("title ", id, "."));
    header.mutable_tags()->set_genre(absl::StrCat("genre ", id % 4));
    header.mutable_tags()->set_year(1950 + id);
    return header;
  }

  // Nothing stands for an answer that fails, or says that it is not whole.
  using AnswerList = std::map<std::string, std::optional<std::string>>;

  static AnswerList Answers(InProcess& server) {
    AnswerList answers;
    const auto keep = [&](const std::string& name, const auto& answer) {
      answers[name];
      if (answer.ok() && server.damage().empty()) answers[name] = answer->SerializeAsString();
    };
    v1::ListTracksRequest list;
    keep("list", server.Call(ListTracks, list));
    for (const auto kind : {v1::DESCRIPTOR_DEFAULT, v1::DESCRIPTOR_MCRBM, v1::DESCRIPTOR_BOTTLENECK,
                            v1::DESCRIPTOR_TRAITS}) {
      list.set_kind(kind);
      keep(absl::StrCat("export ", kind), server.Call(ListTracks, list));
      v1::SimilarRequest query = SimilarTo(1, 5);
      query.set_kind(kind);
      keep(absl::StrCat("similar ", kind), server.Call(Similar, query));
    }
    list.Clear();
    list.set_text("title 1");
    list.mutable_filter()->mutable_exclude()->add_genres("genre 2");
    keep("words", server.Call(ListTracks, list));
    list.Clear();
    list.set_presence(v1::ListTracksRequest::ONLY_MISSING);
    keep("missing", server.Call(ListTracks, list));
    v1::PlaylistRequest playlist;
    *playlist.mutable_query() = SimilarTo(2, 1000);
    keep("playlist", server.Call(Playlist, playlist));
    playlist.mutable_query()->mutable_filter()->mutable_include()->add_uri_prefixes("test:1/");
    keep("similar under", server.Call(Similar, playlist.query()));
    keep("duplicates", server.Run<v1::TrackList>(AllDuplicates));
    for (int id = 1; id <= kTracks; ++id) {
      if (id == kTracks / 2) continue;
      v1::ClassifyRequest classify;
      classify.set_track_id(id);
      keep(absl::StrCat("classify ", id), server.Call(Classify, classify));
      list.Clear();
      *list.mutable_source() = HeaderOf(id).source();
      keep(absl::StrCat("file ", id), server.Call(ListTracks, list));
    }
    return answers;
  }

  static absl::StatusOr<v1::TrackList> AllDuplicates(Library& library) {
    AKIN_ASSIGN_OR_RETURN(const auto groups, FindDuplicates(library, {}, {}));
    v1::TrackList all;
    for (const v1::TrackList& group : groups) {
      all.MergeFrom(group);
      all.add_tracks();
    }
    return all;
  }

  // The numbers, from 0, of the pages of the tables and indexes that `condition` chooses.
  std::vector<size_t> Pages(const std::string& condition) const {
    return Must(Must(Database::Open(database_))
                    ->QueryAll("SELECT pageno - 1 FROM dbstat WHERE " + condition, {},
                               [](SqlRow& row) { return static_cast<size_t>(row.Int()); }));
  }

  std::string Copy(const std::string& bytes) const {
    for (const char* suffix : {"-wal", "-shm"})
      std::filesystem::remove(folder_ / "copy.db" + suffix);
    return folder_.Write("copy.db", bytes);
  }

  // Whether any answer told of it.
  bool ExpectRightOrTold(const std::string& bytes) const {
    const std::string copy = Copy(bytes);
    std::optional<InProcess> server;
    try {
      server.emplace(copy);
    } catch (const std::runtime_error& /*refusal*/) {
      return true;
    }
    bool is_told = false;
    for (const auto& [name, answer] : Answers(*server)) {
      EXPECT_TRUE(!answer || answer == right_.at(name)) << name << " is wrong";
      is_told |= !answer;
    }
    if (is_told) {
      const auto report = server->Call(CheckLibrary);
      EXPECT_TRUE(!report.ok() || report->fault_count() > 0) << "check finds nothing";
    }
    return is_told;
  }

  TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
  AnswerList right_;
};

TEST_F(DamageTest, UnderRandomDamageEachAnswerIsRightOrSaysThatItIsNotWhole) {
  for (const auto& [name, answer] : right_) ASSERT_TRUE(answer) << name;
  // The models fill most of so small a file, and have one checksum for all their pages.
  std::vector<size_t> pages = Pages("name != 'models'");
  pages.push_back(Pages("name = 'models'").back());
  const std::string whole = Contents(database_);
  const int trials = std::getenv("AKIN_SOAK") == nullptr ? 120 : 10'000;
  int told = 0;
  for (int trial = 0; trial < trials; ++trial) {
    Random random(trial);
    std::string bytes = whole;
    const size_t page = pages[random.Below(pages.size())];
    // A page's header and the pointers to its rows are few bytes, but matter most.
    const size_t at = page * kPageBytes + random.Below(trial % 4 == 1 ? 64 : kPageBytes);
    if (trial % 4 == 0) {
      bytes.replace(page * kPageBytes, kPageBytes, kPageBytes, '\0');
    } else {
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.Below(8)));
    }
    SCOPED_TRACE(absl::StrCat("trial ", trial, ", page ", page + 1, ", byte ", at % kPageBytes));
    told += ExpectRightOrTold(bytes) ? 1 : 0;
  }
  std::cout << told << " of " << trials << " damages were told; the others changed no answer\n";
  EXPECT_GT(told, trials / 3);
}

TEST_F(DamageTest, AFlippedBitInAnyPartOfAnAnalysisIsFoundAndMended) {
  const std::string whole = Contents(database_);
  for (const char* part : {"SELECT vector FROM descriptors WHERE track_id = 1",
                           "SELECT prediction FROM tracks WHERE id = 1",
                           "SELECT fingerprint FROM tracks WHERE id = 1"}) {
    const auto blobs = Must(Must(Database::Open(database_))->QueryAll(part, {}, [](SqlRow& row) {
      return row.Text();
    }));
    for (const std::string& blob : blobs) {
      SCOPED_TRACE(part);
      ASSERT_GE(blob.size(), 8);
      // In every copy of the recording, so that only the audio can mend it.
      std::string bytes = whole;
      for (size_t at = 0; (at = bytes.find(blob, at)) != std::string::npos;)
        bytes[at + blob.size() / 2] ^= 1;
      InProcess server(Copy(bytes));
      EXPECT_TRUE(
          Holds(Must(server.Call(CheckLibrary)).faults(0), "track 1 has no usable analysis"));
      EXPECT_NE(Answers(server), right_);
      int analysed = 0;
      for (int id = 1; id <= kTracks; id += 12)
        analysed += Must(server.Add(HeaderOf(id), SongOf(id))).analysed_count();
      EXPECT_EQ(analysed, 1);
      EXPECT_EQ(Must(server.Call(CheckLibrary)).fault_count(), 0);
      EXPECT_EQ(Answers(server), right_);
    }
  }
}

TEST_F(DamageTest, AFileNameThatTurnsFromTextIntoABlobIsTold) {
  const std::string whole = Contents(database_);
  const size_t page = Pages("name = 'sqlite_autoindex_sources_1'").front() * kPageBytes;
  // A key's types stand before it: those of the URI, the origin and the row's id.
  const size_t key = whole.find(HeaderOf(22).source().uri(), page);
  for (const size_t type : {key - 3, key - 2}) {
    std::string bytes = whole;
    bytes[type] ^= 1;
    EXPECT_TRUE(ExpectRightOrTold(bytes));
  }
}

TEST_F(DamageTest, NoWriteButAResetMakesADamagedEditPassForSound) {
  Must(Must(Database::Open(database_))->Run("UPDATE tracks SET edited_year = 1066 WHERE id = 7"));
  InProcess server(database_);
  v1::AddRequest::Header header;
  *header.mutable_source() = HeaderOf(7).source();
  Must(server.Add(header, SongOf(7)));
  v1::EditTagsRequest edit;
  edit.add_edits()->set_track_id(7);
  edit.mutable_edits(0)->mutable_tags()->set_album("x");
  Must(server.Call(EditTags, edit));
  Must(server.Call(Similar, SimilarTo(1)));
  EXPECT_TRUE(Holds(server.damage(), "(track 7)"));
  EXPECT_TRUE(Holds(Must(server.Call(CheckLibrary)).faults(0), "akin tag id:7 --reset"));

  edit.mutable_edits(0)->set_reset(true);
  *edit.mutable_edits(0)->mutable_tags() = HeaderOf(7).tags();
  Must(server.Call(EditTags, edit));
  EXPECT_EQ(Answers(server), right_);
}

TEST_F(DamageTest, ADamagedModelLeavesTheTracksAndTheOtherModelsReadable) {
  std::string bytes = Contents(database_);
  const std::string model = FrozenModels().at(Role::kDefault);
  bytes[bytes.find(model.substr(model.size() / 2, 40))] ^= 1;
  InProcess server(Copy(bytes));
  const AnswerList answers = Answers(server);
  for (const char* name : {"list", "similar 1", "classify 1"})
    EXPECT_EQ(answers.at(name), right_.at(name));
  constexpr auto kDataLoss = absl::StatusCode::kDataLoss;
  EXPECT_TRUE(Fails(server.Call(Similar, SimilarTo(1)), kDataLoss, "default model is damaged"));
  EXPECT_TRUE(Fails(server.Add(HeaderOf(99), SongOf(1)), kDataLoss, "akin restore"));
  EXPECT_EQ(Must(server.Call(CheckLibrary)).fault_count(), 1);
}

}  // namespace
}  // namespace akin
