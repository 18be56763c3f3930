#include "uncertain/cones.hpp"

#include <array>

#include "linalg/cholesky.hpp"

namespace rockelm {
namespace {

constexpr double kSlack = 0.8;  // of the largest feasible kappa, at which |beta| would be infinite

struct Moments {
  Vector mean;
  Matrix covariance;
};

Moments whitened_moments(const Matrix& gram, const Cholesky& norm, const Runtime& runtime) {
  const Index nodes = gram.rows() - 1;
  const Matrix second = Matrix(gram.selfadjointView<Eigen::Lower>()) / gram(nodes, nodes);
  const Vector mean = second.col(nodes).head(nodes);
  Matrix covariance = second.topLeftCorner(nodes, nodes) - mean * mean.transpose();
  norm.whiten(covariance, runtime);
  covariance.transposeInPlace();
  norm.whiten(covariance, runtime);
  return {norm.solve_lower(mean), covariance};
}

struct Cones {
  std::array<Moments, 2> sides;
  Eigen::Vector2d kappa;
  Vector gap = sides[0].mean - sides[1].mean;

  double deviation(int side, const Vector& beta) const {
    return std::sqrt(std::max(beta.dot(sides[side].covariance * beta), 1e-300));
  }
  double spread(const Vector& beta) const {
    return kappa[0] * deviation(0, beta) + kappa[1] * deviation(1, beta);
  }
  double margin(const Vector& beta) const { return beta.dot(gap) - spread(beta); }

  // Iterates (sum_y kappa_y covariance_y / deviation_y + t I) beta = gap over unit vectors. With t = 0
  // that maximises beta . gap / spread, and with t = margin it maximises the margin.
  SolverStatus reweight(Vector& beta, bool for_margin, const SolverOptions& options,
                        const Runtime& runtime) const {
    SolverStatus status;
    while (!status.converged() && status.iterations < options.max_iter) {
      Matrix system = kappa[0] / deviation(0, beta) * sides[0].covariance +
                      kappa[1] / deviation(1, beta) * sides[1].covariance;
      if (for_margin) system.diagonal().array() += margin(beta);
      const Vector next = Cholesky(system, runtime).solve(gap).stableNormalized();
      const double change = (next - beta).norm();
      status = SolverStatus::after(status.iterations + 1, change, options.tol);
      beta = next;
      runtime.report(change);
    }
    return status;
  }
};

ConeFit solve(Cones cones, const SolverOptions& options, const Runtime& runtime) {
  const Index nodes = cones.gap.size();
  if (cones.gap.norm() <= 1e-12 * cones.sides[0].mean.norm()) {  // equal means: no plane separates them
    return {{0, Outcome::converged, 0}, Vector::Zero(nodes + 1), Eigen::Vector2d::Zero()};
  }
  Vector beta = Cholesky(cones.sides[0].covariance + cones.sides[1].covariance, runtime)
                    .solve(cones.gap)
                    .stableNormalized();
  const SolverStatus feasibility = cones.reweight(beta, false, options, runtime);
  cones.kappa *= std::min(1.0, kSlack * beta.dot(cones.gap) / cones.spread(beta));
  ConeFit fit{cones.reweight(beta, true, options, runtime), Vector(nodes + 1), {}};
  fit.iterations += feasibility.iterations;
  if (!feasibility.converged()) {  // kappa may have been lowered further than it had to be
    fit.outcome = feasibility.outcome;
    fit.residual = std::max(fit.residual, feasibility.residual);
  }

  beta *= 2 / cones.margin(beta);
  fit.plane << beta, 1 + cones.kappa[0] * cones.deviation(0, beta) - beta.dot(cones.sides[0].mean);
  fit.probability = cones.kappa.array().square() / (1 + cones.kappa.array().square());
  fit.separation = beta.dot(cones.gap);
  return fit;
}

}  // namespace

std::vector<ConeFit> fit_cones(const std::vector<Matrix>& class_grams, const MatrixView& penalty,
                               const VectorView& probabilities, double shrinkage,
                               const SolverOptions& options, const Runtime& runtime) {
  const Index classes = Index(class_grams.size()), nodes = penalty.rows();
  require(classes == probabilities.size() && classes > 1, "Each class needs a probability.");
  Matrix total = Matrix::Zero(nodes + 1, nodes + 1);
  for (const Matrix& gram : class_grams) total += gram;
  const Cholesky norm(penalty, runtime);
  const double variance = whitened_moments(total, norm, runtime).covariance.trace() / double(nodes);
  const Vector kappas = (probabilities.array() / (1 - probabilities.array())).sqrt();

  std::vector<ConeFit> fits;
  for (Index k = classes == 2 ? 1 : 0; k < classes; ++k) {
    Cones cones{{whitened_moments(class_grams[k], norm, runtime),
                 whitened_moments(total - class_grams[k], norm, runtime)},
                {kappas[k], kappas[classes == 2 ? 0 : k]}};
    for (Moments& side : cones.sides) side.covariance.diagonal().array() += shrinkage * std::abs(variance);
    fits.push_back(solve(std::move(cones), options, runtime));
    fits.back().plane.head(nodes) = norm.solve_upper(fits.back().plane.head(nodes));
  }
  return fits;
}

}  // namespace rockelm
