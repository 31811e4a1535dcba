#include <Eigen/Core>

#include "models/math/products.h"

namespace akin {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Strided = Eigen::Map<const RowMajor, Eigen::Unaligned, Eigen::OuterStride<>>;

// Calls `use` with the operand as Eigen takes it, whose type tells whether it is transposed.
template <typename Use>
void WithMapped(const Operand& x, const Use& use) {
  const Strided stored(x.view.data, x.view.rows, x.view.cols, Eigen::OuterStride<>(x.view.stride));
  if (x.transposed) {
    use(stored.transpose());
  } else {
    use(stored);
  }
}

}  // namespace

void ProductByEigen(const Operand& a, const Operand& b, float scale, float keep,
                    std::span<float> out) {
  Eigen::Map<RowMajor> result(out.data(), RowsOf(a), ColsOf(b));
  if (keep == 0) {
    result.setZero();
  } else if (keep != 1) {
    result *= keep;
  }
  WithMapped(a, [&](const auto& left) {
    WithMapped(b, [&](const auto& right) { result.noalias() += scale * left * right; });
  });
}

}  // namespace akin
