# akin_folder() declares a folder of the architecture, and akin_library() and akin_program() any
# other target. Each source joins the `lint` target, which runs clang-tidy again only on files that
# were compiled again.

option(AKIN_WERROR "Compile each file alone, with warnings as errors, and offer `lint`" OFF)
find_program(CLANG_TIDY clang-tidy)
add_custom_target(lint)

function(akin_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  # Instrumented code draws false warnings from the optimiser.
  if(AKIN_SANITIZE OR NOT AKIN_WERROR)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Werror)
  if(NOT CLANG_TIDY)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cc$")
  set(stamps)
  foreach(source IN LISTS sources)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${source}.o)
    add_custom_command(
      OUTPUT ${object}.tidy
      COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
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
  add_library(${target} STATIC ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  akin_configure(${target})
endfunction()

function(akin_program target)
  cmake_parse_arguments(arg "" "" "SOURCES;PRIVATE" ${ARGN})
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
  # Reading a folder's headers once halves a user's build. Highway's kernels include their own files.
  if(NOT AKIN_WERROR AND NOT PkgConfig::highway IN_LIST arg_PRIVATE)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    # Inlining across files draws false alarms about empty optionals.
    target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized)
  endif()
  if(arg_PROGRAM)
    akin_program(${arg_PROGRAM} SOURCES ${main} PRIVATE ${target})
  endif()
endfunction()
