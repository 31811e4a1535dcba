find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

akin_library(akin_test_support
  SOURCES support/programs.cc support/synthetic_audio.cc
  PUBLIC akin_common akin_client GTest::gmock
  PRIVATE akin_math)
target_compile_definitions(akin_test_support
  PUBLIC AKIN_BUILD="${PROJECT_BINARY_DIR}" AKIN_SOURCE="${PROJECT_SOURCE_DIR}")

akin_library(akin_fuzz_targets
  SOURCES fuzz/decoder_target.cc fuzz/model_target.cc fuzz/targets.cc
  PUBLIC akin_decoding akin_models akin_test_support)
akin_library(akin_fuzz_entry SOURCES fuzz/libfuzzer_main.cc PUBLIC akin_fuzz_targets)
if(AKIN_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:akin_fuzz_entry>)
  target_link_libraries(fuzzer PRIVATE akin_fuzz_targets -fsanitize=fuzzer)
endif()

function(akin_tests target)
  akin_program(${target} ${ARGN} akin_test_support GTest::gtest_main)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${target} PRIVATE -O0)
  add_dependencies(${target} akin akin-server akin-train)
  gtest_discover_tests(${target} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 900)
endfunction()

akin_tests(unit_tests
  SOURCES client/formats_test.cc client/map_layout_test.cc
          common/labels_test.cc common/text_and_files_test.cc fuzz/mutation_test.cc
          models/audio_test.cc models/awkward_files_test.cc models/evaluation_test.cc
          models/format_test.cc models/genre_test.cc models/math_test.cc models/mcrbm_test.cc
          models/neural_test.cc models/pictures_test.cc models/scattering_test.cc
          server/confinement_test.cc storage/catalogue_test.cc storage/descriptor_index_test.cc
  PRIVATE akin_fuzz_targets akin_training akin_storage akin_ui PkgConfig::ffmpeg PkgConfig::highway)

akin_tests(end_to_end_tests
  SOURCES end_to_end/access_test.cc end_to_end/cli_test.cc end_to_end/frozen_test.cc
          end_to_end/genre_test.cc end_to_end/install_test.cc end_to_end/limits_test.cc
          end_to_end/questions_test.cc end_to_end/rescan_test.cc end_to_end/safekeeping_test.cc
          end_to_end/server_test.cc end_to_end/soak_test.cc end_to_end/trainer_test.cc
          support/raw_calls.cc
  PRIVATE akin_api_grpc akin_grpc_edge nlohmann_json::nlohmann_json PkgConfig::httplib)

akin_tests(quality_tests
  SOURCES quality/copies_test.cc quality/genre_test.cc quality/neighbours_test.cc
  PRIVATE akin_training nlohmann_json::nlohmann_json)

# Debian's own Python is the one that has Debian's Selenium.
foreach(name page guards)
  add_test(NAME Browser.${name} COMMAND /usr/bin/python3 -m unittest -v test_${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/browser)
  set_tests_properties(Browser.${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT AKIN_BIN=${PROJECT_BINARY_DIR}/bin)
endforeach()

akin_program(speed_benchmark
  SOURCES benchmarks/adding.cc benchmarks/analysis.cc benchmarks/large_library.cc benchmarks/main.cc
          benchmarks/search.cc benchmarks/training.cc
  PRIVATE akin_storage akin_test_support akin_training CLI11::CLI11)
set_target_properties(speed_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(speed_benchmark akin akin-server)
