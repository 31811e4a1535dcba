// Random things done to a real folder, beside a twin that knows which song each file holds. Short
// by default; `./run soak walks` sets AKIN_SOAK for a thousand walks, on real music if it has any.

#include <set>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "common/audio_files.h"
#include "common/uri.h"
#include "models/math/random.h"
#include "tests/support/frozen.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

namespace fs = std::filesystem;

constexpr int kSteps = 30;
constexpr int kSongs = 6;
// This one is an album of three tracks, with a cue sheet.
constexpr int kAlbum = 0;
constexpr char kTagToChange[] = "take 0";

struct File {
  int song = 0;
  int take = 0;
  // Of its bytes, and of its sheet's.
  double share = 1;
  double sheet_share = 1;
  // Where it was at the last scan and with which first id, if it has only been renamed since.
  std::optional<std::pair<std::string, int64_t>> seen = std::nullopt;

  bool is_whole() const { return share == 1 && (song != kAlbum || sheet_share == 1); }
};

class Walk {
 public:
  Walk(const TestServer& server, const std::vector<std::string>& songs, bool has_titles, int seed)
      : server_(server),
        songs_(songs),
        has_titles_(has_titles),
        origin_(absl::StrCat("walk ", seed)),
        random_(seed) {}

  // Gives the number of ids that met the one case in which one may pass to other audio.
  size_t Run() {
    for (int song = 0; song < kSongs - 1; ++song) Put(FreshName(), {.song = song});
    Scan(false);
    for (int step = 0; step < kSteps && !testing::Test::HasFailure(); ++step) {
      if (random_.Chance(0.3)) {
        Scan(random_.Chance(0.5));
      } else {
        Change();
      }
    }
    if (!is_mounted_) ToggleMount();
    while (!deleted_.empty()) Restore();
    for (const auto& [name, file] : std::map(files_)) {
      if (!file.is_whole()) Put(name, {file.song, file.take});
    }
    Scan(true);
    EXPECT_FALSE(testing::Test::HasFailure()) << origin_ << ":\n" << log_;
    return replaced_.size();
  }

 private:
  // What the library gave an id to.
  struct Promise {
    int song;
    int cut_number;
    bool was_whole;
    // Where it was at the last scan.
    std::string name;
  };

  bool IsInReach(const std::string& name) const {
    return is_mounted_ || !name.starts_with("drive/");
  }
  fs::path PathOf(const std::string& name) const {
    return folder_ / (IsInReach(name) ? "music/" + name : name);
  }
  static fs::path SheetOf(const fs::path& path) { return fs::path(path).replace_extension(".cue"); }

  std::string FreshName() {
    const std::array folders = {"a", "b", "drive"};
    return absl::StrCat(folders.at(random_.Below(3)), "/", names_given_++, ".flac");
  }
  // Now and then one that another file has had.
  std::string FreeName() {
    if (vacated_.empty() || random_.Chance(0.6)) return FreshName();
    const std::string& name = vacated_[random_.Below(vacated_.size())];
    return files_.contains(name) ? FreshName() : name;
  }

  void Put(const std::string& name, const File& file) {
    const fs::path path = PathOf(name);
    fs::create_directories(path.parent_path());
    const std::string bytes = absl::StrReplaceAll(
        songs_[file.song], {{kTagToChange, absl::StrCat("take ", file.take % 10)}});
    std::ofstream(path) << bytes.substr(0, bytes.size() * file.share);
    // The file system's clock is too coarse to tell one step from the next.
    fs::last_write_time(path, fs::file_time_type() - std::chrono::hours(24 * 365 * 160) +
                                  std::chrono::seconds(++writes_));
    const std::string sheet =
        "FILE \"image.wav\" WAVE\nTRACK 01 AUDIO\nTITLE One\nINDEX 01 00:00:00\nTRACK 02 "
        "AUDIO\nTITLE "
        "Two\nINDEX 01 00:03:00\nTRACK 03 AUDIO\nTITLE Three\nINDEX 01 00:06:00\n";
    if (file.song == kAlbum)
      std::ofstream(SheetOf(path)) << sheet.substr(0, sheet.size() * file.sheet_share);
    (files_[name] = file).seen.reset();
    absl::StrAppendFormat(&log_, "write %s: song %d, take %d, %.2f, %.2f\n", name, file.song,
                          file.take, file.share, file.sheet_share);
  }

  void Rename(const std::string& from, const std::string& to) {
    fs::create_directories(PathOf(to).parent_path());
    fs::rename(PathOf(from), PathOf(to));
    if (files_.at(from).song == kAlbum) fs::rename(SheetOf(PathOf(from)), SheetOf(PathOf(to)));
    File& file = files_[to] = files_.extract(from).mapped();
    if (std::ranges::count(vacated_, to) > 0) file.seen.reset();
    vacated_.push_back(from);
    absl::StrAppend(&log_, "rename ", from, " ", to, "\n");
  }

  void Delete(const std::string& name) {
    fs::remove(PathOf(name));
    fs::remove(SheetOf(PathOf(name)));
    deleted_.emplace_back(name, files_.extract(name).mapped());
    vacated_.push_back(name);
    absl::StrAppend(&log_, "delete ", name, "\n");
  }

