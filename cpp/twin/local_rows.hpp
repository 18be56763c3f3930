#pragma once

#include "rows/hidden_rows.hpp"
#include "twin/reductions.hpp"

namespace rockelm {

// Reductions over a table in this process. Rows of zero weight are dropped and the rest are visited
// class by class. A table of floats is mapped in single precision for the primal solvers, whose Gram
// matrices only choose directions. The dual solver takes them for J itself, so it stays in double.
class LocalRows : public Reductions {
 public:
  LocalRows(const Table& table, const Layer& layer, const IndicesView& labels, const VectorView& weights,
            const Objective& objective, double budget_bytes, const Runtime& runtime);

  std::vector<Matrix> class_grams() override;
  Evaluation evaluate(const Planes& planes) override;
  std::vector<Matrix> reweighting(const Planes& planes) override;

  // For the dual solver, which needs single rows. Class k is [class_start(k), class_start(k + 1)).
  const HiddenRows& hidden() const { return hidden_; }
  const Vector& weights() const { return weights_; }
  Index class_start(Index k) const { return starts_[k]; }

 private:
  struct TileTerms;
  TileTerms tile_terms(const Planes& planes, const MatrixView& wide_planes, const MatrixView& hidden,
                       Index first) const;
  Indices sort_by_class(const IndicesView& labels, const VectorView& weights);

  const Objective& objective_;
  const Runtime& runtime_;
  Indices starts_;
  Vector weights_;
  HiddenRows hidden_;
};

}  // namespace rockelm
