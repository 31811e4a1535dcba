#pragma once

#include "absl/container/flat_hash_set.h"
#include "server/queries/seeds.h"

namespace akin {

// What a question asks to leave out, with its copies.
class Avoided {
 public:
  // Other encodings and masterings are known of this many tracks, the last that were listed.
  static constexpr size_t kMaxRecognised = 10'000;

  absl::Status Add(const SeedResolver& resolver, const v1::Seed& message);

  bool HasPacketsOf(const Facets& track) const { return recordings_.contains(track.recording); }
  // By the fingerprint of the avoided song that is nearest to it.
  absl::StatusOr<bool> HasRecordingOf(const Library& library, const CatalogueReader& catalogue,
                                      const DescriptorSpace& space, TrackId id,
                                      std::span<const float> descriptor) const;

 private:
  struct Song {
    std::vector<float> descriptor;
    // Of a track in a group, whose fingerprint is read only if it is needed.
    TrackId id = 0;
    Fingerprint fingerprint = {};
  };

  absl::flat_hash_set<uint64_t> recordings_;
  std::vector<Song> songs_;
};

}  // namespace akin
