#include "ridge/sparse.hpp"

#include <climits>

#include "ridge/sparse_products.hpp"
#include "rows/moments.hpp"

namespace rockelm {
namespace {

using PerFit = Eigen::Array<double, kFits, 1>;
using FitVectors = Eigen::Array<double, kFits, Eigen::Dynamic>;  // a row for each fit

// The table's entries in the one form that the vector kernel reads.
struct Entries {
  std::vector<Size> starts{0};
  std::vector<int> columns;
  std::vector<double> values;

  explicit Entries(const Table& table) {
    const Index stored = table.sparse() ? table.row_starts[table.rows] : 0;
    columns.reserve(stored);
    values.reserve(stored);
    for (Index i = 0; i < table.rows; ++i) {
      table.for_each_entry(i, [&](Index column, double value) {
        columns.push_back(int(column));
        values.push_back(value);
      });
      starts.push_back(Size(values.size()));
    }
  }
};

// The normal equations A coef = b of fits [first, first + count). Any further lanes have b = 0.
class NormalEquations {
 public:
  NormalEquations(const SparseProblem& problem, const Entries& entries, Index first, Index count,
                  const Runtime& runtime)
      : entries_(entries),
        runtime_(runtime),
        ridge_(problem.ridge),
        weights_(FitVectors::Zero(kFits, problem.table.rows)),
        right_side_(FitVectors::Zero(kFits, problem.table.columns)) {
    const Index outputs = problem.targets.rows();
    FitVectors diagonal = FitVectors::Constant(kFits, problem.table.columns, ridge_);
    for (Index i = 0; i < problem.table.rows; ++i) {
      PerFit weighted_target = PerFit::Zero();
      for (int lane = 0, fold = int(first / outputs), output = int(first % outputs); lane < count; ++lane) {
        weights_(lane, i) = problem.folds[i] == fold ? 0 : problem.weights[i];
        weighted_target[lane] = weights_(lane, i) * problem.targets(output, i);
        if (++output == outputs) output = 0, ++fold;
      }
      for (Size k = entries.starts[i]; k < entries.starts[i + 1]; ++k) {
        const double x = entries.values[k];
        right_side_.col(entries.columns[k]) += x * weighted_target;
        diagonal.col(entries.columns[k]) += x * x * weights_.col(i);
      }
    }
    require(diagonal.allFinite() && right_side_.allFinite(),
            "The sparse table's values must be finite and moderate.");
    preconditioner_ = diagonal.inverse();
  }

  const FitVectors& right_side() const { return right_side_; }
  const FitVectors& preconditioner() const { return preconditioner_; }

  // out = A in
  void multiply(const FitVectors& in, FitVectors& out) const {
    constexpr Index kRowsPerCheck = 8192;
    out = ridge_ * in;
    for (Index first = 0; first < weights_.cols(); first += kRowsPerCheck) {
      runtime_.check();
      const SparseRows rows{&entries_.starts[first], entries_.columns.data(), entries_.values.data(),
                            std::min(kRowsPerCheck, weights_.cols() - first)};
      add_normal_product(rows, &weights_(0, first), in.data(), out.data());
    }
  }

  // r' preconditioner r
  PerFit squared_norm(const FitVectors& r) const {
    PerFit total = PerFit::Zero();
    for (Index j = 0; j < r.cols(); ++j) total += preconditioner_.col(j) * r.col(j).square();
    return total;
  }

