#include "boosting/split_search.hpp"

#include "boosting/kernels.hpp"

namespace rockelm {
namespace {

constexpr float kLevelShrinkage = 2;  // times a leaf's l2, so that small levels sort toward the middle
constexpr float kGainPerLevel =
    0.7f;  // in units of noise: what sorting one more useless level gains, about 2 / pi

template <int kWidth>
using Cell = Eigen::Array<float, kWidth, 1>;

template <int kWidth>
inline void add_cell(float* sum, const float* cell) {
  if constexpr (kWidth == 2) {
    Pair a, b;
    std::memcpy(&a, sum, sizeof a);
    std::memcpy(&b, cell, sizeof b);
    a += b;
    std::memcpy(sum, &a, sizeof a);
  } else {
    Cell<kWidth>::Map(sum) += Cell<kWidth>::Map(cell);
  }
}

// A fixed stock of numbers with mean 0 and deviation 1. Reading from a random place costs one draw a column.
const float* jitter_from(Random& random) {
  constexpr Index kStock = 4096;
  static const std::vector<float> stock = [] {
    std::vector<float> values(kStock + kMostBins);
    Random source;
    for (float& value : values) value = 2 * (uniform(source) + uniform(source) + uniform(source)) - 3;
    return values;
  }();
  return &stock[random.next() % kStock];
}

Split split_at(Index column, Interval interval, Index bin) {
  const Index low = interval == Interval::up_to_but_missing;
  return {std::int32_t(column), std::int32_t(low), std::int32_t(bin - low)};
}

}  // namespace

SplitSearch::SplitSearch(const BinColumns& bins, const std::vector<Order>& orders, float l2)
    : bins_(bins), l2_(l2) {
  for (Index j = 0; j < bins.count(); ++j) {
    const auto column = Eigen::Array<Byte, Eigen::Dynamic, 1>::Map(bins.columns[j], bins.rows);
    columns_.push_back({column.maxCoeff() + 1, column.minCoeff() == 0, orders[j]});
  }
}

std::vector<ChosenSplit> SplitSearch::choose(const SplitSample& sample, const std::vector<Index>& candidates,
                                             Index depth, float noise, Random& random) {
  begin(sample, candidates, depth);
  std::vector<ChosenSplit> chosen = {best_split(noise, random)};
  while (Index(chosen.size()) < depth) {
    divide_leaves(chosen.back());
    chosen.push_back(best_split(noise, random));
  }
  return chosen;
}

void SplitSearch::begin(const SplitSample& sample, const std::vector<Index>& candidates, Index depth) {
  width_ = sample.width;
  cells_ = sample.cells.data();
  entries_.resize(sample.count);
  spare_.resize(sample.count);
  for (Index i = 0; i < sample.count; ++i) entries_[i] = {sample.rows[i], std::uint32_t(i)};
  leaves_ = {{0, sample.count}};

  slots_.clear();
  Index size = 0;
  for (Index column : candidates) {
    slots_.push_back({column, size, columns_[column].bins + 1});
    size += (width_ * slots_.back().stride) << (depth - 1);
  }
  if (Index(sums_.size()) < size + kGainLanes) sums_.resize(size + kGainLanes);
  sum_leaf(0);
}

// Several columns share each pass, so that one's additions need not wait for another's.
template <int kWidth, int kColumns>
void SplitSearch::sum_columns(Index leaf, Index first_slot) {
  for (; first_slot + kColumns <= Index(slots_.size()); first_slot += kColumns) {
    const Slot* slots = &slots_[first_slot];
    alignas(64) float histograms[kColumns][kMostBins * kWidth + 16];  // staggered across cache sets
    const Byte* bins[kColumns];
    for (int c = 0; c < kColumns; ++c) {
      bins[c] = bins_.columns[slots[c].column];
      std::fill_n(histograms[c], (slots[c].stride - 1) * kWidth, 0.f);
    }
    const float* const cells = cells_;
    const Entry* entry = entries_.data() + leaves_[leaf].first;
    for (const Entry* const end = entry + leaves_[leaf].count; entry != end; ++entry) {
      float cell[kWidth];
      std::memcpy(cell, cells + Index(entry->cell) * kWidth, sizeof cell);
      const Index row = entry->row;
      for (int c = 0; c < kColumns; ++c) add_cell<kWidth>(histograms[c] + bins[c][row] * kWidth, cell);
    }
    for (int c = 0; c < kColumns; ++c) {
      const Index stride = slots[c].stride;
      float running[kWidth] = {}, *out = sums(slots[c], leaf);
      for (int w = 0; w < kWidth; ++w) out[w * stride] = 0;
      for (Index bin = 1; bin < stride; ++bin) {
        for (int w = 0; w < kWidth; ++w)
          out[w * stride + bin] = running[w] += histograms[c][(bin - 1) * kWidth + w];
      }
    }
  }
  if constexpr (kColumns > 1) sum_columns<kWidth, kColumns - 1>(leaf, first_slot);
}

void SplitSearch::sum_leaf(Index leaf) {
  width_ == 2 ? sum_columns<2, 4>(leaf, 0) : sum_columns<4, 4>(leaf, 0);
}

ChosenSplit SplitSearch::best_split(float noise, Random& random) {
  ChosenSplit best{};
  float best_jittered = -HUGE_VALF, unsplit = 0, gains[kMostBins];
  // Returns the bin from `first` on at which a split is the best so far, or -1.
  const auto consider = [&](const LeafSums& sums, Interval interval, Index first, float penalty, int sign) {
    split_gains(sums, interval, l2_, 0, +gains);
    if (sign) {
      const float of_missing = gains[0];  // which is neither low nor high
      split_gains(sums, interval, l2_, float(sign), +gains);
      gains[0] = of_missing;
    }
    if (interval == Interval::up_to && sums.bins) unsplit = gains[sums.bins - 1];
    const float* jitter = jitter_from(random);
    Index found = -1;
    for (Index bin = first; bin < sums.bins - 1; ++bin) {
      const float jittered = gains[bin] - penalty + noise * jitter[bin];
      if (jittered > best_jittered) found = bin, best_jittered = jittered, best.gain = gains[bin] - penalty;
    }
    return found;
  };
  for (const Slot& slot : slots_) {
    const BinnedColumn& column = columns_[slot.column];
    const LeafSums by_bin{sums(slot, 0), Index(leaves_.size()), width_, slot.stride - 1, slot.stride};
    if (column.order == Order::levels) {
      const LeafSums sorted = order_.sort(by_bin, kLevelShrinkage * l2_);
      const float by_chance = kGainPerLevel * noise * float(std::max<Index>(sorted.bins - 2, 0));
      const Index last = consider(sorted, Interval::up_to, 0, by_chance, 0);
      if (last < 0) continue;
      best.split = {std::int32_t(slot.column), 0, Split::kLevelSet};
      best.set = order_.set_through(last, random);
      continue;
    }
    const int sign = sign_of(column.order);
    if (const Index bin = consider(by_bin, Interval::up_to, !column.has_missing, 0, sign); bin >= 0)
      best.split = split_at(slot.column, Interval::up_to, bin);
    if (!column.has_missing) continue;
    if (const Index bin = consider(by_bin, Interval::up_to_but_missing, 1, 0, sign); bin >= 0)
      best.split = split_at(slot.column, Interval::up_to_but_missing, bin);
  }
  best.gain = std::max(best.gain - unsplit, 0.0);
  return best;
}

// Only the smaller child of each leaf is summed from its rows. The other is the parent less that.
void SplitSearch::divide_leaves(const ChosenSplit& chosen) {
  const Index parents = Index(leaves_.size());
  const Byte* bins = bins_.columns[chosen.split.column];
  leaves_.resize(2 * parents);
  for (Index outer = 0, inner = parents; outer < parents; ++outer, ++inner) {
    const auto [first, count] = leaves_[outer];
    Entry *const entries = entries_.data() + first, *const moved = spare_.data();
    Index stay = 0;
    with_test(chosen.split, &chosen.set, [&, count = count](auto holds) {
      for (Index i = 0; i < count; ++i) {
        const Entry entry = entries[i];
        entries[stay] = moved[i - stay] = entry;
        stay += !holds(bins[entry.row]);
      }
    });
    std::copy_n(moved, count - stay, entries + stay);
    leaves_[outer] = {first, stay};
    leaves_[inner] = {first + stay, count - stay};

    const auto block = [&](const Slot& slot, Index leaf) {
      return Eigen::ArrayXf::Map(sums(slot, leaf), width_ * slot.stride);
    };
    const auto [smaller, larger] = 2 * stay < count ? std::pair(outer, inner) : std::pair(inner, outer);
    if (smaller == outer) {
      for (const Slot& slot : slots_) block(slot, inner) = block(slot, outer);
    }
    sum_leaf(smaller);
    for (const Slot& slot : slots_) block(slot, larger) -= block(slot, smaller);
  }
}

}  // namespace rockelm
