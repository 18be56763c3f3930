#include "ridge/pursuit.hpp"

namespace rockelm {
namespace {

constexpr Index kPursuitPatience = 3;  // steps without a better criterion: two columns may help only together
constexpr float kSpanned = 1e-4f;      // of a column's square. Less that is left of it is mostly rounding.
constexpr double kExactFit = 1e-10;    // of the targets' square: what single precision leaves

// Turns weighted least squares with an intercept into plain ones. There is a column per data row.
void centre_and_weigh(Eigen::MatrixXf& rows, const Eigen::VectorXf& shares) {
  rows.colwise() -= (rows * shares).eval();
  rows *= shares.cwiseSqrt().asDiagonal();
}

}  // namespace

Indices pursue_columns(const Table& table, const MatrixView& targets, const VectorView& weights, Index most,
                       const Runtime& runtime) {
  const Index n = table.rows, outputs = targets.rows();
  require(targets.cols() == n && weights.size() == n && weights.sum() > 0 && table.columns > 0 && most > 0,
          "The table, the targets and the weights differ in size.");
  Eigen::MatrixXf X(table.columns, n), Y = targets.cast<float>();
  Vector row(table.columns);
  for (Index i = 0; i < n; ++i) table.copy_row(i, row.data()), X.col(i) = row.cast<float>();
  const Eigen::VectorXf shares = (weights / weights.sum()).cast<float>();
  centre_and_weigh(X, shares);
  centre_and_weigh(Y, shares);

  // Of each column's part that the chosen ones do not span: its square, and its products with the targets.
  Eigen::ArrayXf squares = X.rowwise().squaredNorm();
  Eigen::MatrixXf products = X * Y.transpose(), basis(n, 0);
  const Eigen::ArrayXf least = kSpanned * squares + 1e-30f;
  const double total = Y.squaredNorm() + 1e-300,
               cost = double(outputs) * std::log(double(n)) + 2 * std::log(double(table.columns));

  std::vector<Index> chosen;
  Index best = 0;
  for (double least_criterion = 0; Index(chosen.size()) < std::min(most, best + kPursuitPatience);) {
    runtime.check();
    Index column;
    const float gain =
        (squares > least).select(products.rowwise().squaredNorm().array() / squares, 0).maxCoeff(&column);
    if (!(gain > 0)) break;
    chosen.push_back(column);

    Eigen::VectorXf direction = X.row(column);
    direction -= basis * (basis.transpose() * direction);
    direction.normalize();
    basis.conservativeResize(n, basis.cols() + 1);
    basis.rightCols<1>() = direction;
    const Eigen::VectorXf along = X * direction, explained = Y * direction;
    squares -= along.array().square();
    products -= along * explained.transpose();
    Y -= explained * direction.transpose();

    const double criterion =
        double(n * outputs) * std::log(Y.squaredNorm() / total + kExactFit) + cost * double(chosen.size());
    if (criterion < least_criterion) least_criterion = criterion, best = Index(chosen.size());
  }
  return as_indices(chosen).head(best);
}

}  // namespace rockelm
