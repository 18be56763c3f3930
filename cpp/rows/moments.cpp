#include "rows/moments.hpp"

#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {

double Moments::squared_error(const MatrixView& planes) const {
  const Matrix pulled = gram.selfadjointView<Eigen::Lower>() * planes;
  return std::max(0.0, squares + planes.cwiseProduct(pulled - 2 * cross).sum());
}

void require_targets(Index rows, const MatrixView& targets, const VectorView& weights) {
  require(targets.rows() > 0 && targets.cols() == rows && weights.size() == rows,
          "Each row needs its targets and a weight.");
  require(targets.allFinite(), "The targets must be finite.");
  require(weights.allFinite() && (weights.array() >= 0).all(),
          "The weights must be finite and not negative.");
}

Moments sum_moments(const HiddenRows& rows, const IndicesView& chosen, const MatrixView& targets,
                    const VectorView& weights, const Runtime& runtime) {
  constexpr Index kBlock = 1024;
  const Index size = rows.layer().size();
  std::vector<Index> counted;
  std::copy_if(chosen.begin(), chosen.end(), std::back_inserter(counted),
               [&](Index i) { return weights[i] != 0; });
  const Indices all = as_indices(counted);
  Moments sums{Matrix::Zero(size, size), Matrix::Zero(rows.layer().stride(), targets.rows())};
  for (Index first = 0; first < all.size(); first += kBlock) {
    const Indices block = all.segment(first, std::min(kBlock, all.size() - first));
    const Matrix hidden = rows.gather(block), y = columns_of(targets, block);
    const Vector w = weights(block);
    add_weighted_gram(hidden.topRows(size), w, sums.gram, runtime);
    tile_add_outer(hidden, y * w.asDiagonal(), sums.cross);
    sums.squares += y.colwise().squaredNorm().dot(w);
  }
  sums.cross.conservativeResize(size, targets.rows());
  return sums;
}

}  // namespace rockelm
