#include <algorithm>
#include <bit>
#include <map>

#include "absl/container/flat_hash_map.h"
#include "common/disjoint_sets.h"
#include "models/math/kernels.h"
#include "server/library/filters.h"
#include "server/library/messages.h"
#include "server/queries/queries.h"

// Copies have nearly the same default descriptor, and so nearly the same signs in it. Sorting by
// some of those signs puts most copies close together; many such sorts find nearly all, in
// n log n time however crowded the library is. Only a fingerprint then makes a pair a duplicate.

namespace akin {
namespace {

constexpr size_t kSignatureWords = 8;
constexpr size_t kSorts = 32;
constexpr size_t kComparedInARow = 8;
constexpr size_t kCandidatesPerRecording = 4;
// Of the signs; that of a cosine of about 0.6.
constexpr double kMaxDifferingShare = 0.3;

// Dimensions are dealt out to the words in turn, so that each word has some of every ingredient.
using Signature = std::array<uint64_t, kSignatureWords>;

struct Recordings {
  std::vector<Signature> signatures;
  std::vector<TrackId> first_tracks;
  // Further tracks with the same packets, by the number of their recording.
  std::multimap<size_t, TrackId> more_tracks;
};

// The count of differing signs, and the other recording. Sorted.
using Candidates = std::array<std::pair<uint32_t, uint32_t>, kCandidatesPerRecording>;

Signature SignatureOf(std::span<const float> descriptor) {
  Signature signature{};
  for (size_t bit = 0; bit < 64 * kSignatureWords; ++bit) {
    uint64_t& word = signature.at(bit % kSignatureWords);
    word = word << 1 | (descriptor[bit % descriptor.size()] > 0 ? 1 : 0);
  }
  return signature;
}

AKIN_VECTOR_LOOPS uint32_t DifferingSigns(const Signature& a, const Signature& b) {
  uint32_t count = 0;
  for (size_t w = 0; w < kSignatureWords; ++w) count += std::popcount(a[w] ^ b[w]);
  return count;
}

void Consider(uint32_t differing, uint32_t other, Candidates& best) {
  if (differing >= best.back().first || std::ranges::count(best, std::pair(differing, other)) > 0)
    return;
  best.back() = {differing, other};
  std::ranges::sort(best);
}

std::vector<Candidates> FindCandidates(const std::vector<Signature>& signatures,
                                       const IsCancelled& is_cancelled) {
  std::vector<Candidates> candidates(signatures.size());
  // Until something nearer is found, a recording's candidate is itself.
  for (uint32_t i = 0; i < candidates.size(); ++i) {
    candidates[i].fill({static_cast<uint32_t>(kMaxDifferingShare * 64 * kSignatureWords), i});
  }
  std::vector<std::pair<uint64_t, uint32_t>> order(signatures.size());
  for (size_t sort = 0; sort < kSorts && !is_cancelled(); ++sort) {
    const auto turn = static_cast<int>(sort / kSignatureWords * 64 / (kSorts / kSignatureWords));
    for (uint32_t i = 0; i < order.size(); ++i)
      order[i] = {std::rotl(signatures[i].at(sort % kSignatureWords), turn), i};
    std::ranges::sort(order);
    for (size_t a = 0; a < order.size(); ++a) {
      for (size_t b = a + 1; b < std::min(a + 1 + kComparedInARow, order.size()); ++b) {
        const uint32_t differing =
            DifferingSigns(signatures[order[a].second], signatures[order[b].second]);
        Consider(differing, order[b].second, candidates[order[a].second]);
        Consider(differing, order[a].second, candidates[order[b].second]);
      }
    }
  }
  return candidates;
}

absl::StatusOr<Recordings> ReadRecordings(const Library& library, const CatalogueReader& catalogue,
                                          const Sieve& sieve) {
  AKIN_ASSIGN_OR_RETURN(const ModelSummary* model, library.Model(Role::kDefault));
  Recordings recordings;
  absl::flat_hash_map<uint64_t, size_t> numbers;
  AKIN_RETURN_IF_ERROR(catalogue.ScanDescriptors(
      Role::kDefault, 0, INT64_MAX, [&](const Track& track, const std::vector<float>& descriptor) {
        const bool fits = model->space.Fits(descriptor);
        if (!fits) library.damage_log().NoteTrack(track.id);
        if (!fits || !sieve.Passes(track)) return true;
        if (const auto [known, is_new] = numbers.emplace(track.recording, numbers.size());
            !is_new) {
          recordings.more_tracks.emplace(known->second, track.id);
        } else {
          recordings.signatures.push_back(SignatureOf(descriptor));
          recordings.first_tracks.push_back(track.id);
        }
        return true;
      }));
  return recordings;
}

absl::StatusOr<DisjointSets> Confirm(const Library& library, const CatalogueReader& catalogue,
                                     const Recordings& recordings) {
  const IsCancelled& is_cancelled = library.is_cancelled();
  const auto fingerprint_of = [&](size_t recording) {
    const TrackId id = recordings.first_tracks[recording];
    return OrNoted(library, id, catalogue.GetFingerprint(id));
  };
  const std::vector<Candidates> candidates = FindCandidates(recordings.signatures, is_cancelled);
  DisjointSets same(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (is_cancelled()) return absl::CancelledError("cancelled");
    if (candidates[i].front().second == i) continue;
    AKIN_ASSIGN_OR_RETURN(const Fingerprint own, fingerprint_of(i));
    for (const auto& [differing, other] : candidates[i]) {
      if (same.Root(i) == same.Root(other)) continue;
      AKIN_ASSIGN_OR_RETURN(const Fingerprint theirs, fingerprint_of(other));
      if (own.Matches(theirs)) same.Join(i, other);
    }
  }
  return same;
}

}  // namespace

absl::StatusOr<std::vector<v1::TrackList>> FindDuplicates(
    Library& library, const v1::FindDuplicatesRequest& request) {
  AKIN_ASSIGN_OR_RETURN(const auto snapshot, library.Read());
  AKIN_ASSIGN_OR_RETURN(const Filter filter, ParseFilter(library, request.filter()));
  AKIN_ASSIGN_OR_RETURN(const Recordings recordings,
                        ReadRecordings(library, *snapshot, Sieve(filter)));
  AKIN_ASSIGN_OR_RETURN(DisjointSets same, Confirm(library, *snapshot, recordings));

  std::vector<v1::TrackList> groups;
  for (const std::vector<size_t>& members : same.Sets()) {
    std::vector<TrackId> ids;
    for (const size_t member : members) {
      ids.push_back(recordings.first_tracks[member]);
      const auto [begin, end] = recordings.more_tracks.equal_range(member);
      for (auto more = begin; more != end; ++more) ids.push_back(more->second);
    }
    if (ids.size() < 2) continue;
    std::ranges::sort(ids);
    v1::TrackList& group = groups.emplace_back();
    for (const TrackId id : ids) {
      AKIN_ASSIGN_OR_RETURN(const Track track, snapshot->GetTrack(id));
      ToMessage(track, *group.add_tracks());
    }
  }
  return groups;
}

}  // namespace akin
