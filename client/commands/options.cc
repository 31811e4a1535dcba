#include "client/commands/options.h"

#include <set>

#include "absl/strings/ascii.h"
#include "client/commands/ranges.h"
#include "client/commands/seeds.h"
#include "common/files.h"
#include "common/role.h"

namespace akin {
namespace {

v1::Range RangeFor(const std::string& flag, const std::string& text, double step = 1) {
  absl::StatusOr<v1::Range> range = ReadRange(text, step);
  if (!range.ok()) throw CLI::ValidationError(flag, std::string(range.status().message()));
  return *std::move(range);
}

// The test of the label that "NAME" or "NAME=REST" names, and that rest.
std::pair<v1::LabelTest&, std::optional<std::string>> TestFor(const std::string& text,
                                                              v1::Criteria& criteria) {
  const size_t equals = text.find('=');
  const std::string name = absl::AsciiStrToLower(ToValidUtf8(text.substr(0, equals)));
  auto& tests = *criteria.mutable_labels();
  const auto known = std::ranges::find(tests, name, &v1::LabelTest::name);
  v1::LabelTest& test = known == tests.end() ? *tests.Add() : *known;
  test.set_name(name);
  if (equals == std::string::npos) return {test, std::nullopt};
  return {test, ToValidUtf8(text.substr(equals + 1))};
}

void AddCriteria(CLI::App& command, const std::string& prefix, const std::string& verb,
                 const std::function<v1::Criteria&()>& criteria) {
  const auto add = [&](const char* name, const char* type, const char* what,
                       const std::function<void(const std::string&)>& take) {
    return AddRepeatable(command, prefix + name, verb + " " + what, take)
        ->type_name(type)
        ->group("Filters");
  };
  const auto add_attribute = [&](const Attribute& attribute) {
    const auto* field = v1::Criteria::descriptor()->FindFieldByName(attribute.criterion);
    const double step = attribute.most == 1 ? 0.1 : 1;
    const auto take = [=, flag = prefix + attribute.option](const std::string& text) {
      const auto& reflection = *v1::Criteria::GetReflection();
      field->is_repeated()
          ? reflection.AddString(&criteria(), field, ToValidUtf8(text))
          : reflection.MutableMessage(&criteria(), field)->CopyFrom(RangeFor(flag, text, step));
    };
    CLI::Option* option = add(attribute.option, attribute.is_number() ? "RANGE" : "NAME",
                              attribute.option_help, take);
    if (attribute.is_number()) option->expected(1);
  };
  for (const Attribute& attribute : kAttributes) {
    if (attribute.matching != Attribute::kNoFilter) add_attribute(attribute);
  }
  add("untagged", "TAG", "the tracks that lack this tag: genre, artist, year, bpm",
      [=](const std::string& text) { criteria().add_untagged(ToValidUtf8(text)); });
  add("under", "FOLDER", "the files in this folder",
      [=](const std::string& text) { criteria().add_uri_prefixes(FileUri(RealPath(text) / "")); });
  add("uri-prefix", "TEXT", "URIs that start so",
      [=](const auto& text) { criteria().add_uri_prefixes(ToValidUtf8(text)); });
  add("from-origin", "NAME", "the tracks of this origin",
      [=](const auto& text) { criteria().add_origins(ToValidUtf8(text)); });
  add("label", "NAME[=VALUE]", "the tracks with this label", [=](const std::string& text) {
    auto [test, value] = TestFor(text, criteria());
    value ? test.add_values(*value) : test.set_any_value(true);
  });
  add("label-range", "NAME=RANGE", "these numbers in a label: plays=10-",
      [=](const std::string& text) {
        auto [test, range] = TestFor(text, criteria());
        *test.mutable_range() = RangeFor(prefix + "label-range", range.value_or(""), 0);
      });
  const auto add_list = [&](const char* name, const char* what, bool holds_ids) {
    add(name, "FILE", what, [=](const std::string& file) {
      const absl::Status status = ReadTrackSet(file, holds_ids, *criteria().mutable_listed());
      if (!status.ok()) throw CLI::ValidationError(prefix + name, std::string(status.message()));
    });
  };
  add_list("listed-ids", "the ids in this file, one a line", true);
  add_list("listed-uris", "the URIs in this file, one a line", false);
}

}  // namespace

CLI::Option* AddRepeatable(CLI::App& command, const std::string& flag, const std::string& help,
                           const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const std::vector<std::string>& values) {
    std::ranges::for_each(values, take);
  };
  return command.add_option_function<std::vector<std::string>>(flag, take_all, help)
      ->allow_extra_args(false);
}

const std::map<std::string, v1::DescriptorKind>& DescriptorNames() {
  static const auto names = [] {
    std::map<std::string, v1::DescriptorKind> kinds;
    for (const RoleEntry& role : kRoleTable)
      kinds[role.name] = static_cast<v1::DescriptorKind>(role.descriptor_kind);
    return kinds;
  }();
  return names;
}

void AddConnection(CLI::App& app, ConnectionOptions& server) {
  server.address = kDefaultAddress;
  // There is no flag for it, since other users can read a command line.
  if (const char* token = std::getenv("AKIN_TOKEN")) server.token = token;
  const auto place = [](CLI::Option* option, const char* variable) {
    option->envname(variable)->group("Connection");
  };
  place(app.add_option("--server", server.address,
                       "HOST:PORT of the server, or several with commas between"),
        "AKIN_SERVER");
  place(app.add_option("--token-file", server.token_file,
                       "A file with the token, in place of AKIN_TOKEN"),
        "AKIN_TOKEN_FILE");
  place(app.add_option("--ca", server.authority, "Use TLS, and trust this certificate"), "AKIN_CA");
  place(app.add_flag("--tls", server.tls, "Use TLS, and trust the system's authorities"),
        "AKIN_TLS");
  place(app.add_option("--cert", server.certificate, "This client's certificate"), "AKIN_CERT");
  place(app.add_option("--key", server.key, "Its private key"), "AKIN_KEY");
  place(app.add_flag("--insecure", server.insecure, "Send the token beyond loopback without TLS"),
        "AKIN_INSECURE");
}

