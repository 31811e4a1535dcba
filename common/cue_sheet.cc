#include "common/cue_sheet.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "common/text.h"

namespace akin {
namespace {

constexpr double kFramesPerSecond = 75;

// Takes the first word off `line`, in capitals.
std::string TakeWord(absl::string_view& line) {
  line = absl::StripAsciiWhitespace(line);
  const absl::string_view word = line.substr(0, line.find_first_of(" \t\""));
  line = absl::StripAsciiWhitespace(line.substr(word.size()));
  return absl::AsciiStrToUpper(word);
}

// Writers do not escape quotes inside a value, so it runs to the last one.
absl::string_view Unquoted(absl::string_view value) {
  return absl::ConsumePrefix(&value, "\"") ? value.substr(0, value.rfind('"')) : value;
}

bool IsReadable(absl::string_view text) { return ToValidUtf8(text) == text; }

// Minutes:seconds:frames. Some writers round the frames up to 75, or give hundredths.
std::optional<double> ParseTime(absl::string_view text) {
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  uint32_t minutes = 0;
  uint32_t seconds = 0;
  uint32_t frames = 0;
  if (parts.size() != 3 || !absl::SimpleAtoi(parts[0], &minutes) ||
      !absl::SimpleAtoi(parts[1], &seconds) || !absl::SimpleAtoi(parts[2], &frames) ||
      seconds >= 60 || frames >= 100) {
    return std::nullopt;
  }
  return 60.0 * minutes + seconds + frames / kFramesPerSecond;
}

class Parser {
 public:
  void Read(absl::string_view line, size_t number) {
    std::string command = TakeWord(line);
    if (command == "REM") command += " " + TakeWord(line);
    if (command == "TRACK") EndTrack();
    line_ = number;
    if (command == "FILE") {
      // An unquoted name may have spaces too; the last word is the file's type.
      const absl::string_view name =
          absl::StartsWith(line, "\"")
              ? Unquoted(line)
              : absl::StripAsciiWhitespace(line.substr(0, line.find_last_of(" \t")));
      sheet_.files.push_back({std::string(name), {}});
      sheet_.has_unreadable_text |= !IsReadable(name);
    } else if (command == "TRACK") {
      BeginTrack(line);
    } else if (command == "INDEX") {
      ReadIndex(line);
    } else {
      ReadTag(command, std::string(Unquoted(line)));
    }
  }

  CueSheet Finish() && {
    EndTrack();
    if (sheet_.files.empty()) sheet_.fault.Update(InvalidArgument("it has no FILE line"));
    return std::move(sheet_);
  }

 private:
  struct OpenTrack {
    Cut cut;
    size_t line = 0;
    bool is_audio = true;
    // Where its INDEX 01 is, which may be in a later file than its TRACK line.
    std::optional<size_t> file;
  };

  void Fail(size_t line, const std::string& cause) {
    sheet_.fault.Update(InvalidArgument("line ", line, ": ", CleanText(cause, 200)));
  }

  void BeginTrack(absl::string_view rest) {
    int number = 0;
    const bool is_number = absl::SimpleAtoi(TakeWord(rest), &number);
    // A hidden track before the first.
    if (number == 0 && last_number_ == 0 && !track_) first_number_ = 0;
    const int64_t cut_number = int64_t{number} + 1 - first_number_;
    if (!is_number || cut_number <= last_number_ || cut_number > kMaxCuts) {
      Fail(line_, "tracks must be numbered upwards, from 1 to 999");
    }
    last_number_ = static_cast<int>(cut_number);
    track_ = OpenTrack{{}, line_, !absl::StartsWith(TakeWord(rest), "MODE"), std::nullopt};
    track_->cut.number = last_number_;
    track_->cut.tags = album_;
    track_->cut.tags[kTrackNumber] = Value::OfNumber(kTrackNumber, number);
  }

  void ReadIndex(absl::string_view rest) {
    int index = 0;
    if (!absl::SimpleAtoi(TakeWord(rest), &index) || index != 1) return;
    const std::optional<double> start = ParseTime(Unquoted(rest));
    if (!start) return Fail(line_, absl::StrCat("\"", rest, "\" is not minutes:seconds:frames"));
    if (!track_ || sheet_.files.empty()) return Fail(line_, "an INDEX before any FILE and TRACK");
    if (track_->file) return Fail(line_, "a second INDEX 01 in one track");
    track_->file = sheet_.files.size() - 1;
    track_->cut.range.start_seconds = *start;
  }

  void ReadTag(const std::string& command, const std::string& value) {
    const auto set = [&](const Attribute& attribute) {
      sheet_.has_unreadable_text |= !IsReadable(value);
      if (Value tag = Value::OfTag(attribute, value); tag.is_known() && IsReadable(value))
        (track_ ? track_->cut.tags : album_)[attribute] = std::move(tag);
    };
    if (command == "TITLE") set(track_ ? kTitle : kAlbum);
    if (command == "PERFORMER") set(kArtist);
    if (command == "REM GENRE" || command == "GENRE") set(kGenre);
    if (command == "PERFORMER" && !track_) set(kAlbumArtist);
    if (command == "REM DATE") set(kYear);
    if (command == "REM DISCNUMBER") set(kDiscNumber);
  }

  void EndTrack() {
    if (!track_ || !track_->is_audio) return;
    if (!track_->file) return Fail(track_->line, "this track has no INDEX 01");
    if (!sheet_.fault.ok()) return;
    std::vector<Cut>& cuts = sheet_.files[*track_->file].cuts;
    const double start = track_->cut.range.start_seconds;
    if (!cuts.empty()) {
      if (start <= cuts.back().range.start_seconds)
        Fail(track_->line, "this track does not start after the one before");
      cuts.back().range.end_seconds = start;
    }
    cuts.push_back(std::move(track_->cut));
  }

  CueSheet sheet_;
  TagEdits album_;
  std::optional<OpenTrack> track_;
  int first_number_ = 1;
  int last_number_ = 0;
  size_t line_ = 0;
};

}  // namespace

CueSheet ParseCueSheet(absl::string_view bytes) {
  std::string text = PlainLines(bytes);
  text.erase(text.find_last_not_of('\0') + 1);
  if (absl::StrContains(text, '\0'))
    return {{}, InvalidArgument("not UTF-8 text; save it as UTF-8")};
  if (IsReadable(text)) absl::StrReplaceAll({{"\xC2\xA0", " "}}, &text);
  Parser parser;
  size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) parser.Read(line, ++number);
  return std::move(parser).Finish();
}

}  // namespace akin
