#include "kernel/working_set.hpp"

#include <algorithm>

namespace rockelm {

std::array<GradientRange, kGroups> WorkingSet::ranges() const {
  std::array<GradientRange, kGroups> found;
  for (Index i = 0; i < size(); ++i) {
    auto& [lowest, highest] = found[groups[i]];
    lowest = std::min(lowest, can_rise(i) ? gradient[i] : HUGE_VAL);
    highest = std::max(highest, can_fall(i) ? gradient[i] : -HUGE_VAL);
  }
  return found;
}

double WorkingSet::violation() const {
  double worst = 0;
  for (const auto& [lowest, highest] : ranges()) worst = std::max(worst, highest - lowest);
  return worst;
}

double WorkingSet::threshold(int group) const {
  double total = 0, count = 0;
  for (Index i = 0; i < size(); ++i) {
    const double rounding = 1e-10 * (upper[i] - lower[i]);
    if (groups[i] != group || a[i] <= lower[i] + rounding || a[i] >= upper[i] - rounding) continue;
    total += (upper[i] - lower[i]) * gradient[i];
    count += upper[i] - lower[i];
  }
  if (count > 0) return total / count;
  WorkingSet snapped = *this;
  snapped.a = ((a - lower).array() < (upper - a).array()).select(lower, upper);
  const auto [lowest, highest] = snapped.ranges()[group];
  return std::isinf(lowest) ? highest : std::isinf(highest) ? lowest : (lowest + highest) / 2;
}

Indices WorkingSet::movable() const {
  std::vector<Index> kept;
  for (Index i = 0; i < size(); ++i) {
    if (lower[i] < upper[i]) kept.push_back(i);
  }
  return as_indices(kept);
}

Indices WorkingSet::unsettled() const {
  const auto limits = ranges();
  std::vector<Index> kept;
  for (Index i = 0; i < size(); ++i) {
    const auto [lowest, highest] = limits[groups[i]];
    if ((can_rise(i) && gradient[i] <= highest) || (can_fall(i) && gradient[i] >= lowest)) kept.push_back(i);
  }
  return as_indices(kept);
}

Indices WorkingSet::steepest(Index count, const Indices& previous) const {
  std::vector<Index> chosen;
  std::vector<bool> taken(size());
  const auto take = [&](Index i) {
    if (!taken[i]) chosen.push_back(i);
    taken[i] = true;
  };
  for (Index i : previous.reverse()) {
    if (is_free(i) && Index(chosen.size()) < count / 2) take(i);
  }

  std::array<std::vector<std::pair<double, Index>>, 2 * kGroups> queues;
  for (Index i = 0; i < size(); ++i) {
    if (can_rise(i)) queues[2 * groups[i]].emplace_back(gradient[i], i);
    if (can_fall(i)) queues[2 * groups[i] + 1].emplace_back(-gradient[i], i);
  }
  for (auto& queue : queues) {
    const auto end = queue.begin() + std::min(count, Index(queue.size()));
    std::nth_element(queue.begin(), end, queue.end());
    std::sort(queue.begin(), end);
  }
  for (Index rank = 0; rank < count && Index(chosen.size()) < count; ++rank) {
    for (const auto& queue : queues) {
      if (rank < Index(queue.size())) take(queue[rank].second);
    }
  }
  return as_indices(chosen);
}

}  // namespace rockelm