void AddFilter(CLI::App& command, v1::Filter& filter) {
  AddCriteria(
      command, "--", "Only", [&filter]() -> auto& { return *filter.mutable_include(); });
  AddCriteria(
      command, "--not-", "Not", [&filter]() -> auto& { return *filter.mutable_exclude(); });
  AddSwitch(command, "--or-predicted", filter, &v1::Filter::set_genre_or_predicted,
            "--genre goes by the predicted genre where there is no tag")
      ->group("Filters");
  AddSwitch(command, "--half-or-double", filter, &v1::Filter::set_half_or_double,
            "A tempo also matches at half or double")
      ->group("Filters");
  AddSwitch(command, "--compatible-keys", filter, &v1::Filter::set_compatible_keys,
            "A key also matches its relative, and a fifth to either side; alone, the seed's key")
      ->group("Filters");
}

void AddTimeRange(CLI::App& command, SearchOptions& search) {
  const auto choose = [&search](const std::string& text) {
    const v1::Range range = RangeFor("--range", text);
    if (text.find('-') == std::string::npos || (range.has_max() && range.max() == range.min())) {
      throw CLI::ValidationError("--range", "it needs a start and a later end, like 1:00-1:30");
    }
    search.range.emplace().set_start_seconds(range.min());
    search.range->set_end_seconds(range.max());
  };
  command
      .add_option_function<std::string>("--range", choose,
                                        "Hear only this part of each song: 1:00-1:30 or 2:00-")
      ->type_name("RANGE");
}

void AddSearch(CLI::App& command, SearchOptions& search) {
  AddChoice(command, "--descriptor", search.kind, DescriptorNames(),
            "What stands for a track's sound");
  v1::Filter& filter = search.filter;
  AddSwitch(command, "--other-artists", filter, &v1::Filter::set_exclude_seed_artists,
            "Not the seeds' own artists")
      ->group("Filters");
  AddNumber(command, "--bpm-within", filter, &v1::Filter::set_seed_bpm_percent, 0.0, 100.0,
            "Only tempos within so many percent of the seed's")
      ->group("Filters");
  AddSwitch(command, "--same-key", filter, &v1::Filter::set_seed_key, "Only the seed's key")
      ->group("Filters");
  AddFilter(command, search.filter);
}

void AddSubsonicLogin(CLI::App& command, SubsonicLogin& login) {
  command.add_option("--user", login.user, "On the Subsonic server, unless its address has USER@")
      ->envname("AKIN_SUBSONIC_USER")
      ->group("Subsonic");
  command.add_option("--password-file", login.password_file, "In place of AKIN_SUBSONIC_PASSWORD")
      ->envname("AKIN_SUBSONIC_PASSWORD_FILE")
      ->group("Subsonic");
}

void AddListOutput(CLI::App& command, ListOutput& output) {
  static const std::map<std::string, ListFormat> kFormats = {{"edl", ListFormat::kEdl},
                                                             {"m3u", ListFormat::kM3u},
                                                             {"m3u8", ListFormat::kM3u},
                                                             {"xspf", ListFormat::kXspf}};
  command.add_option("-o,--output", output.file, "The file to write (default: standard output)")
      ->check(IsNotAudio);
  const CLI::Option* format = AddChoice(command, "--format", output.format, kFormats,
                                        "By default, that of the file's extension");
  command.parse_complete_callback([format, &output] {
    const std::string extension = FoldName(output.file.extension().string()).erase(0, 1);
    if (format->empty() && kFormats.contains(extension)) output.format = kFormats.at(extension);
    if (format->empty() && !kFormats.contains(extension) && IsPlaylistName(output.file))
      throw CLI::ValidationError(
          "--output", "akin writes no ." + extension + " playlists; name it .m3u8, .xspf or .edl");
    if (output.style.plain && output.format != ListFormat::kM3u)
      throw CLI::ValidationError("--plain", "it is only for M3U");
  });
  command.add_flag("--relative", output.relative,
                   "Write paths relative to the playlist, after --map has mapped both");
  AddRepeatable(command, "--map", "Write paths under FROM as under TO, a folder or a URL",
                [&output](const std::string& text) {
                  const size_t equals = text.find('=');
                  if (equals == 0 || equals == std::string::npos)
                    throw CLI::ValidationError("--map", "it needs FROM=TO");
                  output.style.prefix_map.emplace_back(text.substr(0, equals),
                                                       text.substr(equals + 1));
                })
      ->type_name("FROM=TO");
  command.add_flag("--plain", output.style.plain, "Write paths alone, without titles and lengths");
  CLI::Option* site =
      command
          .add_option("--save-to", output.subsonic_url,
                      "Keep the list on this Subsonic server, and take only songs that it has")
          ->type_name("URL")
          ->group("Subsonic");
  CLI::Option* name =
      command
          .add_option("--name", output.name, "The playlist there, which is replaced if it exists")
          ->group("Subsonic");
  site->needs(name->needs(site));
  AddSubsonicLogin(command, output.login);
}

}  // namespace akin
