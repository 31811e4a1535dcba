#ifdef __x86_64__

#include <algorithm>
#include <cstdlib>

#include <oneapi/dnnl/dnnl.h>

#include "models/math/products.h"

// From the OpenMP runtime that oneDNN uses. The setting belongs to the calling thread.
extern "C" void omp_set_num_threads(int);

namespace akin {
namespace {

void GemmInOnePiece(const Operand& a, const Operand& b, float scale, float keep,
                    std::span<float> out) {
  // Callers divide work among their own threads; a nested pool would only fight them.
  omp_set_num_threads(1);
  const dnnl_status_t status = dnnl_sgemm(
      a.transposed ? 'T' : 'N', b.transposed ? 'T' : 'N', RowsOf(a), ColsOf(b), ColsOf(a), scale,
      a.view.data, a.view.stride, b.view.data, b.view.stride, keep, out.data(), ColsOf(b));
  if (status != dnnl_success) std::abort();
}

}  // namespace

// oneDNN reads an untransposed `b` where it lies. Rows that are a multiple of 2 KiB apart then
// evict each other from the cache, which halves its speed, so those go through a padded copy.
void ProductByOneDnn(const Operand& a, const Operand& b, float scale, float keep,
                     std::span<float> out) {
  constexpr size_t kBandRows = 256;
  if (a.transposed || b.transposed || b.view.stride % 512 != 0 || b.view.rows <= kBandRows) {
    return GemmInOnePiece(a, b, scale, keep, out);
  }
  thread_local Matrix band;
  band.Resize(kBandRows, b.view.cols + 16);
  for (size_t first = 0; first < b.view.rows; first += kBandRows) {
    const size_t count = std::min(kBandRows, b.view.rows - first);
    for (size_t r = 0; r < count; ++r)
      std::ranges::copy(b.view.row(first + r), band.row(r).begin());
    GemmInOnePiece(Plain(a.view.Cols(first, first + count)),
                   Plain(band.view().Rows(0, count).Cols(0, b.view.cols)), scale,
                   first == 0 ? keep : 1, out);
  }
}

}  // namespace akin

#endif
