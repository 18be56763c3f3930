// The gaps (NaN) of rows, and what a Gaussian says of them. Rows are columns here.
#pragma once

#include "linalg/types.hpp"

namespace rockelm {

using IndexSpan = Eigen::Map<const Indices>;

// The rows that have gaps, gathered by the cells that they lack.
class GapPatterns {
 public:
  explicit GapPatterns(const MatrixView& rows);

  Index count() const { return Index(gap_starts_.size()) - 1; }
  IndexSpan gaps(Index pattern) const { return part(gaps_, gap_starts_, pattern); }
  IndexSpan members(Index pattern) const { return part(members_, member_starts_, pattern); }

 private:
  static IndexSpan part(const std::vector<Index>& items, const std::vector<Index>& starts, Index k) {
    return {items.data() + starts[k], starts[k + 1] - starts[k]};
  }

  std::vector<Index> gaps_, gap_starts_{0}, members_, member_starts_;
};

// With P the precision, M the gaps and O the other cells of a centred row x, the gaps have covariance
// P_MM^-1 and mean -P_MM^-1 P_MO x_O. One object serves pattern after pattern without allocating.
class GapDistribution {
 public:
  explicit GapDistribution(const MatrixView& precision) : precision_(precision) {}

  void condition(const IndexSpan& gaps);

  auto covariance() const { return block_.topLeftCorner(size_, size_); }
  double log_precision() const { return pivots_.head(size_).array().log().sum(); }  // log det P_MM

  // Writes the mean into the gaps of a centred row, which hold zeros.
  void fill(const IndexSpan& gaps, VectorRef centred);

 private:
  const MatrixView& precision_;
  Index size_ = 0;
  Matrix block_;
  Vector pivots_, column_, scaled_;
};

}  // namespace rockelm
