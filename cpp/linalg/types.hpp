// Matrices are column-major with one column per data row, which is NumPy's row-major layout transposed.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <stdexcept>
#include <vector>

namespace rockelm {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using Indices = Eigen::Matrix<Index, Eigen::Dynamic, 1>;
using VectorView = Eigen::Ref<const Vector>;
using MatrixView = Eigen::Ref<const Matrix>;
using IndicesView = Eigen::Ref<const Indices>;
using VectorRef = Eigen::Ref<Vector>;
using MatrixRef = Eigen::Ref<Matrix>;

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

inline Index ceil_div(Index total, Index part) { return (total + part - 1) / part; }
inline Index round_up(Index total, Index part) { return part * ceil_div(total, part); }

// The column length that the vector kernels need: whole cache lines, and an odd number of them so
// that successive columns fall in different cache sets.
inline Index padded(Index length) { return 8 * (ceil_div(length, 8) | 1); }

inline Matrix pad_rows(const MatrixView& matrix, Index rows) {
  Matrix result = Matrix::Zero(rows, matrix.cols());
  result.topRows(matrix.rows()) = matrix;
  return result;
}

inline Matrix columns_of(const MatrixView& matrix, const Indices& chosen) {
  return matrix(Eigen::seqN(0, matrix.rows()), chosen);
}

inline Indices all_indices(Index count) { return Indices::LinSpaced(count, 0, count - 1); }

inline Indices as_indices(const std::vector<Index>& list) {
  return Eigen::Map<const Indices>(list.data(), Index(list.size()));
}

}  // namespace rockelm
