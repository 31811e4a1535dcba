#include "client/subsonic/api.h"

#include <httplib.h>
#include <openssl/evp.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "common/limits.h"
#include "common/text.h"
#include "common/tokens.h"
#include "common/uri.h"

namespace akin {
namespace {

using Json = nlohmann::json;

constexpr size_t kMaxAnswerBytes = 64 << 20;
// A longer request goes as a form, which not every server promises to take.
constexpr size_t kMaxQueryBytes = 4000;
constexpr int kMaxRedirects = 5;
constexpr auto kConnectTime = std::chrono::seconds(20);
constexpr auto kAnswerTime = std::chrono::seconds(120);

absl::StatusOr<std::string> PasswordOf(const SubsonicLogin& login) {
  const char* given = std::getenv("AKIN_SUBSONIC_PASSWORD");
  std::string password = given == nullptr ? "" : given;
  if (!login.password_file.empty()) {
    AKIN_ASSIGN_OR_RETURN(password, ReadSecretFile(login.password_file));
    password = PlainLines(password);
    password.resize(std::min(password.size(), password.find('\n')));
  }
  if (!password.empty()) return password;
  return InvalidArgument("give the password with --password-file or AKIN_SUBSONIC_PASSWORD");
}

std::string Md5InHex(const std::string& text) {
  std::array<unsigned char, 16> digest{};
  EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

std::string AsQuery(const SubsonicApi::Parameters& parameters) {
  return absl::StrJoin(parameters, "&", [](std::string* query, const auto& parameter) {
    absl::StrAppend(query, parameter.first, "=", PercentEncoded(parameter.second));
  });
}

bool IsTextType(const std::string& type) {
  return type.starts_with("text/") || absl::StrContains(type, "json") ||
         absl::StrContains(type, "xml");
}

}  // namespace

absl::StatusOr<SubsonicApi> SubsonicApi::Connect(const std::string& url,
                                                 const SubsonicLogin& login) {
  std::signal(SIGPIPE, SIG_IGN);
  SubsonicApi api;
  AKIN_ASSIGN_OR_RETURN(api.site_, SubsonicSite::Parse(url));
  if (!login.user.empty()) api.site_.user = login.user;
  if (api.site_.user.empty()) return InvalidArgument("name the user, as in http://USER@HOST:4533");
  AKIN_ASSIGN_OR_RETURN(api.password_, PasswordOf(login));
  AKIN_ASSIGN_OR_RETURN(const Reply reply, api.Request("ping", {}));
  int code = 0;
  const absl::Status by_token = api.Unwrap(reply, &code).status();
  // Supysonic takes a token for a missing password, which is error 10.
  if (code != 10 && code != 41 && code != 42) {
    AKIN_RETURN_IF_ERROR(by_token);
    return api;
  }
  if (!api.site_.is_private()) {
    return absl::UnauthenticatedError(
        api.site_.origin() +
        " refuses login by token, and the password itself is sent only over "
        "https or to this machine");
  }
  api.sends_password_ = true;
  AKIN_RETURN_IF_ERROR(api.Call("ping", {}).status());
  return api;
}

SubsonicApi::Parameters SubsonicApi::Credentials() const {
  Parameters all = {{"v", "1.16.1"}, {"c", "akin"}, {"f", "json"}, {"u", site_.user}};
  if (sends_password_) {
    all.emplace_back("p", "enc:" + absl::BytesToHexString(password_));
    return all;
  }
  const std::string salt = RandomHex(8);
  all.insert(all.end(), {{"t", Md5InHex(password_ + salt)}, {"s", salt}});
  return all;
}

absl::StatusOr<SubsonicApi::Reply> SubsonicApi::Exchange(const std::string& target,
                                                         const std::string& form,
                                                         const Sink& sink) const {
  httplib::Client client(site_.origin());
  client.set_connection_timeout(kConnectTime);
  client.set_read_timeout(kAnswerTime);
  client.set_url_encode(false);
  httplib::Request request;
  request.method = form.empty() ? "GET" : "POST";
  request.path = target;
  request.body = form;
  request.set_header("Accept-Encoding", "identity");
  if (!form.empty()) request.set_header("Content-Type", "application/x-www-form-urlencoded");
  Reply reply;
  absl::Status taking;
  request.response_handler = [&](const httplib::Response& head) {
    reply.status = head.status;
    reply.location = head.get_header_value("Location");
    reply.is_file =
        sink && head.status == 200 && !IsTextType(head.get_header_value("Content-Type"));
    return true;
  };
  request.content_receiver = [&](const char* bytes, size_t size, uint64_t, uint64_t) {
    if (reply.is_file) return (taking = sink({bytes, size})).ok();
    if (reply.body.append(bytes, size).size() > kMaxAnswerBytes)
      taking = absl::OutOfRangeError("the media server's answer is larger than 64 MiB");
    return taking.ok();
  };
  const httplib::Result result = client.send(request);
  AKIN_RETURN_IF_ERROR(taking);
  if (result) return reply;
  if (result.error() == httplib::Error::SSLServerVerification) {
    return absl::UnavailableError("the certificate of " + site_.origin() +
                                  " is not trusted; name your own in SSL_CERT_FILE");
  }
  if (result.error() == httplib::Error::Read)
    return absl::AbortedError("the media server's answer was cut short");
  return absl::UnavailableError("nothing answers at " + site_.origin());
}

absl::StatusOr<SubsonicApi::Reply> SubsonicApi::Request(const std::string& method,
                                                        const Parameters& parameters,
                                                        const Sink& sink) const {
  std::string form = AsQuery(parameters);
  std::string query = AsQuery(Credentials());
  if (!form.empty() && form.size() <= kMaxQueryBytes) query += "&" + std::exchange(form, "");
  std::string path = absl::StrCat(site_.path, "/rest/", method, ".view");
  for (int redirects = 0;; ++redirects) {
    AKIN_ASSIGN_OR_RETURN(Reply reply, Exchange(absl::StrCat(path, "?", query), form, sink));
    if (reply.status / 100 != 3) return reply;
    // Its query may hold the login.
    path = reply.location.substr(0, reply.location.find('?'));
    if (const auto there = SubsonicSite::Parse(path);
        there.ok() && there->origin() == site_.origin())
      path = there->path;
    if (!path.starts_with('/') || path.starts_with("//") || Printable(path) != path ||
        redirects == kMaxRedirects) {
      return FailedPrecondition(site_.origin(), " redirects to ", CleanText(path, 200),
                                ", where akin takes no login; if that is right, give its address");
    }
  }
}

absl::StatusOr<Json> SubsonicApi::Unwrap(const Reply& reply, int* code) const {
  // Copying a value takes stack in proportion to its depth.
  const auto is_shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*part*/) {
    return depth < 16;
  };
  Json whole = Json::parse(ToValidUtf8(reply.body), is_shallow, false);
  if (!whole.contains("subsonic-response")) {
    return FailedPrecondition(site_.origin(), site_.path,
                              " does not answer as a Subsonic server does", " (HTTP status ",
                              reply.status, ")");
  }
  Json& answer = whole["subsonic-response"];
  if (TextAt(answer, "status") == "ok") return std::move(answer);
  const Json error = answer.contains("error") ? answer["error"] : Json();
  const int64_t number = NumberAt(error, "code");
  if (code != nullptr) *code = static_cast<int>(number);
  const std::string text = absl::StrReplaceAll(
      TextAt(error, "message"), {{password_, "***"}, {absl::BytesToHexString(password_), "***"}});
  const std::string message =
      absl::StrCat("the media server says: ", CleanText(text, 300), " (error ", number, ")");
  if (number >= 40 && number <= 44) return absl::UnauthenticatedError(message);
  return number == 70 ? NotFound(message) : FailedPrecondition(message);
}

absl::StatusOr<Json> SubsonicApi::Call(const std::string& method,
                                       const Parameters& parameters) const {
  AKIN_ASSIGN_OR_RETURN(const Reply reply, Request(method, parameters));
  return Unwrap(reply);
}

absl::StatusOr<UniqueFd> SubsonicApi::Fetch(const std::string& id, int64_t size_bytes) const {
  std::error_code error;
  AKIN_ASSIGN_OR_RETURN(UniqueFd file,
                        CreateUnlinkedFile(std::filesystem::temp_directory_path(error)));
  int64_t received = 0;
  const Sink store = [&](absl::string_view bytes) {
    if ((received += std::ssize(bytes)) <= kMaxUploadBytes) return WriteAll(file.get(), bytes);
    return absl::OutOfRangeError("larger than the limit of 8 GiB");
  };
  absl::Status refusal;
  // Downloads can be switched off.
  for (const char* method : {"download", "stream"}) {
    AKIN_ASSIGN_OR_RETURN(const Reply reply,
                          Request(method, {{"id", id}, {"format", "raw"}}, store));
    if (reply.is_file && received >= size_bytes) return file;
    if (reply.is_file) {
      return absl::AbortedError(
          absl::StrCat("the download was cut short, at ", received, " of ", size_bytes,
                       " bytes; if the file has changed, let the media server scan it"));
    }
    refusal.Update(Unwrap(reply).status());
  }
  return refusal.ok() ? FailedPrecondition("the media server sent no audio") : refusal;
}

std::string TextAt(const Json& object, const char* key) {
  if (!object.contains(key)) return "";
  const Json& value = object[key];
  return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

int64_t NumberAt(const Json& object, const char* key) {
  double number = 0;
  return absl::SimpleAtod(TextAt(object, key), &number) && std::abs(number) < 1e15
             ? static_cast<int64_t>(number)
             : 0;
}

std::vector<Json> ItemsAt(const Json& object, const char* holder, const char* key) {
  if (!object.contains(holder) || !object[holder].contains(key)) return {};
  const Json& items = object[holder][key];
  return items.is_array() ? items.get<std::vector<Json>>() : std::vector<Json>(1, items);
}

}  // namespace akin
