#include "models/training/genre/settings.h"

#include "absl/strings/str_format.h"

namespace akin {
namespace {

const char* NameOf(Activation activation) {
  if (activation == Activation::kLinear) return "linear";
  return activation == Activation::kSigmoid ? "sigmoid" : "relu";
}

}  // namespace

GenreSettings GenreSettings::Paper() {
  return {.labeller_epochs = 200,
          .labeller_share = 0.7,
          .hidden_units = 2048,
          .hidden_activation = Activation::kSigmoid,
          .bottleneck_activation = Activation::kSigmoid,
          .epochs = 200,
          .unlabelled_share = 1,
          .classifier = FrameClassifier::kSvm,
          .classifier_epochs = 200,
          .combined = false,
          .optimiser = Optimiser::kSgd,
          .learning_rate = 8e-6F,
          .input_dropout = 0,
          .hidden_dropout = 0,

          .balanced = false};
}

std::string GenreSettings::ToString() const {
  return absl::StrFormat(
      "--preset %s --ann-units %d --labeller-epochs %g --hidden-units %d --bottleneck-units %d "
      "--hidden-activation %s --bottleneck-activation %s --epochs %g --unlabelled-share %g "
      "--classifier %s --classifier-epochs %g --optimiser %s --learning-rate %g --input-dropout %g "
      "--hidden-dropout %g --varied-share %g --seed %d",
      combined ? "default" : "paper", ann_units, labeller_epochs, hidden_units, bottleneck_units,
      NameOf(hidden_activation), NameOf(bottleneck_activation), epochs, unlabelled_share,
      classifier == FrameClassifier::kSvm ? "svm" : "ann", classifier_epochs,
      optimiser == Optimiser::kAdam ? "adam" : "sgd", learning_rate, input_dropout, hidden_dropout,
      varied_share, seed);
}

}  // namespace akin
