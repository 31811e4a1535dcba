# Run as a script: writes OUTPUT, a C++ source whose FUNCTION gives the files of FOLDER by name.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include <map>
#include <string>
using namespace std::string_view_literals;
namespace akin {
const std::map<std::string, std::string_view>& ${FUNCTION}() {
  static const std::map<std::string, std::string_view> kFiles = {${entries}};
  return kFiles;
}
}
")
