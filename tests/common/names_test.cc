#include "common/names.h"

#include "common/attributes.h"
#include "common/musical_key.h"
#include "tests/support/expect.h"

namespace akin {
namespace {

using Names = std::vector<std::string>;

TEST(NamesTest, WhatPeopleCannotTypeDoesNotMatter) {
  for (const auto& [tagged, typed] : {std::pair("Bjørg Łoś", "bjorg los"),
                                      {"Straße", "STRASSE"},
                                      {"Ka‐Lo", "ka lo"},
                                      {"A – B", "a-b"},
                                      {"Orla’s Band", "orlas band"},
                                      {"ＫＬＯ", "K.L.O."},
                                      {"Æther Œuvre", "aether oeuvre"},
                                      {"ｶﾞ", "ガ"}}) {
    EXPECT_EQ(ComparableName(tagged), ComparableName(typed)) << tagged;
  }
  for (const auto& [one, other] : {std::pair("!!!", "???"), {"!!!", ""}, {"カ", "ガ"}, {"+", "="}})
    EXPECT_NE(ComparableName(one), ComparableName(other)) << one;
}

TEST(NamesTest, ACreditCountsForItsLeadAndAPlaceholderForNobody) {
  for (const char* credit : {"The Tide feat. Tam", "Tide ft. Tam", "Tide (Feat. Tam)",
                             "Tide [ft Tam]", "Tide featuring Tam & Orla", "Tide feat Tam"}) {
    EXPECT_EQ(LeadArtist(credit), "tide") << credit;
  }
  for (const char* name :
       {"Little Feat", "Little Feat & Friends", "Daft. Punk", "Tam & Orla", "Unknown Mortal"})
    EXPECT_EQ(LeadArtist(name), ComparableArtist(name)) << name;
  EXPECT_EQ(WithoutGuests("Little Feat feat. Tam"), "Little Feat");
  for (const char* nobody :
       {"Various Artists", "VA", "[unknown]", "<unknown>", "Unknown artist", ""})
    EXPECT_EQ(LeadArtist(nobody), "") << nobody;
}

TEST(NamesTest, VersionsOfASongShareItsName) {
  for (const char* title :
       {"Low Tide (Live)", "Low Tide - 2011 Remaster", "Low Tide [Radio Edit]",
        "Low Tide (Live at Leeds) [Remastered]", "Low Tide – Live", "Low Tide (feat. Tam)"}) {
    EXPECT_EQ(SongOfTitle(title), "lowtide") << title;
  }
  for (const char* title :
       {"Low Tide (Part 2)", "Low Tide - Allegro", "Live", "(Live)", "Live Forever"})
    EXPECT_EQ(SongOfTitle(title), ComparableName(title)) << title;
  EXPECT_EQ(SongOfTitle("Track 07"), "");
}

TEST(ValueTest, SeveralNamesComeBackFromTheirPackedForm) {
  EXPECT_EQ(Value::OfName("Folk;Rock / AC/DC; ").Names(), (Names{"Folk", "Rock", "AC/DC"}));
  Value duo = Value::OfName("Tam & Orla");
  duo.SetNames({"Tam", " ", "Or\x1Fla"});
  EXPECT_EQ(duo.Names(), (Names{"Tam", "Or la"}));
  EXPECT_EQ(Value::OfPacked(duo.Packed()), duo);
}

TEST(MusicalKeyTest, EverySpellingGivesOneName) {
  for (const auto& [text, name] : {std::pair("8A", "A minor"),
                                   {"08a", "A minor"},
                                   {"8B", "C major"},
                                   {"1A", "Ab minor"},
                                   {"12B", "E major"},
                                   {"1d", "C major"},
                                   {"4m", "F# minor"},
                                   {"Am", "A minor"},
                                   {"Bb", "Bb major"},
                                   {"bbm", "Bb minor"},
                                   {"Bm", "B minor"},
                                   {"Gb min", "F# minor"},
                                   {"E♭ Major", "Eb major"},
                                   {"C-sharp minor", "C# minor"}}) {
    EXPECT_EQ(MusicalKey::Parse(text).value().Name(), name) << text;
  }
  for (const char* text : {"", "o", "H", "13A", "0B", "8", "A dorian"})
    EXPECT_FALSE(MusicalKey::Parse(text)) << text;
  Names compatible;
  for (const MusicalKey& key : MusicalKey::Parse("Am").value().Compatible())
    compatible.push_back(key.Name());
  EXPECT_EQ(compatible, (Names{"A minor", "C major", "E minor", "D minor"}));
}

}  // namespace
}  // namespace akin
