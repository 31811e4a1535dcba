akin_library(akin_common
  SOURCES address.cc audio_files.cc files.cc labels.cc parallel.cc progress_bar.cc table.cc
          text.cc tokens.cc uri.cc
  PUBLIC absl::status absl::statusor absl::strings absl::str_format Threads::Threads
  PRIVATE PkgConfig::icu ${CSV_LIBRARY})
target_compile_definitions(akin_common PUBLIC AKIN_VERSION="${PROJECT_VERSION}")
