#include "models/math/random.h"
#include "storage/arrival.h"
#include "storage/changes.h"
#include "storage/sqlite/sqlite.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr auto kFailedPrecondition = absl::StatusCode::kFailedPrecondition;

class CatalogueTest : public testing::Test {
 protected:
  absl::StatusOr<std::unique_ptr<Catalogue>> Open() {
    return OpenSqliteCatalogue(path_, [] { return ModelFiles{{Role::kMcRbm, "model bytes"}}; });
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
    for (int number = 1; number <= file.cut_count; ++number) {
      if (std::ranges::count(At(uri, file.audio), number, &Row::number) == 0)
        rows[++highest_id] = {uri, file.audio, number, false, std::nullopt, shared};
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

absl::Status DoRandomly(Random& random, int step, CatalogueWriter& catalogue, Twin& twin) {
  const auto any_uri = [&] { return absl::StrCat("it's ", random.Below(5)); };
  const std::string uri = any_uri();
  const std::string text = absl::StrCat(step);
  const TrackId id = 1 + random.Below(twin.highest_id + 1);
  const auto row = twin.rows.find(id);
  switch (random.Below(9)) {
    case 0: {
      TrackEdit edit{SourceName{"here", uri}, false, {}};
      edit.tags[kAlbum] = Value::OfName(text);
      for (Twin::Row* each : twin.At(uri)) {
        if (!each->is_missing) each->edited_album = text;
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

TEST_F(CatalogueTest, BehavesLikeATrivialTwinUnderMovesEditsCutsAndMissingTracks) {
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
          track.is_missing, text_of(track.edits[kTitle]),           text_of(track.edits[kAlbum])};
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
