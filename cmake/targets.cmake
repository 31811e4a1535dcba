# akin_library() and akin_program() declare a component: warnings are errors, and each source joins
# the `lint` target, which runs clang-tidy again only on files that were compiled again.

find_program(CLANG_TIDY clang-tidy)
add_custom_target(lint)

function(akin_configure target)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  # Instrumented code draws false warnings from the optimiser.
  if(AKIN_SANITIZE)
    return()
  endif()
  target_compile_options(${target} PRIVATE -Werror)
  if(NOT CLANG_TIDY)
    return()
  endif()
  get_target_property(sources ${target} SOURCES)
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
