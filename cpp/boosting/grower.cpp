#include "boosting/grower.hpp"

#include <numeric>

#include "boosting/kernels.hpp"

namespace rockelm {
namespace {

constexpr double kGainMemory = 0.97;  // a round's gains count half as much some twenty rounds later

constexpr float kTiny = 1e-20f;

constexpr Index kChunkTiles = 128;  // a pass over so many takes a few times as long as starting a thread

constexpr int kFractionBits = 24;  // of the running sum of chances

constexpr Index kCopies = 4;  // successive rows add to different sums, since they often share a leaf

template <class Scalar>
using PerTile = Eigen::Array<Scalar, Eigen::Dynamic, 1, 0, kTileRows>;  // on the stack

using Quad = float __attribute__((vector_size(16)));

// Adds kCopies rows' gradients g and Hessians h to the sums of their leaves.
inline void add_rows(const float* g, const float* h, Index, const Byte* leaf_of, Pair sums[][kCopies]) {
  for (Index c = 0; c < kCopies; ++c) sums[leaf_of[c]][c] += Pair{g[c], h[c]};
}

// The same for two outputs, `stride` apart.
inline void add_rows(const float* g, const float* h, Index stride, const Byte* leaf_of,
                     Quad sums[][kCopies]) {
  using Rows = Eigen::Matrix<float, kCopies, 1>;
  Eigen::Matrix4f terms;
  terms << Rows::Map(g), Rows::Map(g + stride), Rows::Map(h), Rows::Map(h + stride);
  terms.transposeInPlace();
  for (Index c = 0; c < kCopies; ++c) {
    sums[leaf_of[c]][c] += Quad{terms(0, c), terms(1, c), terms(2, c), terms(3, c)};
  }
}

// Maps the outputs' gradients to all but the last entry of a cell. A random projection keeps the gains of
// many outputs on average, at the cost of a few.
Eigen::MatrixXf sketch_of(Index width, Index outputs, Random& random) {
  Eigen::MatrixXf sketch = Eigen::MatrixXf::Identity(width, outputs);
  if (outputs < width) return sketch;
  const float entry = 1 / std::sqrt(float(width - 1));
  for (float& value : sketch.reshaped()) value = random.next() & 1 ? entry : -entry;
  sketch.row(width - 1).setZero();
  return sketch;
}

}  // namespace

Grower::Grower(const BoostingFold& fold, const TreeOptions& options, std::uint64_t seed,
               const Runtime& runtime)
    : fold_(fold),
      objective_(fold.objective),
      options_(options),
      runtime_(runtime),
      random_{scramble(seed)},
      search_(fold.bins, fold.orders, options.l2, options.most_cuts),
      trees_{options.depth, objective_.outputs(), {}, {}, {}, {}},
      leaf_of_(fold.bins.rows),
      past_gains_(Vector::Zero(fold.bins.count())) {
  const Index rows = fold.bins.rows;
  for (Index first = 0; first < rows; first += kTileRows) {
    tiles_.push_back({first, std::min(kTileRows, rows - first), 0});
  }
  // The first tree is a constant.
  const Eigen::ArrayXf start = objective_.start(fold.targets, fold.validates.select(0.f, fold.weights));
  scores_ = start.transpose().replicate(rows, 1);
  trees_.splits.resize(options.depth);
  trees_.gains.resize(options.depth);
  for (float value : start) trees_.values.insert(trees_.values.end(), trees_.leaves(), value);
}

void Grower::add_tree() {
  differentiate_batch();
  draw_sample();
  const float noise_gain = scores_.cols() == 1 ? fill_cells<2>() : fill_cells<4>();
  past_gains_ *= kGainMemory;
  Index level = 0;
  for (auto [split, set, gain] :
       search_.choose(sample_, draw_columns(), options_.depth, options_.gain_noise * noise_gain, random_)) {
    if (split.is_on_levels()) {
      split.low = std::int32_t(trees_.sets.size());
      trees_.sets.push_back(set);
    }
    trees_.splits.push_back(split);
    trees_.gains.push_back(float(gain / (noise_gain + kTiny)));
    past_gains_[split.column] += std::max(gain - noise_gain * double(1 << level++), 0.0);
  }
  add_leaves();
}

void Grower::add_tree(const Split* splits) {
  differentiate_batch();
  trees_.splits.insert(trees_.splits.end(), splits, splits + options_.depth);
  trees_.gains.resize(trees_.splits.size());
  add_leaves();
}

template <class Visit>
void Grower::for_each_chunk(Visit visit) {
  runtime_.parallel_for(Index(batch_.size()), [&](Index chunk) { visit(batch_[chunk]); });
}

// For the last tree's splits.
void Grower::add_leaves() {
  const Split* splits = &trees_.splits[trees_.splits.size() - options_.depth];
  runtime_.parallel_ranges(Index(tiles_.size()), kChunkTiles, [&](Index first, Index count) {
    for (Index t = first; t < first + count; ++t) {
      const Tile& tile = tiles_[t];
      find_leaves(fold_.bins, splits, trees_.sets.data(), options_.depth, tile.first, tile.count,
                  &leaf_of_[tile.first]);
    }
  });
  const Scores values = leaf_values(splits);
  trees_.values.insert(trees_.values.end(), values.data(), values.data() + values.size());
  runtime_.parallel_ranges(scores_.rows(), kChunkTiles * kTileRows, [&](Index first, Index count) {
    for (Index k = 0; k < values.cols(); ++k) {
      add_leaf_values(values.col(k).data(), values.rows(), &leaf_of_[first], count, &scores_(first, k));
    }
  });
}

// A batch is every few tiles, in turn, so that it spans a table that is sorted.
void Grower::choose_batch() {
  const Index tiles = Index(tiles_.size()),
              turns = std::min(ceil_div(scores_.rows(), options_.leaf_rows), tiles),
              turn = trees_.count() % turns;
  gradients_.resize(std::min(scores_.rows(), ceil_div(tiles, turns) * kTileRows), scores_.cols());
  hessians_.resizeLike(gradients_);
  total_gradient_.resize(gradients_.rows());
  total_hessian_.resize(gradients_.rows());
  batch_.resize(ceil_div(tiles - turn, turns * kChunkTiles));
  for (Chunk& chunk : batch_) chunk.tiles.clear();
  batch_rows_ = 0;
  for (Index t = turn; t < tiles; t += turns) {
    batch_[t / (turns * kChunkTiles)].tiles.push_back({tiles_[t].first, tiles_[t].count, batch_rows_});
    batch_rows_ += tiles_[t].count;
  }
}

void Grower::differentiate_batch() {
  choose_batch();
  for_each_chunk([&](const Chunk& chunk) {
    for (const auto& [first, count, at] : chunk.tiles) {
      objective_.differentiate({count, scores_.cols(), &fold_.targets.data()[first],
                                &fold_.weights.data()[first], &fold_.validates.data()[first],
                                &scores_(first, 0), scores_.rows(), &gradients_(at, 0), &hessians_(at, 0),
                                gradients_.rows(), &total_gradient_[at], &total_hessian_[at]});
    }
  });
}

// Half of a row's chance follows its gradient and half its Hessian, so rows that are already fitted
// cost little.
void Grower::draw_sample() {
  for_each_chunk([&](Chunk& chunk) {
    const Index first = chunk.tiles.front().in_batch,
                count = chunk.tiles.back().in_batch + chunk.tiles.back().count - first;
    chunk.gradient_size = row_totals(gradients_, total_gradient_).segment(first, count).abs().sum();
    chunk.hessian = row_totals(hessians_, total_hessian_).segment(first, count).sum();
  });
  float gradient_size = kTiny, hessian = kTiny;
  std::vector<std::uint64_t> phases(ceil_div(batch_rows_, kTileRows));
  for (const Chunk& chunk : batch_) gradient_size += chunk.gradient_size, hessian += chunk.hessian;
  for (std::uint64_t& phase : phases) phase = random_.next() >> (64 - kFractionBits);

  const float half = float(options_.split_rows) / 2;
  for_each_chunk([&](Chunk& chunk) {
    chunk.drawn.clear();
    for (const Tile& tile : chunk.tiles) {
      draw_tile(tile, half / gradient_size, half / hessian, phases[tile.in_batch / kTileRows], chunk.drawn);
    }
  });
  sample_.count = 0;
  for (const Chunk& chunk : batch_) sample_.count += Index(chunk.drawn.size());
}

// Sampling is systematic: a row is drawn where the running sum of chances, from `phase`, passes an integer.
void Grower::draw_tile(const Tile& tile, float per_gradient, float per_hessian, std::uint64_t phase,
                       std::vector<Drawn>& drawn) const {
  const auto [first, count, in_batch] = tile;
  const auto gradient = row_totals(gradients_, total_gradient_),
             hessian = row_totals(hessians_, total_hessian_);
  const PerTile<float> chances = (gradient.segment(in_batch, count).abs() * per_gradient +
                                  hessian.segment(in_batch, count) * per_hessian)
                                     .min(1.f);
  const PerTile<std::int32_t> steps = (chances * float(1 << kFractionBits)).cast<std::int32_t>();
  std::uint16_t passed[kTileRows];
  std::uint64_t running = phase;
  for (Index i = 0; i < count; ++i) {
    passed[running >> kFractionBits] = std::uint16_t(i);
    running += std::uint32_t(steps[i]);
  }
  const std::size_t before = drawn.size(), added = running >> kFractionBits;
  drawn.resize(before + added);
  for (std::size_t k = 0; k < added; ++k) {
    drawn[before + k] = {std::uint32_t(first + passed[k]), std::uint32_t(in_batch + passed[k]),
                         chances[passed[k]]};
  }
}

Eigen::Map<const Eigen::ArrayXf> Grower::row_totals(const Scores& terms, const Eigen::ArrayXf& totals) const {
  return {terms.cols() == 1 ? terms.data() : totals.data(), batch_rows_};
}

// A drawn row is divided by its chance, so that sums stay unbiased. Returns what a split of one leaf
// would gain on pure noise.
template <int kWidth>
float Grower::fill_cells() {
  using Cell = Eigen::Matrix<float, kWidth, 1>;
  const Index outputs = scores_.cols();
  const Eigen::Matrix<float, kWidth, Eigen::Dynamic> sketch = sketch_of(kWidth, outputs, random_);
  // Softmax Hessians count each pair of classes twice.
  const Cell hessian_axis = Cell::Unit(kWidth - 1) / float(std::min<Index>(outputs, 2));
  const auto hessians = row_totals(hessians_, total_hessian_);
  sample_.width = kWidth;
  sample_.rows.resize(sample_.count);
  sample_.cells.resize(sample_.count * kWidth);
  float squares = 0, hessian = kTiny;
  Index i = 0;
  for (const Chunk& chunk : batch_) {
    for (const auto [row, place, chance] : chunk.drawn) {
      Cell cell = hessians[place] * hessian_axis;
      for (Index k = 0; k < (kWidth == 2 ? 1 : outputs); ++k) cell += gradients_(place, k) * sketch.col(k);
      const Cell scaled = cell * (1 / chance);
      sample_.rows[i] = row;
      Cell::Map(&sample_.cells[i++ * kWidth]) = scaled;
      squares += scaled.template head<kWidth - 1>().dot(cell.template head<kWidth - 1>());
      hessian += scaled[kWidth - 1];
    }
  }
  return squares / hessian;
}

// Without replacement, by racing exponential clocks whose rates are the columns' chances.
std::vector<Index> Grower::draw_columns() {
  const Index columns = past_gains_.size();
  const double mean_gain = past_gains_.mean() + 1e-30;
  std::vector<std::pair<double, Index>> clocks;
  for (Index j = 0; j < columns; ++j) {
    const double chance = 1 - options_.by_gain + options_.by_gain * past_gains_[j] / mean_gain;
    if (search_.can_split(j)) clocks.emplace_back(-std::log1p(-uniform(random_)) / chance, j);
  }
  const Index wanted = Index(std::ceil(options_.column_share * float(clocks.size())));
  std::partial_sort(clocks.begin(), clocks.begin() + wanted, clocks.end());
  std::vector<Index> chosen;
  for (Index j = 0; j < wanted; ++j) chosen.push_back(clocks[j].second);
  return chosen;
}

// A share of the Newton step -g / (h + l2), from all rows of the batch and not only those that chose the
// splits.
Scores Grower::leaf_values(const Split* splits) {
  const Index leaves = trees_.leaves(), outputs = scores_.cols();
  for_each_chunk([&](Chunk& chunk) {
    chunk.leaf_gradients.resize(leaves, outputs);
    chunk.leaf_hessians.resize(leaves, outputs);
    Index output = 0;
    for (; output + 2 <= outputs; output += 2) sum_leaves<2>(output, chunk);
    if (output < outputs) sum_leaves<1>(output, chunk);
  });
  Scores gradients = Scores::Zero(leaves, outputs), weights = Scores::Constant(leaves, outputs, options_.l2);
  for (const Chunk& chunk : batch_) gradients += chunk.leaf_gradients, weights += chunk.leaf_hessians;
  const float rate = options_.rate * (1 + options_.rate_growth * float(trees_.count()));
  Scores values = -rate * gradients / weights;
  make_monotone(splits, options_.depth, fold_.orders, weights.data(), values.data());
  return values;
}

// A sum holds the gradients of kOutputs outputs and then their Hessians, so that a row costs one addition.
template <int kOutputs>
void Grower::sum_leaves(Index first_output, Chunk& chunk) const {
  using Sum = std::conditional_t<kOutputs == 1, Pair, Quad>;
  Sum sums[1 << kMostDepth][kCopies];
  std::memset(sums, 0, trees_.leaves() * sizeof sums[0]);
  const Index stride = gradients_.rows();
  for (const Tile& tile : chunk.tiles) {
    const Byte* leaf_of = &leaf_of_[tile.first];
    const float *g = &gradients_(tile.in_batch, first_output), *h = &hessians_(tile.in_batch, first_output);
    Index i = 0;
    for (const Index end = tile.count - kCopies; i <= end; i += kCopies) {
      add_rows(g + i, h + i, stride, leaf_of + i, sums);
    }
    for (; i < tile.count; ++i) {
      Sum& sum = sums[leaf_of[i]][0];
      for (Index k = 0; k < kOutputs; ++k)
        sum[k] += g[k * stride + i], sum[kOutputs + k] += h[k * stride + i];
    }
  }
  for (Index leaf = 0; leaf < trees_.leaves(); ++leaf) {
    const Sum total = std::accumulate(sums[leaf], sums[leaf] + kCopies, Sum{});
    for (Index k = 0; k < kOutputs; ++k) {
      chunk.leaf_gradients(leaf, first_output + k) = total[k];
      chunk.leaf_hessians(leaf, first_output + k) = total[kOutputs + k];
    }
  }
}

double Grower::validation_loss() const {
  double loss = 0;
  for (const Tile& tile : tiles_) {
    Indices places(tile.count);
    Index count = 0;
    for (Index i = tile.first; i < tile.first + tile.count; ++i) {
      places[count] = i;
      count += fold_.validates[i];
    }
    const auto rows = places.head(count);
    loss += objective_.loss(fold_.targets(rows), fold_.weights(rows),
                            scores_(rows, Eigen::seqN(0, scores_.cols())));
  }
  return loss;
}

}  // namespace rockelm
