#include "features/relevance.hpp"

#include <Eigen/Eigenvalues>

#include "linalg/tiles.hpp"

namespace rockelm {

Matrix rbf_gradients(const MatrixView& rows, const MatrixView& centres, double gamma,
                     const MatrixView& coefficients, const Runtime& runtime) {
  require(centres.rows() == rows.rows() && coefficients.rows() == centres.cols() &&
              coefficients.cols() == rows.cols(),
          "The rows, centres and coefficients differ in size.");
  const Index columns = rows.rows(), nodes = centres.cols();
  const Matrix by_column = pad_rows(centres.transpose(), padded(nodes));
  const Matrix by_node = pad_rows(centres, padded(columns));
  Matrix gradients(columns, rows.cols());

  // With the terms t_c of f, its gradient is 2 gamma sum_c t_c (c - z).
  runtime.parallel_ranges(rows.cols(), 96, [&](Index first, Index count) {
    const auto z = rows.middleCols(first, count);
    Matrix kernel(by_column.rows(), count), weighted_centres(by_node.rows(), count);
    tile_pairs(Pairing::squared_difference, by_column, z, kernel);
    activate(Activation::exponential, -gamma, nullptr, kernel.data(), kernel.size());
    const Matrix terms = kernel.topRows(nodes).cwiseProduct(coefficients.middleCols(first, count));
    tile_pairs(Pairing::product, by_node, terms, weighted_centres);
    const Vector totals = terms.colwise().sum();
    gradients.middleCols(first, count) =
        2 * gamma * (weighted_centres.topRows(columns) - z * totals.asDiagonal());
  });
  return gradients;
}

Matrix symmetric_power(const MatrixView& matrix, double power) {
  require(matrix.rows() == matrix.cols() && matrix.size() > 0, "The matrix must be square.");
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  const Vector powers = solver.eigenvalues().array().max(0.0).pow(power);
  return solver.eigenvectors() * powers.asDiagonal() * solver.eigenvectors().transpose();
}

}  // namespace rockelm
