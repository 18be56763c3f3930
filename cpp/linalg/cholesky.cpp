#include "linalg/cholesky.hpp"

#include "linalg/blas.hpp"
#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// Factors a panel of columns, then takes its outer product from the rest. False unless positive definite.
bool factorise_by_tiles(Matrix& a, const Runtime& runtime) {
  constexpr Index kPanel = 64;
  for (Index first = 0; first < a.rows(); first += kPanel) {
    const Index height = a.rows() - first, width = std::min(kPanel, height), rest = height - width;
    Matrix panel = pad_rows(a.block(first, first, height, width), padded(height));
    for (Index j = 0; j < width; ++j) {
      panel.col(j).head(j).setZero();
      tile_add_product(panel.leftCols(j), -panel.row(j).head(j).transpose(), panel.col(j));
      if (!(panel(j, j) > 0)) return false;
      panel.col(j) /= std::sqrt(panel(j, j));
    }
    a.block(first, first, height, width) = panel.topRows(height);
    if (rest == 0) break;
    add_weighted_gram(panel.middleRows(width, rest), -Vector::Ones(width), a.bottomRightCorner(rest, rest),
                      runtime);
  }
  return true;
}

bool factorise(Matrix& a, const Runtime& runtime) {
  const bool factored = blas::preferred() ? blas::factorise(a) : factorise_by_tiles(a, runtime);
  return factored && a.diagonal().allFinite();
}

}  // namespace

Cholesky::Cholesky(const MatrixView& matrix, const Runtime& runtime) {
  for (double jitter : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4}) {
    runtime.check();
    lower_ = matrix;
    lower_.diagonal() = (matrix.diagonal().array() > 0).select(matrix.diagonal() * (1 + jitter), 1);
    if (factorise(lower_, runtime)) return;
  }
  throw std::invalid_argument(
      "A linear system overflowed: the columns, weights or penalties are too large. "
      "Use scale='robust' and moderate weights.");
}

std::optional<Cholesky> Cholesky::if_definite(Matrix matrix, const Runtime& runtime) {
  if (!factorise(matrix, runtime)) return std::nullopt;
  Cholesky factor;
  factor.lower_ = std::move(matrix);
  return factor;
}

Matrix Cholesky::solve_columns(Matrix b) const {
  for (Index k = 0; k < b.cols(); ++k) b.col(k) = solve(b.col(k));
  return b;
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

Matrix Cholesky::inverse_factor() const {
  return lower_.triangularView<Eigen::Lower>().solve(Matrix::Identity(lower_.rows(), lower_.rows()));
}

Matrix Cholesky::inverse(const Runtime& runtime) const {
  Matrix result = Matrix::Zero(lower_.rows(), lower_.rows());
  add_weighted_gram(inverse_factor().transpose(), Vector::Ones(lower_.rows()), result, runtime);
  return result.selfadjointView<Eigen::Lower>();
}

}  // namespace rockelm
