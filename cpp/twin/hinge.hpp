#pragma once

#include "twin/local_rows.hpp"
#include "twin/problem.hpp"

namespace rockelm {

// Refuses a problem whose whitened rows, which the dual solver holds, would not fit in memory.
void require_hinge_memory(Index rows, Index nodes);

// Minimises J for a hinge loss. With G = L L' the matrix of the quadratic terms and Z = L^-1 H_B, the
// dual is a box QP and the plane is -L^-T Z a. A capped metric or hinge repeats that on convex upper
// bounds of J, until a step lowers J by at most tol * J.
std::vector<PlaneFit> solve_hinge(const TwinProblem& problem, const LocalRows& rows,
                                  const SolverOptions& options, std::uint64_t seed, const Runtime& runtime);

}  // namespace rockelm
