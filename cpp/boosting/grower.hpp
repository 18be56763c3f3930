#pragma once

#include "boosting/objectives.hpp"
#include "boosting/split_search.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

// The values, and the reasons for them, are with the other tuning constants in Python.
struct TreeOptions {
  Index depth = 0;
  float rate = 0;               // the share of each tree's Newton step that is taken
  float rate_growth = 0;        // tree t takes 1 + rate_growth * t times that share
  float l2 = 0;                 // Hessian that shrinks a leaf toward zero
  float gain_noise = 0;         // in units of the gain of a split on noise
  float column_share = 1;       // of the columns, that a tree may use
  float by_gain = 0;            // the share of the columns' chances that follows their past gains
  Index split_rows = 0;         // about how many rows choose a tree's splits
  Index leaf_rows = 0;          // about how many set its leaves
  Index most_cuts = kMostBins;  // at which numbers are compared
};

// The rows as one fold sees them. Those that validate train nothing, and a row without weight does neither.
struct BoostingFold {
  BinColumns bins;
  std::vector<ColumnType> orders;  // of each column
  Eigen::Map<const Eigen::ArrayXf> targets, weights;
  Eigen::Map<const Eigen::Array<bool, Eigen::Dynamic, 1>> validates;
  const TreeObjective& objective;
};

// Adds trees to one fold's model. Passes over the rows take any threads that other folds leave idle.
class Grower {
 public:
  Grower(const BoostingFold& fold, const TreeOptions& options, std::uint64_t seed, const Runtime& runtime);

  void add_tree();
  // With given splits, whose sets of levels are in trees() already.
  void add_tree(const Split* splits);

  double validation_loss() const;
  Trees& trees() { return trees_; }

 private:
  struct Tile {
    Index first, count, in_batch;
  };

  struct Drawn {
    std::uint32_t row, in_batch;
    float chance;
  };

  // Successive tiles of the batch, for one thread. Sums are by chunk, so threads change no bit of them.
  struct Chunk {
    std::vector<Tile> tiles;
    float gradient_size = 0, hessian = 0;  // over its rows and the outputs
    std::vector<Drawn> drawn;
    Scores leaf_gradients, leaf_hessians;
  };

  template <class Visit>
  void for_each_chunk(Visit visit);
  void choose_batch();
  void differentiate_batch();
  void add_leaves();
  void draw_sample();
  void draw_tile(const Tile& tile, float per_gradient, float per_hessian, std::uint64_t phase,
                 std::vector<Drawn>& drawn) const;
  Eigen::Map<const Eigen::ArrayXf> row_totals(const Scores& terms, const Eigen::ArrayXf& totals) const;
  template <int kWidth>
  float fill_cells();
  std::vector<Index> draw_columns();
  Scores leaf_values(const Split* splits);
  template <int kOutputs>
  void sum_leaves(Index first_output, Chunk& chunk) const;

  const BoostingFold& fold_;
  const TreeObjective& objective_;
  const TreeOptions& options_;
  const Runtime& runtime_;
  Random random_;
  SplitSearch search_;
  Trees trees_;

  std::vector<Tile> tiles_;
  std::vector<Chunk> batch_;
  Index batch_rows_ = 0;
  Scores scores_, gradients_, hessians_;           // of all rows, and of the batch
  Eigen::ArrayXf total_gradient_, total_hessian_;  // over the outputs, if there are several
  std::vector<Byte> leaf_of_;
  SplitSample sample_;
  Vector past_gains_;
};

}  // namespace rockelm
