#include "uncertain/gaussian.hpp"

#include <map>

#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"
#include "linalg/tiles.hpp"

namespace rockelm {
namespace {

struct Pattern {
  Indices gaps, rows;
};

std::vector<Pattern> group_by_gaps(const MatrixView& rows) {
  std::map<std::vector<Index>, std::vector<Index>> groups;
  std::vector<Index> gaps;
  for (Index i = 0; i < rows.cols(); ++i) {
    gaps.clear();
    for (Index j = 0; j < rows.rows(); ++j) {
      if (std::isnan(rows(j, i))) gaps.push_back(j);
    }
    if (!gaps.empty()) groups[gaps].push_back(i);
  }
  std::vector<Pattern> patterns;
  for (const auto& [missing, members] : groups)
    patterns.push_back({as_indices(missing), as_indices(members)});
  return patterns;
}

// Inverts a positive definite matrix in place by sweeping each pivot, and returns its log-determinant.
// Each sweep is a rank-one update, which suits the small blocks here. `block` has padded rows.
double invert(Matrix& block) {
  const Index size = block.cols();
  double log_determinant = 0;
  Vector column(block.rows());
  for (Index k = 0; k < size; ++k) {
    const double pivot = block(k, k);
    log_determinant += std::log(pivot);
    column = block.col(k);
    column[k] = -1;
    block.col(k).setZero();
    block.row(k).setZero();
    const Vector scaled = column / -pivot;
    tile_add_outer(scaled, column.head(size), block);
  }
  block = -block;
  return log_determinant;
}

// What the gaps add to the M-step and to the likelihood, as weighted sums over rows.
struct GapSums {
  Matrix covariance;
  double log_determinant = 0;
};

// With P the precision and M the gaps, the gaps have covariance P_MM^-1 and mean -P_MM^-1 P_MO x_O.
// Returns the rows less the mean, filled in.
Matrix expect(const MatrixView& rows, const std::vector<Pattern>& patterns, const VectorView& mean,
              const MatrixView& precision, const VectorView& weights, GapSums& sums, const Runtime& runtime) {
  Matrix centred = (rows.colwise() - mean).unaryExpr([](double x) { return std::isnan(x) ? 0 : x; });
  const Index count = Index(patterns.size()), chunks = std::clamp<Index>(count / 64, 1, 8);
  std::vector<GapSums> parts(chunks, {Matrix::Zero(mean.size(), mean.size())});
  runtime.parallel_for(chunks, [&](Index chunk) {
    Matrix block;
    Vector pull;
    for (Index p = chunk; p < count; p += chunks) {
      runtime.check();
      const auto& [gaps, members] = patterns[p];
      const Index size = gaps.size();
      block.setZero(8 * ceil_div(size, 8), size);
      block.topRows(size) = precision(gaps, gaps);
      const double log_determinant = invert(block), weight = weights(members).sum();
      parts[chunk].covariance(gaps, gaps) += weight * block.topRows(size);
      parts[chunk].log_determinant += weight * log_determinant;
      pull.resize(size);
      for (Index i : members) {
        for (Index g = 0; g < size; ++g) pull[g] = precision.col(gaps[g]).dot(centred.col(i));
        for (Index g = 0; g < size; ++g) centred(gaps[g], i) = -block.col(g).head(size).dot(pull);
      }
    }
  });
  sums = {Matrix::Zero(mean.size(), mean.size())};
  for (const GapSums& part : parts) {
    sums.covariance += part.covariance;
    sums.log_determinant += part.log_determinant;
  }
  return centred;
}

}  // namespace

GaussianFit fit_gaussian(const MatrixView& rows, const VectorView& weights, double prior_weight,
                         const SolverOptions& options, const Runtime& runtime) {
  require(weights.size() == rows.cols(), "Each row needs a weight.");
  const Index size = rows.rows();
  const double total = weights.sum();
  const std::vector<Pattern> patterns = group_by_gaps(rows);
  const Matrix identity = Matrix::Identity(size, size);
  GaussianFit fit{{}, Vector::Zero(size), identity, identity, {}};
  double log_determinant = 0;
  while (!fit.converged && fit.iterations < options.max_iter) {
    GapSums sums;
    const Matrix centred = expect(rows, patterns, fit.mean, fit.precision, weights, sums, runtime);
    Matrix scatter = prior_weight * identity;
    add_weighted_gram(centred, weights, scatter, runtime);
    scatter = scatter.selfadjointView<Eigen::Lower>();

    // det(covariance_OO) = det(covariance) det(P_MM), and the filled row has the observed cells' distance.
    fit.history.push_back(-((total + prior_weight) * log_determinant + sums.log_determinant +
                            fit.precision.cwiseProduct(scatter).sum()) /
                          (2 * total));
    if (fit.iterations > 0)
      fit.residual = (fit.history.back() - fit.history[fit.iterations - 1]) / double(size);
    if (patterns.empty()) fit.residual = 0;

    const Vector shift = centred * weights / total;
    fit.mean += shift;
    fit.covariance = (scatter + sums.covariance - total * shift * shift.transpose()) / (total + prior_weight);
    const Cholesky factor(fit.covariance, runtime);
    fit.precision = factor.inverse(runtime);
    log_determinant = factor.log_determinant();

    ++fit.iterations;
    fit.converged = fit.residual <= options.tol;
    runtime.report(fit.residual);
  }
  return fit;
}

Matrix fill_gaps(const MatrixView& rows, const VectorView& mean, const MatrixView& precision,
                 const Runtime& runtime) {
  require(mean.size() == rows.rows() && precision.rows() == mean.size() && precision.cols() == mean.size(),
          "The rows and the Gaussian differ in size.");
  GapSums unused;
  const Matrix centred =
      expect(rows, group_by_gaps(rows), mean, precision, Vector::Zero(rows.cols()), unused, runtime);
  return rows.array().isNaN().select(centred.colwise() + mean, rows);
}

}  // namespace rockelm
