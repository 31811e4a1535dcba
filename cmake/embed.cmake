# Run as a script: writes OUTPUT, a C++ source that holds the files of FOLDER for page_files.h.
file(GLOB names RELATIVE ${FOLDER} ${FOLDER}/*)
set(entries "")
foreach(name IN LISTS names)
  file(READ ${FOLDER}/${name} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(APPEND entries "{\"${name}\", \"${escaped}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"client/ui/page_files.h\"
using namespace std::string_view_literals;
const std::map<std::string, std::string_view>& akin::PageFiles() {
  static const std::map<std::string, std::string_view> kFiles = {${entries}};
  return kFiles;
}
")
