#pragma once

#include "absl/container/flat_hash_set.h"
#include "server/queries/known_songs.h"
#include "server/queries/seeds.h"

namespace akin {

// What a question asks to leave out, with its copies.
class Avoided {
 public:
  // Other encodings and masterings are known of this many tracks, the last that were listed.
  static constexpr size_t kMaxRecognised = 10'000;

  // Both must outlive it.
  Avoided(const Library& library, const DescriptorSpace& space)
      : library_(&library), songs_(library, space, 1) {}

  absl::Status Add(const SeedResolver& resolver, const v1::Seed& message);

  bool HasPacketsOf(const Facets& track) const { return recordings_.contains(track.recording); }
  // By the fingerprint of the avoided song that is nearest to it.
  absl::StatusOr<bool> HasRecordingOf(const CatalogueReader& catalogue, TrackId id,
                                      std::span<const float> descriptor) const;

 private:
  const Library* library_;
  absl::flat_hash_set<uint64_t> recordings_;
  KnownSongs songs_;
};

}  // namespace akin
