#include "models/training/reports/filters.h"

#include <png.h>

#include <algorithm>
#include <cmath>

#include "akin/v1/model.pb.h"
#include "common/files.h"
#include "common/text.h"
#include "models/analysis/model_files.h"
#include "models/format/model_file.h"
#include "models/math/kernels.h"
#include "models/mcrbm/extractor.h"

namespace akin {
namespace {

constexpr size_t kGapPixels = 2;
constexpr uint8_t kWhite = 255;

absl::Status WritePng(const std::filesystem::path& path, const std::vector<uint8_t>& greys,
                      size_t width) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = greys.size() / width;
  image.format = PNG_FORMAT_GRAY;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, greys.data(), 0, nullptr) == 0) {
    return absl::InternalError(absl::StrCat("cannot make a PNG: ", image.message));
  }
  bytes.resize(size);
  AKIN_RETURN_IF_ERROR(WriteFileAtomically(path, bytes));
  Remark("wrote " + path.string());
  return absl::OkStatus();
}

// In rows of a square, which for a 2-D topography is the torus itself, cut open. Each block has its
// own scale.
absl::Status DrawSheet(const Matrix& blocks, size_t bands, const FiltersJob& job,
                       const char* name) {
  const size_t frames = blocks.cols() / bands;
  const auto side = static_cast<size_t>(std::ceil(std::sqrt(blocks.rows())));
  const size_t columns = std::min(side, job.max_columns);
  const size_t rows = std::min((blocks.rows() + side - 1) / side, job.max_rows);
  const size_t width = columns * (frames + kGapPixels) - kGapPixels;
  std::vector<uint8_t> greys(width * (rows * (bands + kGapPixels) - kGapPixels), kWhite);
  for (size_t index = 0; index < std::min(blocks.rows(), rows * side); ++index) {
    if (index % side >= columns) continue;
    const std::span<const float> block = blocks.row(index);
    const auto [low, high] = std::ranges::minmax(block);
    const float extreme = std::max({-low, high, 1e-20F});
    uint8_t* corner =
        &greys[index / side * (bands + kGapPixels) * width + index % side * (frames + kGapPixels)];
    for (size_t i = 0; i < block.size(); ++i) {
      corner[(bands - 1 - i % bands) * width + i / bands] =
          std::lround(127.5F + 127 * block[i] / extreme);
    }
  }
  return WritePng(job.output_folder / name, greys, width);
}

}  // namespace

// The projection's rows are orthogonal, so each is inverted by dividing it by its squared length.
Matrix Unwhitened(const Matrix& filters, const Whitening& whitening) {
  Matrix inverse = whitening.projection;
  for (size_t c = 0; c < inverse.rows(); ++c)
    Scale(1 / std::max(Dot(inverse.row(c), inverse.row(c)), 1e-20F), inverse.row(c));
  return Multiply(Plain(filters), Plain(inverse));
}

absl::Status DrawFilters(const FiltersJob& job) {
  AKIN_ASSIGN_OR_RETURN(const ModelFiles files,
                        job.model.empty() ? WithShippedModels({}) : ReadModelFiles(job.model));
  if (!files.contains(Role::kMcRbm))
    return InvalidArgument(job.model.string(), " holds no mcrbm model");
  v1::Model model;
  AKIN_RETURN_IF_ERROR(Unseal(files.at(Role::kMcRbm), model));
  const v1::McRbmModel& proto = model.mcrbm();
  AKIN_RETURN_IF_ERROR(McRbmExtractor::FromProto(proto).status());
  const size_t bands = proto.mel().band_count();
  AKIN_ASSIGN_OR_RETURN(const Whitening whitening,
                        Whitening::FromProto(proto.whitening(), proto.block_frames() * bands));
  AKIN_ASSIGN_OR_RETURN(const McRbm machine,
                        McRbm::FromProto(proto.weights(), whitening.projection.rows()));
  AKIN_RETURN_IF_ERROR(CreateFolders(job.output_folder));
  AKIN_RETURN_IF_ERROR(DrawSheet(Unwhitened(machine.factor_filters, whitening), bands, job,
                                 "covariance-filters.png"));
  return DrawSheet(Unwhitened(machine.mean_filters, whitening), bands, job, "mean-filters.png");
}

}  // namespace akin
