#include "ridge/reweight.hpp"

#include "linalg/tiles.hpp"
#include "ridge/solve.hpp"
#include "rows/moments.hpp"

namespace rockelm {
namespace {

constexpr double kLargestResidual = 1e100;  // in widths: its square is finite
constexpr double kSufficientDecrease = 1e-4;
constexpr int kMostHalvings = 30;

// The Gram matrix keeps a row's old factor until that is out by a tenth of itself plus a hundredth of
// the mean factor. The gradient is exact, so this changes the path a little and its end not at all.
constexpr double kStaleShare = 0.1, kStaleShareOfMean = 0.01;

struct Iterate {
  Vector plane, gradient, factors;
  double value;
};

// One pass over the rows.
Iterate evaluate(const RobustProblem& problem, const Vector& plane) {
  const HiddenRows& rows = problem.rows;
  const Index nodes = rows.layer().nodes();
  const Matrix wide_plane = pad_rows(plane, rows.layer().stride());
  Matrix gradients = Matrix::Zero(wide_plane.rows(), rows.chunks());
  Vector values = Vector::Zero(rows.chunks()), factors(rows.count());
  rows.for_each_tile([&](const MatrixView& hidden, Index first, Index chunk) {
    const Index count = hidden.cols();
    Matrix fitted(1, count), slopes(1, count);
    tile_inner(wide_plane, hidden, fitted);
    Vector u(count);
    for (Index i = 0; i < count; ++i) {
      const double residual = (problem.targets[first + i] - fitted(i)) / problem.widths[first + i];
      u[i] = std::clamp(residual, -kLargestResidual, kLargestResidual);
    }
    std::vector<LossPoint> losses(count);
    problem.loss.evaluate(u.data(), count, losses.data());
    for (Index i = 0; i < count; ++i) {
      const double width = problem.widths[first + i], scale = problem.weights[first + i] * width / 2;
      values[chunk] += scale * width * losses[i].value;
      slopes(i) = -scale * losses[i].slope;
      factors[first + i] = u[i] == 0 ? 1 : losses[i].slope / (2 * u[i]);
    }
    tile_add_outer(hidden, slopes, gradients.col(chunk));
  });
  const Vector pull = problem.penalty.selfadjointView<Eigen::Lower>() * plane.head(nodes);
  Vector gradient = gradients.topRows(plane.size()).rowwise().sum();
  gradient.head(nodes) += pull;
  return {plane, gradient, factors, values.sum() + pull.dot(plane.head(nodes)) / 2};
}

// The matrix of the bound, kept up to date from the rows whose factor has moved.
class Bound {
 public:
  Bound(const RobustProblem& problem, const Runtime& runtime)
      : problem_(problem), runtime_(runtime), factors_(Vector::Zero(problem.rows.count())) {}

  Vector step(const Iterate& from) {
    const Vector wanted = from.factors.cwiseMax(0);
    const double slack = kStaleShareOfMean * wanted.dot(problem_.weights) / problem_.weights.sum();
    std::vector<Index> moved;
    for (Index i = 0; i < wanted.size(); ++i) {
      if (std::abs(wanted[i] - factors_[i]) > kStaleShare * wanted[i] + slack) moved.push_back(i);
    }
    if (gram_.size() == 0 || 2 * Index(moved.size()) > wanted.size()) {
      gram_.setZero(from.plane.size(), from.plane.size());
      factors_.setZero();
      update(all_indices(wanted.size()), wanted);
    } else if (!moved.empty()) {
      update(as_indices(moved), wanted);
    }
    return -factor_.solve(from.gradient);
  }

 private:
  void update(const Indices& rows, const Vector& wanted) {
    const Vector changes = problem_.weights.cwiseProduct(wanted - factors_);
    for (double sign : {1.0, -1.0}) {
      const Moments part =
          sum_moments(problem_.rows, rows, Matrix(0, wanted.size()), (sign * changes).cwiseMax(0), runtime_);
      gram_ += sign * part.gram;
      gram_.diagonal() += part.rounding;
    }
    for (Index i : rows) factors_[i] = wanted[i];
    factor_ = solve_ridge(gram_, Matrix(gram_.rows(), 0), problem_.penalty, 1, runtime_).factor;
  }

  const RobustProblem& problem_;
  const Runtime& runtime_;
  Vector factors_;
  Matrix gram_;
  Cholesky factor_;
};

// The full step, unless the loss is not concave in u^2 or rounding hides the decrease.
std::optional<Iterate> search_line(const RobustProblem& problem, const Iterate& from, Vector step) {
  for (int halvings = 0; halvings < kMostHalvings; ++halvings, step /= 2) {
    const double required = from.value + kSufficientDecrease * from.gradient.dot(step);
    Iterate trial = evaluate(problem, from.plane + step);
    if (trial.value < required) return trial;
    if (required == from.value) break;
  }
  return std::nullopt;
}

void require_valid(const RobustProblem& problem, const VectorView& start) {
  const Layer& layer = problem.rows.layer();
  require_targets(problem.rows.count(), problem.targets.transpose(), problem.weights);
  require(problem.weights.sum() > 0, "Some row needs a positive weight.");
  require(problem.widths.size() == problem.rows.count() && problem.widths.allFinite() &&
              (problem.widths.array() > 0).all(),
          "Each row needs a finite, positive width.");
  require(start.size() == layer.size() && problem.penalty.rows() == layer.nodes() &&
              problem.penalty.cols() == layer.nodes(),
          "The starting plane, the penalty and the layer differ in their number of nodes.");
  require(!problem.loss.hinge_cap, "Reweighting needs a smooth loss.");
}

}  // namespace

ReweightedFit reweight(const RobustProblem& problem, const VectorView& start, const SolverOptions& options,
                       const Runtime& runtime) {
  require_valid(problem, start);
  Iterate current = evaluate(problem, start);
  require(std::isfinite(current.value), "The objective is not finite at the starting plane.");
  std::vector<double> history{current.value};
  Bound bound(problem, runtime);
  SolverStatus status;
  for (Index iterations = 0;; ++iterations) {
    const Vector step = bound.step(current);
    const double predicted = -current.gradient.dot(step) / 2;
    status =
        SolverStatus::after(iterations, predicted / std::max(std::abs(current.value), 1e-300), options.tol);
    runtime.report(status.residual);
    if (status.converged() || iterations >= options.max_iter) break;

    std::optional<Iterate> next = search_line(problem, current, step);
    if (!next) {
      const double at_one_width = problem.weights.dot(problem.widths.cwiseAbs2());
      status.outcome = stalled(predicted, std::max(std::abs(current.value), at_one_width));
      break;
    }
    current = std::move(*next);
    history.push_back(current.value);
  }
  return {status, std::move(current.plane), std::move(current.factors), std::move(history)};
}

}  // namespace rockelm
