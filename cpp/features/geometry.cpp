#include "features/geometry.hpp"

#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"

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

Vector squared_gradients(const MatrixView& rows, const MatrixView& centres, const MatrixView& hidden,
                         const MatrixView& planes, const MatrixView& mixing, const Runtime& runtime) {
  const Index columns = rows.rows();
  require(centres.rows() == columns && hidden.cols() == rows.cols() && hidden.rows() == centres.cols() &&
              planes.rows() == centres.cols() && (mixing.size() == 0 || mixing.rows() == columns),
          "The rows, centres and planes differ in size.");
  const Matrix wide_centres = pad_rows(centres, padded(columns));
  Matrix squares = Matrix::Zero(columns, rows.cols());
  runtime.parallel_ranges(rows.cols(), 48, [&](Index first, Index count) {
    Matrix pulls(wide_centres.rows(), count);
    for (Index k = 0; k < planes.cols(); ++k) {
      const Matrix terms = planes.col(k).asDiagonal() * hidden.middleCols(first, count);
      tile_pairs(Pairing::product, wide_centres, terms, pulls);
      Matrix gradients =
          pulls.topRows(columns) - rows.middleCols(first, count) * terms.colwise().sum().asDiagonal();
      if (mixing.size() > 0) gradients = mixing.transpose() * gradients;
      squares.middleCols(first, count) += gradients.cwiseAbs2();
    }
  });
  return squares.rowwise().sum();
}

}  // namespace rockelm
