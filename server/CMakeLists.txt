akin_library(akin_library
  SOURCES classify.cc duplicates.cc edition.cc intake.cc library.cc listening.cc messages.cc path.cc
          playlist.cc reindex.cc seeds.cc similar.cc sources.cc text_search.cc track_filter.cc
          tracks.cc upkeep.cc
  PUBLIC akin_storage akin_api_proto
  PRIVATE spdlog::spdlog)

akin_library(akin_decoding
  SOURCES decoder/confinement.cc decoder/decoder.cc decoder/session.cc decoder/wire.cc
  PUBLIC akin_audio akin_decoder_proto
  PRIVATE akin_math PkgConfig::seccomp)

akin_program(akin-decoder SOURCES decoder/main.cc PRIVATE akin_decoding)
set_target_properties(akin-decoder PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/akin)

akin_library(akin_grpc_edge
  SOURCES edge/access.cc edge/certificates.cc edge/front_desk.cc edge/init.cc edge/metrics.cc
          edge/metrics_port.cc edge/queues.cc edge/serve.cc edge/service.cc edge/spool.cc
          edge/transfers.cc
  PUBLIC akin_decoding akin_library
  PRIVATE akin_api_grpc ${GRPC_REFLECTION_LIBRARY} OpenSSL::Crypto PkgConfig::httplib
          PkgConfig::prometheus spdlog::spdlog)

akin_program(akin-server SOURCES main.cc PRIVATE akin_grpc_edge CLI11::CLI11)
add_dependencies(akin-server akin-decoder)