 private:
  const Entries& entries_;
  const Runtime& runtime_;
  double ridge_;
  FitVectors weights_, right_side_, preconditioner_;
};

SolverStatus conjugate_gradients(const NormalEquations& equations, FitVectors& coef,
                                 const SolverOptions& options, const Runtime& runtime) {
  const PerFit scale = equations.squared_norm(equations.right_side());
  for (int lane = 0; lane < kFits; ++lane) {
    if (scale[lane] == 0) coef.row(lane).setZero();
  }
  FitVectors product;
  equations.multiply(coef, product);
  FitVectors residual = equations.right_side() - product, direction = FitVectors::Zero(kFits, coef.cols());
  PerFit norm = equations.squared_norm(residual), carried = PerFit::Zero();
  for (Index iterations = 0;; ++iterations) {
    const PerFit relative = (scale > 0).select((norm / scale).sqrt(), 0);
    const SolverStatus status = SolverStatus::after(iterations, relative.maxCoeff(), options.tol);
    runtime.report(status.residual);
    if (status.converged() || iterations >= options.max_iter) return status;

    for (Index j = 0; j < coef.cols(); ++j) {
      direction.col(j) = equations.preconditioner().col(j) * residual.col(j) + carried * direction.col(j);
    }
    equations.multiply(direction, product);
    PerFit curvature = PerFit::Zero(), next_norm = PerFit::Zero();
    for (Index j = 0; j < coef.cols(); ++j) curvature += direction.col(j) * product.col(j);
    const Eigen::Array<bool, kFits, 1> moving = relative > options.tol && curvature > 0;
    const PerFit length = moving.select(norm / curvature, 0);
    for (Index j = 0; j < coef.cols(); ++j) {
      coef.col(j) += length * direction.col(j);
      residual.col(j) -= length * product.col(j);
      next_norm += equations.preconditioner().col(j) * residual.col(j).square();
    }
    carried = moving.select(next_norm / norm, 0);
    norm = next_norm;
  }
}

Matrix held_out_scores(const SparseProblem& problem, const Entries& entries, const FoldCoefficients& coef,
                       const Runtime& runtime) {
  const Index outputs = problem.targets.rows();
  Matrix scores = Matrix::Zero(outputs, problem.table.rows);
  runtime.parallel_ranges(problem.table.rows, 4096, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) {
      for (Size k = entries.starts[i]; k < entries.starts[i + 1]; ++k) {
        const double* own = &coef.coeffRef(entries.columns[k], problem.folds[i] * outputs);
        for (Index output = 0; output < outputs; ++output)
          scores(output, i) += entries.values[k] * own[output];
      }
    }
  });
  return scores;
}

}  // namespace

SparseRidgeFit sparse_ridge(const SparseProblem& problem, const Eigen::Ref<const FoldCoefficients>& start,
                            const SolverOptions& options, const Runtime& runtime) {
  const Index rows = problem.table.rows, columns = problem.table.columns;
  require_targets(rows, problem.targets, problem.weights);
  require(rows > 0 && problem.folds.size() == rows && problem.folds.minCoeff() >= 0 &&
              problem.folds.maxCoeff() < INT_MAX,
          "Each row needs a fold, numbered from 0.");
  require(problem.ridge > 0 && std::isfinite(problem.ridge), "The ridge must be finite and positive.");
  require(columns <= INT_MAX, "The sparse table has too many columns.");
  const Index fits = (problem.folds.maxCoeff() + 1) * problem.targets.rows();
  require(start.size() == 0 || (start.rows() == columns && start.cols() == fits && start.allFinite()),
          "The starting coefficients must be finite, and columns by folds times outputs.");
  require_memory(8.0 * double(columns) * double(fits + 6 * kFits),
                 "A ridge regression on " + std::to_string(columns) + " sparse columns",
                 "Use fewer columns.");

  const Entries entries(problem.table);
  SparseRidgeFit fit{{0, Outcome::converged, 0}, FoldCoefficients(columns, fits), {}};
  std::vector<SolverStatus> statuses(ceil_div(fits, kFits));
  runtime.parallel_ranges(fits, kFits, [&](Index first, Index count) {
    FitVectors coef = FitVectors::Zero(kFits, columns);
    if (start.size() > 0) coef.topRows(count) = start.middleCols(first, count).transpose();
    statuses[first / kFits] =
        conjugate_gradients({problem, entries, first, count, runtime}, coef, options, runtime);
    fit.coef.middleCols(first, count) = coef.topRows(count).transpose();
  });
  for (const SolverStatus& status : statuses) {
    fit.iterations = std::max(fit.iterations, status.iterations);
    fit.residual = std::max(fit.residual, status.residual);
    if (!status.converged()) fit.outcome = status.outcome;
  }
  fit.held_out = held_out_scores(problem, entries, fit.coef, runtime);
  return fit;
}

}  // namespace rockelm
