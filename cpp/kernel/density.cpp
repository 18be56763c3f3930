#include "kernel/density.hpp"

#include <algorithm>

#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// Each point's nearest points among those met so far, nearest first.
class Nearest {
 public:
  Nearest(Index count, Index size)
      : distances_(Matrix::Constant(count, size, HUGE_VAL)),
        limits_(Vector::Constant(size, HUGE_VAL)),
        points_(Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic>::Zero(count, size)) {}

  Indices of(Index point) const { return points_.col(point); }

  // Introduces `own` and the points first, first + 1, ... to each other.
  void meet(Index own, Index first, Index count, const double* distances) {
    const double* const limits = &limits_[first];
    double limit = limits_[own];
    for (Index k = 0; k < count; ++k) {
      if (distances[k] >= std::max(limit, limits[k])) continue;
      if (distances[k] < limits[k]) insert(first + k, own, distances[k]);
      if (distances[k] < limit) limit = insert(own, first + k, distances[k]);
    }
  }

 private:
  double insert(Index own, Index other, double distance) {
    Index place = points_.rows() - 1;
    for (; place > 0 && distances_(place - 1, own) > distance; --place) {
      distances_(place, own) = distances_(place - 1, own);
      points_(place, own) = points_(place - 1, own);
    }
    distances_(place, own) = distance;
    points_(place, own) = other;
    return limits_[own] = distances_(points_.rows() - 1, own);
  }

  Matrix distances_;
  Vector limits_;  // the distance of each point's farthest neighbour
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> points_;
};

// From squared distances between points to those in the kernel's space.
void to_kernel_distances(Kernel kernel, Matrix& squares) {
  if (kernel.linear()) return;
  activate(Activation::exponential, -kernel.gamma, nullptr, squares.data(), squares.size());
  squares = 2 - 2 * squares.array();
}

}  // namespace

Vector local_density(Kernel kernel, const MatrixView& points, Index neighbours, const Runtime& runtime) {
  const Index size = points.cols(), count = std::min(neighbours, size - 1);
  if (count < 1) return Vector::Zero(size);
  constexpr Index height = Panels::kHeight;
  const Panels panels(points);
  Nearest nearest(count, size);
  Vector totals = Vector::Zero(size);  // each point's sum of D over earlier points
  panels.for_each_pair(runtime, [&](Index early, Index late) {
    Matrix tile(height, Panels::kWidth);
    for (Index first = late * height, end = std::min(size, first + height); first < end;
         first += tile.cols()) {
      const Index width = std::min(tile.cols(), end - first);
      const auto length = [&](Index j) { return std::min(height, first + j - early * height); };
      tile_pairs(Pairing::squared_difference, panels[early], points.middleCols(first, width),
                 tile.leftCols(width));
      for (Index j = 0; j < width; ++j) nearest.meet(first + j, early * height, length(j), &tile(0, j));
      if (!kernel.linear())
        activate(Activation::exponential, -kernel.gamma, nullptr, tile.data(), height * width);
      for (Index j = 0; j < width; ++j) {
        const double sum = tile.col(j).head(length(j)).sum();
        totals[first + j] += kernel.linear() ? sum : 2 * (double(length(j)) - sum);
      }
    }
  });

  Matrix exponents(count, size);  // q D
  runtime.parallel_ranges(size, height, [&](Index first, Index width) {
    for (Index j = 0; j < width; ++j) {
      Matrix around(points.rows(), count + 1);
      around << columns_of(points, nearest.of(first + j)), points.col(first + j);
      Matrix D(padded(count), count + 1);
      tile_pairs(Pairing::squared_difference, pad_rows(around.leftCols(count).transpose(), D.rows()), around,
                 D);
      to_kernel_distances(kernel, D);
      const auto to_own = D.col(count).head(count);
      const double to_centre = to_own.mean() - D.topLeftCorner(count, count).mean() / 2;
      exponents.col(first + j) = (1 + (to_own.mean() > 0 ? to_centre / to_own.mean() : 0)) * to_own;
    }
  });
  const double mean = 2 * totals.sum() / double(size * (size - 1));
  return (exponents.array() / -std::max(mean, 1e-300)).exp().colwise().sum();
}

}  // namespace rockelm
