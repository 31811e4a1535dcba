#include "server/library/model_advice.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_join.h"

namespace akin {
namespace {

struct EarlierModel {
  const char* id;
  // What its successor does better; empty for nothing that is worth hearing every file again.
  const char* gain;
};

// Every model that a release has shipped, and this one does not.
constexpr std::array kEarlierModels = {
    EarlierModel{"04bb9b06220a21f9", "neighbours"},
    EarlierModel{"1afee77a98003ab1", "genres"},
    EarlierModel{"e16bf9fa0e57bac9", ""},
};

}  // namespace

std::string ModelAdvice(const std::map<Role, ModelSummary>& models) {
  std::vector<std::string> gains;
  std::vector<std::string> other_roles;
  for (const auto& [role, model] : models) {
    const auto* earlier = std::ranges::find(kEarlierModels, model.id, &EarlierModel::id);
    if (earlier == kEarlierModels.end()) {
      other_roles.emplace_back(RoleName(role));
    } else if (*earlier->gain != '\0' &&
               (role != Role::kBottleneck || role == PredictingRole(models))) {
      gains.emplace_back(earlier->gain);
    }
  }
  std::vector<std::string> offers;
  if (!gains.empty())
    offers.push_back("with better " + absl::StrJoin(gains, " and ") + " than this library's");
  if (!models.contains(Role::kTraits)) offers.emplace_back("that hear tempo, key and mood");
  if (offers.empty()) return "";
  std::string advice = absl::StrCat("This release ships models ", absl::StrJoin(offers, ", and "),
                                    ". `akin reindex --shipped` moves it to them.");
  if (!other_roles.empty()) {
    absl::StrAppend(&advice, " To keep a model of your own (", absl::StrJoin(other_roles, ", "),
                    "), add `--models` with its file.");
  }
  return advice;
}

}  // namespace akin
