// Chooses one oblivious tree's splits, level by level, from histograms of the gradient.
#pragma once

#include "boosting/level_order.hpp"
#include "boosting/monotone.hpp"

namespace rockelm {

// A gradient and a Hessian, which one instruction adds.
using Pair = float __attribute__((vector_size(8)));

// The rows that choose a tree. Each has a cell of `width` floats: its gradient, then its Hessian.
struct SplitSample {
  Index width = 0, count = 0;
  std::vector<std::uint32_t> rows;
  std::vector<float> cells;
};

struct ChosenSplit {
  Split split;
  LevelSet set;  // if the split is on levels. It is then set number 0.
  double gain;   // the rise in the sum over leaves of |g|^2 / (h + l2)
};

class SplitSearch {
 public:
  // A column of levels is split into two sets. Numbers are compared at about `most_cuts` cuts or fewer.
  SplitSearch(const BinColumns& bins, const std::vector<ColumnType>& orders, float l2, Index most_cuts);

  bool can_split(Index column) const { return columns_[column].bins > 1; }

  // Each level takes the best split among `candidates`, after adding to every gain a random number of
  // deviation `noise`. The sample's width is 2 or 4.
  std::vector<ChosenSplit> choose(const SplitSample& sample, const std::vector<Index>& candidates,
                                  Index depth, float noise, Random& random);

 private:
  struct BinnedColumn {
    Index bins;  // one more than the highest in use
    bool has_missing;
    ColumnType order;
  };
  struct Range {
    Index first, count;
  };
  // A candidate column. Its bins are merged `1 << shift` at a time, from a random `phase`, and only the
  // winning column is then searched bin by bin, near its best cut. Missing values keep bin 0 to themselves.
  struct Slot {
    Index column;
    int shift, phase;
    Index offset, stride;  // of every leaf's LeafSums

    Byte merged(int bin) const { return bin ? Byte(1 + ((bin - 1 + phase) >> shift)) : 0; }
    Index last_of(Index merged) const { return merged ? (merged << shift) - phase : 0; }
  };
  struct Cut {
    Interval interval = Interval::up_to;
    Index bin = 0;
    float gain = 0, jittered = -HUGE_VALF;
  };
  static constexpr int kPack = 8;
  using Pack = std::array<Byte, kPack>;  // one row's merged bins, in successive slots

  void begin(const SplitSample& sample, const std::vector<Index>& candidates, Index depth, Random& random);
  void pack(const std::vector<std::uint32_t>& rows);
  float* sums(const Slot& slot, Index leaf) { return &sums_[slot.offset + leaf * width_ * slot.stride]; }
  LeafSums leaf_sums(const Slot& slot) {
    return {sums(slot, 0), Index(leaves_.size()), width_, slot.stride - 1, slot.stride};
  }
  void sum_leaf(Index leaf);
  template <int kWidth, int kColumns>
  void sum_columns(Index leaf, Index first_slot);
  Cut best_cut(const LeafSums& sums, Interval interval, Index first, int sign, float noise,
               Random& random) const;
  ChosenSplit best_split(float noise, Random& random);
  Cut refined(const Slot& slot, Cut cut, float noise, Random& random);
  void divide_leaves(const ChosenSplit& chosen);

  const BinColumns& bins_;
  std::vector<BinnedColumn> columns_;
  float l2_;
  Index most_cuts_;
  LevelOrder order_;

  Index width_ = 0;
  const float* cells_ = nullptr;
  const std::uint32_t* rows_ = nullptr;
  std::vector<std::uint32_t> places_, spare_;  // in the sample, grouped by leaf
  std::vector<Pack> packs_;                    // by pack, then place
  std::vector<Range> leaves_;
  std::vector<Slot> slots_;
  std::vector<float> sums_, near_cut_;
};

}  // namespace rockelm
