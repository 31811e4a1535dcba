#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "models/audio/decode.h"
#include "tests/support/programs.h"
#include "tests/support/synthetic_audio.h"

namespace akin {
namespace {

class TagsTest : public testing::Test {
 protected:
  std::string Encode(const std::string& name, Arguments options = {}) const {
    options.insert(options.begin(), {"-i", source_});
    options.push_back(folder_ / name);
    return Ffmpeg(options);
  }

  // Mutagen is the library that Picard tags with. `f` is the open file.
  static std::string Retagged(const std::string& file, const std::string& python) {
    const Outcome outcome = Execute({"/usr/bin/python3", "-c",
                                     "import sys, mutagen\nfrom mutagen.id3 import "
                                     "*\nglobals().update(mutagen.id3.Frames)\nfrom "
                                     "mutagen.apev2 import APEv2\nf = mutagen.File(sys.argv[1])\n"
                                     "if f.tags is None: f.add_tags()\n" +
                                         python + "\nf.save()",
                                     file});
    EXPECT_EQ(outcome.exit_status, 0) << outcome.err;
    return file;
  }

  static std::string Spelt(const std::string& file) {
    const Attributes tags = Must(DecodeFile(file)).info.tags;
    std::vector<std::string> parts;
    for (const Attribute& tag : kAttributes) {
      if (!tags[tag].is_known()) continue;
      parts.push_back(absl::StrCat(tag.name, "=",
                                   tag.type == Attribute::kNames
                                       ? absl::StrJoin(tags[tag].Names(), "|")
                                       : tags[tag].ToString()));
    }
    return absl::StrJoin(parts, " ");
  }

  static std::string Id3v1(std::string title, std::string artist) {
    title.resize(30);
    artist.resize(60);
    return "TAG" + title + artist + "1994" + std::string(30, '\0') + "\xFF";
  }

