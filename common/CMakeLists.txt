akin_folder(common
  PUBLIC absl::cord absl::status absl::statusor absl::strings absl::str_format
         absl::synchronization Threads::Threads
  PRIVATE PkgConfig::icu protobuf::libprotobuf ${CSV_LIBRARY})
target_compile_definitions(akin_common PUBLIC AKIN_VERSION="${PROJECT_VERSION}")

akin_folder(common/http USES common PRIVATE Boost::headers OpenSSL::SSL)
