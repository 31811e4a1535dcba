akin_library(akin_math
  SOURCES math/eigenvectors.cc math/fft.cc math/half.cc math/kernels.cc math/matrix.cc
  PUBLIC absl::strings
  PRIVATE Eigen3::Eigen PkgConfig::avutil PkgConfig::highway ${DNNL_LIBRARY}
          ${OpenMP_CXX_LIBRARIES})
# Lets the compiler vectorise plain loops, square roots and marked sums.
target_compile_options(akin_math PUBLIC -O3 -fno-math-errno -fopenmp-simd)

akin_library(akin_audio
  SOURCES audio/conditioning.cc audio/decode.cc audio/demuxer.cc audio/downmixer.cc
          audio/excerpt_reader.cc audio/packet_source.cc audio/resampler.cc audio/sample_reader.cc
          audio/variation.cc
  PUBLIC akin_common
  PRIVATE akin_math PkgConfig::ffmpeg PkgConfig::xxhash)

akin_library(akin_models
  SOURCES analysis/analyser.cc analysis/model_files.cc
          distance/descriptor_space.cc
          format/model_file.cc format/tensor.cc
          frontend/mel.cc frontend/statistics.cc frontend/whitening.cc
          mcrbm/extractor.cc mcrbm/mcrbm.cc
          scattering/filter_cascade.cc scattering/scattering.cc scattering/wavelets.cc
  PUBLIC akin_audio akin_math akin_model_proto
  PRIVATE PkgConfig::xxhash)

akin_library(akin_training
  SOURCES evaluation/dataset.cc evaluation/evaluate_neighbours.cc evaluation/gaussian_baseline.cc
          evaluation/neighbour_scores.cc evaluation/report.cc evaluation/statistics.cc
          mcrbm/hmc.cc mcrbm/learner.cc
          train/corpus.cc train/train_mcrbm.cc
  PUBLIC akin_models
  PRIVATE nlohmann_json::nlohmann_json)

akin_program(akin-train SOURCES train/main.cc PRIVATE akin_training CLI11::CLI11)

# Programs find the shipped models relative to themselves, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/akin)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/shipped ${PROJECT_BINARY_DIR}/share/akin/models SYMBOLIC)
