#pragma once

#include "linalg/runtime.hpp"

namespace rockelm {

// Lower triangle of gram += sum_i weights_i h_i h_i', over the columns h_i. Weights may have either
// sign, and a zero weight costs nothing.
void add_weighted_gram(const MatrixView& columns, const VectorView& weights, MatrixRef gram,
                       const Runtime& runtime);

// The same from zero, with both triangles.
Matrix weighted_gram(const MatrixView& columns, const VectorView& weights, const Runtime& runtime);

}  // namespace rockelm
