#pragma once

#include "models/math/matrix.h"

// The two ways behind Multiply and AddProduct. Each sets out = scale a b + keep out on the calling
// thread, and does not read `out` if `keep` is 0. The shapes must fit, and none may be empty.

namespace akin {

inline size_t RowsOf(const Operand& x) { return x.transposed ? x.view.cols : x.view.rows; }
inline size_t ColsOf(const Operand& x) { return x.transposed ? x.view.rows : x.view.cols; }

#ifdef __x86_64__
// It chooses its vector code at run time. For other processors Debian's build has only plain loops.
void ProductByOneDnn(const Operand& a, const Operand& b, float scale, float keep,
                     std::span<float> out);
#endif

// It has the vector code of the compiler's baseline, which on aarch64 is NEON.
void ProductByEigen(const Operand& a, const Operand& b, float scale, float keep,
                    std::span<float> out);

}  // namespace akin
