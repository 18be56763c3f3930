#include "linalg/gram.hpp"

#include "linalg/blas.hpp"

namespace rockelm {

void add_weighted_gram(const MatrixView& columns, const VectorView& weights, MatrixRef gram,
                       const Runtime& runtime) {
  const Index block = std::max<Index>(256, 1'000'000 / columns.rows());
  Matrix scaled;
  for (Index first = 0; first < columns.cols(); first += block) {
    runtime.check();
    const Index count = std::min(block, columns.cols() - first);
    if ((weights.segment(first, count).array() == weights[first]).all()) {
      if (weights[first] != 0) blas::add_gram(weights[first], columns.middleCols(first, count), gram);
      continue;
    }
    scaled.resize(columns.rows(), count);
    for (double sign : {1.0, -1.0}) {
      Index used = 0;
      for (Index i = first; i < first + count; ++i) {
        if (sign * weights[i] > 0) scaled.col(used++) = std::sqrt(sign * weights[i]) * columns.col(i);
      }
      blas::add_gram(sign, scaled.leftCols(used), gram);
    }
  }
}

}  // namespace rockelm
