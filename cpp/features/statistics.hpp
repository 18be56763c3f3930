// Summaries of a table that treat a row of weight k as k copies, in any order.
#pragma once

#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

// One row per level, one column per column of a dense table. A quantile is the mean of the first value
// whose cumulative weight reaches the level and the first that exceeds it. Levels ascend. NaN cells
// and rows of zero weight are skipped, and a column with nothing left gives 0.
Matrix weighted_quantiles(const Table& table, const VectorView& weights, const VectorView& levels,
                          const Runtime& runtime);

using Hashes = Eigen::Matrix<std::uint64_t, Eigen::Dynamic, 1>;

// A seeded hash of each row's values, whatever the table's type or layout.
Hashes hash_rows(const Table& table, std::uint64_t seed, const Runtime& runtime);

}  // namespace rockelm
