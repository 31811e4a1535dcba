#include "models/training/mcrbm/train_mcrbm.h"

#include <algorithm>
#include <chrono>

#include "absl/strings/str_format.h"
#include "akin/v1/model.pb.h"
#include "akin/v1/training.pb.h"
#include "common/files.h"
#include "common/progress_bar.h"
#include "models/analysis/sound_steps.h"
#include "models/format/model_file.h"
#include "models/mcrbm/extractor.h"
#include "models/training/corpus/fit_space.h"
#include "models/training/files/sealed_files.h"
#include "models/training/mcrbm/initialisation.h"

namespace akin {
namespace {

constexpr size_t kWhiteningBatches = 64;
constexpr size_t kWhiteningBatchBlocks = 1024;
constexpr size_t kMaxCalibrationClips = 2000;
constexpr auto kCheckpointInterval = std::chrono::minutes(1);

// Spectrograms from which every block is equally likely to be drawn.
class BlockPool {
 public:
  void Add(Matrix spectrogram) {
    block_count_ += Blocks(spectrogram, kBlockFrames, 1).rows;
    block_ends_.push_back(block_count_);
    spectrograms_.push_back(std::move(spectrogram));
  }

  const std::vector<Matrix>& spectrograms() const { return spectrograms_; }

  std::span<const float> Draw(Random& random) const {
    const size_t block = random.Below(block_count_);
    const auto end = std::ranges::upper_bound(block_ends_, block);
    return Blocks(spectrograms_[end - block_ends_.begin()], kBlockFrames, 1).row(*end - 1 - block);
  }

