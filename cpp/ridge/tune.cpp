#include "ridge/tune.hpp"

#include "linalg/random.hpp"
#include "ridge/leave_out.hpp"

namespace rockelm {
namespace {

constexpr int kMostSteps = 6;
constexpr double kLeastGain = 1e-4;  // of the error: below it, a walk has reached a plateau

// A walk over more rows than kMostExactRows leaves out only a sample. The sample needs only the gap
// between held-out and fitted errors, which is small and varies far less than either.
constexpr Index kMostExactRows = 1000, kSampleRows = 700;
constexpr Index kLeastSampleGroups = 5;  // groups differ, so one large group cannot speak for all

// The diagonal that covers rounding acts as a second penalty. It may cost this share of the fitted error,
// and no more than the ridge term: beyond that, lowering the ridge would seem to gain nothing.
constexpr double kMostRounding = 0.005;

bool rounding_is_slight(const RidgeProblem& problem, double ridge, const Matrix& planes,
                        double fitted_error) {
  const auto coefficients = planes.topRows(problem.penalty.rows());
  const Matrix product = problem.penalty * coefficients;
  const double ridge_cost = ridge * coefficients.cwiseProduct(product).sum();
  const double rounding_cost = planes.rowwise().squaredNorm().dot(problem.moments.rounding);
  return rounding_cost <= std::min(kMostRounding * fitted_error, ridge_cost);
}

double squared_error(const RidgeProblem& problem, const Indices& rows, const Matrix& scores) {
  double total = 0;
  for (Index k = 0; k < rows.size(); ++k) {
    total += problem.weights[rows[k]] * (problem.targets.col(rows[k]) - scores.col(k)).squaredNorm();
  }
  return total;
}

// A fixed random choice of whole groups. The large ones are known by their moments alone.
class Sample {
 public:
  Sample(const RidgeProblem& problem, const Groups& groups) : problem_(problem), small_(groups.subset({})) {
    Indices order = all_indices(groups.count());
    std::vector<Index> small;
    Random random;
    Index cost = 0, taken = 0;
    for (Index k = 0; k < order.size() && (cost < kSampleRows || taken < kLeastSampleGroups); ++k) {
      std::swap(order[k], order[k + Index(random.next() % std::uint64_t(order.size() - k))]);
      const IndicesView members = groups.members(order[k]);
      const double weight = problem.weights(members).sum();
      if (weight == 0) continue;
      if (problem.is_large(members.size())) {
        large_.push_back(problem.moments_of(members));
      } else {
        small.push_back(order[k]);
      }
      weight_ += weight;
      cost += std::min(members.size(), problem.rows.layer().size());
      ++taken;
    }
    small_ = groups.subset(small);
  }

  // The mean held-out error less the mean fitted error.
  double optimism(double ridge, const RidgeSolution& solution) const {
    const GroupScores scores = leave_out(problem_, small_, ridge, solution);
    double total = squared_error(problem_, small_.rows(), scores.held_out) -
                   squared_error(problem_, small_.rows(), scores.fitted);
    for (const Moments& group : large_) {
      total +=
          group.squared_error(problem_.planes_without(group, ridge)) - group.squared_error(solution.planes);
    }
    return total / weight_;
  }

 private:
  const RidgeProblem& problem_;
  Groups small_;
  std::vector<Moments> large_;
  double weight_ = 0;
};

struct Trial {
  double ridge;
  RidgeSolution solution;
  double error;
  Matrix held_out;  // in the order of Groups::rows(); empty while the error is an estimate
};

Trial judge_exactly(const RidgeProblem& problem, const Groups& groups, double ridge, RidgeSolution solution) {
  Matrix held_out = leave_out(problem, groups, ridge, solution).held_out;
  const double error = squared_error(problem, groups.rows(), held_out) / problem.moments.weight();
  problem.runtime.report(error);
  return {ridge, std::move(solution), error, std::move(held_out)};
}

using Judge = std::function<std::optional<Trial>(double ridge)>;

// Nothing, if the judge gives up on any ridge.
std::optional<Trial> walk(const Judge& judge, double ridge, double step) {
  std::optional<Trial> best = judge(ridge);
  for (double factor : {1 / step, step}) {
    if (!best || step == 1 || best->ridge != ridge) break;
    for (int steps = 0; steps < kMostSteps; ++steps) {
      std::optional<Trial> next = judge(best->ridge * factor);
      if (!next) return std::nullopt;
      if (!(next->error < (1 - kLeastGain) * best->error)) break;
      best = std::move(next);
    }
  }
  return best;
}

// Nothing, if single precision is not enough.
std::optional<Trial> search(const RidgeProblem& problem, const Groups& groups, double ridge, double step,
                            bool scores_rows) {
  const Moments& moments = problem.moments;
  std::optional<Sample> sample;
  if ((step != 1 || !scores_rows) && problem.rows.count() > kMostExactRows) sample.emplace(problem, groups);
  const auto judge = [&](double value) -> std::optional<Trial> {
    RidgeSolution solution = problem.solve(value);
    const double fitted_error = moments.squared_error(solution.planes);
    if (problem.rows.single() && !rounding_is_slight(problem, value, solution.planes, fitted_error))
      return std::nullopt;
    if (!sample) return judge_exactly(problem, groups, value, std::move(solution));
    const double error = fitted_error / moments.weight() + sample->optimism(value, solution);
    problem.runtime.report(error);
    return Trial{value, std::move(solution), error, {}};
  };
  std::optional<Trial> best = walk(judge, ridge, step);
  if (!best || !sample || !scores_rows) return best;
  return judge_exactly(problem, groups, best->ridge, std::move(best->solution));
}

}  // namespace

TunedRidge tune_ridge(HiddenRows& rows, const MatrixView& targets, const VectorView& weights,
                      const IndicesView& labels, const MatrixView& penalty, double ridge, double step,
                      bool scores_rows, const Runtime& runtime) {
  require_targets(rows.count(), targets, weights);
  require(labels.size() == rows.count(), "Each row needs a group.");
  require(weights.sum() > 0, "Some row needs a positive weight.");
  require(step > 0 && std::isfinite(step), "The step between ridges must be positive and finite.");
  const Groups groups(labels);
  const Vector mean = targets * (weights / weights.sum());
  const Matrix centred = targets.colwise() - mean;
  const auto attempt = [&] {
    Moments moments = sum_moments(rows, all_indices(rows.count()), centred, weights, runtime);
    return search({rows, centred, weights, penalty, std::move(moments), runtime}, groups, ridge, step,
                  scores_rows);
  };
  std::optional<Trial> best = attempt();
  if (!best) {
    rows.use_double_precision();
    best = attempt();
  }

  TunedRidge fit{best->ridge, std::move(best->solution.planes),
                 Matrix(targets.rows(), scores_rows ? rows.count() : 0), best->error};
  fit.planes.bottomRows(1) += mean.transpose();
  for (Index k = 0; k < fit.held_out.cols(); ++k)
    fit.held_out.col(groups.rows()[k]) = best->held_out.col(k) + mean;
  return fit;
}

}  // namespace rockelm
