#include "uncertain/gaussian.hpp"

#include "linalg/cholesky.hpp"
#include "linalg/gram.hpp"
#include "uncertain/missing.hpp"

namespace rockelm {
namespace {

// What the missing values add to the M-step and to the likelihood, as weighted sums over rows.
struct MissingSums {
  Matrix covariance;
  double log_determinant = 0;
};

Matrix centre(const MatrixView& rows, const VectorView& mean) {
  return (rows.colwise() - mean).unaryExpr([](double x) { return std::isnan(x) ? 0 : x; });
}

// Returns the rows less the mean, filled in.
Matrix expect(const MatrixView& rows, const MissingPatterns& patterns, const VectorView& mean,
              const MatrixView& precision, const VectorView& weights, MissingSums& sums,
              const Runtime& runtime) {
  Matrix centred = centre(rows, mean);
  const Index chunks = std::clamp<Index>(patterns.count() / 64, 1, 8);
  std::vector<MissingSums> parts(chunks, {Matrix::Zero(mean.size(), mean.size())});
  runtime.parallel_for(chunks, [&](Index chunk) {
    MissingDistribution distribution(precision);
    for (Index p = chunk; p < patterns.count(); p += chunks) {
      runtime.check();
      const auto missing = patterns.missing(p), members = patterns.members(p);
      distribution.condition(missing);
      const double weight = weights(members).sum();
      parts[chunk].covariance(missing, missing) += weight * distribution.covariance();
      parts[chunk].log_determinant += weight * distribution.log_precision();
      for (Index i : members) distribution.fill(missing, centred.col(i));
    }
  });
  sums = {Matrix::Zero(mean.size(), mean.size())};
  for (const MissingSums& part : parts) {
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
  const MissingPatterns patterns(rows);
  const Matrix identity = Matrix::Identity(size, size);
  GaussianFit fit{{}, Vector::Zero(size), identity, identity, {}};
  double log_determinant = 0;
  while (!fit.converged() && fit.iterations < options.max_iter) {
    MissingSums sums;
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
    if (patterns.count() == 0) fit.residual = 0;

    const Vector shift = centred * weights / total;
    fit.mean += shift;
    fit.covariance = (scatter + sums.covariance - total * shift * shift.transpose()) / (total + prior_weight);
    const Cholesky factor(fit.covariance, runtime);
    fit.precision = factor.inverse(runtime);
    log_determinant = factor.log_determinant();

    ++fit.iterations;
    if (fit.residual <= options.tol) fit.outcome = Outcome::converged;
    runtime.report(fit.residual);
  }
  return fit;
}

Matrix fill_missing(const MatrixView& rows, const VectorView& mean, const MatrixView& precision,
                    const Runtime& runtime) {
  require(mean.size() == rows.rows() && precision.rows() == mean.size() && precision.cols() == mean.size(),
          "The rows and the Gaussian differ in size.");
  constexpr Index kBlock = 2048;  // rows that stay in cache, yet share most of their patterns
  Matrix filled = large_matrix(rows.rows(), rows.cols());
  runtime.parallel_ranges(rows.cols(), kBlock, [&](Index first, Index count) {
    auto block = filled.middleCols(first, count);
    block = rows.middleCols(first, count);
    const MissingPatterns patterns(block);
    MissingDistribution distribution(precision);
    Vector centred(mean.size());
    for (Index p = 0; p < patterns.count(); ++p) {
      const auto missing = patterns.missing(p);
      if (missing.size() > 32) runtime.check();  // smaller patterns take about as long as a check
      distribution.condition(missing);
      for (Index i : patterns.members(p)) {
        centred = block.col(i) - mean;
        for (Index j : missing) centred[j] = 0;
        distribution.fill(missing, centred);
        for (Index j : missing) block(j, i) = mean[j] + centred[j];
      }
    }
  });
  return filled;
}

}  // namespace rockelm
