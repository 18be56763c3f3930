// Orders a column's levels so that a threshold on the order is a good split into two sets.
#pragma once

#include "boosting/kernels.hpp"
#include "boosting/trees.hpp"
#include "linalg/random.hpp"

namespace rockelm {

// In one leaf and for one output, the best of all sets is a threshold on the levels' mean gradients (Fisher,
// 1958). An oblivious tree needs one set for all its leaves, so the order is that of u in the fit
//   g[level, leaf] ~ h[level, leaf] (mean[leaf] + u[level] v[leaf]).
// Further outputs count as further leaves.
class LevelOrder {
 public:
  // Returns the sums over the levels that have rows, in their new order. They last until the next call.
  // `l2` shrinks u toward zero.
  LeafSums sort(const LeafSums& by_bin, float l2);

  // The sorted levels up to `last`. Each level without rows joins them with the chance that a row does, so
  // that over many trees it is an average level.
  LevelSet set_through(Index last, Random& random) const;

 private:
  Eigen::ArrayXf effects(const LeafSums& by_bin, float l2);

  Eigen::MatrixXf cells_;  // a row for each bin, and a column for each leaf and entry of a cell
  Eigen::MatrixXf residuals_, hessians_;  // a column for each leaf and output
  Eigen::ArrayXf weights_;                // of each bin
  std::vector<Byte> order_;
  std::vector<float> sorted_;
};

}  // namespace rockelm
