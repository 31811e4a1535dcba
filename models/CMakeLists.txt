akin_library(akin_math
  SOURCES math/byte_distances.cc math/eigenvectors.cc math/fft.cc
          math/half.cc math/kernels.cc math/matrix.cc
  PUBLIC absl::strings
  PRIVATE Eigen3::Eigen PkgConfig::avutil PkgConfig::highway ${DNNL_LIBRARY}
          -l:libgomp.so.1)
# Lets the compiler vectorise plain loops, square roots and marked sums.
target_compile_options(akin_math PUBLIC -O3 -fno-math-errno -fno-trapping-math -fopenmp-simd
                       -Wno-psabi)

akin_library(akin_audio
  SOURCES audio/conditioning.cc audio/decode.cc audio/demuxer.cc audio/downmixer.cc
          audio/excerpt_reader.cc audio/fingerprint.cc audio/flac_frames.cc audio/halver.cc
          audio/packet_source.cc audio/resampler.cc audio/sample_reader.cc
          audio/sound.cc audio/variation.cc
  PUBLIC akin_common
  PRIVATE akin_math PkgConfig::chromaprint PkgConfig::ffmpeg PkgConfig::xxhash)

# What a server needs: from sound to descriptors and genres.
akin_library(akin_models
  SOURCES analysis/analyser.cc analysis/model_files.cc
          distance/descriptor_space.cc
          embedding/embedding.cc
          format/model_file.cc format/tensor.cc
          frontend/mel.cc frontend/spectra.cc frontend/statistics.cc frontend/whitening.cc
          genre/classifier.cc genre/prediction.cc
          mcrbm/extractor.cc mcrbm/mcrbm.cc
          neural/network.cc
          scattering/filter_cascade.cc scattering/scattering.cc scattering/wavelets.cc
  PUBLIC akin_audio akin_math akin_model_proto
  PRIVATE PkgConfig::xxhash)

akin_library(akin_training
  SOURCES embedding/invariant_projection.cc
          evaluation/dataset.cc evaluation/evaluate_genre.cc evaluation/evaluate_neighbours.cc
          evaluation/gaussian_baseline.cc evaluation/neighbour_scores.cc evaluation/report.cc
          evaluation/statistics.cc
          genre/calibration.cc genre/feature_store.cc genre/folds.cc genre/genre_data.cc
          genre/not_music.cc genre/pipeline.cc genre/sampler.cc genre/settings.cc genre/stages.cc
          mcrbm/hmc.cc mcrbm/learner.cc
          neural/fit.cc neural/svm.cc
          pictures/chart.cc pictures/filters.cc pictures/html_report.cc
          train/corpus.cc train/evaluate.cc train/train_bottleneck.cc train/train_embedding.cc
          train/train_mcrbm.cc
  PUBLIC akin_models
  PRIVATE nlohmann_json::nlohmann_json PNG::PNG ${LINEAR_LIBRARY} ${SVM_LIBRARY})

akin_program(akin-train SOURCES train/main.cc PRIVATE akin_training CLI11::CLI11)

# Programs find the shipped models relative to themselves, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/akin)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/shipped ${PROJECT_BINARY_DIR}/share/akin/models SYMBOLIC)
