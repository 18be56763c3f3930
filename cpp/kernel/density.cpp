#include "kernel/density.hpp"

#include <algorithm>

#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

// The nearest points met so far, nearest first.
class Nearest {
 public:
  explicit Nearest(Index count)
      : distances_(Vector::Constant(count, HUGE_VAL)), points_(Indices::Zero(count)) {}

  const Indices& points() const { return points_; }

  void offer(const double* distances, Index first, Index count, Index own) {
    const Index last = points_.size() - 1;
    double limit = distances_[last];
    for (Index k = 0; k < count; ++k) {
      if (distances[k] >= limit || first + k == own) continue;
      Index place = last;
      for (; place > 0 && distances_[place - 1] > distances[k]; --place) {
        distances_[place] = distances_[place - 1];
        points_[place] = points_[place - 1];
      }
      distances_[place] = distances[k];
      points_[place] = first + k;
      limit = distances_[last];
    }
  }

 private:
  Vector distances_;
  Indices points_;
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
  Matrix exponents(count, size);       // q D
  Vector totals = Vector::Zero(size);  // each point's sum of D

  runtime.parallel_ranges(size, Panels::kWidth, [&](Index first, Index width) {
    std::vector<Nearest> nearest(width, Nearest(count));
    Matrix tile(height, width);
    for (Index panel = 0; panel < panels.count(); ++panel) {
      const Index length = std::min(height, size - panel * height);
      tile_pairs(Pairing::squared_difference, panels[panel], points.middleCols(first, width), tile);
      for (Index j = 0; j < width; ++j)
        nearest[j].offer(tile.col(j).data(), panel * height, length, first + j);
      to_kernel_distances(kernel, tile);
      totals.segment(first, width) += tile.topRows(length).colwise().sum();
    }
    for (Index j = 0; j < width; ++j) {
      Matrix around(points.rows(), count + 1);
      around << columns_of(points, nearest[j].points()), points.col(first + j);
      Matrix D(padded(count), count + 1);
      tile_pairs(Pairing::squared_difference, pad_rows(around.leftCols(count).transpose(), D.rows()), around,
                 D);
      to_kernel_distances(kernel, D);
      const auto to_own = D.col(count).head(count);
      const double to_centre = to_own.mean() - D.topLeftCorner(count, count).mean() / 2;
      exponents.col(first + j) = (1 + (to_own.mean() > 0 ? to_centre / to_own.mean() : 0)) * to_own;
    }
  });
  const double mean = totals.sum() / double(size * (size - 1));
  return (exponents.array() / -std::max(mean, 1e-300)).exp().colwise().sum();
}

}  // namespace rockelm
