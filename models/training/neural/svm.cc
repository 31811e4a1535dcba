#include "models/training/neural/svm.h"

#include <libsvm/svm.h>
#include <linear.h>

#include <algorithm>
#include <cmath>

#include "models/math/kernels.h"

namespace akin {
namespace {

void Silent(const char* /*message*/) {}

// Rows of LIBSVM's precomputed kernel: a serial number, then the value against each of `train`.
std::vector<std::vector<svm_node>> KernelRows(MatrixView examples, MatrixView train, double gamma) {
  const Matrix products = Multiply(Plain(examples), Transposed(train));
  std::vector<float> train_squares(train.rows);
  for (size_t c = 0; c < train.rows; ++c) train_squares[c] = Dot(train.row(c), train.row(c));
  std::vector<std::vector<svm_node>> rows(examples.rows);
  for (size_t r = 0; r < examples.rows; ++r) {
    const float square = Dot(examples.row(r), examples.row(r));
    rows[r].reserve(train.rows + 2);
    rows[r].push_back({0, r + 1.0});
    for (size_t c = 0; c < train.rows; ++c) {
      const float distance = square + train_squares[c] - 2 * products(r, c);
      rows[r].push_back({static_cast<int>(c + 1), std::exp(-gamma * distance / train.cols)});
    }
    rows[r].push_back({-1, 0});
  }
  return rows;
}

}  // namespace

Network FitLinearSvm(MatrixView examples, std::span<const size_t> labels, size_t class_count,
                     double cost) {
  const auto width = static_cast<int>(examples.cols);
  std::vector<feature_node> nodes;
  for (size_t r = 0; r < examples.rows; ++r) {
    for (int c = 0; c < width; ++c) nodes.push_back({c + 1, examples.row(r)[c]});
    nodes.insert(nodes.end(), {{width + 1, 1}, {-1, 0}});
  }
  std::vector<feature_node*> rows(examples.rows);
  for (size_t r = 0; r < rows.size(); ++r) rows[r] = &nodes[r * (width + 2)];
  std::vector<double> targets(labels.begin(), labels.end());
  const problem task{static_cast<int>(rows.size()), width + 1, targets.data(), rows.data(), 1};
  parameter settings{};
  settings.solver_type = L2R_L2LOSS_SVC;
  settings.eps = 0.01;
  settings.C = cost;
  set_print_string_function(Silent);
  model* machine = train(&task, &settings);

  // A class without examples keeps the margin of a clear "no".
  Layer layer{Matrix(class_count, width), std::vector<float>(class_count, -1), Activation::kLinear};
  for (int index = 0; index < machine->nr_class; ++index) {
    const size_t label = machine->label[index];
    for (int c = 0; c < width; ++c)
      layer.weights(label, c) = get_decfun_coef(machine, c + 1, index);
    layer.bias[label] = get_decfun_bias(machine, index);
  }
  free_and_destroy_model(&machine);
  return {{std::move(layer)}};
}

struct RbfSvm::Machine {
  Matrix train;
  double gamma;
  // The model points into these.
  std::vector<std::vector<svm_node>> kernel;
  std::shared_ptr<svm_model> model;
};

RbfSvm::RbfSvm(LabelledRows train, const Settings& settings) {
  [[maybe_unused]] static const bool quiet = (svm_set_print_string_function(Silent), true);
  auto machine =
      std::make_shared<Machine>(Machine{std::move(train.examples), settings.gamma, {}, {}});
  machine->kernel = KernelRows(machine->train, machine->train, settings.gamma);
  std::vector<svm_node*> rows;
  for (std::vector<svm_node>& row : machine->kernel) rows.push_back(row.data());
  std::vector<double> targets(train.labels.begin(), train.labels.end());
  const svm_problem task{static_cast<int>(rows.size()), targets.data(), rows.data()};
  svm_parameter parameters{};
  parameters.svm_type = C_SVC;
  parameters.kernel_type = PRECOMPUTED;
  parameters.cache_size = 100;
  parameters.eps = 1e-3;
  parameters.C = settings.cost;
  machine->model.reset(svm_train(&task, &parameters),
                       [](svm_model* model) { svm_free_and_destroy_model(&model); });
  machine_ = std::move(machine);
}

std::vector<size_t> RbfSvm::Predict(MatrixView examples) const {
  std::vector<size_t> labels;
  for (const std::vector<svm_node>& row : KernelRows(examples, machine_->train, machine_->gamma)) {
    labels.push_back(std::llround(svm_predict(machine_->model.get(), row.data())));
  }
  return labels;
}

RbfSvm::Settings RbfSvm::SearchGrid(const LabelledRows& train, const LabelledRows& valid,
                                    ThreadPool& pool) {
  std::vector<Settings> grid;
  for (const double cost : {1, 4, 16}) {
    for (const double gamma : {0.25, 0.5, 1.0, 2.0}) grid.push_back({cost, gamma});
  }
  std::vector<float> hits(grid.size());
  pool.ForEach(grid.size(), [&](size_t point) {
    const std::vector<size_t> answers = RbfSvm(train, grid[point]).Predict(valid.examples);
    for (size_t i = 0; i < answers.size(); ++i)
      hits[point] += answers[i] == valid.labels[i] ? 1 : 0;
  });
  return grid[ArgMax(hits)];
}

}  // namespace akin
