akin_library(akin_storage
  SOURCES catalogue.cc catalogue_reader.cc descriptor_index.cc facets.cc schema.cc sqlite.cc
  PUBLIC akin_models absl::flat_hash_map absl::flat_hash_set absl::synchronization
  PRIVATE SQLite::SQLite3 PkgConfig::xxhash)
