#include "linalg/cholesky.hpp"

#include "linalg/blas.hpp"
#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

constexpr Index kNarrow = 8;  // columns that are handled one by one

Matrix padded_lower(const MatrixView& matrix, const Runtime& runtime) {
  const Index size = matrix.cols();
  Matrix a = large_matrix(padded(size), size);
  for (Index j = 0; j < size; ++j) {
    if (j % 256 == 0) runtime.check();
    a.col(j).setZero();
    a.col(j).segment(j, size - j) = matrix.col(j).tail(size - j);
  }
  return a;
}

// a(i, j) -= sum over k in [first, middle) of a(i, k) a(j, k), for j in [middle, end) and i from j down.
void subtract_products(Matrix& a, Index first, Index middle, Index end, const Runtime& runtime) {
  constexpr Index kDepth = 128, kHeight = 32;  // of the operand that stays in the nearest cache
  const Index rows = round_up(a.cols(), 8) - middle;
  for (Index k = first; k < middle; k += kDepth) {
    const Index depth = std::min(kDepth, middle - k);
    const Matrix negated = -a.block(middle, k, end - middle, depth).transpose();
    const Index worth_a_thread = kHeight * (1 + 4'000'000 / (kHeight * negated.size()));
    runtime.parallel_ranges(rows, worth_a_thread, [&](Index start, Index length) {
      Matrix panel(kHeight, depth);
      for (Index i = start; i < start + length; i += kHeight) {
        const Index height = std::min(kHeight, start + length - i),
                    width = std::min(i + height, end - middle);
        panel.topRows(height) = a.block(middle + i, k, height, depth);
        tile_add_product(panel.topRows(height), negated.leftCols(width),
                         a.block(middle + i, middle, height, width));
      }
    });
  }
}

// Factors column j, which the columns before `first` have already updated. False unless its pivot is
// positive.
bool factorise_column(Matrix& a, Index first, Index j) {
  const Index height = a.rows() - first;
  a.col(j).segment(first, j - first).setZero();
  for (Index k = first; k < j; ++k) axpy(-a(j, k), &a(first, k), &a(first, j), height);
  if (!(a(j, j) > 0)) return false;
  a.col(j).tail(height) *= 1 / std::sqrt(a(j, j));
  return true;
}

// Factors columns [first, end), which earlier columns have already updated. False unless positive definite.
bool factorise_columns(Matrix& a, Index first, Index end, const Runtime& runtime) {
  if (end - first > kNarrow) {
    const Index middle = first + kNarrow * ceil_div(end - first, 2 * kNarrow);
    if (!factorise_columns(a, first, middle, runtime)) return false;
    subtract_products(a, first, middle, end, runtime);
    return factorise_columns(a, middle, end, runtime);
  }
  for (Index j = first; j < end; ++j) {
    if (!factorise_column(a, first, j)) return false;
  }
  return true;
}

// x = -x L^-T, which is forward substitution on each row of x. The sign lets every product be added.
void substitute_forward(const MatrixView& lower, Matrix& x) {
  for (Index first = 0; first < x.cols(); first += kNarrow) {
    const Index width = std::min(kNarrow, x.cols() - first);
    tile_add_outer(x.leftCols(first), lower.block(first, 0, width, first), x.middleCols(first, width));
    for (Index j = first; j < first + width; ++j) {
      for (Index k = first; k < j; ++k) axpy(lower(j, k), &x(0, k), &x(0, j), x.rows());
      x.col(j) *= -1 / lower(j, j);
    }
  }
}

// x = -x L^-1
void substitute_backward(const MatrixView& lower, Matrix& x) {
  for (Index end = x.cols(); end > 0; end -= kNarrow) {
    const Index first = std::max<Index>(end - kNarrow, 0), later = x.cols() - end;
    tile_add_product(x.rightCols(later), lower.block(end, first, later, end - first),
                     x.middleCols(first, end - first));
    for (Index j = end; j-- > first;) {
      for (Index k = j + 1; k < end; ++k) axpy(lower(k, j), &x(0, k), &x(0, j), x.rows());
      x.col(j) *= -1 / lower(j, j);
    }
  }
}

