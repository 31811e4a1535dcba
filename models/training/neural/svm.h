#pragma once

#include <functional>
#include <span>
#include <vector>

#include "common/parallel.h"
#include "models/neural/network.h"

// Support vector machines. Examples are rows, and labels run from 0 to below the count of classes.

namespace akin {

// One class against the rest, by LIBLINEAR, as a network of one layer whose outputs are margins.
Network FitLinearSvm(MatrixView examples, std::span<const size_t> labels, size_t class_count,
                     double cost);

struct LabelledRows {
  Matrix examples;
  std::vector<size_t> labels;
};

// With a Gaussian kernel, by LIBSVM. Memory grows with the square of the examples.
class RbfSvm {
 public:
  struct Settings {
    double cost = 1;
    // Of exp(-gamma × mean squared difference).
    double gamma = 1;
  };

  // The point of a grid that labels most of `valid` right after learning from `train`.
  static Settings SearchGrid(const LabelledRows& train, const LabelledRows& valid,
                             ThreadPool& pool);

  RbfSvm(LabelledRows train, const Settings& settings);

  std::vector<size_t> Predict(MatrixView examples) const;

 private:
  struct Machine;
  std::shared_ptr<const Machine> machine_;
};

}  // namespace akin
