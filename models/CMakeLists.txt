akin_folder(models/math
  PUBLIC absl::strings
  PRIVATE Eigen3::Eigen PkgConfig::highway ${DNNL_LIBRARIES})
# Lets the compiler vectorise plain loops, square roots and marked sums.
target_compile_options(akin_models_math PUBLIC -O3 -fno-math-errno -fno-trapping-math -fopenmp-simd
                       -Wno-psabi)

akin_folder(models/format USES common models/math PUBLIC akin_model_proto PRIVATE PkgConfig::xxhash)
akin_folder(models/sound USES common models/math PRIVATE PkgConfig::swresample PkgConfig::xxhash)
akin_folder(models/audio USES models/sound
            PRIVATE PkgConfig::chromaprint PkgConfig::ffmpeg PkgConfig::flac PkgConfig::taglib
                    PkgConfig::xxhash)
akin_folder(models/features USES models/format models/sound)
akin_folder(models/mcrbm USES models/features)
akin_folder(models/neural USES models/format)
akin_folder(models/embedding USES models/mcrbm models/neural)
akin_folder(models/genre USES models/embedding)
akin_folder(models/traits USES models/embedding)
akin_folder(models/distance USES models/format)
akin_folder(models/analysis USES models/distance models/genre models/traits)

# Programs find the shipped models relative to themselves, in the build tree as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/akin)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/shipped ${PROJECT_BINARY_DIR}/share/akin/models SYMBOLIC)
