// One fold's part of a fitted model, from read cells to estimates in one call.
// It computes what Python's Encoding, Features and Layer compute in training.
#pragma once

#include <variant>

#include "boosting/trees.hpp"
#include "features/layer.hpp"
#include "generation/levels.hpp"

namespace rockelm {

// The forms of some rows' cells, all dense. `word_scores` has a column for each word statistic's.
struct MemberInputs {
  Table numbers, codes, word_scores;
  Table filled, unsquashed, for_trees;  // each with the rows of the others, or with none if it is not read
  BinColumns number_bins;

  MemberInputs rows(Index first, Index count) const;
};

// A target encoding or, without `levels`, the next word scores. The caller keeps what pointers point to.
struct Statistic {
  const Levels* levels;
  Matrix table;  // a column for each level, then one for levels that the fold lacked and one for unseen ones
  Vector spread;
};

struct Encoding {
  Indices flagged, one_hot, level_counts;
  std::vector<std::pair<Index, Indices>> common_levels;  // a column of codes, and its common ones
  std::vector<Statistic> statistics;                     // those that kernels read, then the crosses
  Index n_dense_statistics;
  double resolution;
  const Formulas* formulas;
};

struct KernelScorer {
  const Layer* nodes;
  Matrix planes;
  bool squashed;
};

struct TreeScorer {
  TreesView trees;
  Matrix coded_cuts;
};

enum class Link { identity, logit, log };

struct MemberLayer {
  std::variant<KernelScorer, TreeScorer> scorer;
  Link link;
  double weight, ceiling, floor;

  Index outputs() const;
};

class Member {
 public:
  Member(Encoding encoding, std::vector<MemberLayer> layers, double scale, double shift);

  // One column per data row.
  Matrix estimates(const MemberInputs& inputs, const Runtime& runtime) const;

 private:
  Matrix tile_estimates(const MemberInputs& inputs) const;
  Matrix statistics(const MemberInputs& inputs) const;
  Matrix dense(const MemberInputs& inputs, const Matrix& statistics, bool squashed) const;
  Matrix coded(const MemberInputs& inputs, const Matrix& statistics) const;

  Encoding encoding_;
  std::vector<KeyIndex> common_;
  std::vector<MemberLayer> layers_;
  double scale_, shift_;
  Index n_statistics_ = 0;
  Vector dense_spreads_;
};

}  // namespace rockelm
