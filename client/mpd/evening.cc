#include "client/mpd/evening.h"

#include <nlohmann/json.hpp>

#include "common/files.h"
#include "common/json.h"

namespace akin {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evening::Queued, track_id, uri, id, position, has_played,
                                   is_stale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evening, heard_through, skipped, history, queued, current_uri)

namespace {

// Some five days of music.
constexpr size_t kMaxHistory = 2000;
constexpr size_t kMaxEveningBytes = 16 << 20;

}  // namespace

Evening Evening::Load(const std::filesystem::path& file) {
  try {
    const auto json = nlohmann::json::parse(ReadFile(file, kMaxEveningBytes).value_or(""));
    auto evening = json.get<Evening>();
    return ParseJson(json.at("anchor").get<std::string>(), evening.anchor).ok() ? evening
                                                                                : Evening();
  } catch (const nlohmann::json::exception&) {
    return {};
  }
}

std::string Evening::ToText() const {
  nlohmann::json json = *this;
  json["anchor"] = ToJson(anchor);
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

void Evening::Note(int64_t track_id) {
  std::erase(history, track_id);
  history.push_back(track_id);
  if (history.size() > kMaxHistory) history.erase(history.begin());
}

}  // namespace akin
