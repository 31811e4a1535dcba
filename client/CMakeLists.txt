akin_library(akin_client
  SOURCES add.cc albums.cc backup.cc classify.cc connection.cc cue_sheet.cc export.cc m3u.cc
          output.cc playlists.cc prune.cc ranges.cc reindex.cc scan.cc seeds.cc similar.cc tag.cc
          tracks.cc uploads.cc
  PUBLIC akin_common akin_api_proto
  PRIVATE akin_api_grpc)

akin_program(akin SOURCES main.cc options.cc PRIVATE akin_client CLI11::CLI11)
