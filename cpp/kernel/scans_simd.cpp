#include "kernel/scans.hpp"

#include "linalg/lanes.hpp"

namespace rockelm::ROCKELM_ISA {
namespace {

constexpr double kNone = -__builtin_inf();

// The greatest score in each lane, and where it was met.
struct Best {
  Lanes score = broadcast(kNone), start = {};

  void offer(Lanes candidate, Size first) {
    start = candidate > score ? broadcast(double(first)) : start;
    score = max(candidate, score);
  }

  Found found() const {
    Found best{0, kNone};
    for (int lane = 0; lane < kLanes; ++lane) {
      if (score[lane] > best.score) best = {Size(start[lane]) + lane, score[lane]};
    }
    return best;
  }
};

}  // namespace

Steepest find_steepest(const Variables& v) {
  Best rise, fall;
  for (Size k = v.first; k < v.end; k += kLanes) {
    const Lanes value = load(v.value + k), gradient = load(v.gradient + k);
    rise.offer(value < load(v.upper + k) ? -gradient : broadcast(kNone), k);
    fall.offer(value > load(v.lower + k) ? gradient : broadcast(kNone), k);
  }
  return {rise.found(), fall.found().score};
}

Found find_partner(const Variables& v, Size i, const double* kernel_row) {
  Best best;
  for (Size k = v.first; k < v.end; k += kLanes) {
    const Lanes slope = load(v.gradient + k) - v.gradient[i];
    const Lanes curvature = v.diagonal[i] + load(v.diagonal + k) - 2 * load(kernel_row + k);
    const Lanes gain = slope * abs(slope) / max(curvature, broadcast(kLeastCurvature));
    best.offer(load(v.value + k) > load(v.lower + k) ? gain : broadcast(kNone), k);
  }
  return best.found();
}

}  // namespace rockelm::ROCKELM_ISA
