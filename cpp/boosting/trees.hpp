// Oblivious trees: every node of a level asks the same question, so a row's leaf is its answers as bits.
#pragma once

#include <array>

#include "features/binning.hpp"

namespace rockelm {

constexpr Index kMostDepth = 8;  // a leaf's number is a byte

// Binned columns that the caller keeps. They need not be side by side, so folds can share some.
struct BinColumns {
  Index rows = 0;
  std::vector<const Byte*> columns;

  Index count() const { return Index(columns.size()); }
};

constexpr Index kMostBins = 256;

// Bin b is in the set if bit b % 8 of byte b / 8 is.
using LevelSet = std::array<Byte, kMostBins / 8>;

// Asks whether a column's bin lies in [low, low + span], which is a threshold with missing values on either
// side; or, if the span is kLevelSet, whether it is in set number `low`.
struct Split {
  static constexpr std::int32_t kLevelSet = -1;

  std::int32_t column = 0, low = 0, span = 255;

  bool is_on_levels() const { return span == kLevelSet; }
};

// Bit d of leaves[i] is set where splits[d] holds for row first + i.
void find_leaves(const BinColumns& bins, const Split* splits, const LevelSet* sets, Index depth, Index first,
                 Index count, Byte* leaves);

struct Trees {
  Index depth = 0, outputs = 0;
  std::vector<Split> splits;  // by tree, then level
  std::vector<float> values;  // by tree, then output, then leaf
  std::vector<LevelSet> sets;
  std::vector<float> gains;  // of each split, in units of what a split of one leaf gains on noise

  Index count() const { return Index(splits.size()) / depth; }
  Index leaves() const { return Index(1) << depth; }
};

// Trees in the same layout, which the caller keeps. With many classes they are too large to copy.
struct TreesView {
  Index count, depth, outputs, n_sets;
  const Split* splits;
  const float* values;
  const LevelSet* sets;

  void check(const BinColumns& bins) const;
};

// The sum of all trees, with one column per data row.
Matrix tree_scores(const TreesView& trees, const BinColumns& bins, const Runtime& runtime);

}  // namespace rockelm
