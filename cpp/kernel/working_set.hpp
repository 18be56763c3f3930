// The state of SMO over some of the variables, and the ways to pick fewer.
#pragma once

#include <array>

#include "kernel/smo.hpp"

namespace rockelm {

// Optimality holds in a group when `highest` <= `lowest`.
struct GradientRange {
  double lowest = HUGE_VAL;    // among variables that can rise
  double highest = -HUGE_VAL;  // among variables that can fall
};

struct WorkingSet {
  Vector a, gradient, lower, upper;
  Indices groups;

  Index size() const { return a.size(); }
  bool can_rise(Index i) const { return a[i] < upper[i]; }
  bool can_fall(Index i) const { return a[i] > lower[i]; }
  bool is_free(Index i) const { return can_rise(i) && can_fall(i); }

  WorkingSet subset(const Indices& chosen) const {
    return {a(chosen), gradient(chosen), lower(chosen), upper(chosen), groups(chosen)};
  }

  std::array<GradientRange, kGroups> ranges() const;
  double violation() const;
  double threshold(int group) const;

  // All but the variables that are at a bound and in no violating pair.
  Indices unsettled() const;

  // The variables whose box is more than a point.
  Indices movable() const;

  // About `count` variables: those of `previous` that are still free, up to half, then the steepest of
  // each group in each direction.
  Indices steepest(Index count, const Indices& previous) const;
};

}  // namespace rockelm
