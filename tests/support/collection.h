#pragma once

#include <nlohmann/json.hpp>

#include "common/uri.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {

// A server, a music folder, and the CLI between them.
class CollectionTest : public testing::Test {
 protected:
  using Json = nlohmann::json;

  std::string Song(const std::string& name, int seed, Style style = Style::kPiano,
                   double seconds = 3) const {
    return folder_.Write("music/" + name, Wav({Music(style, seed, seconds)}));
  }

  // Each line of a command that must succeed.
  std::vector<Json> Ask(Arguments arguments) const {
    arguments.insert(arguments.begin(), "--json");
    const Outcome outcome = server_.Cli(arguments);
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    std::vector<Json> lines;
    for (const std::string& line : outcome.Lines()) lines.push_back(Json::parse(line));
    // That of `add`.
    if (!lines.empty() && lines.back().contains("summary")) lines.pop_back();
    return lines;
  }

  // One field of each track that a command lists, in order, with " | " between.
  std::string Fields(const std::string& field, const Arguments& command = {"list"}) const {
    std::vector<Json> tracks = Ask(command);
    if (tracks.size() == 1 && tracks[0].contains("tracks"))
      tracks = tracks[0]["tracks"].get<std::vector<Json>>();
    std::string text;
    for (const Json& track : tracks) {
      const Json value = track.value(field, Json(""));
      absl::StrAppend(&text, &track == tracks.data() ? "" : " | ",
                      value.is_string() ? value.get<std::string>() : value.dump());
    }
    return text;
  }

  Json TrackOf(const std::string& file) const { return Ask({"info", "--", file}).at(0); }

  // What `add` of the whole folder says.
  std::string Rescan(Arguments options = {}) const {
    options.insert(options.begin(), {"add", music_});
    return server_.Cli(options).err;
  }

  TempFolder folder_;
  const std::string music_ = folder_ / "music";
  TestServer server_{folder_ / "library.db"};
};

}  // namespace akin
