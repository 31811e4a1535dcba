#include <csignal>
#include <numeric>

#include "tests/support/programs.h"
#include "tests/support/raw_calls.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

using absl::StatusCode;

class ServerTest : public testing::Test {
 protected:
  std::string Song(Style style, int seed) {
    return folder_.Write(absl::StrCat(static_cast<int>(style), "-", seed, ".wav"),
                         Wav({Music(style, seed, 4)}));
  }

  absl::StatusOr<v1::SimilarResponse> Similar(int64_t id, int k, bool other_artists = false) {
    v1::SimilarRequest request;
    request.add_seeds()->set_track_id(id);
    request.set_k(k);
    request.mutable_filter()->set_exclude_seed_artists(other_artists);
    return server_->api().Call(request);
  }

  v1::SimilarResponse SimilarToFile(const std::string& file) {
    v1::SimilarToAudioRequest::Header header;
    header.mutable_source()->set_uri("test:" + file);
    return Must(server_->api().Upload(header, file));
  }

  absl::StatusOr<v1::Classification> Vote(const std::string& file, int k) {
    v1::ClassifyAudioRequest::Header header;
    header.mutable_options()->set_method(v1::ClassifyOptions::KNN);
    header.mutable_options()->set_k(k);
    return server_->api().Upload(header, file);
  }

  TempFolder folder_;
  const std::string database_ = folder_ / "library.db";
  std::optional<TestServer> server_{std::in_place, database_};
};

std::vector<std::pair<std::string, double>> Ranking(const v1::SimilarResponse& response) {
  std::vector<std::pair<std::string, double>> ranking;
  for (const v1::Neighbour& neighbour : response.neighbours()) {
    ranking.emplace_back(neighbour.track().uri(), neighbour.distance());
  }
  return ranking;
}

TEST_F(ServerTest, TinyLibrariesAnswerSensibly) {
  const std::string first = Song(Style::kPiano, 1);
  EXPECT_EQ(SimilarToFile(first).neighbours_size(), 0);
  EXPECT_TRUE(Fails(Vote(first, 5), StatusCode::kFailedPrecondition, "genre tag"));
  const v1::Track track = server_->Add(first);
  EXPECT_NEAR(track.duration_seconds(), 4, 0.01);
  EXPECT_EQ(Must(Similar(track.id(), 10)).neighbours_size(), 0);
  const v1::SimilarResponse one = SimilarToFile(Song(Style::kDrums, 1));
  ASSERT_EQ(one.neighbours_size(), 1);
  EXPECT_GT(one.neighbours(0).distance(), 0);
  EXPECT_LT(one.neighbours(0).distance(), 1);
  server_->Add(Song(Style::kOrgan, 1));
  EXPECT_EQ(Must(Similar(track.id(), 1000)).neighbours_size(), 1);
}

TEST_F(ServerTest, NeighboursShareTheStyleByIdAsByUpload) {
  std::vector<v1::Track> tracks;
  for (const Style style : {Style::kPiano, Style::kDrums, Style::kOrgan}) {
    for (int seed = 0; seed < 4; ++seed) {
      tracks.push_back(server_->Add(Song(style, seed), "", absl::StrCat(static_cast<int>(style))));
    }
  }
  for (const v1::Track& track : tracks) {
    const v1::SimilarResponse response = Must(Similar(track.id(), 10));
    for (int i = 0; i < 3; ++i) EXPECT_EQ(response.neighbours(i).track().genre(), track.genre());
    EXPECT_EQ(Ranking(SimilarToFile(track.uri().substr(5))), Ranking(response));
  }
  const v1::Classification answer = Must(Vote(Song(Style::kDrums, 9), 5));
  EXPECT_EQ(answer.genres(0).name(), "1");
  EXPECT_DOUBLE_EQ(answer.genres(0).probability(), 0.8);
}

TEST_F(ServerTest, OrderRemovalsAndRestartsDoNotChangeTheAnswers) {
  std::vector<std::string> files;
  for (int seed = 0; seed < 9; ++seed) files.push_back(Song(static_cast<Style>(seed % 3), seed));
  for (const std::string& file : files) server_->Add(file);
  const auto expected = Ranking(SimilarToFile(files[0]));
  ASSERT_EQ(expected.size(), 8);

  server_->process().Stop(SIGKILL);
  server_.emplace(database_);
  EXPECT_EQ(Ranking(SimilarToFile(files[0])), expected);

  server_.emplace(folder_ / "other.db");
  v1::DeleteTracksRequest removal;
  removal.add_ids(server_->Add(Song(Style::kOrgan, 77)).id());
  SimilarToFile(files[0]);
  std::for_each(files.rbegin(), files.rend(), [&](const std::string& f) { server_->Add(f); });
  Must(server_->api().Call(removal));
  EXPECT_EQ(Ranking(SimilarToFile(files[0])), expected);
}

TEST_F(ServerTest, TheArtistFilterKnowsSpellingsAndUnknownArtists) {
  const int64_t beatles = server_->Add(Song(Style::kPiano, 1), "The Beatles").id();
  server_->Add(Song(Style::kPiano, 2), " beatles ");
  const int64_t unknown = server_->Add(Song(Style::kPiano, 3)).id();
  server_->Add(Song(Style::kPiano, 4));
  EXPECT_EQ(Must(Similar(beatles, 10, true)).neighbours_size(), 2);
  EXPECT_EQ(Must(Similar(unknown, 10, true)).neighbours_size(), 3);
}

