// Leaves that rise or fall with some of a tree's columns.
#pragma once

#include "boosting/trees.hpp"

namespace rockelm {

// What the order of a column's bins means.
enum class ColumnType { numbers, levels, increasing, decreasing };

// The sign of the change that the sum of the trees may have along the column, or 0 for any.
inline int sign_of(ColumnType order) {
  return (order == ColumnType::increasing) - (order == ColumnType::decreasing);
}

// Moves the values to about the nearest, by weighted squares, that obey each split's column exactly.
void make_monotone(const Split* splits, Index depth, const std::vector<ColumnType>& orders,
                   const float* weights, float* values);

}  // namespace rockelm
