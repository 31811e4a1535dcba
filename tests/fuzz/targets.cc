#include "tests/fuzz/targets.h"

#include <cmath>

#include "client/commands/ranges.h"
#include "common/address.h"
#include "common/cue_sheet.h"
#include "common/labels.h"
#include "common/text.h"
#include "common/tokens.h"
#include "common/uri.h"
#include "models/audio/decode.h"
#include "models/genre/prediction.h"
#include "models/math/kernels.h"
#include "models/sound/fingerprint.h"
#include "tests/support/expect.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

const TempFolder& Scratch() {
  static const TempFolder folder;
  return folder;
}

bool FeedLabels(const std::string& bytes) {
  [[maybe_unused]] static const std::string song = Scratch().Write("a.ogg", "");
  [[maybe_unused]] static const std::string other = Scratch().Write("b", "");
  const auto labels = ReadLabelsFile(Scratch().Write("labels.csv", bytes));
  if (!labels.ok()) return false;
  for (const Label& label : *labels) {
    Require(label.path.is_absolute() && label.row > 1, "a label has a file and a row");
    Require(ToValidUtf8(label.tags[kGenre].text) == label.tags[kGenre].text, "a label is UTF-8");
  }
  return true;
}

bool FeedCueSheet(const std::string& bytes) {
  const CueSheet sheet = ParseCueSheet(bytes);
  if (!sheet.fault.ok()) return false;
  for (const CueSheet::File& file : sheet.files) {
    double start_seconds = -1;
    for (const Cut& cut : file.cuts) {
      Require(cut.range.start_seconds > start_seconds, "cuts rise");
      const std::string title = cut.tags[kTitle].value_or(Value()).text;
      Require(ToValidUtf8(title) == title, "a title is UTF-8");
      start_seconds = cut.range.start_seconds;
    }
  }
  return true;
}

// The readers of single values: URIs, addresses, tokens, ranges, dates, tags, fingerprints and
// predictions.
bool FeedValue(const std::string& bytes) {
  if (bytes.find('\0') == std::string::npos) {
    Require(PathOfUri(FileUri("/" + bytes)).value().native() == "/" + bytes, "a URI keeps a name");
  }
  const auto address = Address::Parse(bytes);
  Require(!address.ok() || (address->port >= 0 && address->port <= 65535), "a port has 16 bits");
  for (const std::string& token : ParseTokens(bytes, "").value_or(std::vector<std::string>())) {
    Require(!token.empty() && Printable(token) == token, "a token fits a header");
  }
  const auto range = ReadRange(bytes);
  Require(!range.ok() || std::isfinite(range->min() - range->max()), "a range is finite");
  Require(YearOf(bytes) >= 0 && YearOf(bytes) <= 9999, "a year has four digits");
  const std::string tag = CleanText(bytes, 20);
  Require(tag.size() <= 20 && ToValidUtf8(tag) == tag, "a tag is cut between characters");
  Require(FoldForSearch(Printable(bytes)).find('\x1B') == std::string::npos, "text stays text");
  const Fingerprint fingerprint(bytes);
  const double difference = fingerprint.Difference(Fingerprint(bytes.substr(bytes.size() / 2)));
  Require(difference >= 0 && difference <= 1, "a difference is a share");
  return range.ok() || PathOfUri(bytes) || fingerprint.Matches(fingerprint) ||
         !GenrePrediction::Parse(bytes).genres.empty();
}

bool FeedAudio(const std::string& bytes) {
  const absl::StatusOr<Recording> recording = DecodeFile(Scratch().Write("audio", bytes));
  Require(recording.ok() || absl::IsInvalidArgument(recording.status()), "a file gets a verdict");
  if (!recording.ok()) return false;
  for (const std::vector<float>& excerpt : recording->sound.excerpts) {
    Require(excerpt.size() >= kMinSoundSamples && AllFinite(excerpt), "a sound is usable");
  }
  return true;
}

using Seeds = std::vector<std::string>;

Seeds LabelSeeds() {
  return {"path,genre,artist,split\na.ogg,jazz,\"A, B\",train\nb,pop,,test\n",
          "\xEF\xBB\xBFMy music\r\n\r\nYear;Title;PATH\r\n1969;\"x\"\"y\";a.ogg\r\n"};
}

Seeds CueSeeds() {
  return {
      "REM GENRE Jazz\nREM DATE 1959\nPERFORMER \"P\"\nTITLE \"A\"\nFILE \"a.flac\" WAVE\n"
      "TRACK 01 AUDIO\nTITLE One\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 00 03:00:00\n"
      "INDEX 01 03:02:74\n"};
}

Seeds ValueSeeds() {
  const std::string piece = "\x18" + std::string(96, 'x');
  return {"file:///a%20b/%C3%A9.mp3", "1:02:03.5-2:00:00", "1969-", piece + piece,
          GenrePrediction{{{"jazz", 1, 3}}, 1}.Serialise()};
}

Seeds AudioSeeds() {
  const std::string wav = Wav({Music(Style::kPiano, 1, 1.5, 1000)}, 1000);
  return {wav, std::string("ID3\3\0\0\0\0\0\2\0\0", 12) + wav,
          Contents(Ffmpeg({"-i", Scratch().Write("seed.wav", wav), "-frame_size", "192",
                           "-metadata_header_padding", "0", Scratch() / "seed.flac"}))};
}

}  // namespace

const std::map<std::string, FuzzTarget>& FuzzTargets() {
  static const std::map<std::string, FuzzTarget> kTargets = {
      {"audio", {FeedAudio, AudioSeeds}},
      {"cue", {FeedCueSheet, CueSeeds}},
      {"decoder", {FeedDecoderReports, DecoderSeeds}},
      {"labels", {FeedLabels, LabelSeeds}},
      {"model", {FeedModel, ModelSeeds}},
      {"values", {FeedValue, ValueSeeds}}};
  return kTargets;
}

}  // namespace akin
