// What every iterative solver takes and reports.
#pragma once

#include <cmath>

#include "linalg/types.hpp"

namespace rockelm {

struct SolverOptions {
  double tol;
  Index max_iter;
};

enum class Outcome { converged, out_of_iterations, line_search_failed };

struct SolverStatus {
  Index iterations = 0;
  Outcome outcome = Outcome::out_of_iterations;
  double residual = HUGE_VAL;  // what the solver compares with tol

  bool converged() const { return outcome == Outcome::converged; }

  // The status of a solver that stops here.
  static SolverStatus after(Index iterations, double residual, double tol) {
    return {iterations, residual <= tol ? Outcome::converged : Outcome::out_of_iterations, residual};
  }
};

// Why no step lowered an objective, given the decrease that the full step predicted. `scale` is the size
// of the objective's terms: their sum over many rows and nodes cannot show a much smaller decrease.
inline Outcome stalled(double predicted_decrease, double scale) {
  constexpr double kRounding = 1e-10;
  return predicted_decrease <= kRounding * scale ? Outcome::converged : Outcome::line_search_failed;
}

}  // namespace rockelm
