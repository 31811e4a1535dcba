# akin_folder() declares a folder of the architecture, and akin_library() and akin_program() any
# other target. Each joins the `lint` target, which runs clang-tidy again only on what was compiled
# again.

option(AKIN_WERROR "Take warnings for errors" OFF)
find_program(CLANG_TIDY clang-tidy)
add_custom_target(lint)

# Sets `out` to some sources, with the .cc files joined into one for each folder. Reading the headers
# once halves the build, and quarters clang-tidy's time. Its analyser looks into included files only
# from one that has "UnifiedSource" in its name.
function(akin_unify out target)
  set(sources ${ARGN})
  list(FILTER sources EXCLUDE REGEX "\\.cc$")
  list(FILTER ARGN INCLUDE REGEX "\\.cc$")
  set(pieces)
  foreach(file IN LISTS ARGN)
    cmake_path(GET file PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "UnifiedSource_${target}_${folder}" piece)
    list(APPEND pieces ${piece})
    string(APPEND ${piece} "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${file}\"  // NOLINT\n")
  endforeach()
  list(REMOVE_DUPLICATES pieces)
  foreach(piece IN LISTS pieces)
    file(CONFIGURE OUTPUT ${piece}.cc CONTENT "${${piece}}" @ONLY)
    list(APPEND sources ${piece}.cc)
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

function(akin_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  # Inlining across files draws false alarms about empty optionals, and any included file with a
  # private type one about its linkage.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-subobject-linkage>)
  # Instrumented code draws false warnings from the optimiser.
  if(AKIN_WERROR AND NOT AKIN_SANITIZE)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(NOT CLANG_TIDY)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  set(stamps)
  foreach(source IN LISTS sources)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${source}.o)
    set(home ${CMAKE_CURRENT_SOURCE_DIR})
    if(source MATCHES ^UnifiedSource)
      set(home ${CMAKE_CURRENT_BINARY_DIR})
    endif()
    add_custom_command(
      OUTPUT ${object}.tidy
      COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} ${AKIN_TIDY_OPTIONS}
              --config-file=${PROJECT_SOURCE_DIR}/.clang-tidy ${home}/${source}
      COMMAND ${CMAKE_COMMAND} -E touch ${object}.tidy
      DEPENDS ${object} ${PROJECT_SOURCE_DIR}/.clang-tidy
      COMMENT "clang-tidy ${source}")
    list(APPEND stamps ${object}.tidy)
  endforeach()
  add_custom_target(${target}_lint DEPENDS ${stamps})
  add_dependencies(${target}_lint ${target})
  add_dependencies(lint ${target}_lint)
endfunction()

function(akin_library target)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  # Highway's kernels include their own files.
  if(NOT PkgConfig::highway IN_LIST arg_PRIVATE)
    akin_unify(arg_SOURCES ${target} ${arg_SOURCES})
  endif()
  add_library(${target} STATIC ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  akin_configure(${target})
endfunction()

function(akin_program target)
  cmake_parse_arguments(arg "" "" "SOURCES;PRIVATE" ${ARGN})
  akin_unify(arg_SOURCES ${target} ${arg_SOURCES})
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_PRIVATE})
  akin_configure(${target})
endfunction()

# akin_folder(FOLDER [PROGRAM NAME] [USES FOLDER...] [PUBLIC LIBRARY...] [PRIVATE LIBRARY...])
#
# The sources of a/b become the target akin_a_b, and its main.cc the program NAME. Its files may
# include from the folders that it uses, which must be declared already, and from those that they
# use. Any other include fails the build: see layers.cmake.
function(akin_folder folder)
  cmake_parse_arguments(arg "" "PROGRAM" "USES;PUBLIC;PRIVATE" ${ARGN})
  string(MAKE_C_IDENTIFIER akin_${folder} target)
  set(visible ${folder})
  foreach(used IN LISTS arg_USES)
    string(MAKE_C_IDENTIFIER akin_${used} used_target)
    get_target_property(theirs ${used_target} AKIN_VISIBLE_FOLDERS)
    list(APPEND visible ${theirs})
    list(APPEND arg_PUBLIC ${used_target})
  endforeach()
  list(REMOVE_DUPLICATES visible)

  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/${folder}/*.cc ${PROJECT_SOURCE_DIR}/${folder}/*.h)
  string(JOIN "," visible_text ${visible})
  string(JOIN "," libraries_text ${arg_PUBLIC} ${arg_PRIVATE})
  add_custom_command(
    OUTPUT ${target}.layers
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/${folder} -DVISIBLE=${visible_text}
            -DLIBRARIES=${libraries_text} -P ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
    COMMAND ${CMAKE_COMMAND} -E touch ${target}.layers
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/layers.cmake
    COMMENT "Checking the includes of ${folder}")

  set(main ${files})
  list(FILTER main INCLUDE REGEX "(^|/)main\\.cc$")
  list(FILTER files EXCLUDE REGEX "(^|/)main\\.cc$")
  akin_library(${target} SOURCES ${files} ${target}.layers
               PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  set_target_properties(${target} PROPERTIES AKIN_VISIBLE_FOLDERS "${visible}" LINKER_LANGUAGE CXX)
  if(arg_PROGRAM)
    akin_program(${arg_PROGRAM} SOURCES ${main} PRIVATE ${target})
  endif()
endfunction()

# akin_embed(TARGET FUNCTION FOLDER FILE...) builds a folder's files into a library: see embed.cmake.
function(akin_embed target function folder)
  add_custom_command(
    OUTPUT ${target}.cc
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DFUNCTION=${function} -DOUTPUT=${target}.cc
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  add_library(${target} STATIC ${target}.cc)
endfunction()
