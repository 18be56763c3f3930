// Whether rows that are equal in some columns have like residuals.
#pragma once

#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

using Subsets = std::vector<std::vector<Index>>;

// For each subset of a dense table's columns, the z-score of
//   sum of r_i . r_j  over the pairs of rows that are equal in those columns and lie in different folds.
// Rows of one fold never see each other's targets, so what they share is of no use. Missing values are equal.
Vector agreements(const Table& table, const Subsets& subsets, const MatrixView& residuals,
                  const IndicesView& folds, const Runtime& runtime);

}  // namespace rockelm
