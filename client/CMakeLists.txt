akin_folder(client/rpc USES common PUBLIC akin_api_proto PRIVATE PkgConfig::grpc)
akin_folder(client/collection USES client/rpc PRIVATE PkgConfig::xxhash)
akin_folder(client/players USES client/rpc)
akin_folder(client/commands USES client/collection client/players PUBLIC CLI11::CLI11)

file(GLOB page_files CONFIGURE_DEPENDS ui/page/*)
add_custom_command(
  OUTPUT page_files.cc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/ui/page -DOUTPUT=page_files.cc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_library(akin_page_files STATIC page_files.cc)
target_include_directories(akin_page_files PRIVATE ${PROJECT_SOURCE_DIR})

akin_folder(client/ui USES client/players
            PRIVATE akin_page_files Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::httplib)
akin_folder(client PROGRAM akin USES client/commands client/ui)
