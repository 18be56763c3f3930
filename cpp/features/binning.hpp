#pragma once

#include "features/searches.hpp"
#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

// Unlike other matrices, bins have one row per data row: a tree reads one column of many rows at a time.
using Byte = std::uint8_t;
using Bins = Eigen::Matrix<Byte, Eigen::Dynamic, Eigen::Dynamic>;

// A missing value gets bin 0, and a value 1 plus the number of its column's cuts below it. `cuts` has one
// column per column of the dense table: at most 254 ascending values, padded with infinity.
Bins bin_columns(const Table& table, const MatrixView& cuts, const Runtime& runtime);

}  // namespace rockelm
