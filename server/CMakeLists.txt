akin_folder(server/decoder PROGRAM akin-decoder USES models/audio
            PUBLIC akin_decoder_proto PRIVATE PkgConfig::seccomp)
set_target_properties(akin-decoder PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/akin)

akin_folder(server/library USES storage/search storage/postgres
            PUBLIC akin_api_proto PRIVATE spdlog::spdlog)
akin_folder(server/ingest USES server/library)
akin_folder(server/queries USES server/library)
akin_folder(server/upkeep USES server/library)
akin_folder(server/edge USES common/http server/decoder server/ingest server/queries server/upkeep
            PRIVATE akin_api_files PkgConfig::grpc ${GRPC_REFLECTION_LIBRARY} OpenSSL::Crypto
                    nlohmann_json::nlohmann_json PkgConfig::prometheus spdlog::spdlog)
akin_folder(server PROGRAM akin-server USES server/edge PUBLIC CLI11::CLI11)
add_dependencies(akin-server akin-decoder)

# Sanitizers bring their own allocator.
if(NOT AKIN_SANITIZE)
  target_link_libraries(akin-server PRIVATE PkgConfig::jemalloc)
endif()
