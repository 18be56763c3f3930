#include "uncertain/missing.hpp"

#include <algorithm>
#include <utility>

#include "linalg/random.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {

// Sorting by a hash brings equal patterns together. Unequal ones that collide only split a run.
MissingPatterns::MissingPatterns(const MatrixView& rows) {
  std::vector<Index> found(rows.rows());
  const auto find_missing = [&](Index i) {
    auto end = found.begin();
    for (Index j = 0; j < rows.rows(); ++j) {  // without a branch, which random missing values would defeat
      *end = j;
      end += std::isnan(rows(j, i));
    }
    return end;
  };
  std::vector<std::pair<std::uint64_t, Index>> hashed;
  for (Index i = 0; i < rows.cols(); ++i) {
    const auto end = find_missing(i);
    std::uint64_t hash = 0;
    for (auto cell = found.begin(); cell != end; ++cell) hash += scramble(std::uint64_t(*cell + 1));
    if (end != found.begin()) hashed.emplace_back(hash, i);
  }
  std::sort(hashed.begin(), hashed.end());

  for (const auto& [hash, i] : hashed) {
    const auto end = find_missing(i);
    if (count() == 0 ||
        !std::equal(found.begin(), end, missing_.begin() + missing_starts_[count() - 1], missing_.end())) {
      missing_.insert(missing_.end(), found.begin(), end);
      missing_starts_.push_back(Index(missing_.size()));
      member_starts_.push_back(Index(members_.size()));
    }
    members_.push_back(i);
  }
  member_starts_.push_back(Index(members_.size()));
}

// Sweeping each pivot turns -P_MM into P_MM^-1. A sweep is a rank-one update, which suits small blocks.
void MissingDistribution::condition(const IndexSpan& missing) {
  size_ = missing.size();
  const Index height = round_up(size_, 8);
  if (block_.rows() < height) {
    block_.resize(height, height);
    for (Vector* vector : {&pivots_, &column_, &scaled_}) vector->resize(height);
  }
  for (Index k = 0; k < size_; ++k) {
    for (Index i = 0; i < height; ++i) block_(i, k) = i < size_ ? -precision_(missing[i], missing[k]) : 0;
  }
  for (Index k = 0; k < size_; ++k) {
    pivots_[k] = -block_(k, k);
    block_(k, k) = 1;
    const double inverse = 1 / pivots_[k];
    for (Index i = 0; i < height; ++i) {
      column_[i] = std::exchange(block_(i, k), 0);
      scaled_[i] = column_[i] * inverse;
    }
    for (Index j = 0; j < size_; ++j) block_(k, j) = 0;
    tile_add_outer(scaled_.head(height), column_.head(size_), block_.topLeftCorner(height, size_));
  }
}

void MissingDistribution::fill(const IndexSpan& missing, VectorRef centred) {
  for (Index g = 0; g < size_; ++g) column_[g] = precision_.col(missing[g]).dot(centred);
  for (Index g = 0; g < size_; ++g) centred[missing[g]] = -block_.col(g).head(size_).dot(column_.head(size_));
}

}  // namespace rockelm
