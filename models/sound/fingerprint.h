#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace akin {

// A Chromaprint of about twenty seconds of a sound. Unlike a descriptor it follows the notes in
// time, so it tells one recording from another that merely sounds like it.
class Fingerprint {
 public:
  // Chromaprint gives eight a second, after the first 2.6 s.
  using Words = std::vector<uint32_t>;
  static constexpr size_t kMaxPieces = 3;

  Fingerprint() = default;
  // From bytes(). Any others are harmless.
  explicit Fingerprint(std::string bytes) : bytes_(std::move(bytes)) {}

  // Empty for a sound of under about six seconds, or one too steady to identify.
  static Fingerprint OfPieces(const std::vector<Words>& pieces);

  // Pieces one after another: a byte that counts the piece's 32-bit words, then those words.
  const std::string& bytes() const { return bytes_; }

  // The share of bits that differ at the best alignment: near 0 for one recording, 0.25 to 0.5 for
  // two, and 1 when they cannot be compared. Their starts may be about 10 s apart, or their ends 13
  // s.
  double Difference(const Fingerprint& other) const;
  bool Matches(const Fingerprint& other) const;

  bool operator==(const Fingerprint&) const = default;

 private:
  std::string bytes_;
};

}  // namespace akin
