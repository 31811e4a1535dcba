# Run as a script: fails if a file of FOLDER includes one of the project's from outside the folders
# VISIBLE, or the header of a library below that is not among LIBRARIES. Commas part the lists.
cmake_minimum_required(VERSION 3.25)
string(REPLACE "," ";" visible "${VISIBLE}")
string(REPLACE "," ";" libraries "${LIBRARIES}")

# The libraries that must stay where they are, each after the start of its headers' names.
set(confined
    "boost/=Boost::headers"
    "grpc|akin/v1/akin.grpc=PkgConfig::grpc"
    "libavcodec|libavformat|models/audio/ffmpeg=PkgConfig::ffmpeg"
    "libswresample=PkgConfig::swresample"
    "libpq-fe=PkgConfig::libpq"
    "taglib/=PkgConfig::taglib"
    "sqlite3=SQLite::SQLite3")

file(GLOB files ${FOLDER}/*.cc ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^ *# *include")
  list(TRANSFORM includes REPLACE "^[^\"<]*[\"<]([^\">]*).*" "\\1")
  foreach(header IN LISTS includes)
    cmake_path(GET header PARENT_PATH home)
    if(header MATCHES "^(client|common|models|server|storage|tests)/|\\.\\./"
       AND NOT home IN_LIST visible)
      message(SEND_ERROR "${file} may not include ${header}: its folder does not use ${home}")
    endif()
    foreach(rule IN LISTS confined)
      string(REPLACE "=" ";" rule "${rule}")
      list(POP_FRONT rule start library)
      if(header MATCHES "^(${start})" AND NOT library IN_LIST libraries)
        message(SEND_ERROR "${file} may not include ${header}: its folder does not link ${library}")
      endif()
    endforeach()
  endforeach()
endforeach()
