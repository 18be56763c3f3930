#include "kernel/kernel_rows.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

KernelRows::KernelRows(Kernel kernel, const MatrixView& points, double cache_bytes, const Runtime& runtime)
    : kernel_(kernel),
      points_(points),
      panels_(points),
      runtime_(runtime),
      cache_(points.cols()),
      room_(Index(cache_bytes / (8 * double(panels_.padded_count())))) {}

void KernelRows::evict(const std::function<bool(Index)>& wanted) {
  for (Index i = 0; i < points_.cols(); ++i) {
    if (cache_[i].size() == 0 || wanted(i)) continue;
    cache_[i].resize(0);
    ++room_;
  }
}

Vector KernelRows::multiply(const Indices& chosen, const Vector& factors,
                            const std::function<bool(Index)>& wanted) {
  if (kernel_.linear()) return points_.transpose() * (columns_of(points_, chosen) * factors);
  std::vector<Index> held, fresh;
  for (Index k = 0; k < chosen.size(); ++k) {
    if (factors[k] == 0) continue;
    Vector& row = cache_[chosen[k]];
    (row.size() > 0 ? held : fresh).push_back(k);
    if (row.size() == 0 && room_ > 0 && wanted(chosen[k])) {
      row.resize(panels_.padded_count());
      --room_;
    }
  }
  const Matrix fresh_points = columns_of(points_, chosen(fresh));

  constexpr Index height = Panels::kHeight, width = Panels::kWidth;
  Vector product = Vector::Zero(panels_.padded_count());
  runtime_.parallel_ranges(panels_.count(), 4, [&](Index start, Index length) {
    Matrix tile(height, width);
    for (Index panel = start; panel < start + length; ++panel) {
      runtime_.check();
      for (Index first = 0; first < fresh_points.cols(); first += width) {
        const Index count = std::min(width, fresh_points.cols() - first);
        kernel_.evaluate(panels_[panel], fresh_points.middleCols(first, count), tile.leftCols(count));
        for (Index j = 0; j < count; ++j) {
          const Index k = fresh[first + j];
          axpy(factors[k], tile.col(j).data(), &product[panel * height], height);
          if (Vector& row = cache_[chosen[k]]; row.size() > 0)
            row.segment(panel * height, height) = tile.col(j);
        }
      }
    }
    for (Index k : held)
      axpy(factors[k], &cache_[chosen[k]][start * height], &product[start * height], length * height);
  });
  evict(wanted);
  return product.head(points_.cols());
}

Vector KernelRows::multiply_all(const Vector& factors) {
  const Index size = points_.cols();
  if (kernel_.linear() || 2 * (factors.array() != 0).count() < size) {
    return multiply(all_indices(size), factors, [](Index) { return false; });
  }
  constexpr Index height = Panels::kHeight;
  Vector padded_factors = Vector::Zero(panels_.padded_count()), product = padded_factors;
  padded_factors.head(size) = factors;
  panels_.for_each_pair(runtime_, [&](Index early, Index late) {
    Matrix tile(height, Panels::kWidth);
    for (Index first = late * height, end = std::min(size, first + height); first < end;
         first += tile.cols()) {
      const Index count = std::min(tile.cols(), end - first);
      kernel_.evaluate(panels_[early], points_.middleCols(first, count), tile.leftCols(count));
      for (Index j = 0; j < count; ++j) {
        axpy(factors[first + j], &tile(0, j), &product[early * height], height);
        if (early < late) product[first + j] += dot(&tile(0, j), &padded_factors[early * height], height);
      }
    }
  });
  return product.head(size);
}

Matrix KernelRows::block(const Indices& chosen) const {
  const Matrix points = columns_of(points_, chosen),
               panel = pad_rows(points.transpose(), padded(chosen.size()));
  Matrix values(panel.rows(), chosen.size());
  runtime_.parallel_ranges(chosen.size(), 96, [&](Index first, Index count) {
    kernel_.evaluate(panel, points.middleCols(first, count), values.middleCols(first, count));
  });
  return values;
}

}  // namespace rockelm
