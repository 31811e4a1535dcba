#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "client/subsonic/site.h"
#include "common/files.h"

namespace akin {

struct SubsonicLogin {
  // In place of one in the address.
  std::string user;
  // Without it, the password is that of AKIN_SUBSONIC_PASSWORD.
  std::filesystem::path password_file;
};

// The calls of a Subsonic server. Its error 70 is NOT_FOUND, a refused login UNAUTHENTICATED, and
// no answer UNAVAILABLE. No message holds the password. Thread-safe.
class SubsonicApi {
 public:
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  // It logs in by a token, or where the server refuses those and the way is private, by the
  // password.
  static absl::StatusOr<SubsonicApi> Connect(const std::string& url, const SubsonicLogin& login);

  const SubsonicSite& site() const { return site_; }

  // The object "subsonic-response".
  absl::StatusOr<nlohmann::json> Call(const std::string& method,
                                      const Parameters& parameters) const;
  // A song's file as it is, without a name. ABORTED if less than `size_bytes` arrive.
  absl::StatusOr<UniqueFd> Fetch(const std::string& id, int64_t size_bytes) const;

 private:
  using Sink = std::function<absl::Status(absl::string_view)>;
  struct Reply {
    int status = 0;
    std::string location;
    // Unless it went to a sink.
    std::string body;
    bool is_file = false;
  };

  SubsonicApi() = default;

  // A body that is no text goes to `sink`, if there is one. Redirects within the site are followed.
  absl::StatusOr<Reply> Request(const std::string& method, const Parameters& parameters,
                                const Sink& sink = {}) const;
  absl::StatusOr<Reply> Exchange(const std::string& target, const std::string& form,
                                 const Sink& sink) const;
  Parameters Credentials() const;
  // `code`, if given, gets the server's number for a failure.
  absl::StatusOr<nlohmann::json> Unwrap(const Reply& reply, int* code = nullptr) const;

  SubsonicSite site_;
  std::string password_;
  bool sends_password_ = false;
};

// Servers differ in what they leave out, and in whether they quote numbers. These give an empty
// text, 0 or no items for what is not there.
std::string TextAt(const nlohmann::json& object, const char* key);
int64_t NumberAt(const nlohmann::json& object, const char* key);
std::vector<nlohmann::json> ItemsAt(const nlohmann::json& object, const char* holder,
                                    const char* key);

}  // namespace akin
