#include "twin/descent.hpp"

#include "twin/lbfgs.hpp"

namespace rockelm {
namespace {

constexpr double kSufficientDecrease = 1e-4;
constexpr double kResolution = 1e-15;  // relative changes of J below this are rounding

// One plane's backtracking search. Searches advance together, so that they share passes over the rows.
struct Search {
  Index label;
  double own_weight;  // of the class: the size of J's terms where J itself is near zero
  Cholesky factor;
  LbfgsMemory memory;
  Iterate current;
  Vector direction;  // empty when the next one is due
  double length = 1;
  bool finished = false;
  PlaneFit fit;

  double slope() const { return current.gradient.dot(direction); }
  Vector trial() const { return current.plane + length * direction; }

  void move_to(Iterate next) {
    current = std::move(next);
    fit.history.push_back(current.value);
    direction.resize(0);
  }

  void finish(Outcome outcome) {
    fit.outcome = outcome;
    finished = true;
  }

  void choose_direction(const SolverOptions& options) {
    direction = memory.direction(current.gradient, factor);
    length = 1;
    fit.residual = -slope() / 2 / std::max(std::abs(current.value), 1e-300);
    if (fit.residual <= options.tol) return finish(Outcome::converged);
    if (fit.iterations >= options.max_iter) finish(Outcome::out_of_iterations);
  }

  // Moves to the minimum of the parabola through J's value and slope here and its value at the trial.
  void shorten(double trial_value) {
    const double predicted = -slope() * length;
    const double share = predicted / (2 * (trial_value - current.value + predicted));
    length *= share > 0.1 ? std::min(share, 0.5) : 0.1;
    if (predicted > kResolution * std::abs(current.value)) return;
    // J cannot fall along this direction: try the plain one, and after that stop.
    if (memory.empty()) finish(stalled(-slope() / 2, std::max(std::abs(current.value), own_weight)));
    memory.clear();
    direction.resize(0);
  }
};

using Searches = std::vector<Search*>;

template <class Test>
Searches unfinished(std::vector<Search>& searches, Test test) {
  Searches chosen;
  for (Search& search : searches) {
    if (!search.finished && test(search)) chosen.push_back(&search);
  }
  return chosen;
}

template <class PlaneOf>
std::pair<Indices, Matrix> gather(const Searches& searches, Index size, PlaneOf plane_of) {
  Indices labels(searches.size());
  Matrix planes(size, searches.size());
  for (Index i = 0; i < labels.size(); ++i) {
    labels[i] = searches[i]->label;
    planes.col(i) = plane_of(*searches[i]);
  }
  return {labels, planes};
}

std::vector<Search> begin(const TwinProblem& problem, const Runtime& runtime) {
  std::vector<Search> searches(problem.classes());
  Matrix planes(problem.size(), problem.classes());
  for (Index k = 0; k < problem.classes(); ++k) {
    searches[k].label = k;
    searches[k].own_weight = problem.class_weight(k);
    searches[k].factor = Cholesky(problem.convex_matrix(k), runtime);
    planes.col(k) = searches[k].factor.solve(problem.convex_target(k));
  }
  std::vector<Iterate> iterates = problem.evaluate(all_indices(problem.classes()), planes);
  for (Search& search : searches) {
    require(std::isfinite(iterates[search.label].value),
            "The objective is not finite at the starting planes.");
    search.move_to(std::move(iterates[search.label]));
    if (problem.lost_own_class(search.label, search.current)) search.finish(Outcome::converged);
  }
  return searches;
}

void factorise_upper_bounds(const TwinProblem& problem, const Searches& searches, const Runtime& runtime) {
  if (searches.empty()) return;
  const auto [labels, planes] = gather(searches, problem.size(), [](Search& s) { return s.current.plane; });
  const std::vector<Matrix> changes = problem.reweighting(labels, planes);
  for (Index i = 0; i < labels.size(); ++i) {
    searches[i]->factor = Cholesky(problem.convex_matrix(labels[i]) + changes[i], runtime);
  }
}

void try_steps(const TwinProblem& problem, const Searches& searches, Direction direction) {
  if (searches.empty()) return;
  const auto [labels, planes] = gather(searches, problem.size(), [](Search& s) { return s.trial(); });
  std::vector<Iterate> trials = problem.evaluate(labels, planes);
  for (Index i = 0; i < labels.size(); ++i) {
    Search& search = *searches[i];
    Iterate& trial = trials[i];
    if (!(trial.value < search.current.value + kSufficientDecrease * search.length * search.slope())) {
      search.shorten(trial.value);
    } else if (problem.lost_own_class(search.label, trial)) {
      search.finish(Outcome::converged);
      search.current.capped_share = 1;
    } else {
      if (direction == Direction::lbfgs) {
        search.memory.remember(trial.plane - search.current.plane, trial.gradient - search.current.gradient);
      }
      search.move_to(std::move(trial));
      ++search.fit.iterations;
    }
  }
}

}  // namespace

std::vector<PlaneFit> descend(const TwinProblem& problem, Direction direction, const SolverOptions& options,
                              const Runtime& runtime) {
  std::vector<Search> searches = begin(problem, runtime);
  while (true) {
    const Searches arrived =
        unfinished(searches, [](Search& search) { return search.direction.size() == 0; });
    if (direction == Direction::cccp) factorise_upper_bounds(problem, arrived, runtime);
    for (Search* search : arrived) search->choose_direction(options);

    const Searches moving = unfinished(searches, [](Search&) { return true; });
    if (moving.empty()) break;
    try_steps(problem, moving, direction);

    double residual = 0;
    for (const Search* search : moving) residual = std::max(residual, search->fit.residual);
    runtime.report(residual);
  }

  std::vector<PlaneFit> fits;
  for (Search& search : searches) {
    search.fit.plane = search.current.plane;
    search.fit.capped_share = search.current.capped_share;
    fits.push_back(std::move(search.fit));
  }
  return fits;
}

}  // namespace rockelm
