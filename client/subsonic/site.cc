#include "client/subsonic/site.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "common/address.h"
#include "common/limits.h"
#include "common/track_labels.h"
#include "common/uri.h"

namespace akin {

bool IsWebAddress(absl::string_view argument) {
  return absl::StartsWithIgnoreCase(argument, "http://") ||
         absl::StartsWithIgnoreCase(argument, "https://");
}

absl::StatusOr<SubsonicSite> SubsonicSite::Parse(const std::string& url) {
  absl::Status malformed =
      InvalidArgument("a Subsonic server's address is like http://USER@HOST:4533");
  if (!IsWebAddress(url) || url.find_first_of("?# \r\n") != std::string::npos) return malformed;
  SubsonicSite site;
  site.uses_tls = absl::StartsWithIgnoreCase(url, "https");
  std::string rest = url.substr(url.find("//") + 2);
  if (const size_t at = rest.rfind('@'); at != std::string::npos) {
    if (rest.find(':') < at) {
      return InvalidArgument(
          "other users could read a password in the address; give it with "
          "--password-file or AKIN_SUBSONIC_PASSWORD");
    }
    site.user = PercentDecoded(rest.substr(0, at));
    rest.erase(0, at + 1);
  }
  const std::string place = absl::AsciiStrToLower(rest.substr(0, rest.find('/')));
  site.path =
      std::string(absl::StripSuffix(absl::StripSuffix(rest.substr(place.size()), "/"), "/rest"));
  const bool has_port = !place.ends_with(']') && absl::StrContains(place, ':');
  const auto address = Address::Parse(has_port ? place : place + (site.uses_tls ? ":443" : ":80"));
  if (!address.ok()) return malformed;
  site.host = address->host;
  site.port = address->port;
  return site;
}

std::string SubsonicSite::origin() const {
  return (uses_tls ? "https://" : "http://") + Address{host, port}.ToString();
}

bool SubsonicSite::is_private() const { return uses_tls || Address{host, port}.IsLoopback(); }

std::string SubsonicSite::name() const {
  const bool is_here = host == "127.0.0.1" || host == "::1";
  std::string text =
      absl::AsciiStrToLower(absl::StrCat(is_here ? "localhost" : host, ".", port, path));
  std::ranges::replace_if(
      text, [](char c) { return !absl::ascii_isalnum(c) && c != '-'; }, '.');
  // Its end tells two servers apart best.
  constexpr size_t kRoom = kMaxLabelNameBytes - std::string_view("subsonic..artist").size();
  return "subsonic." + text.substr(text.size() - std::min(text.size(), kRoom));
}

std::string IdAsLabelValue(const std::string& id) { return PercentEncoded(id); }

std::vector<std::string> IdsInLabel(const v1::Track& track, const std::string& label) {
  std::vector<std::string> ids =
      LabelValues(track.labels().contains(label) ? track.labels().at(label) : "");
  std::ranges::transform(ids, ids.begin(), PercentDecoded);
  return ids;
}

}  // namespace akin
