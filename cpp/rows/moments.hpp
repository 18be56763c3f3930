#pragma once

#include "rows/hidden_rows.hpp"

namespace rockelm {

// What least squares needs to know of some rows, with hidden columns h, targets y and weights w.
struct Moments {
  Matrix gram;         // sum w h h', in the lower triangle
  Matrix cross;        // sum w h y'
  double squares = 0;  // sum w |y|^2
  Vector rounding;     // a diagonal that outweighs the error of single precision in `gram`; else zeros

  // The matrix to solve with: no less than the exact one, so that rounding cannot pass for signal.
  Matrix safe_gram() const;

  double weight() const { return gram(gram.rows() - 1, gram.rows() - 1); }

  // sum w |y - planes' h|^2
  double squared_error(const MatrixView& planes) const;
};

// Refuses targets and weights that are not finite or do not match the rows, and negative weights.
void require_targets(Index rows, const MatrixView& targets, const VectorView& weights);

// Sums over the chosen rows. `targets` and `weights` cover all rows, and a zero weight costs nothing.
// No weight is negative. `cross` and the last row of `gram` are in double precision in any case.
Moments sum_moments(const HiddenRows& rows, const IndicesView& chosen, const MatrixView& targets,
                    const VectorView& weights, const Runtime& runtime);

}  // namespace rockelm
