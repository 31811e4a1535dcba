#include <numeric>

#include "absl/strings/str_format.h"
#include "common/parallel.h"
#include "common/uri.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "tests/quality/real_music.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

// Forty clips each of four genres, and ten of them as an album.
class RealMixesTest : public RealMusicTest {
 protected:
  static constexpr std::array kGenres = {"classical", "disco", "country", "jazz"};

  void Fill() {
    server_.emplace(folder_ / "library.db");
    ThreadPool(AvailableCores()).ForEach(160, [&](size_t i) {
      const char* genre = kGenres.at(i / 40);
      v1::AddRequest::Header header;
      header.mutable_source()->set_uri(absl::StrCat(genre, ":", i));
      if (i % 4 == 0) header.mutable_tags()->set_album(genre);
      Must(server_->api().Upload(
          header, data_ / absl::StrFormat("gtzan6/%s/%s.%05d.ogg", genre, genre, i % 40)));
    });
  }

  v1::TrackList Mix(const Arguments& albums, v1::PlaylistRequest request = {}) const {
    for (const std::string& album : albums)
      request.mutable_query()->add_seeds()->mutable_group()->mutable_criteria()->add_albums(album);
    return Must(server_->api().Call(request));
  }

  static size_t CountUnder(const std::string& prefix, const v1::TrackList& list) {
    return std::ranges::count_if(
        list.tracks(), [&](const v1::Track& track) { return track.uri().starts_with(prefix); });
  }

  // The mean cosine distance from song to song.
  double MeanStep(const std::vector<int64_t>& ids) const {
    v1::ListTracksRequest request;
    request.set_kind(v1::DESCRIPTOR_DEFAULT);
    request.mutable_ids()->Assign(ids.begin(), ids.end());
    const v1::ListTracksResponse page = Must(server_->api().Call(request));
    const auto values = [&](int i) {
      return std::span<const float>(page.descriptors(i).values().data(),
                                    page.descriptors(i).values_size());
    };
    double sum = 0;
    for (int i = 1; i < page.descriptors_size(); ++i) sum += 1 - Dot(values(i - 1), values(i));
    return sum / (page.descriptors_size() - 1);
  }

  std::optional<TestServer> server_;
};

TEST_F(RealMixesTest, UnlikeAlbumsShareAMixThatFlowsAndHoldsOnlyMusic) {
  Fill();
  v1::PlaylistRequest flowing;
  flowing.set_order(v1::PlaylistRequest::FLOW);
  for (const Arguments& albums :
       {Arguments{"classical", "disco"}, {"country", "jazz"}, {"disco"}}) {
    const v1::TrackList list = Mix(albums, flowing);
    for (const std::string& album : albums) {
      absl::PrintF("near %s: %d of 25\n", album, CountUnder(album, list));
      EXPECT_GE(CountUnder(album, list), 9) << album;
    }
    std::vector<int64_t> ids;
    for (const v1::Track& track : list.tracks()) ids.push_back(track.id());
    const double ordered = MeanStep(ids);
    double shuffled = 0;
    for (Random random(1); const int round : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}) {
      random.Shuffle(ids);
      shuffled += (MeanStep(ids) - shuffled) / round;
    }
    absl::PrintF("mean step: %.3f in order, %.3f shuffled\n", ordered, shuffled);
    EXPECT_LT(ordered, 0.75 * shuffled);
  }

  const std::string speech = folder_ / "speech.wav";
  Execute({"espeak-ng", "-w", speech,
           "This is the evening news. The roads are closed, and the weather stays cold until the "
           "end of the week. More follows after the break."});
  const int64_t speech_id = server_->Add(speech).id();
  server_->Add(folder_.Write("noise.wav", Wav({Noise(1, 30)})));
  server_->Add(
      Ffmpeg({"-i", data_ / "gtzan6/pop/pop.00001.ogg", "-t", "4", folder_ / "jingle.wav"}));
  v1::PlaylistRequest all;
  all.mutable_query()->set_k(1000);
  EXPECT_EQ(CountUnder("test:", Mix({"disco"}, all)), 0);
  all.mutable_query()->add_seeds()->set_track_id(speech_id);
  EXPECT_EQ(CountUnder("test:", Mix({}, all)), 2);
}

TEST_F(RealMixesTest, SurePredictionsCanBeAcceptedAndTakenBack) {
  const TestServer server(folder_ / "library.db");
  for (int i = 0; i < 6; ++i)
    server.Add(data_ / absl::StrFormat("gtzan6/classical/classical.%05d.ogg", i), "",
               i == 0 ? "Baroque" : "");
  const auto count = [&](Arguments command) {
    command.insert(command.begin(), "--json");
    return server.Cli(command).Lines().size();
  };
  EXPECT_EQ(count({"list", "--genre", "classical", "--or-predicted"}), 5);
  EXPECT_EQ(count({"accept", "--dry-run"}), 5);
  EXPECT_EQ(count({"list", "--genre", "classical"}), 0);
  EXPECT_EQ(count({"accept"}), 5);
  EXPECT_EQ(count({"list", "--genre", "classical"}), 5);
  EXPECT_EQ(count({"list", "--untagged", "genre"}), 0);
  server.Cli({"tag", "2", "--genre", "Classical"});
  server.Cli({"accept", "--undo"});
  EXPECT_EQ(count({"list", "--untagged", "genre"}), 4);
}

}  // namespace
}  // namespace akin
