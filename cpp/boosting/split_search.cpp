#include "boosting/split_search.hpp"

#include <numeric>

#include "boosting/kernels.hpp"

namespace rockelm {
namespace {

constexpr float kLevelShrinkage = 2;  // times a leaf's l2, so that small levels sort toward the middle
// In units of noise: what sorting one more useless level gains, about 2 / pi.
constexpr float kGainPerLevel = 0.7f;
// Deeper down, ordering levels costs most and has few rows to go by. The order of a tree's splits is free.
constexpr Index kMostLeavesForSets = 4;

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

// Calls use(holds), where holds(bin) answers the split. The loops in `use` then compile for either kind.
template <class Use>
void with_test(const Split& split, const LevelSet* sets, Use use) {
  if (split.is_on_levels())
    return use([&set = sets[split.low]](Byte bin) { return set[bin / 8] >> bin % 8 & 1; });
  use([low = Byte(split.low), span = Byte(split.span)](Byte bin) { return Byte(bin - low) <= span; });
}

float unsplit_gain(const LeafSums& sums, float l2) {
  float gain = 0;
  for (Index leaf = 0; leaf < sums.leaves; ++leaf) {
    const auto totals = Eigen::ArrayXf::Map(sums.sums + leaf * sums.width * sums.stride + sums.bins,
                                            sums.width, Eigen::InnerStride<>(sums.stride));
    gain += totals.head(sums.width - 1).square().sum() / (std::max(totals[sums.width - 1], 0.f) + l2);
  }
  return gain;
}

Split split_at(Index column, Interval interval, Index bin) {
  const Index low = interval == Interval::up_to_but_missing;
  return {std::int32_t(column), std::int32_t(low), std::int32_t(bin - low)};
}

}  // namespace

SplitSearch::SplitSearch(const BinColumns& bins, const std::vector<ColumnType>& orders, float l2,
                         Index most_cuts)
    : bins_(bins), l2_(l2), most_cuts_(most_cuts) {
  for (Index j = 0; j < bins.count(); ++j) {
    const auto column = Eigen::Array<Byte, Eigen::Dynamic, 1>::Map(bins.columns[j], bins.rows);
    columns_.push_back({column.maxCoeff() + 1, column.minCoeff() == 0, orders[j]});
  }
}

std::vector<ChosenSplit> SplitSearch::choose(const SplitSample& sample, const std::vector<Index>& candidates,
                                             Index depth, float noise, Random& random) {
  if (candidates.empty()) return std::vector<ChosenSplit>(depth);
  begin(sample, candidates, depth, random);
  std::vector<ChosenSplit> chosen = {best_split(noise, random)};
  while (Index(chosen.size()) < depth) {
    divide_leaves(chosen.back());
    chosen.push_back(best_split(noise, random));
  }
  return chosen;
}

void SplitSearch::begin(const SplitSample& sample, const std::vector<Index>& candidates, Index depth,
                        Random& random) {
  width_ = sample.width;
  cells_ = sample.cells.data();
  rows_ = sample.rows.data();
  places_.resize(sample.count);
  spare_.resize(sample.count);
  std::iota(places_.begin(), places_.end(), 0);
  leaves_ = {{0, sample.count}};

  slots_.clear();
  Index size = 0;
  for (Index candidate : candidates) {
    const BinnedColumn& column = columns_[candidate];
    Slot slot{candidate, 0, 0, size, 0};
    while (column.order != ColumnType::levels && (column.bins - 2) >> slot.shift > most_cuts_) ++slot.shift;
    slot.phase = int(random.next() % (1u << slot.shift));
    slot.stride = slot.merged(int(column.bins - 1)) + 2;
    size += (width_ * slot.stride) << (depth - 1);
    slots_.push_back(slot);
  }
  if (Index(sums_.size()) < size + kGainLanes) sums_.resize(size + kGainLanes);
  pack(sample.rows);
  sum_leaf(0);
}

// The table is read once for each tree. Every level then finds the sample's bins side by side.
void SplitSearch::pack(const std::vector<std::uint32_t>& rows) {
  const Index n_slots = Index(slots_.size());
  packs_.resize(ceil_div(n_slots, kPack) * rows.size());
  Pack* out = packs_.data();
  for (Index first = 0; first < n_slots; first += kPack) {
    Byte merged[kPack][kMostBins];
    const Byte* bins[kPack];
    for (int c = 0; c < kPack; ++c) {
      const Slot slot = slots_[std::min(first + c, n_slots - 1)];
      bins[c] = bins_.columns[slot.column];
      for (int bin = 0; bin < kMostBins; ++bin) merged[c][bin] = slot.merged(bin);
    }
    for (const std::uint32_t row : rows) {
#pragma GCC unroll 8
      for (int c = 0; c < kPack; ++c) (*out)[c] = merged[c][bins[c][row]];
      ++out;
    }
  }
}

// Several columns share each pass, so that one's additions need not wait for another's.
template <int kWidth, int kColumns>
void SplitSearch::sum_columns(Index leaf, Index first_slot) {
  for (; first_slot + kColumns <= Index(slots_.size()); first_slot += kColumns) {
    const Slot* slots = &slots_[first_slot];
    alignas(64) float histograms[kColumns][kMostBins * kWidth + 80];  // staggered across cache sets
    for (int c = 0; c < kColumns; ++c) std::fill_n(histograms[c], (slots[c].stride - 1) * kWidth, 0.f);
    const float* const cells = cells_;
    const Pack* const packs = packs_.data() + first_slot / kPack * Index(places_.size());
    const std::uint32_t* place = places_.data() + leaves_[leaf].first;
    for (const std::uint32_t* const end = place + leaves_[leaf].count; place != end; ++place) {
      float cell[kWidth];
      std::memcpy(cell, cells + Index(*place) * kWidth, sizeof cell);
      const Pack& bins = packs[*place];
#pragma GCC unroll 8
      for (int c = 0; c < kColumns; ++c) add_cell<kWidth>(histograms[c] + bins[c] * kWidth, cell);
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
  width_ == 2 ? sum_columns<2, kPack>(leaf, 0) : sum_columns<4, kPack>(leaf, 0);
}

// Among the bins from `first` on, but for the last, which would split nothing off.
SplitSearch::Cut SplitSearch::best_cut(const LeafSums& sums, Interval interval, Index first, int sign,
                                       float noise, Random& random) const {
  float gains[kMostBins];
  split_gains(sums, interval, l2_, 0, +gains);
  if (sign) {
    const float of_missing = gains[0];  // which is neither low nor high
    split_gains(sums, interval, l2_, float(sign), +gains);
    gains[0] = of_missing;
  }
  const float* jitter = jitter_from(random);
  Cut best;
  for (Index bin = first; bin < sums.bins - 1; ++bin) {
    const float jittered = gains[bin] + noise * jitter[bin];
    if (jittered > best.jittered) best = {interval, bin, gains[bin], jittered};
  }
  return best;
}

ChosenSplit SplitSearch::best_split(float noise, Random& random) {
  Cut best;
  const Slot* winner = nullptr;
  LevelSet set{};
  const auto wins = [&](const Slot& slot, const Cut& cut) {
    if (!(cut.jittered > best.jittered)) return false;
    best = cut, winner = &slot;
    return true;
  };
  const auto has_levels = [&](const Slot& slot) { return columns_[slot.column].order == ColumnType::levels; };
  const bool tries_sets =
      Index(leaves_.size()) <= kMostLeavesForSets || std::all_of(slots_.begin(), slots_.end(), has_levels);
  for (const Slot& slot : slots_) {
    const BinnedColumn& column = columns_[slot.column];
    const LeafSums by_bin = leaf_sums(slot);
    if (!has_levels(slot)) {
      const int sign = sign_of(column.order);
      wins(slot, best_cut(by_bin, Interval::up_to, !column.has_missing, sign, noise, random));
      if (column.has_missing)
        wins(slot, best_cut(by_bin, Interval::up_to_but_missing, 1, sign, noise, random));
    } else if (tries_sets) {
      const LeafSums sorted = order_.sort(by_bin, kLevelShrinkage * l2_);
      const float by_chance = kGainPerLevel * noise * float(std::max<Index>(sorted.bins - 2, 0));
      Cut cut = best_cut(sorted, Interval::up_to, 0, 0, noise, random);
      cut.gain -= by_chance, cut.jittered -= by_chance;
      if (wins(slot, cut)) set = order_.set_through(cut.bin, random);
    }
  }
  if (!winner) return {};
  if (winner->shift > 0 && best.bin > 0) best = refined(*winner, best, noise, random);
  const Split split = has_levels(*winner) ? Split{std::int32_t(winner->column), 0, Split::kLevelSet}
                                          : split_at(winner->column, best.interval, best.bin);
  return {split, set, std::max(best.gain - unsplit_gain(leaf_sums(*winner), l2_), 0.f)};
}

// Searches the column's own bins within the merged bin on either side of the cut. Their sums are laid out as:
// the missing values, all that is lower, and each of those bins, of which the last includes all that is
// higher.
SplitSearch::Cut SplitSearch::refined(const Slot& slot, Cut cut, float noise, Random& random) {
  const BinnedColumn& column = columns_[slot.column];
  const Index lowest = slot.last_of(cut.bin - 1) + 1,
              highest = std::min(slot.last_of(cut.bin + 1), column.bins - 1);
  const Index count = highest - lowest + 1, stride = count + 3, n_leaves = Index(leaves_.size());
  near_cut_.assign(n_leaves * width_ * stride + kGainLanes, 0.f);
  const Byte* const bins = bins_.columns[slot.column];
  for (Index leaf = 0; leaf < n_leaves; ++leaf) {
    std::uint32_t* const near = spare_.data();
    Index n_near = 0;
    for (Index i = leaves_[leaf].first, end = i + leaves_[leaf].count; i < end; ++i) {
      const std::uint32_t place = near[n_near] = places_[i];
      n_near += Byte(bins[rows_[place]] - lowest) < count;
    }
    for (Index w = 0; w < width_; ++w) {
      const float* const merged = sums(slot, leaf) + w * slot.stride;
      float* const out = &near_cut_[(leaf * width_ + w) * stride];
      for (Index k = 0; k < n_near; ++k)
        out[3 + bins[rows_[near[k]]] - lowest] += cells_[near[k] * width_ + w];
      out[1] = merged[1], out[2] = merged[cut.bin];
      std::partial_sum(out + 2, out + stride, out + 2);
      out[stride - 1] = merged[slot.stride - 1];
    }
  }
  const LeafSums near_sums{near_cut_.data(), n_leaves, width_, stride - 1, stride};
  cut = best_cut(near_sums, cut.interval, 2, sign_of(column.order), noise, random);
  cut.bin += lowest - 2;
  return cut;
}

// Only the smaller child of each leaf is summed from its rows. The other is the parent less that.
void SplitSearch::divide_leaves(const ChosenSplit& chosen) {
  const Index parents = Index(leaves_.size());
  const Byte* const bins = bins_.columns[chosen.split.column];
  const std::uint32_t* const rows = rows_;
  leaves_.resize(2 * parents);
  for (Index outer = 0, inner = parents; outer < parents; ++outer, ++inner) {
    const auto [first, count] = leaves_[outer];
    std::uint32_t *const places = places_.data() + first, *const moved = spare_.data();
    Index stay = 0;
    with_test(chosen.split, &chosen.set, [&, count = count](auto holds) {
      for (Index i = 0; i < count; ++i) {
        const std::uint32_t place = places[i];
        places[stay] = moved[i - stay] = place;
        stay += !holds(bins[rows[place]]);
      }
    });
    std::copy_n(moved, count - stay, places + stay);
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
