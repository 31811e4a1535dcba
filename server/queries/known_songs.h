#pragma once

#include "server/library/library.h"

namespace akin {

// Songs whose other encodings and masterings are to be recognised. A copy has one of the nearest
// descriptors, so only the fingerprints of those are compared.
class KnownSongs {
 public:
  // Both must outlive it.
  KnownSongs(const Library& library, const DescriptorSpace& space, size_t compared_count)
      : library_(&library), space_(&space), compared_count_(compared_count) {}

  size_t size() const { return songs_.size(); }

  void Add(std::span<const float> descriptor, Fingerprint fingerprint);
  // Its fingerprint is read only if it is needed.
  void Add(std::span<const float> descriptor, TrackId id);

  absl::StatusOr<bool> Has(const CatalogueReader& catalogue, std::span<const float> descriptor,
                           const Fingerprint& fingerprint) const;

 private:
  struct Song {
    Fingerprint fingerprint;
    TrackId id = 0;
  };

  const Library* library_;
  const DescriptorSpace* space_;
  size_t compared_count_;
  std::vector<Song> songs_;
  std::vector<uint8_t> codes_;
};

}  // namespace akin
