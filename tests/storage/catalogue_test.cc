#include <set>
#include "absl/strings/str_join.h"
#include "models/math/random.h"
#include "storage/arrival.h"
#include "storage/changes.h"
#include "storage/model_changes.h"
#include "storage/postgres/address.h"
#include "storage/postgres/postgres_catalogue.h"
#include "storage/relocation.h"
#include "storage/sqlite/sqlite.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "tests/support/expect.h"
#include "tests/support/postgres.h"

namespace akin {
namespace {

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

absl::StatusOr<ModelFiles> FirstModels() { return ModelFiles{{Role::kMcRbm, "model bytes"}}; }

// What every kind of catalogue must do.
class ConformanceTest : public testing::TestWithParam<std::string> {
 protected:
  absl::StatusOr<std::unique_ptr<Catalogue>> Open() {
    if (GetParam() == "Sqlite") return OpenSqliteCatalogue(folder_ / "library.db", FirstModels);
    if (!postgres_) postgres_.emplace();
    return OpenPostgresCatalogue(postgres_->Uri(), FirstModels);
  }

  TempFolder folder_;
  std::optional<TestPostgres> postgres_;
};

class CatalogueTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Catalogue>> Open() {
    return OpenSqliteCatalogue(path_, FirstModels);
  }

  TempFolder folder_;
  const std::string path_ = folder_ / "library.db";
};

// A library by the simplest means. A track is one cut of one audio for good, and tags tell so.
struct Twin {
  struct Row {
    std::string uri;
    int audio = 0;
    int number = 0;
    bool is_missing = false;
    std::optional<std::string> edited_title;
    std::optional<std::string> edited_album;
    TrackLabels labels = {};

    bool operator==(const Row&) const = default;
  };
  // As last stored. It has no stamp once one of its tracks has left.
  struct File {
    int audio = 0;
    int cut_count = 0;
    std::string stamp;
    bool is_away = false;
  };

  std::vector<Row*> At(const std::string& uri, std::optional<int> audio = std::nullopt) {
    std::vector<Row*> found;
    for (auto& [id, row] : rows) {
      if (row.uri == uri && row.audio == audio.value_or(row.audio)) found.push_back(&row);
    }
    return found;
  }

  void Leave(const Row& row) {
    if (File& file = files[row.uri]; file.audio == row.audio) file.stamp.clear();
  }

  void Arrive(const std::string& uri, const File& file, const std::string& moved_from) {
    for (Row* row :
         At(uri, file.audio).empty() ? At(moved_from, file.audio) : std::vector<Row*>()) {
      Leave(*row);
      row->uri = uri;
    }
    std::vector<Row*> earlier = At(uri, file.audio);
    if (!std::ranges::all_of(earlier, &Row::is_missing))
      std::erase_if(earlier, [](const Row* row) { return row->is_missing; });
    std::optional<std::string> shared = earlier.empty() ? std::nullopt : earlier[0]->edited_album;
    for (const Row* row : earlier) {
      if (row->edited_album != shared) shared.reset();
    }
    // The label goes with the album's edit, except that a reset leaves it.
    TrackLabels labels = earlier.empty() ? TrackLabels() : earlier[0]->labels;
    for (const Row* row : earlier) {
      if (row->labels != labels) labels.clear();
    }
    for (int number = 1; number <= file.cut_count; ++number) {
      if (std::ranges::count(At(uri, file.audio), number, &Row::number) == 0)
        rows[++highest_id] = {uri, file.audio, number, false, std::nullopt, shared, labels};
    }
    files[uri] = file;
    Show(uri);
  }

  void Show(const std::string& uri) {
    for (Row* row : At(uri))
      row->is_missing = row->audio != files[uri].audio || row->number > files[uri].cut_count;
    files[uri].is_away = false;
  }

