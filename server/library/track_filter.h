#pragma once

#include <functional>
#include <vector>

#include "akin/v1/akin.pb.h"
#include "storage/facets.h"
#include "storage/sqlite/catalogue_reader.h"

namespace akin {

// The `include` and `exclude` of a v1::Filter: the one meaning of them, in every kind of query.
class TrackFilter {
 public:
  // URI prefixes are looked up now, and so do not match files that are added later.
  static absl::StatusOr<TrackFilter> Create(const v1::Filter& message,
                                            const CatalogueReader& catalogue);

  bool Passes(const Facets& track) const;
  bool Passes(const Track& track) const {
    return (required_.empty() && forbidden_.empty()) || Passes(Facets::Of(track));
  }

  // Whether a track matches one field of some criteria.
  using Test = std::function<bool(const Facets&)>;

 private:
  std::vector<Test> required_;
  std::vector<Test> forbidden_;
};

}  // namespace akin
