// What every iterative solver takes and reports.
#pragma once

#include <cmath>

#include "linalg/types.hpp"

namespace rockelm {

struct SolverOptions {
  double tol;
  Index max_iter;
};

struct SolverStatus {
  Index iterations = 0;
  bool converged = false;
  double residual = HUGE_VAL;  // what the solver compares with tol
};

}  // namespace rockelm
