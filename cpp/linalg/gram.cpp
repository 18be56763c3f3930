#include "linalg/gram.hpp"

#include "linalg/blas.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

constexpr Index kBlock = 1024;                            // columns between two joins of the threads
constexpr Index kDepth = 256, kHeight = 32, kWidth = 48;  // of one product in cache

void add_by_blas(const MatrixView& columns, const VectorView& weights, const Indices& chosen,
                 MatrixRef gram) {
  Matrix scaled(columns.rows(), chosen.size());
  for (double sign : {1.0, -1.0}) {
    Index used = 0;
    for (Index i : chosen) {
      if (sign * weights[i] > 0) scaled.col(used++) = std::sqrt(sign * weights[i]) * columns.col(i);
    }
    blas::add_gram(sign, scaled.leftCols(used), gram);
  }
}

// Each task owns a panel of the Gram matrix's rows, so the sums do not depend on the threads.
void add_by_tiles(const MatrixView& columns, const VectorView& weights, const Indices& chosen, MatrixRef gram,
                  Matrix& transposed, const Runtime& runtime) {
  const Index size = columns.rows(), count = chosen.size(), panels = ceil_div(size, kHeight);
  if (transposed.rows() < count) transposed = large_matrix(padded(count), size);
  runtime.parallel_ranges(count, std::max<Index>(64, 100'000 / size), [&](Index first, Index length) {
    for (Index k = first; k < first + length; k += 8) {
      const Index end = std::min(k + 8, first + length);
      for (Index j = 0; j < size; ++j) {
        for (Index i = k; i < end; ++i) transposed(i, j) = columns(j, chosen[i]);
      }
    }
  });
  const Index least_panels = 1 + 2'000'000 / (kHeight * size * count);  // that are worth a thread
  runtime.parallel_ranges(panels, least_panels, [&](Index start, Index length) {
    Matrix weighted = Matrix::Zero(padded(kHeight), std::min(kDepth, count)), sums(kHeight, size);
    for (Index task = start; task < start + length; ++task) {
      const Index top = (panels - 1 - task) * kHeight, height = std::min(kHeight, size - top),
                  end = top + height;
      const Index rows = round_up(height, 8);
      sums.leftCols(end).setZero();
      for (Index k = 0; k < count; k += kDepth) {
        const Index depth = std::min(kDepth, count - k);
        for (Index i = 0; i < depth; ++i) {
          weighted.col(i).head(height) =
              weights[chosen[k + i]] * columns.col(chosen[k + i]).segment(top, height);
        }
        for (Index j = 0; j < end; j += kWidth) {
          const Index width = std::min(kWidth, end - j);
          tile_add_product(weighted.topLeftCorner(rows, depth), transposed.block(k, j, depth, width),
                           sums.block(0, j, rows, width));
        }
      }
      gram.block(top, 0, height, top) += sums.topLeftCorner(height, top);
      gram.block(top, top, height, height).triangularView<Eigen::Lower>() +=
          sums.block(0, top, height, height);
    }
  });
}

}  // namespace

void add_weighted_gram(const MatrixView& columns, const VectorView& weights, MatrixRef gram,
                       const Runtime& runtime) {
  std::vector<Index> counted;
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) counted.push_back(i);
  }
  const Indices all = as_indices(counted);
  Matrix scratch;
  for (Index first = 0; first < all.size(); first += kBlock) {
    runtime.check();
    const Indices chosen = all.segment(first, std::min(kBlock, all.size() - first));
    if (blas::preferred()) {
      add_by_blas(columns, weights, chosen, gram);
    } else {
      add_by_tiles(columns, weights, chosen, gram, scratch, runtime);
    }
  }
}

Matrix weighted_gram(const MatrixView& columns, const VectorView& weights, const Runtime& runtime) {
  require(weights.size() == columns.cols(), "Each column needs a weight.");
  Matrix lower = Matrix::Zero(columns.rows(), columns.rows());
  add_weighted_gram(columns, weights, lower, runtime);
  return lower.selfadjointView<Eigen::Lower>();
}

}  // namespace rockelm
