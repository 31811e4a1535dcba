#pragma once

#include <string>

#include "akin/v1/akin.pb.h"
#include "common/status.h"

namespace akin {

// Where a Subsonic server is, and the labels by which the library's tracks are linked to its songs.
struct SubsonicSite {
  // From http[s]://[USER@]HOST[:PORT][/PATH]. A password in it is refused, and never quoted.
  static absl::StatusOr<SubsonicSite> Parse(const std::string& url);

  // The scheme, the host and the port.
  std::string origin() const;
  // Whether nobody on the way can read a password.
  bool is_private() const;

  // Such as "subsonic.localhost.4533". It is the origin of the tracks that were fetched from there,
  // and the label with the ids of a track's songs.
  std::string name() const;
  std::string artist_label() const { return name() + ".artist"; }
  std::string digest_label() const { return name() + ".digest"; }
  // Keeps a question to the tracks that the server has.
  void RequireLink(v1::Criteria& criteria) const {
    v1::LabelTest& test = *criteria.add_labels();
    test.set_name(name());
    test.set_any_value(true);
  }

  bool uses_tls = false;
  std::string user;
  std::string host;
  int port = 0;
  // Empty, or with a slash at its start and none at its end.
  std::string path;
};

bool IsWebAddress(absl::string_view argument);

// An id of the server's as a value of a label, and those that a track has in one.
std::string IdAsLabelValue(const std::string& id);
std::vector<std::string> IdsInLabel(const v1::Track& track, const std::string& label);

}  // namespace akin
