#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "linalg/types.hpp"

namespace rockelm {

// A loss l(u) on the residuals u = 1 + f of the other classes' rows, at one point. The parabola
//   value + slope (t - u) + curvature (t - u)^2
// must lie on or above l(t) for every t. The default curvature is valid whenever l'' <= 2.
struct LossPoint {
  double value, slope, curvature = 1;
};

struct Loss {
  // Called from several threads at once, on a block of residuals.
  std::function<void(const double* u, Index count, LossPoint* out)> evaluate;

  // Set for 2 min((u)+, hinge_cap), whose kink needs the dual solver.
  std::optional<double> hinge_cap;
};

using LossParameters = std::map<std::string, double>;

struct NamedLoss {
  LossParameters defaults;
  Loss (*make)(const LossParameters&);
};

const std::map<std::string, NamedLoss>& named_losses();

}  // namespace rockelm
