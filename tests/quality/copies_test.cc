#include <map>
#include <set>

#include "absl/strings/str_format.h"
#include "common/parallel.h"
#include "models/training/corpus/dataset.h"
#include "tests/quality/real_music.h"

namespace akin {
namespace {

struct Change {
  const char* name;
  const char* extension;
  Arguments options;
  double floor;
};

const std::vector<Change> kChanges = {
    {"64 kbit/s MP3", "mp3", {"-b:a", "64k", "-compression_level", "7"}, 0.99},
    {"12 dB quieter", "wav", {"-af", "volume=-12dB"}, 0.99},
    {"16 kHz", "wav", {"-ar", "16000"}, 0.99},
    {"after 5 s of silence", "wav", {"-af", "adelay=5000"}, 0.99},
    {"10 s excerpt", "wav", {"-ss", "12", "-t", "10"}, 0.90}};

using CopiesTest = RealMusicTest;

// Copies of every fourth clip, or with AKIN_ALL_COPIES set, of all.
TEST_F(CopiesTest, FindTheirOriginalsAsNeighboursAndAsDuplicates) {
  const Dataset dataset = Must(Dataset::Read({LabelsOf("gtzan6")}));
  const size_t step = std::getenv("AKIN_ALL_COPIES") == nullptr ? 4 : 1;
  const size_t count = dataset.files.size() / step;
  const TestServer server(folder_ / "library.db");
  ThreadPool pool(AvailableCores());
  std::vector<int64_t> ids(dataset.files.size());
  pool.ForEach(ids.size(), [&](size_t i) { ids[i] = server.Add(dataset.files[i].path).id(); });
  // For each track, the lowest id of its recording.
  const auto find_duplicates = [&] {
    std::map<int64_t, int64_t> firsts;
    for (const v1::Track& track : server.List()) firsts[track.id()] = track.id();
    Must(server.api().Call(v1::FindDuplicatesRequest(), [&](const v1::TrackList& group) {
      for (const v1::Track& track : group.tracks()) firsts[track.id()] = group.tracks(0).id();
    }));
    return firsts;
  };
  // GTZAN repeats some recordings, and either clip of such a pair is the original.
  const std::map<int64_t, int64_t> repeats = find_duplicates();

  const auto copy_of = [&](size_t i, size_t change) {
    return folder_ / absl::StrCat(i, "-", change, ".", kChanges[change].extension);
  };
  std::vector<std::vector<int>> found(kChanges.size(), std::vector<int>(count));
  pool.ForEach(count, [&](size_t i) {
    Arguments command = {"-i", dataset.files[i * step].path};
    for (size_t change = 0; change < kChanges.size(); ++change) {
      command.insert(command.end(), kChanges[change].options.begin(),
                     kChanges[change].options.end());
      command.push_back(copy_of(i, change));
    }
    Ffmpeg(command);
    for (size_t change = 0; change < kChanges.size(); ++change) {
      const v1::SimilarResponse answer =
          Must(server.api().Upload(v1::SimilarToAudioRequest::Header(), copy_of(i, change)));
      found[change][i] =
          repeats.at(answer.neighbours(0).track().id()) == repeats.at(ids[i * step]) ? 1 : 0;
    }
  });
  for (size_t change = 0; change < kChanges.size(); ++change) {
    const size_t hits = std::ranges::count(found[change], 1);
    absl::PrintF("%s: original first for %d of %d\n", kChanges[change].name, hits, count);
    EXPECT_GE(hits, kChanges[change].floor * count);
  }

  std::vector<int64_t> copy_ids(count);
  pool.ForEach(count, [&](size_t i) {
    copy_ids[i] = server.Add(copy_of(i, i % 2 == 0 ? 0 : 1 + i / 2 % 3)).id();
  });
  const std::map<int64_t, int64_t> firsts = find_duplicates();
  size_t joined = 0;
  for (size_t i = 0; i < count; ++i) {
    const int64_t first = firsts.at(copy_ids[i]);
    joined += first == firsts.at(ids[i * step]) ? 1 : 0;
    EXPECT_TRUE(first == copy_ids[i] || first == firsts.at(ids[i * step]));
  }
  absl::PrintF("duplicates: %d of %d copies\n", joined, count);
  EXPECT_GE(joined, 0.99 * count);
  // A true repeat is by the same artist.
  for (size_t i = 0; i < ids.size(); ++i) {
    const LabelledFile& first =
        dataset.files[std::ranges::find(ids, firsts.at(ids[i])) - ids.begin()];
    if (first.path == dataset.files[i].path) continue;
    absl::PrintF("repeat: %s = %s\n", first.path.stem().string(),
                 dataset.files[i].path.stem().string());
    EXPECT_EQ(first.artist, dataset.files[i].artist);
  }
}

using LibraryFolderTest = RealMusicTest;

TEST_F(LibraryFolderTest, IsAddedWithItsTagsAndOnlyOnce) {
  const TestServer server(folder_ / "library.db");
  // Four of its 356 files hold under 0.2 s of audio.
  EXPECT_TRUE(Holds(server.Cli({"add", data_ / "library"}).err,
                    "352 tracks analysed, 0 unchanged, 4 failed"));
  for (const v1::Track& track : server.List()) EXPECT_NE(track.artist(), "") << track.uri();
  EXPECT_TRUE(Holds(server.Cli({"add", data_ / "library"}).err, "0 files uploaded"));
}

}  // namespace
}  // namespace akin
