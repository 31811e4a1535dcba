akin_library(akin_library
  SOURCES classify.cc duplicates.cc intake.cc library.cc listening.cc messages.cc path.cc
          playlist.cc seeds.cc similar.cc sources.cc text_search.cc track_filter.cc tracks.cc
  PUBLIC akin_storage akin_api_proto
  PRIVATE spdlog::spdlog)

akin_library(akin_grpc_edge
  SOURCES serve.cc service.cc
  PUBLIC akin_library
  PRIVATE akin_api_grpc ${GRPC_REFLECTION_LIBRARY} spdlog::spdlog)

akin_program(akin-server SOURCES main.cc PRIVATE akin_grpc_edge CLI11::CLI11)