  void Restore() {
    const auto [name, file] = deleted_.back();
    deleted_.pop_back();
    Put(files_.contains(name) || random_.Chance(0.4) ? FreeName() : name, {file.song, file.take});
  }

  void ToggleMount() {
    const fs::path from = PathOf("drive/");
    fs::create_directories(from);
    is_mounted_ = !is_mounted_;
    fs::rename(from, PathOf("drive/"));
    log_ += is_mounted_ ? "mount\n" : "unmount\n";
  }

  void Change() {
    if (files_.size() < 2) return Restore();
    const auto pick = [&] {
      return std::next(files_.begin(), random_.Below(files_.size()))->first;
    };
    const std::string name = pick();
    const File file = files_.at(name);
    const double share = random_.Chance(0.2) ? 0 : random_.Between(0.1, 0.95);
    switch (random_.Below(9)) {
      case 0:
        return Put(FreeName(), {static_cast<int>(random_.Below(kSongs))});
      case 1:
        return Put(random_.Chance(0.6) ? name : FreeName(),
                   file.song == kAlbum && random_.Chance(0.5) ? File{file.song, file.take, 1, share}
                                                              : File{file.song, file.take, share});
      case 2:
        return Rename(name, FreeName());
      case 3:
        if (const std::string other = pick(); other != name) {
          Rename(name, "a/swap.flac");
          Rename(other, name);
          Rename("a/swap.flac", other);
          vacated_.pop_back();
        }
        return;
      case 4:
        return Put(name, {file.song, file.take + 1, file.share, file.sheet_share});
      case 5:
        return ToggleMount();
      case 6:
        return Delete(name);
      case 7:
        return Put(name, {file.song, file.take});
      default:
        if (!deleted_.empty()) Restore();
    }
  }

  // The file in reach at a track's place, if there is one.
  const File* FileAt(const v1::Track& track) const {
    const auto file = files_.find(NameOf(track));
    return file != files_.end() && IsInReach(file->first) ? &file->second : nullptr;
  }
  std::string NameOf(const v1::Track& track) const {
    return DisplayName(track.uri()).substr((folder_ / "music/").size());
  }

  void Scan(bool prunes) {
    fs::create_directories(folder_ / "music");
    Arguments command = {"--origin", origin_, "add", folder_ / "music"};
    if (prunes) command.emplace_back("--prune");
    absl::StrAppend(&log_, prunes ? "scan --prune\n" : "scan\n", server_.Cli(command).err);
    v1::ListTracksRequest listing;
    listing.set_presence(v1::ListTracksRequest::ALL);
    listing.set_page_size(1000);
    listing.set_page_token(absl::StrCat(promises_.empty() ? 0 : promises_.begin()->first - 1));
    listing.mutable_filter()->mutable_include()->add_uri_prefixes(FileUri(folder_.path()));
    const v1::ListTracksResponse library = Must(server_.api().Call(listing));
    if (!has_titles_) NoteReplacements(library);
    ExpectNothingLostOrHandedOn(library, prunes);
    ExpectEveryWholeFileWithItsIds(library);
    Remember(library);
  }

  // Half a sheet divides its audio in some other way, or not at all.
  static bool IsPassedOver(const File* file) {
    return file != nullptr && file->song == kAlbum && file->sheet_share < 1;
  }

  // Without titles, audio that the library does not know passes for a new version of the file whose
  // name it takes: see "replaced" in docs/cli.md. Such an id is then of two songs, and must still
  // keep its edits.
  void NoteReplacements(const v1::ListTracksResponse& library) {
    for (const v1::Track& track : library.tracks()) {
      const File* file = FileAt(track);
      const auto promise = promises_.find(track.id());
      if (promise == promises_.end() || file == nullptr || promise->second.name != NameOf(track) ||
          track.missing() || file->song == promise->second.song) {
        continue;
      }
      const auto has_had_it = [&](const auto& other) {
        return other.second.song == file->song && other.second.was_whole &&
               !replaced_.contains(other.first);
      };
      if (!file->is_whole() || std::ranges::none_of(promises_, has_had_it))
        replaced_.insert(track.id());
    }
  }

  void ExpectNothingLostOrHandedOn(const v1::ListTracksResponse& library, bool is_pruned) const {
    size_t kept = 0;
    for (const v1::Track& track : library.tracks()) {
      const File* file = FileAt(track);
      EXPECT_TRUE(file != nullptr || track.missing() || !is_pruned) << track.id() << " has no file";
      const auto promise = promises_.find(track.id());
      if (promise == promises_.end()) continue;
      ++kept;
      EXPECT_EQ(track.genre(), absl::StrCat("edit ", track.id()));
      if (track.missing() || file == nullptr || IsPassedOver(file) ||
          replaced_.contains(track.id()))
        continue;
      EXPECT_EQ(file->song, promise->second.song) << "id " << track.id();
      EXPECT_EQ(track.cut_number(), promise->second.cut_number) << "id " << track.id();
    }
    EXPECT_EQ(kept, promises_.size());
  }

