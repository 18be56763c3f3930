// The vector kernels over Eigen blocks. `a` always has a multiple of 8 rows.
#pragma once

#include "linalg/types.hpp"
#include "linalg/vector_kernels.hpp"

namespace rockelm {

inline Columns<const double> input(const MatrixView& matrix) { return {matrix.data(), matrix.outerStride()}; }
inline Columns<double> output(MatrixRef& matrix) { return {matrix.data(), matrix.outerStride()}; }

// out(i, j) = sum_k pairing(a(i, k), b(k, j)); with Pairing::product, out = a b.
inline void tile_pairs(Pairing pairing, const MatrixView& a, const MatrixView& b, MatrixRef out) {
  pairwise(Pairwise{pairing, input(a), input(b), output(out), a.rows(), b.cols(), a.cols()});
}

// out += a b
inline void tile_add_product(const MatrixView& a, const MatrixView& b, MatrixRef out) {
  pairwise(
      Pairwise{Pairing::product, input(a), input(b), output(out), a.rows(), b.cols(), a.cols(), 1, true});
}

// out += a b'
inline void tile_add_outer(const MatrixView& a, const MatrixView& b, MatrixRef out) {
  pairwise(Pairwise{Pairing::product,
                    input(a),
                    {b.data(), 1},
                    output(out),
                    a.rows(),
                    b.rows(),
                    a.cols(),
                    b.outerStride(),
                    true});
}

// out = a' b
inline void tile_inner(const MatrixView& a, const MatrixView& b, MatrixRef out) {
  inner_products(InnerProducts{input(a), input(b), output(out), a.rows(), a.cols(), b.cols()});
}

// How many columns of this length stay in a core's L2 cache beside their operands.
inline Index tile_columns(Index length) { return 12 * std::clamp<Index>(2500 / length, 1, 8); }

}  // namespace rockelm