// Exchanges variables j < p of a symmetric matrix, in its lower triangle and from column `first` on.
void exchange(Matrix& a, Index first, Index j, Index p) {
  for (Index k = first; k < j; ++k) std::swap(a(j, k), a(p, k));
  std::swap(a(j, j), a(p, p));
  for (Index k = j + 1; k < p; ++k) std::swap(a(k, j), a(p, k));
  for (Index k = p + 1; k < a.cols(); ++k) std::swap(a(k, j), a(k, p));
}

}  // namespace

bool Cholesky::factorise(const Runtime& runtime) {
  constexpr Index kLargestForBlas = 4000;  // one call cannot be interrupted
  const bool by_blas = blas::preferred() && size() <= kLargestForBlas;
  const bool factored =
      by_blas ? blas::factorise(storage_.topRows(size())) : factorise_columns(storage_, 0, size(), runtime);
  return factored && storage_.diagonal().allFinite();
}

Cholesky::Cholesky(const MatrixView& matrix, const Runtime& runtime) {
  for (double jitter : {0.0, 1e-14, 1e-12, 1e-10, 1e-8, 1e-6, 1e-4}) {
    storage_ = padded_lower(matrix, runtime);
    storage_.diagonal() = (matrix.diagonal().array() > 0).select(matrix.diagonal() * (1 + jitter), 1);
    if (factorise(runtime)) return;
  }
  throw std::invalid_argument(
      "A linear system overflowed: the columns, weights or penalties are too large. "
      "Use scale='robust' and moderate weights.");
}

std::optional<Cholesky> Cholesky::if_definite(const MatrixView& matrix, const Runtime& runtime) {
  Cholesky factor;
  factor.storage_ = padded_lower(matrix, runtime);
  if (!factor.factorise(runtime)) return std::nullopt;
  return factor;
}

Matrix Cholesky::solve_columns(const MatrixView& b) const {
  if (b.size() == 0) return b;
  Matrix x = Matrix::Zero(round_up(b.cols(), 8), size());
  x.topRows(b.cols()) = b.transpose();
  substitute_forward(lower(), x);
  substitute_backward(lower(), x);
  return x.topRows(b.cols()).transpose();
}

Vector Cholesky::solve_lower(Vector b) const {
  lower().triangularView<Eigen::Lower>().solveInPlace(b);
  return b;
}

Vector Cholesky::solve_upper(Vector b) const {
  lower().transpose().triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

void Cholesky::whiten(MatrixRef columns, const Runtime& runtime) const {
  const Index block = std::max<Index>(128, Index(4e9) / storage_.size());  // a fraction of a second
  for (Index first = 0; first < columns.cols(); first += block) {
    runtime.check();
    blas::solve_lower(lower(), columns.middleCols(first, std::min(block, columns.cols() - first)));
  }
}

Matrix Cholesky::inverse_factor() const {
  return lower().triangularView<Eigen::Lower>().solve(Matrix::Identity(size(), size()));
}

Matrix Cholesky::inverse(const Runtime& runtime) const {
  Matrix result = Matrix::Zero(size(), size());
  add_weighted_gram(inverse_factor().transpose(), Vector::Ones(size()), result, runtime);
  return result.selfadjointView<Eigen::Lower>();
}

Indices independent_columns(const MatrixView& matrix, double tol, const Runtime& runtime) {
  require(matrix.rows() == matrix.cols(), "The matrix must be square.");
  constexpr Index kPanel = 48;  // columns between two updates of the rest
  const Index size = matrix.cols();
  Matrix a = padded_lower(matrix, runtime);
  Vector remaining = matrix.diagonal();
  Indices order = all_indices(size);
  Index rank = 0;
  for (Index first = 0, pivot = 0; rank < size && remaining.tail(size - rank).maxCoeff(&pivot) > tol;
       ++rank) {
    if (rank == first + kPanel) {
      subtract_products(a, first, rank, size, runtime);
      first = rank;
    }
    pivot += rank;
    exchange(a, first, rank, pivot);
    std::swap(remaining[rank], remaining[pivot]);
    std::swap(order[rank], order[pivot]);
    if (!factorise_column(a, first, rank)) break;
    remaining.tail(size - rank) -= a.col(rank).segment(rank, size - rank).cwiseAbs2();
  }
  std::sort(order.data(), order.data() + rank);
  return order.head(rank);
}

}  // namespace rockelm
