// Pairs are moved inside a working set whose kernel block stays in cache. The other gradients are then
// brought up to date by one blocked, threaded product, which is far cheaper than a kernel row per pair.
#include "kernel/smo.hpp"

#include "kernel/kernel_rows.hpp"
#include "kernel/scans.hpp"
#include "kernel/working_set.hpp"
#include "linalg/vector_kernels.hpp"

namespace rockelm {
namespace {

constexpr Index kWorkingSet = 384;
constexpr Index kPairsPerVariable = 20;  // in one visit to a working set
constexpr double kProgress = 0.1;        // a visit ends once the violation has fallen to this share

// Orders variables by group, and pads each group to a multiple of 8 with repeats.
struct Layout {
  Indices variables;
  std::vector<Index> repeats;
  std::array<Index, kGroups + 1> starts{};

  Layout(const Indices& chosen, const Indices& groups) {
    std::vector<Index> order;
    for (int group = 0; group < kGroups; ++group) {
      for (Index i : chosen) {
        if (groups[i] == group) order.push_back(i);
      }
      while (order.size() % 8 != 0) {
        repeats.push_back(Index(order.size()));
        order.push_back(order.back());
      }
      starts[group + 1] = Index(order.size());
    }
    variables = as_indices(order);
  }
};

// Raises a_i and lowers a_j by the same, best amount.
void move_pair(WorkingSet& set, const Matrix& kernel, Index i, Index j) {
  const double curvature = std::max(kernel(i, i) + kernel(j, j) - 2 * kernel(j, i), kLeastCurvature);
  const double above = set.upper[i] - set.a[i], below = set.a[j] - set.lower[j];
  const double step = std::min({(set.gradient[j] - set.gradient[i]) / curvature, above, below});
  set.a[i] = step == above ? set.upper[i] : set.a[i] + step;
  set.a[j] = step == below ? set.lower[j] : set.a[j] - step;
  axpy(step, kernel.col(i).data(), set.gradient.data(), set.size());
  axpy(-step, kernel.col(j).data(), set.gradient.data(), set.size());
}

// SMO with second-order pair selection, on a kernel block. Returns the number of pairs moved.
Index move_pairs(WorkingSet& set, const Layout& layout, const Matrix& kernel, const SolverOptions& options) {
  const Vector diagonal = kernel.diagonal();
  for (Index moved = 0; moved < options.max_iter; ++moved) {
    Index rising = 0;
    Found partner{0, -1};
    for (int group = 0; group < kGroups; ++group) {
      const Variables range{
          set.a.data(),    set.lower.data(),     set.upper.data(),        set.gradient.data(),
          diagonal.data(), layout.starts[group], layout.starts[group + 1]};
      const auto [rise, fall] = find_steepest(range);
      if (!(rise.score + fall > options.tol)) continue;
      const Found found = find_partner(range, rise.index, kernel.col(rise.index).data());
      if (found.score <= partner.score) continue;
      rising = rise.index;
      partner = found;
    }
    if (partner.score < 0) return moved;
    move_pair(set, kernel, rising, partner.index);
  }
  return options.max_iter;
}

class Solver {
 public:
  Solver(Kernel kernel, Index max_iter, const Runtime& runtime)
      : kernel_(kernel), max_iter_(max_iter), runtime_(runtime) {}

  Index iterations() const { return iterations_; }

  // Shrinking is recursion: once half the variables have settled, the rest are a smaller problem.
  void optimise(WorkingSet& set, const MatrixView& points, double tol, double cache_bytes) {
    KernelRows rows(kernel_, points, cache_bytes / 2, runtime_);
    Indices chosen;
    for (double violation; iterations_ < max_iter_ && (violation = set.violation()) > tol;) {
      runtime_.report(violation);
      const double target = std::max(tol, kProgress * violation);
      const Indices unsettled = set.unsettled();
      const bool shrink = unsettled.size() > kWorkingSet && 2 * unsettled.size() < set.size();
      chosen = shrink ? unsettled : set.steepest(kWorkingSet, chosen);
      Vector next = set.a;
      if (shrink) {
        WorkingSet part = set.subset(chosen);
        optimise(part, columns_of(points, chosen), target, cache_bytes / 2);
        next(chosen) = part.a;
      } else {
        visit(set, chosen, rows, set.size() <= kWorkingSet ? tol : target, next);
      }
      const Vector change = next(chosen) - set.a(chosen);
      set.a = next;
      set.gradient += rows.multiply(chosen, change, [&](Index i) { return set.is_free(i); });
    }
  }

 private:
  void visit(const WorkingSet& set, const Indices& chosen, const KernelRows& rows, double tol, Vector& next) {
    const Layout layout(chosen, set.groups);
    WorkingSet part = set.subset(layout.variables);
    for (Index k : layout.repeats) part.a[k] = part.lower[k] = part.upper[k] = 0;
    const Index pairs = std::min(max_iter_ - iterations_, kPairsPerVariable * part.size());
    iterations_ += std::max<Index>(1, move_pairs(part, layout, rows.block(layout.variables), {tol, pairs}));
    for (Index k = 0; k < part.size(); ++k) {
      if (part.lower[k] < part.upper[k]) next[layout.variables[k]] = part.a[k];
    }
  }

  Kernel kernel_;
  Index max_iter_, iterations_ = 0;
  const Runtime& runtime_;
};

}  // namespace

SmoResult solve_smo(const KernelQp& qp, const Vector& start, const SolverOptions& options,
                    const Runtime& runtime) {
  const Index size = qp.points.cols();
  for (Index length : {qp.q.size(), qp.lower.size(), qp.upper.size(), qp.groups.size(), start.size()}) {
    require(length == size, "The parts of a quadratic program differ in size.");
  }
  require(qp.groups.minCoeff() >= 0 && qp.groups.maxCoeff() < kGroups, "Groups are 0 or 1.");
  const Vector kernel_times_start = KernelRows(qp.kernel, qp.points, 0, runtime).multiply_all(start);
  const WorkingSet all{start, qp.q + kernel_times_start, qp.lower, qp.upper, qp.groups};
  const Indices movable = all.movable();  // the others' gradients are never needed again
  WorkingSet set = all.subset(movable);

  Solver solver(qp.kernel, options.max_iter, runtime);
  solver.optimise(set, columns_of(qp.points, movable), options.tol, runtime.memory_bytes());
  require(kernel_times_start.allFinite() && set.gradient.allFinite(),
          "The kernel overflowed. Use scale='robust' and moderate weights.");

  Vector a = start;
  a(movable) = set.a;
  // a'Ka = s'Ks + (a - s)'(Ks + Ka) for the start s
  const double quadratic =
      start.dot(kernel_times_start) +
      (set.a - start(movable)).dot(kernel_times_start(movable) + set.gradient - qp.q(movable));
  return {SolverStatus::after(solver.iterations(), set.violation(), options.tol),
          a,
          quadratic,
          {set.threshold(0), set.threshold(1)}};
}

}  // namespace rockelm
