#pragma once

#include "twin/objective.hpp"

namespace rockelm {

// All that the primal solvers know of the rows. Each result is a sum over rows, so a source may split
// them into blocks or across machines. Matrices are lower triangles.
class Reductions {
 public:
  virtual ~Reductions() = default;

  // sum s h h' over each class.
  virtual std::vector<Matrix> class_grams() = 0;

  // J and its gradient, without the ridge term.
  virtual Evaluation evaluate(const Planes& planes) = 0;

  // For each plane, what turns the convex fit's matrix into that of a quadratic upper bound on J:
  //   sum_A s (dM/d(f^2) - 1) h h' + C sum_B s (curvature - 1) h h'
  virtual std::vector<Matrix> reweighting(const Planes& planes) = 0;
};

}  // namespace rockelm
