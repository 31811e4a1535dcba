#include "tests/benchmarks/large_library.h"

#include <fstream>

#include "absl/strings/str_format.h"
#include "client/collection/scanned_file.h"
#include "common/musical_key.h"
#include "common/uri.h"
#include "models/analysis/packing.h"
#include "models/math/kernels.h"
#include "server/ingest/ingest.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "storage/sqlite/writer.h"

namespace akin {
namespace {

constexpr float kMaxBlend = 0.5F;
// Of each dimension's deviation among the real descriptors.
constexpr float kNoiseShare = 0.3F;
constexpr double kVocabularySize = 200'000;

// By Zipf's law.
std::string MadeUpName(Random random, size_t most_words) {
  std::string name;
  for (size_t left = 1 + random.Below(most_words); left > 0; --left)
    name += MadeUpWord(static_cast<size_t>(std::pow(kVocabularySize, random.Uniform()))) + " ";
  return name;
}

std::string StampOfNew(const std::filesystem::path& file) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file).put('x');
  return Must(StateOf({file})).stamp;
}

std::string RandomBytes(Random& random, size_t count) {
  std::string bytes(count, ' ');
  for (char& byte : bytes) byte = static_cast<char>(random.Next());
  return bytes;
}

}  // namespace

RealMusic::RealMusic(const Bench& bench)
    : analyser(Must(Analyser::Create(Must(WithShippedModels({}))))) {
  const std::string path = bench.KeptPath("clips.db");
  if (!std::filesystem::exists(path)) TestServer(path).Cli({"add", bench.clips});
  const auto catalogue = Must(OpenSqliteCatalogue(path, {}));
  Damage damage;
  const auto snapshot = Must(catalogue->Read(damage, NeverCancelled));
  std::map<uint64_t, TrackId> recordings;
  Must(snapshot->ScanTracks(
      0, [&](const Track& track) { return recordings[track.recording] = track.id; }));
  for (const auto& [recording, id] : recordings)
    clips.push_back(Must(snapshot->GetAnalysis(id, *analyser, Stage::kCurrent)));
}

Blender::Blender(const RealMusic& real, Role role)
    : metric_(real.analyser->models().at(role).space.metric()) {
  for (const Analysis& analysis : real.clips) real_.AppendRow(analysis.descriptors.at(role));
  deviations_ = ColumnDeviations(real_);
  Random(1).FillNormal(kNoiseShare, noise_);
}

std::vector<float> Blender::Finished(std::vector<float> values) const {
  if (metric_ == Metric::kCosine) ScaleToUnitLength(values);
  return RoundDescriptor(values);
}

std::vector<float> Blender::Blend(TrackId id) const {
  Random random(id, 1);
  const auto share = static_cast<float>(random.Between(0, kMaxBlend));
  const auto noise =
      std::span(noise_).subspan(random.Below(noise_.size() - real_.cols()), real_.cols());
  std::vector<float> values(noise.begin(), noise.end());
  MultiplyBy(deviations_, values);
  AddScaled(real_.row(MainClipOf(id)), 1 - share, values);
  AddScaled(real_.row(random.Below(real_.rows())), share, values);
  return Finished(std::move(values));
}

std::vector<float> Blender::Unclustered(TrackId id) const {
  Random random(id, 2);
  std::vector<float> values(real_.cols());
  for (int part = 0; part < 16; ++part)
    AddScaled(real_.row(random.Below(real_.rows())), part % 2 == 0 ? 1 : -1, values);
  return Finished(std::move(values));
}

std::string MadeUpWord(size_t rank) {
  constexpr std::string_view kConsonants = "tnsrldmkbgpv";
  constexpr std::string_view kVowels = "aeiou";
  std::string word;
  for (rank += 60; rank > 0; rank /= 60)
    word += {kConsonants[rank % 60 % 12], kVowels[(rank + rank / 12) % 60 % 5]};
  return word;
}

Track MadeUpTrack(TrackId id, const std::string& folder) {
  Random random(id, 3);
  const TrackId album = id / 10;
  const TrackId artist = id / 50;
  Track track;
  track.recording = MadeUpRecording(id);
  track.own[kTitle] = Value::OfTag(kTitle, MadeUpName(Random(id, 4), 4));
  track.own[kAlbum] = Value::OfTag(kAlbum, absl::StrCat(MadeUpName(Random(album, 5), 2), album));
  track.own[kArtist] =
      Value::OfTag(kArtist, absl::StrCat(MadeUpName(Random(artist, 6), 2), artist));
  track.own[kGenre] = Value::OfName(absl::StrCat("Genre ", artist % 20));
  track.own[kYear].number = 1950 + album % 70;
  track.own[kDuration].number = std::round(75 * random.Between(120, 400)) / 75;
  track.own[kPredictedBpm].number = std::round(10 * random.Between(60, 160)) / 10;
  track.own[kPredictedKey] = Value::OfName(MusicalKey::AtFifths(id % 12, id % 24 < 12).Name());
  for (const Attribute* share : {&kEnergy, &kValence, &kInstrumental})
    track.own[*share].number = random.Below(101) / 100.0;
  track.own[kMood] = Value::OfName(std::string(kMoods.at(random.Below(kMoods.size()))));
  track.source = {"bench", FileUri(absl::StrFormat("%s/%d/%s/%s/%02d %s.mp3", folder, artist % 2,
                                                   track[kArtist].text, track[kAlbum].text, id % 10,
                                                   track[kTitle].text))};
  return track;
}

void WriteLargeLibrary(const std::string& path, const RealMusic& real, const ModelFiles& models,
                       size_t count, const std::string& folder, bool with_files) {
  Must(OpenSqliteCatalogue(path, [&] { return models; }));
  const auto database = Must(Database::Open(path));
  Must(database->RunScript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000; BEGIN"));
  SqliteWriter writer(*database, true);
  std::map<Role, Blender> blenders;
  for (const auto& [role, file] : models) blenders.try_emplace(role, real, role);
  for (TrackId id = 1; std::cmp_less_equal(id, count); ++id) {
    Random random(id, 7);
    const GenrePrediction& genre = real.clips[blenders.begin()->second.MainClipOf(id)].genre;
    Track track = MadeUpTrack(id, folder);
    track.own[kPredictedGenre] = Value::OfName(genre.SureGenre());
    const std::string stamp =
        with_files ? StampOfNew(*PathOfUri(track.source.uri)) : "9000000 1700000000.0 1700000000.0";
    Must(writer.Save({track.source, stamp, RandomBytes(random, 16), "", kSurveyVersion, false,
                      std::string(32, 'c')},
                     {&track, 1}));
    Must(writer.SavePrediction(id, Stage::kCurrent, genre));
    std::string fingerprint;
    for (int piece = 0; piece < 3; ++piece)
      fingerprint += char{59} + RandomBytes(random, 4 * size_t{59});
    Must(writer.SaveFingerprint(id, Fingerprint(fingerprint)));
    for (const auto& [role, blender] : blenders)
      Must(writer.SaveDescriptor(id, role, Stage::kCurrent, blender.Blend(id)));
  }
  Must(writer.LogChanges());
  Must(database->RunScript("COMMIT"));
}

}  // namespace akin
