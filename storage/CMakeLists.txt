akin_folder(storage USES models/analysis
            PUBLIC absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
            PRIVATE PkgConfig::xxhash)
akin_folder(storage/search USES storage PRIVATE PkgConfig::xxhash)
akin_folder(storage/sql USES storage)
akin_folder(storage/sqlite USES storage/sql PRIVATE SQLite::SQLite3 PkgConfig::xxhash)
# A backup is a SQLite file.
akin_folder(storage/postgres USES storage/sqlite PRIVATE PkgConfig::libpq)