TEST_F(ServerTest, ARecordingNeverVotesForItself) {
  const std::string song = Song(Style::kPiano, 1);
  server_->Add(song, "", "own");
  server_->Add(folder_.Write("copy.wav", Contents(song)), "", "own");
  server_->Add(Song(Style::kDrums, 1), "", "Other");
  server_->Add(Song(Style::kDrums, 2), "", "OTHER");
  const v1::Classification answer = Must(Vote(song, 20));
  ASSERT_EQ(answer.genres_size(), 1);
  EXPECT_EQ(answer.genres(0).votes(), 2);
}

TEST_F(ServerTest, PagesHoldEveryTrackOnceAndAddingAgainKeepsTheId) {
  for (int seed = 0; seed < 5; ++seed) server_->Add(Song(Style::kPiano, seed));
  EXPECT_EQ(server_->Add(Song(Style::kPiano, 1)).id(), 2);
  v1::ListTracksRequest request;
  request.set_page_size(2);
  std::vector<std::vector<int64_t>> pages;
  do {
    const v1::ListTracksResponse page = Must(server_->api().Call(request));
    pages.emplace_back();
    for (const v1::Track& track : page.tracks()) pages.back().push_back(track.id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(pages, (std::vector<std::vector<int64_t>>{{1, 2}, {3, 4}, {5}}));
}

TEST_F(ServerTest, DescriptionsServeAsSeedsOnlyWhenSound) {
  server_->Add(Song(Style::kPiano, 1));
  v1::DescribeRequest::Header header;
  header.set_kind(v1::DESCRIPTOR_MCRBM);
  v1::SimilarRequest request;
  request.set_kind(v1::DESCRIPTOR_MCRBM);
  v1::Description& description = *request.add_seeds()->mutable_description();
  description = Must(server_->api().Upload(header, Song(Style::kPiano, 2)));
  EXPECT_NEAR(std::accumulate(description.values().begin(), description.values().end(), 0.0), 1,
              1e-3);
  EXPECT_EQ(Must(server_->api().Call(request)).neighbours_size(), 1);
  description.set_values(0, NAN);
  EXPECT_TRUE(IsRefused(server_->api().Call(request), "not finite"));
  description.set_model_id("another");
  EXPECT_TRUE(Fails(server_->api().Call(request), StatusCode::kFailedPrecondition, "model"));
}

TEST_F(ServerTest, BadRequestsNameTheCauseAndChangeNoTrack) {
  const std::string song = Song(Style::kPiano, 1);
  const v1::Track track = server_->Add(song);
  v1::AddRequest::Header header;
  EXPECT_TRUE(IsRefused(server_->api().Upload(header, song), "URI is empty"));
  header.mutable_source()->set_uri(track.uri());
  header.mutable_tags()->set_title("must not stick");
  const std::vector<std::pair<std::string, std::string>> uploads = {
      {"", "empty"},
      {"Dear diary", "not audio"},
      {Wav({Silence(3)}), "silent"},
      {Wav({Tone(440, 0.5)}), "too short"},
      {Wav({Samples(50'000, NAN)}), "NaN"}};
  for (const auto& [bytes, cause] : uploads) {
    EXPECT_TRUE(IsRefused(server_->api().Upload(header, folder_.Write("bad", bytes)), cause));
  }
  header.set_size_bytes(1 << 30);
  EXPECT_TRUE(Fails(server_->api().Upload(header, song), StatusCode::kAborted, "instead of"));
  EXPECT_TRUE(Fails(Similar(99, 1), StatusCode::kNotFound, "no track with id 99"));
  EXPECT_TRUE(IsRefused(Similar(track.id(), 1001), "from 1 to 1000"));
  EXPECT_TRUE(IsRefused(Vote(song, 21), "from 1 to 20"));
  ASSERT_EQ(server_->List().size(), 1);
  EXPECT_EQ(server_->List()[0].DebugString(), track.DebugString());
}

TEST_F(ServerTest, AnAbandonedUploadStoresNothing) {
  const auto stub = v1::Akin::NewStub(PlainChannel(server_->api().address()));
  OpenUpload upload(*stub, "test:half", Contents(Song(Style::kPiano, 1)));
  upload.Cancel();
  EXPECT_TRUE(absl::IsCancelled(upload.Finish()));
  // Stopping waits for the handler.
  EXPECT_EQ(server_->process().Stop(SIGTERM).exit_status, 0);
  server_.emplace(database_);
  EXPECT_TRUE(server_->List().empty());
}

TEST_F(ServerTest, OffersHealthAndReflection) {
  EXPECT_TRUE(IsHealthy(server_->api().address()));
  // Field 7 of the request asks for the list of services.
  EXPECT_TRUE(Holds(
      Must(CallRaw(server_->api().address(),
                   "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "\x3A\x01*")),
      "akin.v1.Akin"));
}

TEST_F(ServerTest, RefusesToStartWhereItWouldDoHarm) {
  const auto refusal = [&](const std::string& database, const std::string& address,
                           const Arguments& more = {}) {
    Arguments command = {"akin-server", "--db", database, "--listen", address};
    command.insert(command.end(), more.begin(), more.end());
    const Outcome outcome = Execute(command);
    EXPECT_EQ(outcome.exit_status, 1);
    return outcome.err;
  };
  EXPECT_TRUE(Holds(refusal(database_, "127.0.0.1:0"), "another akin-server"));
  EXPECT_TRUE(Holds(refusal(folder_ / "b.db", server_->api().address()), "cannot listen"));
  EXPECT_TRUE(Holds(refusal(folder_ / "b.db", "0.0.0.0:0"), "loopback"));
  folder_.Write("models/broken.akin", "AKINMODL, and then nothing of use");
  EXPECT_TRUE(Holds(refusal(folder_ / "c.db", "127.0.0.1:0", {"--models", folder_ / "models"}),
                    "broken.akin"));
  EXPECT_FALSE(std::filesystem::exists(folder_ / "c.db"));
}

}  // namespace
}  // namespace akin
