akin_library(akin_client
  SOURCES add.cc albums.cc backup.cc classify.cc connection.cc cue_sheet.cc export.cc m3u.cc
          output.cc playlists.cc prune.cc ranges.cc reindex.cc scan.cc seeds.cc similar.cc tag.cc
          tracks.cc uploads.cc
  PUBLIC akin_common akin_api_proto
  PRIVATE akin_api_grpc)

file(GLOB page_files CONFIGURE_DEPENDS ui/page/*)
add_custom_command(
  OUTPUT page_files.cc
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/ui/page -DOUTPUT=page_files.cc
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${page_files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
add_library(akin_page_files STATIC page_files.cc)
target_include_directories(akin_page_files PRIVATE ${PROJECT_SOURCE_DIR})

akin_library(akin_ui
  SOURCES ui/library_map.cc ui/map_layout.cc ui/music_folders.cc ui/routes.cc ui/serve.cc
  PUBLIC akin_client
  PRIVATE akin_page_files Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::httplib)

akin_program(akin SOURCES main.cc options.cc PRIVATE akin_ui CLI11::CLI11)
