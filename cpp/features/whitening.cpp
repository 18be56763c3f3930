#include "features/whitening.hpp"

#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"

namespace rockelm {

Matrix whitening(const MatrixView& rows, const VectorView& weights, double floor, const Runtime& runtime) {
  require(weights.size() == rows.cols(), "Each row needs a weight.");
  const Vector shares = weights / weights.sum(), mean = rows * shares;
  Matrix covariance = Matrix::Zero(rows.rows(), rows.rows());
  add_weighted_gram(rows.colwise() - mean, shares, covariance, runtime);
  covariance /= std::max(covariance.diagonal().mean(), 1e-20);
  covariance.diagonal().array() += floor;
  return Cholesky(covariance, runtime).inverse_factor();
}

}  // namespace rockelm
