// The missing values (NaN) of rows, and what a Gaussian says of them. Rows are columns here.
#pragma once

#include "linalg/types.hpp"

namespace rockelm {

using IndexSpan = Eigen::Map<const Indices>;

// The rows that have missing values, gathered by the cells that they lack.
class MissingPatterns {
 public:
  explicit MissingPatterns(const MatrixView& rows);

  Index count() const { return Index(missing_starts_.size()) - 1; }
  IndexSpan missing(Index pattern) const { return part(missing_, missing_starts_, pattern); }
  IndexSpan members(Index pattern) const { return part(members_, member_starts_, pattern); }

 private:
  static IndexSpan part(const std::vector<Index>& items, const std::vector<Index>& starts, Index k) {
    return {items.data() + starts[k], starts[k + 1] - starts[k]};
  }

  std::vector<Index> missing_, missing_starts_{0}, members_, member_starts_;
};

// With P the precision, M the missing values and O the other cells of a centred row x, the missing values
// have covariance P_MM^-1 and mean -P_MM^-1 P_MO x_O. One object serves pattern after pattern without
// allocating.
class MissingDistribution {
 public:
  explicit MissingDistribution(const MatrixView& precision) : precision_(precision) {}

  void condition(const IndexSpan& missing);

  auto covariance() const { return block_.topLeftCorner(size_, size_); }
  double log_precision() const { return pivots_.head(size_).array().log().sum(); }  // log det P_MM

  // Writes the mean into the missing values of a centred row, which hold zeros.
  void fill(const IndexSpan& missing, VectorRef centred);

 private:
  const MatrixView& precision_;
  Index size_ = 0;
  Matrix block_;
  Vector pivots_, column_, scaled_;
};

}  // namespace rockelm
