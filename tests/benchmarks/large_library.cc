#include "tests/benchmarks/large_library.h"

#include <fstream>
#include <set>

#include "absl/strings/str_format.h"
#include "client/collection/scanned_file.h"
#include "common/audio_files.h"
#include "common/musical_key.h"
#include "common/parallel.h"
#include "common/uri.h"
#include "models/audio/decode.h"
#include "models/math/half.h"
#include "models/math/kernels.h"
#include "models/math/random.h"
#include "storage/sqlite/reader.h"
#include "storage/sqlite/schema.h"
#include "storage/sqlite/sqlite_catalogue.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

constexpr float kMaxBlend = 0.5F;
// Of each dimension's deviation among the real descriptors.
constexpr float kNoiseShare = 0.3F;

class Perturber {
 public:
  Perturber(const std::vector<Analysis>& real, Role role, Metric metric) : metric_(metric) {
    for (const Analysis& analysis : real) real_.AppendRow(analysis.descriptors.at(role));
    deviations_ = ColumnDeviations(real_);
    Random(1).FillNormal(kNoiseShare, noise_);
  }

  std::vector<float> Make(size_t first, size_t second, float blend, Random& random) const {
    const auto noise =
        std::span(noise_).subspan(random.Below(noise_.size() - real_.cols()), real_.cols());
    std::vector<float> values(noise.begin(), noise.end());
    MultiplyBy(deviations_, values);
    AddScaled(real_.row(first), 1 - blend, values);
    AddScaled(real_.row(second), blend, values);
    if (metric_ == Metric::kCosine) ScaleToUnitLength(values);
    return values;
  }

 private:
  Metric metric_;
  Matrix real_;
  std::vector<float> deviations_;
  std::vector<float> noise_ = std::vector<float>(1 << 22);
};

// Rows of `a` x rows of `b`, in the units of the codes' distances.
Matrix Distances(MatrixView a, MatrixView b, const DescriptorSpace& space) {
  Matrix distances = Multiply(Plain(a), Transposed(b));
  std::vector<float> half_squares(b.rows);
  for (size_t c = 0; c < b.rows; ++c) half_squares[c] = Dot(b.row(c), b.row(c)) / 2;
  for (size_t r = 0; r < a.rows; ++r) {
    const float own = Dot(a.row(r), a.row(r)) / 2;
    for (size_t c = 0; c < b.rows; ++c) distances(r, c) = own + half_squares[c] - distances(r, c);
  }
  Scale(1 / space.unit(), distances.values());
  return distances;
}

std::string StampOfNew(const std::filesystem::path& file) {
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file).put('x');
  return Must(StateOf({file})).stamp;
}

}  // namespace

std::vector<Analysis> AnalyseAll(const Analyser& analyser, const std::string& folder) {
  const auto files = Must(FindAudioFiles({folder}, [](auto&&...) {}));
  std::vector<Analysis> all(files.size());
  ThreadPool(AvailableCores()).ForEach(files.size(), [&](size_t i) {
    if (const auto heard = DecodeFile(files[i]); heard.ok())
      all[i] = Must(analyser.Analyse(heard->sound));
  });
  std::erase_if(all, [](const Analysis& analysis) { return analysis.descriptors.empty(); });
  return all;
}

