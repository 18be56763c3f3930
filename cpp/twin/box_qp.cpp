#include "twin/box_qp.hpp"

#include "linalg/random.hpp"
#include "linalg/vector_kernels.hpp"

namespace rockelm {
namespace {

class CoordinateDescent {
 public:
  CoordinateDescent(const BoxQp& problem, VectorRef a, std::uint64_t seed, const Runtime& runtime)
      : Z_(problem.Z),
        lower_(problem.lower),
        upper_(problem.upper),
        a_(a),
        random_{seed},
        runtime_(runtime),
        norms_(a.size()),
        image_(Vector::Zero(Z_.rows())) {
    a_ = a_.cwiseMax(lower_).cwiseMin(upper_);
    for (Index i = 0; i < a_.size(); ++i) {
      norms_[i] = std::max(dot(column(i), column(i), Z_.rows()), 1e-300);
      if (a_[i] != 0) axpy(a_[i], column(i), image_.data(), Z_.rows());
    }
  }

  const Vector& image() const { return image_; }
  Index active_count() const { return Index(active_.size()); }

  // The objective's size: at the optimum, that of the hinge problem whose dual this is.
  double scale() const {
    return std::max(image_.squaredNorm() / 2, std::abs(a_.sum() - image_.squaredNorm() / 2));
  }

  // The duality gap over all variables. Activates those that are free or should leave their bound.
  double measure_gap() {
    active_.clear();
    double gap = 0;
    for (Index i = 0; i < a_.size(); ++i) {
      const double g = gradient(i);
      gap += gap_term(i, g);
      if (outward_slope(i, g) <= margin_) active_.push_back(i);
    }
    return gap;
  }

  // One step in each active variable, in random order. Returns an estimate of the gap. A variable
  // pressed against its bound harder than any was pulled in the last sweep is set aside.
  double sweep() {
    for (std::size_t i = active_.size(); i > 1; --i) std::swap(active_[i - 1], active_[random_.next() % i]);
    double gap = 0, largest_gradient = 0;
    std::size_t kept = 0;
    for (std::size_t position = 0; position < active_.size(); ++position) {
      if (position % 4096 == 0) runtime_.check();
      if (position + 2 < active_.size()) prefetch(active_[position + 2]);
      const Index i = active_[position];
      const double g = gradient(i), outward = outward_slope(i, g);
      if (outward > margin_) continue;
      active_[kept++] = i;
      if (outward > 0) continue;
      gap += gap_term(i, g);
      largest_gradient = std::max(largest_gradient, std::abs(g));
      const double next = std::clamp(a_[i] - g / norms_[i], lower_[i], upper_[i]);
      axpy(next - a_[i], column(i), image_.data(), Z_.rows());
      a_[i] = next;
    }
    active_.resize(kept);
    margin_ = largest_gradient;
    return gap;
  }

 private:
  const double* column(Index i) const { return Z_.col(i).data(); }
  double gradient(Index i) const { return dot(column(i), image_.data(), Z_.rows()) - 1; }
  double gap_term(Index i, double g) const { return g * (a_[i] - (g > 0 ? lower_[i] : upper_[i])); }
  double outward_slope(Index i, double g) const {
    return a_[i] == lower_[i] ? g : a_[i] == upper_[i] ? -g : 0;
  }

  void prefetch(Index i) const {
    for (Index k = 0; k < std::min<Index>(Z_.rows(), 64); k += 8) __builtin_prefetch(column(i) + k);
  }

  const MatrixView& Z_;
  const Vector &lower_, &upper_;
  VectorRef a_;
  Random random_;
  const Runtime& runtime_;
  Vector norms_, image_;
  std::vector<Index> active_;
  double margin_ = HUGE_VAL;
};

}  // namespace

BoxQpResult solve_box_qp(const BoxQp& problem, VectorRef a, const SolverOptions& options, std::uint64_t seed,
                         const Runtime& runtime) {
  require(problem.Z.rows() % 8 == 0 && problem.Z.cols() == a.size() && problem.lower.size() == a.size() &&
              problem.upper.size() == a.size(),
          "The parts of a box QP differ in size.");
  CoordinateDescent descent(problem, a, seed, runtime);
  const Index round = std::max<Index>(a.size(), 1000);  // tiny problems get more sweeps for their budget
  for (Index steps = 0;;) {
    const double gap = descent.measure_gap(), scale = std::max(descent.scale(), 1e-300);
    const SolverStatus status = SolverStatus::after(ceil_div(steps, round), gap / scale, options.tol);
    runtime.report(status.residual);
    if (status.converged() || status.iterations >= options.max_iter) return {status, descent.image()};
    // Sweep the active variables until the others deserve another look.
    const double goal = std::max(0.5 * options.tol * scale, 0.02 * gap);
    const Index limit = std::min(steps + 10 * round, options.max_iter * round);
    do {
      steps += descent.active_count() + 1;
    } while (descent.sweep() > goal && steps < limit);
  }
}

}  // namespace rockelm
