#include "twin/hinge.hpp"

#include "linalg/cholesky.hpp"
#include "twin/box_qp.hpp"

namespace rockelm {
namespace {

class HingePlane {
 public:
  HingePlane(const TwinProblem& problem, const LocalRows& rows, Index label)
      : problem_(problem),
        rows_(rows),
        label_(label),
        own_first_(rows.class_start(label)),
        own_count_(rows.class_start(label + 1) - own_first_),
        cap_(*problem.objective().loss.hinge_cap) {
    const Index others = rows.hidden().count() - own_count_;
    width_.resize(others);
    width_ << rows.weights().head(own_first_), rows.weights().tail(others - own_first_);
    width_ *= terms().C;
    a_ = lower_ = Vector::Zero(others);
    Z_ = large_matrix(rows.hidden().layer().stride(), others);
  }

  bool finished() const { return finished_; }
  PlaneFit& fit() { return fit_; }

  // Builds the convex upper bound of J at the current plane. The first has M = f^2 and no cap.
  void majorise(const Runtime& runtime) {
    Matrix matrix = problem_.quadratic(label_, 0);
    if (started()) matrix += problem_.reweighting(Indices::Constant(1, label_), fit_.plane)[0];
    factor_ = Cholesky(matrix, runtime);

    copy_rows(0, own_first_, 0, runtime);
    copy_rows(own_first_ + own_count_, Z_.cols() - own_first_, own_first_, runtime);
    auto hidden = Z_.topRows(problem_.size());
    if (!problem_.fit_intercept()) hidden.bottomRows(1).setZero();
    if (started()) {
      // The capped hinge is (u)+ - (u - cap)+. Linearising the second part shifts the box to [-C s, 0].
      const Vector u = (hidden.transpose() * fit_.plane).array() + 1;
      const Vector lower = (u.array() > cap_).select(-width_, 0);
      a_ += lower - lower_;
      lower_ = lower;
    }
    factor_.whiten(hidden, runtime);
  }

  void solve_dual(const SolverOptions& options, std::uint64_t seed, const Runtime& runtime) {
    // While J still falls fast, an exact minimum of its bound is wasted work.
    dual_tol_ = convex() ? options.tol : std::max(options.tol, std::min(fit_.residual, 0.1) / 10);
    dual_ = solve_box_qp({Z_, lower_, lower_ + width_}, a_, {dual_tol_, options.max_iter}, seed, runtime);
  }

  void step(const SolverOptions& options) {
    const Vector plane = -factor_.solve_upper(dual_.image.head(problem_.size()));
    const Iterate next = problem_.evaluate(Indices::Constant(1, label_), plane)[0];
    const bool lost = problem_.lost_own_class(label_, next);
    const double decrease = started() ? 1 - next.value / std::max(fit_.history.back(), 1e-300) : HUGE_VAL;
    if (!started() || (decrease > 0 && !lost)) {
      fit_.plane = plane;
      fit_.history.push_back(next.value);
    }
    fit_.capped_share = next.capped_share;
    fit_.iterations += convex() ? dual_.iterations : 1;
    fit_.residual = convex() || !dual_.converged() ? dual_.residual : std::max(decrease, 0.0);
    const bool settled = lost || (fit_.residual <= options.tol && dual_tol_ <= options.tol);
    fit_.outcome = settled ? dual_.outcome : Outcome::out_of_iterations;
    finished_ = settled || !dual_.converged() || fit_.iterations >= options.max_iter;
  }

 private:
  const ClassTerms& terms() const { return problem_.objective().classes[label_]; }
  bool convex() const { return terms().metric.is_square() && std::isinf(cap_); }
  bool started() const { return !fit_.history.empty(); }

  void copy_rows(Index first, Index count, Index destination, const Runtime& runtime) {
    rows_.hidden().for_each_block(first, count, [&](const MatrixView& hidden, Index start) {
      runtime.parallel_ranges(hidden.cols(), 2048, [&](Index i, Index length) {
        Z_.middleCols(destination + start - first + i, length) = hidden.middleCols(i, length);
      });
    });
  }

  const TwinProblem& problem_;
  const LocalRows& rows_;
  Index label_, own_first_, own_count_;
  double cap_, dual_tol_ = 0;
  Cholesky factor_;
  Matrix Z_;
  Vector width_, lower_, a_;
  BoxQpResult dual_;
  PlaneFit fit_;
  bool finished_ = false;
};

}  // namespace

void require_hinge_memory(Index rows, Index nodes) {
  require_memory(8.0 * double(rows) * double(padded(nodes + 1)),
                 "A hinge model on " + std::to_string(rows) + " rows and " + std::to_string(nodes) + " nodes",
                 "Use fewer nodes, or SFRSTELM, which reads the rows block by block.");
}

std::vector<PlaneFit> solve_hinge(const TwinProblem& problem, const LocalRows& rows,
                                  const SolverOptions& options, std::uint64_t seed, const Runtime& runtime) {
  // Coordinate descent is serial, so as many planes run side by side as threads and memory allow.
  // The two planes of a binary problem hold each row once between them.
  const double plane_bytes = 8.0 * double(rows.hidden().count()) * double(problem.size());
  const Index room = problem.classes() == 2 ? 2 : Index(runtime.memory_bytes() / plane_bytes);
  const Index together = std::clamp<Index>(room, 1, runtime.threads());

  std::vector<PlaneFit> fits;
  for (Index first = 0; first < problem.classes(); first += together) {
    std::vector<HingePlane> planes;
    planes.reserve(together);
    std::vector<HingePlane*> active;
    for (Index k = first; k < std::min(first + together, problem.classes()); ++k) {
      active.push_back(&planes.emplace_back(problem, rows, k));
    }
    while (!active.empty()) {
      for (HingePlane* plane : active) plane->majorise(runtime);
      runtime.parallel_for(Index(active.size()),
                           [&](Index i) { active[i]->solve_dual(options, seed, runtime); });
      for (HingePlane* plane : active) plane->step(options);
      active.erase(std::remove_if(active.begin(), active.end(), std::mem_fn(&HingePlane::finished)),
                   active.end());
    }
    for (HingePlane& plane : planes) fits.push_back(std::move(plane.fit()));
  }
  return fits;
}

}  // namespace rockelm