void WriteLargeLibrary(const std::string& path, const Analyser& analyser,
                       const std::vector<Analysis>& real, size_t count, const std::string& folder) {
  Must(OpenSqliteCatalogue(path, [] { return WithShippedModels({}); }));
  const auto database = Must(Database::Open(path));
  Must(database->RunScript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000; BEGIN"));
  std::map<Role, Perturber> perturbers;
  for (const auto& [role, model] : analyser.models())
    perturbers.try_emplace(role, real, role, model.space.metric());
  for (size_t id = 1; id <= count; ++id) {
    Random random(id);
    const size_t first = random.Below(real.size());
    const size_t second = random.Below(real.size());
    const auto blend = static_cast<float>(random.Between(0, kMaxBlend));
    const std::string artist = absl::StrCat("Artist ", id / 50);
    const std::string album = absl::StrCat("Album ", id / 10);
    std::string fingerprint;
    for (int word = 0; word < 3 * 59; ++word) {
      const auto bits = static_cast<uint32_t>(random.Next());
      if (word % 59 == 0) fingerprint += static_cast<char>(59);
      fingerprint.append(reinterpret_cast<const char*>(&bits), sizeof bits);
    }
    const std::filesystem::path file =
        absl::StrFormat("%s/music/%d/%d/%d.mp3", folder, id / 50, id / 10, id);
    Must(
        database->Run("INSERT INTO sources VALUES (?, ?, 'bench', ?, randomblob(16), '', 2, 0, '')",
                      {id, FileUri(file),
                       folder.empty() ? "9000000 1700000000.0 1700000000.0" : StampOfNew(file)}));
    Must(database->Run(
        "INSERT INTO tracks (id, source_id, number, start_seconds, duration_seconds, recording, "
        "title, artist, album, "
        "genre, year, predicted_genre, prediction, fingerprint, predicted_bpm, predicted_key) "
        "VALUES (?1, ?1, 0, 0, 240, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {id, random.Next(), absl::StrCat("Song ", id), artist, album,
         absl::StrCat("Genre ", id / 50 % 20), 1950 + id / 10 % 70, real[first].genre.SureGenre(),
         Blob{real[first].genre.Serialise()}, Blob{fingerprint}, random.Between(60, 180),
         MusicalKey::AtFifths(id % 12, id % 24 < 12).Name()}));
    for (const auto& [role, perturber] : perturbers) {
      Must(database->Run(
          "INSERT INTO descriptors SELECT (id << 40) + ?1, id, ?1, ?2, NULL FROM models WHERE role "
          "= ?3",
          {id, Blob{EncodeHalves(perturber.Make(first, second, blend, random))}, RoleName(role)}));
    }
  }
  Must(database->RunScript("INSERT INTO unchecked VALUES (0)"));
  Must(AddChecksums(*database));
  Must(database->RunScript("COMMIT"));
}

std::vector<std::vector<TrackId>> NearestWithoutQuantising(const std::string& path,
                                                           const DescriptorSpace& space,
                                                           const std::vector<TrackId>& seeds) {
  Matrix all;  // The track with id n is row n - 1.
  std::vector<std::pair<uint64_t, size_t>> rows_by_recording;
  const auto database = Must(Database::Open(path));
  Damage damage;
  Must(SqliteReader(*database, damage)
           .ScanDescriptors(Role::kDefault, 0, INT64_MAX,
                            [&](const Track& track, const std::vector<float>& values) {
                              rows_by_recording.emplace_back(track.recording, all.rows());
                              all.AppendRow(values);
                              return true;
                            }));
  std::ranges::sort(rows_by_recording);
  Matrix sample;
  std::set<size_t> sampled;
  for (const auto& [recording, row] : std::span(rows_by_recording).first(kReferenceSampleSize)) {
    sample.AppendRow(all.row(row));
    sampled.insert(row);
  }
  Matrix queries;
  for (const TrackId id : seeds) queries.AppendRow(all.row(id - 1));

  constexpr size_t kBlock = 1000;
  std::vector<DistanceSpread> spreads(all.rows());
  Matrix to_queries(all.rows(), seeds.size());
  ThreadPool(AvailableCores()).ForEach((all.rows() + kBlock - 1) / kBlock, [&](size_t block) {
    const MatrixView rows =
        all.view().Rows(block * kBlock, std::min(all.rows(), (block + 1) * kBlock));
    const Matrix distances = Distances(rows, sample, space);
    for (size_t r = 0, row = block * kBlock; r < rows.rows; ++r, ++row) {
      spreads[row] = SpreadOf(sample.rows() - sampled.count(row), Sum(distances.row(r)),
                              Dot(distances.row(r), distances.row(r)), space.typical_spread());
    }
    const Matrix more = Distances(rows, queries, space);
    std::ranges::copy(more.values(), to_queries.row(block * kBlock).data());
  });

  std::vector<std::vector<TrackId>> nearest(seeds.size());
  std::vector<std::pair<float, TrackId>> ranking(all.rows());
  const Matrix by_query = Transpose(to_queries);
  for (size_t q = 0; q < seeds.size(); ++q) {
    for (size_t row = 0; row < all.rows(); ++row) {
      ranking[row] = {space.Score(by_query(q, row), spreads[seeds[q] - 1], spreads[row]), row + 1};
    }
    ranking[seeds[q] - 1].first = INFINITY;
    std::ranges::partial_sort(ranking, ranking.begin() + 10);
    for (const auto& [score, id] : std::span(ranking).first(10)) nearest[q].push_back(id);
  }
  return nearest;
}

}  // namespace akin