  TempFolder folder_;
  const std::string source_ =
      folder_.Write("source.wav", Wav({Music(Style::kPiano, 1, 2, 44100)}, 44100));
};

TEST_F(TagsTest, EveryFormatGivesTheSameFields) {
  const std::string id3 =
      "for frame in [TPE1(3, ['Orla', 'Tam']), TCON(3, ['80s', '2 Tone']), TPE2(3, 'Both'), "
      "TRCK(3, '3/12'), TPOS(3, '2/2'),"
      " TDOR(3, '1971'), TBPM(3, '120'), TKEY(3, '8A')]: f.tags.add(frame)";
  const std::string comments =
      "f.tags.update(artist=['Orla', 'Tam'], genre=['80s', '2 Tone'], originaldate='1971-03', "
      "bpm='120', initialkey='Am')\n";
  const std::string vorbis =
      comments + "f.tags.update(albumartist='Both', tracknumber='03', discnumber='2')";
  for (const auto& [name, python] : std::map<std::string, std::string>{
           {"a.mp3", id3},
           {"a.wav", id3},
           {"a.aiff", id3},
           {"a.flac", vorbis},
           {"a.ogg", vorbis},
           {"a.opus", vorbis},
           {"a.wv",
            comments + "f.tags.update({'Album Artist': 'Both', 'Track': '3/12', 'Disc': '2'})"},
           {"a.m4a",
            "f.tags.update({'\\xa9ART': ['Orla', 'Tam'], '\\xa9gen': ['80s', '2 Tone'], 'aART': "
            "'Both', 'trkn': [(3, 12)], 'disk': [(2, 2)], "
            "'tmpo': [120], '----:com.apple.iTunes:initialkey': b'Am', "
            "'----:com.apple.iTunes:originalyear': b'1971'})"},
           // Mutagen writes a field's further values before its first.
           {"a.wma",
            "f.tags.update({'Author': 'Orla; Tam', 'WM/Genre': ['2 Tone', '80s'], "
            "'WM/AlbumArtist': 'Both', 'WM/TrackNumber': '3', "
            "'WM/PartOfSet': '2/2', 'WM/BeatsPerMinute': '120', 'WM/InitialKey': 'Am', "
            "'WM/OriginalReleaseYear': '1971'})"}}) {
    const std::string file = Retagged(Encode(name), python);
    // The name of a file does not matter.
    EXPECT_EQ(Spelt(folder_.Write("renamed", Contents(file))),
              "artist=Orla|Tam year=1971 genre=80s|2 Tone album_artist=Both track_number=3 "
              "disc_number=2 bpm=120 key=A minor")
        << name;
  }
}

TEST_F(TagsTest, ACreditKeepsItsTextAndListsItsArtists) {
  const std::string file = Retagged(Encode("a.flac"),
                                    "f.tags.update(artist='Orla & Tam', artists=['Orla', 'Tam'], "
                                    "date='2009', originaldate='1971')");
  EXPECT_EQ(Must(DecodeFile(file)).info.tags[kArtist].text, "Orla & Tam");
  EXPECT_EQ(Spelt(file), "artist=Orla|Tam year=2009");
  EXPECT_EQ(
      Spelt(Retagged(Encode("b.flac"), "f.tags.update(artist='Orla & Tam', artists='Orla; Tam')")),
      "artist=Orla|Tam");
}

TEST_F(TagsTest, EachFieldComesFromTheBestKindOfTagThatHasIt) {
  const std::string file =
      Retagged(Encode("a.mp3", {"-metadata", "title=Second"}),
               "t = APEv2(); t.update(Title='Ape', Album='Ape'); t.save(sys.argv[1])");
  EXPECT_EQ(Spelt(folder_.Write("b.mp3", Contents(file) + Id3v1("First", "J\xF6rn"))),
            "title=Second artist=Jörn album=Ape year=1994");
}

TEST_F(TagsTest, MatroskaTellsTheAlbumFromTheSongByItsLevels) {
  const std::string plain = Encode("a.mka", {"-c:a", "flac", "-seekable", "0", "-metadata",
                                             "title=Tide", "-metadata", "album=Shore"});
  EXPECT_EQ(Spelt(plain), "title=Tide album=Shore");
  const auto element = [](const std::string& id, const std::string& body) {
    return id + static_cast<char>(0x40 | body.size() >> 8) + static_cast<char>(body.size()) + body;
  };
  const auto tag = [&](char level, const std::map<std::string, std::string>& values) {
    std::string body = element("\x63\xC0", element("\x68\xCA", {level}));
    for (const auto& [name, text] : values)
      body += element("\x67\xC8", element("\x45\xA3", name) + element("\x44\x87", text));
    return element("\x73\x73", body);
  };
  std::string bytes = Contents(Encode("b.mka", {"-c:a", "flac", "-seekable", "0"}));
  bytes.insert(
      bytes.find("\x1F\x43\xB6\x75"),
      element("\x12\x54\xC3\x67",
              tag(30, {{"TITLE", "Tide"}, {"PART_NUMBER", "4"}}) +
                  tag(50, {{"TITLE", "Shore"}, {"ARTIST", "Orla"}, {"DATE_RELEASED", "1994"}})));
  EXPECT_EQ(Spelt(folder_.Write("c.mka", bytes)),
            "title=Tide artist=Orla album=Shore year=1994 album_artist=Orla track_number=4");
}

TEST_F(TagsTest, ARefusalNamesTheTrueCause) {
  const std::string secret(32, 'a');
  EXPECT_TRUE(IsRefused(
      DecodeFile(Encode("cenc.m4a", {"-encryption_scheme", "cenc-aes-ctr", "-encryption_key",
                                     secret, "-encryption_kid", secret})),
      "encrypted"));
  const std::string m4a = Contents(Encode("a.m4a"));
  for (const char* scheme : {"drms", "aavd"})
    EXPECT_TRUE(
        IsRefused(DecodeFile(folder_.Write("a.m4p", absl::StrReplaceAll(m4a, {{"mp4a", scheme}}))),
                  "encrypted"));

  std::string wav = Contents(Encode("a.wav"));
  wav.replace(wav.find("fmt ") + 8, 2, "\x34\x12");
  EXPECT_TRUE(IsRefused(DecodeFile(folder_.Write("odd.wav", wav)), "has no decoder for"));

  Execute({"flac", "--silent", Encode("deep.wav", {"-c:a", "pcm_s32le", "-fflags", "+bitexact"})});
  const absl::StatusOr<Recording> deep = DecodeFile(folder_ / "deep.flac");
  EXPECT_TRUE(deep.ok() || IsRefused(deep, "has no decoder for 32-bit flac")) << deep.status();
}

}  // namespace
}  // namespace akin
