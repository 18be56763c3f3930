// The scores that rows would get from a fit that lacks their group, without refitting from the rows.
#pragma once

#include "ridge/groups.hpp"
#include "ridge/solve.hpp"
#include "rows/moments.hpp"

namespace rockelm {

// The data of a ridge regression. Its targets have a weighted mean of zero, which is also the score of
// a group that leaves nothing to fit.
struct RidgeProblem {
  const HiddenRows& rows;
  MatrixView targets;
  VectorView weights;
  MatrixView penalty;
  Moments moments;
  const Runtime& runtime;

  RidgeSolution solve(double ridge) const;
  Moments moments_of(const IndicesView& chosen) const;

  // A group with more rows than a plane has entries is cheaper to take out of the moments.
  bool is_large(Index group_size) const { return group_size > rows.layer().size(); }

  // The planes that the other rows give, from the moments of a group.
  Matrix planes_without(const Moments& group, double ridge) const;
};

// Outputs by rows, in the order of Groups::rows().
struct GroupScores {
  Matrix fitted, held_out;
};

GroupScores leave_out(const RidgeProblem& problem, const Groups& groups, double ridge,
                      const RidgeSolution& solution);

}  // namespace rockelm
