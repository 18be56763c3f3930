#include "boosting/monotone.hpp"

namespace rockelm {
namespace {

constexpr int kSweeps = 30;  // they need not converge, since the last step is exact

// Two leaves that differ in one answer. The first must have no larger a value than the second.
struct LeafPair {
  Index low, high;
  float multiplier = 0;
};

// Level by level, so that one pass over them carries a bound to every leaf that it applies to.
std::vector<LeafPair> ordered_pairs(const Split* splits, Index depth, const std::vector<ColumnType>& orders) {
  std::vector<LeafPair> pairs;
  for (Index level = 0; level < depth; ++level) {
    const Split& split = splits[level];
    const int sign = sign_of(orders[split.column]);
    if (!sign || (split.low == 0 && split.span == 0)) continue;  // that only asks whether it is missing
    const Index bit = Index(1) << level;                         // which is set on the lower side
    for (Index leaf = 0; leaf < Index(1) << depth; ++leaf) {
      if (!(leaf & bit)) pairs.push_back(sign > 0 ? LeafPair{leaf | bit, leaf} : LeafPair{leaf, leaf | bit});
    }
  }
  return pairs;
}

}  // namespace

void make_monotone(const Split* splits, Index depth, const std::vector<ColumnType>& orders,
                   const float* weights, float* values) {
  std::vector<LeafPair> pairs = ordered_pairs(splits, depth, orders);
  if (pairs.empty()) return;

  // Hildreth's method: coordinate ascent on the multipliers of the constraints.
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (auto& [low, high, multiplier] : pairs) {
      const float to_meet = (values[low] - values[high]) / (1 / weights[low] + 1 / weights[high]);
      const float step = std::max(to_meet, -multiplier);
      multiplier += step;
      values[low] -= step / weights[low];
      values[high] += step / weights[high];
    }
  }

  // The envelopes from above and below are monotone, and so is their mean, even after rounding.
  auto leaves = Eigen::ArrayXf::Map(values, Index(1) << depth);
  Eigen::ArrayXf upper = leaves, lower = leaves;
  for (const LeafPair& pair : pairs) {
    upper[pair.high] = std::max(upper[pair.high], upper[pair.low]);
    lower[pair.low] = std::min(lower[pair.low], lower[pair.high]);
  }
  leaves = (upper + lower) / 2;
}

}  // namespace rockelm
