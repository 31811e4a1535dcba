find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Reserving room for a test's few values would only be noise.
set(AKIN_TIDY_OPTIONS --checks=-performance-inefficient-vector-operation)

akin_library(akin_test_support
  SOURCES support/postgres.cc support/programs.cc support/synthetic_audio.cc
  PUBLIC akin_client_rpc GTest::gmock
  PRIVATE akin_models_math)
target_compile_definitions(akin_test_support
  PUBLIC AKIN_BUILD="${PROJECT_BINARY_DIR}" AKIN_SOURCE="${PROJECT_SOURCE_DIR}")

akin_library(akin_fuzz_targets
  SOURCES fuzz/decoder_target.cc fuzz/model_target.cc fuzz/targets.cc
  PUBLIC akin_client_commands akin_models_analysis akin_server_decoder akin_test_support)
akin_library(akin_fuzz_entry SOURCES fuzz/libfuzzer_main.cc PUBLIC akin_fuzz_targets)
if(AKIN_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:akin_fuzz_entry>)
  target_link_libraries(fuzzer PRIVATE akin_fuzz_targets -fsanitize=fuzzer)
endif()

function(akin_tests target)
  cmake_parse_arguments(arg "" "" "FOLDERS;SOURCES;PRIVATE" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND /*_test.cc)
  file(GLOB_RECURSE tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_FOLDERS})
  akin_program(${target} SOURCES ${tests} ${arg_SOURCES}
               PRIVATE ${arg_PRIVATE} akin_test_support GTest::gtest_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(${target} akin akin-server akin-train)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900)
endfunction()

akin_tests(unit_tests FOLDERS client common models server storage
  SOURCES fuzz/mutation_test.cc
  PRIVATE akin_fuzz_targets akin_models_training akin_storage_sqlite akin_client_ui
          akin_server_edge PkgConfig::ffmpeg PkgConfig::highway)

akin_tests(end_to_end_tests FOLDERS end_to_end
  SOURCES support/raw_calls.cc
  PRIVATE akin_api_grpc akin_server_edge nlohmann_json::nlohmann_json PkgConfig::httplib)

akin_tests(quality_tests FOLDERS quality
  PRIVATE akin_models_training nlohmann_json::nlohmann_json)

# Debian's own Python is the one that has Debian's Selenium and the other modules.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script PARENT_PATH folder)
  cmake_path(GET script STEM name)
  add_test(NAME ${folder}.${name} COMMAND /usr/bin/python3 -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  set_tests_properties(${folder}.${name} PROPERTIES TIMEOUT 900 ENVIRONMENT
                       "AKIN_BIN=${PROJECT_BINARY_DIR}/bin;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support")
endforeach()

akin_program(speed_benchmark
  SOURCES benchmarks/adding.cc benchmarks/analysis.cc benchmarks/flac.cc benchmarks/index.cc
          benchmarks/large_library.cc benchmarks/library.cc benchmarks/main.cc benchmarks/postgres.cc
          benchmarks/questions.cc
          benchmarks/true_neighbours.cc benchmarks/training.cc benchmarks/web.cc
  PRIVATE akin_client_collection akin_storage_postgres akin_test_support akin_models_training
          CLI11::CLI11 PkgConfig::httplib)
set_target_properties(speed_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(speed_benchmark akin akin-server)
