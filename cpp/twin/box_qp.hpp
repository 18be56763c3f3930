#pragma once

#include "twin/problem.hpp"

namespace rockelm {

// Minimise 1/2 |Z a|^2 - sum(a) over lower <= a <= upper. Z has one column per variable and a
// multiple of 8 rows.
struct BoxQp {
  MatrixView Z;
  Vector lower, upper;
};

// The residual is the duality gap, relative to the objective.
struct BoxQpResult : SolverStatus {
  Vector image;  // Z a
};

// Dual coordinate descent (Hsieh et al., 2008) from the clipped `a`, which it updates. An iteration
// is as many coordinate steps as there are variables. Z'Z is never formed.
BoxQpResult solve_box_qp(const BoxQp& problem, VectorRef a, const SolverOptions& options, std::uint64_t seed,
                         const Runtime& runtime);

}  // namespace rockelm