  std::map<TrackId, Row> rows;
  std::map<std::string, File> files;
  TrackId highest_id = 0;
};

Arrival ArrivalOf(const std::string& uri, const Twin::File& file, const std::string& moved_from) {
  Arrival arrival{
      {{"here", uri}, file.stamp, absl::StrCat(file.audio), ""}, {}, {moved_from}, "", true};
  for (int number = 1; number <= file.cut_count; ++number) {
    NewTrack& track = arrival.tracks.emplace_back();
    track.number = number;
    track.recording = 10 * file.audio + number;
    track.own[kTitle].text = absl::StrCat(track.recording);
    // With a length of its own, it takes over no loose track.
    track.own[kDuration].number = 10 * std::stoi(file.stamp);
    track.analysis.descriptors[Role::kMcRbm] = {static_cast<float>(track.recording)};
  }
  return arrival;
}

absl::Status DoRandomly(Random& random, int step, CatalogueWriter& catalogue, Twin& twin,
                        TrackId least_id = 1) {
  const auto any_uri = [&] { return absl::StrCat("it's ", random.Below(5)); };
  const std::string uri = any_uri();
  const std::string text = absl::StrCat(step);
  const TrackId id = least_id + random.Below(twin.highest_id + 1);
  const auto row = twin.rows.find(id);
  switch (random.Below(9)) {
    case 0: {
      TrackEdit edit{SourceName{"here", uri}, false, {}};
      edit.tags[kAlbum] = Value::OfName(text);
      edit.labels = {{"step", "=" + text}};
      for (Twin::Row* each : twin.At(uri)) {
        if (each->is_missing) continue;
        each->edited_album = text;
        each->labels = edit.labels;
      }
      return Edit(catalogue, edit).status();
    }
    case 1: {
      TrackEdit edit{id, random.Chance(0.3), {}};
      edit.tags[kTitle] = Value::OfName(text);
      if (row != twin.rows.end()) row->second.edited_title = text;
      if (row != twin.rows.end() && edit.reset) row->second.edited_album.reset();
      EXPECT_EQ(Edit(catalogue, edit).ok(), row != twin.rows.end());
      return absl::OkStatus();
    }
    case 2:
      for (Twin::Row* each : twin.At(uri)) each->is_missing = true;
      twin.files[uri].is_away = true;
      return MarkSource(catalogue, {"here", uri}, "", Mark::kMissing).status();
    case 3:
      if (twin.files[uri].is_away && !twin.files[uri].stamp.empty()) twin.Show(uri);
      return MarkSource(catalogue, {"here", uri}, twin.files[uri].stamp, Mark::kReturned).status();
    case 4:
      EXPECT_EQ(ForgetTrack(catalogue, id).ok(), row != twin.rows.end());
      if (row != twin.rows.end()) twin.Leave(twin.rows.extract(row).mapped());
      return absl::OkStatus();
    default: {
      const Twin::File file{static_cast<int>(random.Below(4)),
                            1 + static_cast<int>(random.Below(3)), text};
      const std::string moved_from = any_uri();
      twin.Arrive(uri, file, moved_from);
      return PutSource(catalogue, ArrivalOf(uri, file, moved_from)).status();
    }
  }
}

TEST_P(ConformanceTest, BehavesLikeATrivialTwinUnderMovesEditsCutsAndMissingTracks) {
  auto catalogue = Must(Open());
  Twin twin;
  Random random(1);
  Revision revision;
  for (int step = 0; step < 1500; ++step) {
    // A write that fails must leave no trace.
    const bool fails = random.Chance(0.1);
    Twin after = twin;
    const absl::Status status = catalogue->Write([&](CatalogueWriter& writer) {
      Must(DoRandomly(random, step, writer, after));
      return fails ? absl::CancelledError() : absl::OkStatus();
    });
    ASSERT_EQ(status.ok(), !fails);
    const std::map<TrackId, Twin::Row> before = twin.rows;
    if (!fails) twin = after;
    if (random.Chance(0.02)) {
      catalogue.reset();
      catalogue = Must(Open());
    }

    Damage damage;
    const auto snapshot = Must(catalogue->Read(damage, NeverCancelled));
    std::map<TrackId, Twin::Row> stored;
    Must(snapshot->ScanTracks(0, [&](const Track& track) {
      const auto text_of = [](const std::optional<Value>& edit) {
        return edit ? std::optional(edit->text) : std::nullopt;
      };
      stored[track.id] = {
          track.source.uri, static_cast<int>(track.recording / 10), track.number,
          track.is_missing, text_of(track.edits[kTitle]),           text_of(track.edits[kAlbum]),
          track.labels};
      EXPECT_EQ(Must(snapshot->GetDescriptor(track.id, Role::kMcRbm, Stage::kCurrent)).at(0),
                track.recording);
      return true;
    }));
    ASSERT_TRUE(stored == twin.rows) << "at step " << step;
    ASSERT_EQ(
        Must(snapshot->Counts()).missing_tracks,
        std::ranges::count_if(stored, [](const auto& entry) { return entry.second.is_missing; }));
    ASSERT_EQ(damage.Names(), "");

    const auto logged = Must(snapshot->ChangesSince(revision));
    ASSERT_EQ(logged.has_value(), step > 0);
    for (TrackId id = 1; logged && id <= twin.highest_id; ++id) {
      const bool is_same = before.contains(id)
                               ? stored.contains(id) && stored.at(id) == before.at(id)
                               : !stored.contains(id);
      ASSERT_TRUE(is_same || std::ranges::binary_search(*logged, id)) << "at step " << step;
    }
    revision = Must(snapshot->LatestRevision());
  }
}

std::string Spelt(const SourceSummary& found) {
  const Source& source = found.source;
  return absl::StrJoin(
      std::tuple(source.name.origin, source.name.uri, source.stamp, source.audio_hash,
                 source.failure, source.survey_version, source.is_away, source.content,
                 found.present_count, found.missing_count),
      "|");
}

std::string Spelt(const CatalogueReader& catalogue, const Track& track) {
  std::string text = absl::StrJoin(
      std::tuple(
          track.id, track.source.origin, track.source.uri, track.number, track.start_seconds,
          track.recording, track.is_missing, Must(catalogue.AwaitsReindex(track.id)),
          Must(catalogue.GetFingerprint(track.id)).bytes(), PackLabels(track.labels),
          absl::StrJoin(Must(catalogue.OriginsOf(track.source.uri)), ","),
          absl::StrJoin(Must(catalogue.EarlierAudio(track.id)), ",", absl::PairFormatter("="))),
      "|");
  for (const Attribute& attribute : kAttributes)
    absl::StrAppend(&text, "|", track.own[attribute].Packed(), track.edits[attribute] ? "=" : "",
                    track.Tagged(attribute).Packed());
  for (const Stage stage : {Stage::kCurrent, Stage::kNext}) {
    absl::StrAppend(
        &text, "|", Must(catalogue.GetPrediction(track.id, stage)).Serialise(),
        absl::StrJoin(Must(catalogue.GetDescriptor(track.id, Role::kMcRbm, stage)), ","));
  }
  return text;
}

// The answer to every question, apart from the numbers that each catalogue chooses for itself.
std::multiset<std::string> Everything(const Catalogue& catalogue) {
  Damage damage;
  const auto read = Must(catalogue.Read(damage, NeverCancelled));
  const CatalogueCounts counts = Must(read->Counts());
  std::multiset<std::string> lines = {absl::StrJoin(
      {counts.present_tracks, counts.missing_tracks, counts.failed_sources, Must(read->HighestId()),
       Must(read->CountAwaitingReindex()), std::ssize(Must(read->SourceIdsUnder("it's 1"))),
       std::ssize(Must(read->FileFaults()))},
      " ")};
  for (const Stage stage : {Stage::kCurrent, Stage::kNext}) {
    for (const auto& [role, file] : Must(read->Models(stage)))
      lines.insert(absl::StrCat(static_cast<int>(stage), RoleName(role), file));
  }
  Must(read->ScanTracks(0, [&](const Track& track) {
    lines.insert(
        absl::StrCat(Spelt(*read, track), Must(read->TracksOfRecording(track.recording)).size()));
    return true;
  }));
  std::string listed;
  const auto list = [&](const SourceSummary& found) {
    absl::StrAppend(&listed, Spelt(found), Spelt(Must(read->FindSource(found.source.name)).value()),
                    Must(read->TracksOf(found.source.name)).size(),
                    Must(read->FindTwin(found.source.name, found.source.audio_hash)).has_value());
    return true;
  };
  for (const std::string& origin : Must(read->Origins())) {
    listed = Must(read->ScanRules(origin));
    Must(read->ScanSources({origin, ""}, "", list));
    Must(read->ScanSources({origin, "it"}, "it's 1", list));
    Must(read->ScanFailedSources({origin, ""}, "", list));
    for (int audio = 0; audio < 4; ++audio) {
      const std::string hash = ArrivalOf("", {audio, 1, "0"}, "").source.audio_hash;
      Must(read->ScanSourcesOfAudio({origin, ""}, hash, "", list));
      for (const std::string& uri : Must(read->UrisOfAudio(origin, hash))) lines.insert(hash + uri);
    }
    lines.insert(listed);
    Must(read->ScanLooseTracks(origin, 100, 1500,
                               [&](TrackId id, uint64_t recording, const Fingerprint& print) {
                                 lines.insert(absl::StrCat(id, " ", recording, print.bytes()));
                               }));
  }
  return lines;
}

// Every attribute and name has bytes that are not text, and its URI is too long for an index.
absl::Status PutAwkwardFile(CatalogueWriter& writer) {
  const std::string odd("a\0\xC3'\\\"%b", 8);
  Arrival arrival = ArrivalOf(odd, {2, 1, "7"}, "");
  for (Random random(1); arrival.source.name.uri.size() < 16'000;)
    arrival.source.name.uri += absl::StrCat(random.Next());
  arrival.source.name.origin = arrival.source.content = odd;
  NewTrack& track = arrival.tracks.front();
  for (const Attribute& attribute : kAttributes) {
    track.own[attribute] =
        attribute.is_number() ? Value::OfNumber(attribute, 1) : Value::OfName(odd);
    if (attribute.source == Attribute::kTag)
      track.edits[attribute] = attribute.is_number() ? Value() : Value::OfName(odd + odd);
  }
  track.analysis.fingerprint = Fingerprint(odd);
  AKIN_RETURN_IF_ERROR(writer.SaveScanRules(odd, odd));
  AKIN_RETURN_IF_ERROR(PutFailure(writer, {odd, odd}, odd, odd));
  AKIN_ASSIGN_OR_RETURN(const Placed placed, PutSource(writer, arrival));
  const Track stored = Must(writer.read().GetTrack(placed.tracks.front().id));
  EXPECT_EQ(stored.source, arrival.source.name);
  EXPECT_EQ(stored[kAlbum].text, odd + odd);
  return absl::OkStatus();
}

TEST_P(ConformanceTest, AnswersAsASqliteFileDoesAndMovesToAndFromOneWhole) {
  const auto catalogue = Must(Open());
  const auto model = Must(OpenSqliteCatalogue(folder_ / "model.db", FirstModels));
  const auto write_both = [&](const std::function<absl::Status(CatalogueWriter&)>& work) {
    for (Catalogue* each : {catalogue.get(), model.get()}) Must(each->Write(work));
    EXPECT_EQ(Everything(*catalogue), Everything(*model));
  };
  write_both(PutAwkwardFile);
  write_both([&](CatalogueWriter& writer) {
    Twin twin;
    twin.highest_id = 1;
    Random random(2);
    for (int step = 0; step < 200; ++step)
      AKIN_RETURN_IF_ERROR(DoRandomly(random, step, writer, twin, 2));
    return absl::OkStatus();
  });
  write_both([](CatalogueWriter& writer) {
    return Relocate(writer, {"here", "it's 1"}, {"there", "é/"}).status();
  });
  write_both([](CatalogueWriter& writer) {
    return Relocate(writer, {"here", "it's "}, {"here", "it's 2"}).status();
  });
  write_both([](CatalogueWriter& writer) {
    AKIN_RETURN_IF_ERROR(writer.SetNextModels({{Role::kMcRbm, "next bytes"}}));
    AKIN_RETURN_IF_ERROR(writer.SaveDescriptor(1, Role::kMcRbm, Stage::kNext, std::vector{0.5F}));
    return writer.SavePrediction(1, Stage::kNext, {{{"jazz", 1, 2}}, 1});
  });

  const std::string backup = folder_.Write("backup.db", "");
  Must(catalogue->CopyTo(backup, NeverCancelled));
  const std::multiset<std::string> saved = Everything(*model);
  EXPECT_GT(saved.size(), 15);
  EXPECT_EQ(Everything(*Must(OpenSqliteCatalogue(backup, FirstModels))), saved);
  write_both(SwitchToNextModels);
  EXPECT_FALSE(
      catalogue->Become(backup, 9, [](const auto& /*present*/) { return absl::AbortedError(""); })
          .ok());
  EXPECT_EQ(Everything(*catalogue), Everything(*model));
  Must(catalogue->Become(backup, 9, [](const auto& /*present*/) { return absl::OkStatus(); }));
  EXPECT_EQ(Everything(*catalogue), saved);
}

INSTANTIATE_TEST_SUITE_P(Catalogues, ConformanceTest, testing::Values("Sqlite", "Postgres"),
                         [](const auto& kind) { return kind.param; });

TEST(PostgresUriTest, IsShownAndRefusedWithoutItsPassword) {
  EXPECT_EQ(Must(DescribePostgresUri("postgresql://me:se%40cret@a,b/music?password=secret")),
            "postgresql://me@a,b/music");
  for (const char* uri : {"postgresql://me:se@cret@a/music", "postgresql://me:se/cret@a/music",
                          "postgresql://me:se%cret@a/music", "postgresql://a?cret"}) {
    const absl::Status status = DescribePostgresUri(uri).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << uri;
    EXPECT_FALSE(Holds(std::string(status.message()), "cret"));
  }
}

TEST_F(CatalogueTest, GivesSpaceBackWhetherOrNotItsFileWasMadeToDoSo) {
  for (const char* mode : {"INCREMENTAL", "NONE"}) {
    Must(Open());
    Must(Must(Database::Open(path_))
             ->RunScript(absl::StrCat("PRAGMA auto_vacuum = ", mode, "; VACUUM")));
    const auto catalogue = Must(Open());
    const auto size_with = [&](const ModelFiles& next) {
      Must(catalogue->Write([&](CatalogueWriter& writer) { return writer.SetNextModels(next); }));
      Must(catalogue->ReleaseSpace(NeverCancelled));
      return std::filesystem::file_size(path_);
    };
    EXPECT_GT(size_with({{Role::kDefault, std::string(8 << 20, 'x')}}), 8 << 20);
    EXPECT_LT(size_with({}), 2 << 20) << mode;
  }
}

TEST_F(CatalogueTest, KeepsTheModelsThatItWasCreatedWith) {
  Must(Open());
  const auto catalogue =
      Must(OpenSqliteCatalogue(path_, [] { return absl::InternalError("unused"); }));
  Damage damage;
  EXPECT_EQ(
      Must(Must(catalogue->Read(damage, NeverCancelled))->Models(Stage::kCurrent)).at(Role::kMcRbm),
      "model bytes");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(path_).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(CatalogueTest, HasOneOwnerAtATime) {
  const auto first = Must(Open());
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "another akin-server"));
}

TEST_F(CatalogueTest, RefusesANewerOrForeignFileUntouched) {
  Must(Open());
  Must(Must(Database::Open(path_))->RunScript("PRAGMA user_version = 99"));
  std::string before = Contents(path_);
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "newer release"));
  EXPECT_TRUE(Contents(path_) == before);

  folder_.Write("library.db", "");
  Must(Must(Database::Open(path_))->RunScript("CREATE TABLE recipes (name)"));
  before = Contents(path_);
  EXPECT_TRUE(Fails(Open(), kFailedPrecondition, "another program"));
  EXPECT_TRUE(Contents(path_) == before);

  folder_.Write("library.db", std::string(5000, 'x'));
  EXPECT_TRUE(Fails(Open(), absl::StatusCode::kDataLoss, "not a database"));
}

}  // namespace
}  // namespace akin
