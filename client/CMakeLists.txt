akin_library(akin_client
  SOURCES add.cc classify.cc connection.cc output.cc seeds.cc similar.cc tracks.cc uri.cc
  PUBLIC akin_common akin_api_proto
  PRIVATE akin_api_grpc)

akin_program(akin SOURCES main.cc PRIVATE akin_client CLI11::CLI11)
