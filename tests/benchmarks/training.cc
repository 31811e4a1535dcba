#include "absl/strings/str_join.h"
#include "models/training/mcrbm/learner.h"
#include "models/training/neural/fit.h"
#include "models/training/neural/initialisation.h"
#include "tests/benchmarks/benchmarks.h"

namespace akin {
namespace {

constexpr int kThreads = 2;

Matrix RandomMatrix(size_t rows, size_t cols) {
  Matrix matrix(rows, cols);
  Random(1).FillNormal(1, matrix.values());
  return matrix;
}

// In GFLOP/s, of large square products on every thread at once.
double ProductRate(ThreadPool& pool) {
  constexpr size_t kSize = 1536;
  const Matrix factor = RandomMatrix(kSize, kSize);
  std::vector<Matrix> products(pool.size());
  const double ms = MedianMilliseconds(9, [&] {
    pool.ForEach(pool.size(),
                 [&](size_t i) { Multiply(Plain(factor), Plain(factor), products[i]); });
  });
  return 2e-6 * kSize * kSize * kSize * pool.size() / ms;
}

// `flops` counts only the matrix products of a step.
void ReportStep(Bench& bench, ThreadPool& pool, const std::string& name, double flops, double ms,
                const Arguments& peer) {
  bench.Report(name, 1e-6 * flops / ms, "GFLOP/s", "oneDNN's product", ProductRate(pool),
               ">= 0.75");
  bench.Report("  a step", ms, "ms", "PyTorch", bench.AskPeer(peer), "< 1");
}

void MeasureMcRbm(Bench& bench, ThreadPool& pool) {
  const McRbmShape shape;
  const McRbmSchedule schedule;
  McRbmState state = McRbmState::Initial(shape, schedule);
  const Matrix examples = RandomMatrix(shape.visible_count, schedule.batch_size);
  McRbmLearner learner(
      schedule,
      [&](std::span<Random> randoms) { return Matrix(examples.view().Cols(0, randoms.size())); },
      state, pool);
  // Two products for each gradient of the energy, and two for each of the weights' two phases.
  const double products = 2 * (schedule.leapfrog_steps + 1) + 4;
  const double flops = products * 2 * shape.visible_count *
                       (4 * shape.covariance_count + shape.mean_count) * schedule.batch_size;
  ReportStep(bench, pool, "mcRBM training", flops,
             MedianMilliseconds(41, [&] { Must(learner.Update()); }), {"mcrbm"});
}

void MeasureNetwork(Bench& bench, ThreadPool& pool, const std::vector<size_t>& widths,
                    size_t steps) {
  std::vector<LayerShape> shapes;
  double flops = 0;
  const FitSettings settings{.input_dropout = 0.2F, .steps = steps};
  for (size_t layer = 1; layer < widths.size(); ++layer) {
    shapes.push_back(
        {widths[layer], layer == 3 || layer == 5 ? Activation::kLinear : Activation::kRelu});
    // The first layer passes no slope on.
    flops += (layer == 1 ? 4.0 : 6.0) * widths[layer - 1] * widths[layer] * settings.batch_size;
  }
  const Matrix inputs = RandomMatrix(16 * settings.batch_size, widths.front());
  const auto draw = [&](size_t count, Random& random) {
    Matrix targets(count, widths.back());
    for (size_t i = 0; i < count; ++i) targets(i, random.Below(widths.back())) = 1;
    const size_t first = random.Below(inputs.rows() - count);
    return Examples{Matrix(inputs.view().Rows(first, first + count)),
                    [targets](const Matrix& outputs, Matrix& slopes) {
                      return CrossEntropy(outputs, targets, slopes);
                    }};
  };
  Random random(1);
  const Network network = InitialNetwork(widths.front(), shapes, Initialisation::kScaled, random);
  const double ms = MedianMilliseconds(1,
                                       [&] {
                                         Must(Fit(network, settings, draw, {pool, "training", {}}));
                                       }) /
                    steps;
  const std::string name = absl::StrJoin(widths, "-");
  ReportStep(bench, pool, "DNN training, " + name, flops, ms, {"dnn", name});
}

}  // namespace

void MeasureTraining(Bench& bench) {
  ThreadPool pool(kThreads);
  MeasureMcRbm(bench, pool);
  MeasureNetwork(bench, pool, {1575, 256, 256, 100, 256, 10}, 300);
  MeasureNetwork(bench, pool, {1575, 2048, 2048, 100, 2048, 10}, 40);
}

}  // namespace akin