 private:
  std::vector<Matrix> spectrograms_;
  std::vector<size_t> block_ends_;
  size_t block_count_ = 0;
};

struct Training {
  Whitening whitening;
  McRbmState state;
};

// Without the epochs, which may grow from one run to the next.
std::string DescribeSettings(const McRbmJob& job) {
  return absl::StrFormat(
      "--components %d --covariance-units %d --mean-units %d --topography %s --epoch-updates %d "
      "--frozen-epochs %d --learning-rate %g --clips-per-file %d --max-hours %g --seed %d",
      job.shape.visible_count, job.shape.covariance_count, job.shape.mean_count,
      job.shape.topography == Topography::kTorus ? "2d" : "1d", job.schedule.updates_per_epoch,
      job.schedule.frozen_epochs, job.schedule.learning_rate, job.corpus.clips_per_file,
      job.corpus.max_hours, job.schedule.seed);
}

absl::StatusOr<Training> Begin(const McRbmJob& job, const BlockPool& blocks) {
  Random random(job.schedule.seed, 1);
  CovarianceSum covariance;
  for (size_t batch = 0; batch < kWhiteningBatches; ++batch) {
    Matrix examples;
    while (examples.rows() < kWhiteningBatchBlocks) examples.AppendRow(blocks.Draw(random));
    covariance.Add(examples);
  }
  AKIN_ASSIGN_OR_RETURN(Whitening whitening, FitWhitening(covariance, job.shape.visible_count));
  return Training{std::move(whitening), McRbmState::Initial(job.shape, job.schedule)};
}

absl::Status Save(const Training& training, const std::string& job_name,
                  const std::filesystem::path& path) {
  const McRbmState& state = training.state;
  v1::McRbmCheckpoint checkpoint;
  checkpoint.set_job(job_name);
  checkpoint.set_updates_done(state.updates_done);
  training.whitening.ToProto(Precision::kSingle, *checkpoint.mutable_whitening());
  state.machine.ToProto(Precision::kSingle, *checkpoint.mutable_weights());
  WriteTensor(state.chains, Precision::kSingle, *checkpoint.mutable_chains());
  checkpoint.set_filter_length(state.filter_length);
  checkpoint.set_step_size(state.sampler.step_size);
  checkpoint.set_rejection_rate(state.sampler.rejection_rate);
  return WriteSealed(path, checkpoint);
}

absl::StatusOr<Training> Resume(const McRbmJob& job, const std::string& job_name,
                                const std::filesystem::path& path) {
  v1::McRbmCheckpoint checkpoint;
  AKIN_RETURN_IF_ERROR(ReadSealed(path, checkpoint));
  if (checkpoint.job() != job_name) {
    return FailedPrecondition(path.string(),
                              " belongs to other audio or settings; delete it to start afresh");
  }
  if (checkpoint.updates_done() > job.epochs * job.schedule.updates_per_epoch) {
    return FailedPrecondition(path.string(), " is past epoch ", job.epochs,
                              "; delete it to start afresh");
  }
  const size_t visible = job.shape.visible_count;
  Training training;
  McRbmState& state = training.state;
  AKIN_ASSIGN_OR_RETURN(
      training.whitening,
      Whitening::FromProto(checkpoint.whitening(), kBlockFrames * MelSettings().band_count));
  AKIN_ASSIGN_OR_RETURN(state.machine, McRbm::FromProto(checkpoint.weights(), visible));
  AKIN_ASSIGN_OR_RETURN(state.chains,
                        ReadTensor(checkpoint.chains(), visible, job.schedule.batch_size));
  state.filter_length = checkpoint.filter_length();
  state.sampler = {checkpoint.step_size(), checkpoint.rejection_rate()};
  state.updates_done = checkpoint.updates_done();
  return training;
}

absl::Status Learn(const McRbmJob& job, const BlockPool& blocks, ThreadPool& pool,
                   const std::function<absl::Status()>& save, Training& training) {
  const auto draw = [&](std::span<Random> randoms) {
    Matrix examples;
    for (Random& random : randoms) examples.AppendRow(blocks.Draw(random));
    return training.whitening.ToColumns(examples);
  };
  McRbmState& state = training.state;
  McRbmLearner learner(job.schedule, draw, state, pool);
  const size_t per_epoch = job.schedule.updates_per_epoch;
  ProgressBar progress("training", job.epochs * per_epoch, state.updates_done);
  if (state.updates_done > 0) {
    progress.Print(absl::StrCat("resuming after update ", state.updates_done));
  }
  auto saved = std::chrono::steady_clock::now();
  while (state.updates_done < job.epochs * per_epoch) {
    AKIN_RETURN_IF_ERROR(learner.Update());
    progress.Advance();
    const bool epoch_ended = state.updates_done % per_epoch == 0;
    if (epoch_ended || std::chrono::steady_clock::now() - saved > kCheckpointInterval) {
      AKIN_RETURN_IF_ERROR(save());
      saved = std::chrono::steady_clock::now();
    }
    if (epoch_ended) {
      progress.Print(absl::StrFormat("epoch %d: filter length %.3f, HMC step %.3f, %.0f%% rejected",
                                     state.updates_done / per_epoch, state.filter_length,
                                     state.sampler.step_size, 100 * state.sampler.rejection_rate));
    }
  }
  return absl::OkStatus();
}

absl::Status Export(const Training& training, const BlockPool& blocks, ThreadPool& pool,
                    v1::McRbmModel& model) {
  MelSettings().ToProto(*model.mutable_mel());
  model.set_block_frames(kBlockFrames);
  model.set_block_hop_frames(kBlockHopFrames);
  training.whitening.ToProto(Precision::kHalf, *model.mutable_whitening());
  training.state.machine.ToProto(Precision::kHalf, *model.mutable_weights());

  // Calibrated with the rounded weights, as the server will have them.
  AKIN_ASSIGN_OR_RETURN(const McRbmExtractor extractor, McRbmExtractor::FromProto(model));
  const std::span<const Matrix> clips = blocks.spectrograms();
  Matrix descriptors(std::min(clips.size(), kMaxCalibrationClips), extractor.dimensions());
  pool.ForEach(descriptors.rows(), [&](size_t i) {
    std::ranges::copy(extractor.Describe(clips.subspan(i, 1)), descriptors.row(i).begin());
  });
  FitSpace(Metric::kL1, descriptors).ToProto(*model.mutable_space());
  return absl::OkStatus();
}

}  // namespace

absl::Status TrainMcRbm(const McRbmJob& job) {
  AKIN_RETURN_IF_ERROR(job.shape.Validate());
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output.parent_path()));
  ThreadPool pool(job.threads);
  const MelSpectrogram mel({});
  BlockPool blocks;
  const auto consume = [&](const HeardClips& heard) {
    std::vector<Matrix> spectrograms;
    for (const Sound& clip : heard.clips) {
      for (const auto& excerpt : clip.excerpts) spectrograms.push_back(mel.Compute(excerpt));
    }
    return [&blocks, spectrograms = std::move(spectrograms)]() mutable {
      for (Matrix& spectrogram : spectrograms) blocks.Add(std::move(spectrogram));
    };
  };
  AKIN_ASSIGN_OR_RETURN(const CorpusSummary corpus,
                        ReadCorpus(job.corpus, job.schedule.seed, pool, consume));
  if (blocks.spectrograms().size() < 2) return FailedPrecondition("one clip is too little music");

  const std::string job_name = DescribeSettings(job) + " on " + corpus.digest;
  const std::filesystem::path checkpoint = job.output.string() + ".checkpoint";
  AKIN_ASSIGN_OR_RETURN(Training training, std::filesystem::exists(checkpoint)
                                               ? Resume(job, job_name, checkpoint)
                                               : Begin(job, blocks));
  AKIN_RETURN_IF_ERROR(Learn(
      job, blocks, pool, [&] { return Save(training, job_name, checkpoint); }, training));

  v1::Model model;
  StateExcerpting(kBriefExcerpting, model);
  corpus.ToProto(job.corpus.paths, *model.mutable_provenance());
  model.mutable_provenance()->set_settings(
      absl::StrCat("--epochs ", job.epochs, " ", DescribeSettings(job)));
  AKIN_RETURN_IF_ERROR(Export(training, blocks, pool, *model.mutable_mcrbm()));
  return WriteSealed(job.output, model);
}

}  // namespace akin
