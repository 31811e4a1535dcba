akin_library(akin_storage
  SOURCES catalogue.cc catalogue_reader.cc descriptor_index.cc editions.cc facets.cc
          hub_statistics.cc index_scan.cc schema.cc sqlite.cc
  PUBLIC akin_models absl::flat_hash_map absl::flat_hash_set
  PRIVATE SQLite::SQLite3 PkgConfig::xxhash)
