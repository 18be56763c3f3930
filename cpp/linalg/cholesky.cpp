#include "linalg/cholesky.hpp"

#include "linalg/blas.hpp"

namespace rockelm {

Cholesky::Cholesky(const MatrixView& matrix, const Runtime& runtime) {
  for (double jitter : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4}) {
    runtime.check();
    lower_ = matrix;
    lower_.diagonal() = (matrix.diagonal().array() > 0).select(matrix.diagonal() * (1 + jitter), 1);
    if (blas::factorise(lower_) && lower_.diagonal().allFinite()) return;
  }
  throw std::invalid_argument(
      "A linear system overflowed: the columns, weights or penalties are too large. "
      "Use scale='robust' and moderate weights.");
}

Vector Cholesky::solve_lower(Vector b) const {
  lower_.triangularView<Eigen::Lower>().solveInPlace(b);
  return b;
}

Vector Cholesky::solve_upper(Vector b) const {
  lower_.triangularView<Eigen::Lower>().transpose().solveInPlace(b);
  return b;
}

void Cholesky::whiten(MatrixRef columns, const Runtime& runtime) const {
  const Index block = std::max<Index>(128, Index(4e9) / lower_.size());  // a fraction of a second
  for (Index first = 0; first < columns.cols(); first += block) {
    runtime.check();
    blas::solve_lower(lower_, columns.middleCols(first, std::min(block, columns.cols() - first)));
  }
}

Matrix Cholesky::inverse(const Runtime& runtime) const {
  Matrix root = Matrix::Identity(lower_.rows(), lower_.rows()),
         result = Matrix::Zero(root.rows(), root.rows());
  whiten(root, runtime);
  blas::add_gram(1, root.transpose(), result);
  return result.selfadjointView<Eigen::Lower>();
}

}  // namespace rockelm
