// Chooses a few of many columns for a linear model, by orthogonal matching pursuit.
#pragma once

#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

// Each step takes the column that most lowers the weighted squared error, summed over the outputs, of a least
// squares fit with an intercept. Returns the first steps, from none to `most`, that minimise
//   n outputs log(error) + steps (outputs log(n) + 2 log(columns)),
// the extended Bayesian information criterion (Chen and Chen, 2008), where n counts the rows.
Indices pursue_columns(const Table& table, const MatrixView& targets, const VectorView& weights, Index most,
                       const Runtime& runtime);

}  // namespace rockelm