  void ExpectEveryWholeFileWithItsIds(const v1::ListTracksResponse& library) const {
    std::map<std::string, std::vector<int64_t>> ids;
    // The songs and cuts that have an id with no audio under it.
    std::set<std::pair<int, int>> waiting;
    for (const v1::Track& track : library.tracks()) {
      if (!track.missing()) ids[NameOf(track)].push_back(track.id());
      const auto promise = promises_.find(track.id());
      const File* file = FileAt(track);
      if (promise != promises_.end() && promise->second.was_whole && !IsPassedOver(file) &&
          !replaced_.contains(track.id()) &&
          (file == nullptr || file->song != promise->second.song)) {
        waiting.emplace(promise->second.song, promise->second.cut_number);
      }
    }
    for (const v1::Track& track : library.tracks()) {
      const File* file = FileAt(track);
      if (promises_.contains(track.id()) || file == nullptr || !file->is_whole()) continue;
      EXPECT_FALSE(waiting.contains({file->song, track.cut_number()}))
          << NameOf(track) << " is a stranger";
    }
    for (const auto& [name, file] : files_) {
      if (!IsInReach(name) || !file.is_whole()) continue;
      EXPECT_EQ(ids[name].size(), file.song == kAlbum ? 3 : 1) << name;
      if (!file.seen) continue;
      // A copy that has come to its old place has as good a claim.
      const auto successor = files_.find(file.seen->first);
      if (successor == files_.end() || successor->first == name ||
          successor->second.song != file.song) {
        EXPECT_EQ(std::ranges::count(ids[name], file.seen->second), 1) << name << " has another id";
      }
    }
  }

  void Remember(const v1::ListTracksResponse& library) {
    for (auto& [name, file] : files_) file.seen.reset();
    v1::EditTagsRequest edits;
    for (const v1::Track& track : library.tracks()) {
      const File* file = FileAt(track);
      if (track.missing() || file == nullptr || IsPassedOver(file)) continue;
      const auto [promise, is_new] =
          promises_.try_emplace(track.id(), Promise{file->song, track.cut_number(), false, ""});
      promise->second.name = NameOf(track);
      promise->second.was_whole |= file->is_whole();
      if (file->is_whole()) files_.at(NameOf(track)).seen = {NameOf(track), track.id()};
      if (!is_new) continue;
      v1::EditTagsRequest::Edit& edit = *edits.add_edits();
      edit.set_track_id(track.id());
      edit.mutable_tags()->set_genre(absl::StrCat("edit ", track.id()));
    }
    Must(server_.api().Call(edits));
  }

  const TestServer& server_;
  const std::vector<std::string>& songs_;
  const bool has_titles_;
  const std::string origin_;
  Random random_;
  TempFolder folder_;
  std::map<std::string, File> files_;
  std::vector<std::pair<std::string, File>> deleted_;
  std::vector<std::string> vacated_;
  std::map<int64_t, Promise> promises_;
  bool is_mounted_ = true;
  std::set<int64_t> replaced_;
  int names_given_ = 0;
  int writes_ = 0;
  std::string log_;
};

// In parts, each with a server of its own, so that they can run side by side.
constexpr int kParts = 4;
using RandomWalkTest = testing::TestWithParam<int>;

TEST_P(RandomWalkTest, NoIdOrEditIsLostOrHandedToOtherAudio) {
  const bool is_long = std::getenv("AKIN_SOAK") != nullptr;
  const char* data = is_long ? std::getenv("AKIN_DATA") : nullptr;
  const TempFolder folder;
  std::vector<std::string> titled;
  std::vector<std::string> untitled;
  for (int song = 0; song < kSongs; ++song) {
    const std::string source =
        data == nullptr
            ? folder.Write("source.wav", Wav({Music(static_cast<Style>(song % 3), song, 9)}))
            : Must(FindAudioFiles({std::string(data) + "/gtzan6"}, [](auto&&...) {}))
                  .at(100 * song + 7)
                  .string();
    for (std::vector<std::string>* songs : {&titled, &untitled}) {
      const std::string tag =
          songs == &titled ? absl::StrCat("title=Song ", song, ", ") : "comment=";
      songs->push_back(Contents(
          Ffmpeg({"-i", source, "-t", "9", "-ar", "11025", "-sample_fmt", "s16", "-map_metadata",
                  "-1", "-metadata", tag + kTagToChange, folder / "song.flac"})));
    }
  }
  const TestServer server(folder / "library.db", {"--models", FrozenPath("models-1")});
  size_t replaced = 0;
  // Every fifth walk is without titles.
  for (int seed = GetParam(); seed < (is_long ? 1250 : 15) && !HasFailure(); seed += kParts) {
    const bool has_titles = seed % 5 != 0;
    replaced += Walk(server, has_titles ? titled : untitled, has_titles, seed).Run();
  }
  std::cout << replaced << " ids without titles met a replacement\n";
  EXPECT_EQ(server.Cli({"check"}).exit_status, 0);
}

INSTANTIATE_TEST_SUITE_P(Parts, RandomWalkTest, testing::Range(0, kParts));

}  // namespace
}  // namespace akin
