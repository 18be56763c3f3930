#pragma once

#include "linalg/singles.hpp"

namespace rockelm {

// h' (L L')^-1 h = |L^-1 h|^2 for tiles of columns that are in cache, by forward substitution a panel
// of rows at a time. With D the panel's diagonal block and B its rows to the left of that,
//   y_panel = [-D^-1 B, D^-1] [y_above; h_panel]
// is one product with a matrix packed in advance.
class InverseForm {
 public:
  // With `single`, the products are in single precision, so the columns must be moderate.
  explicit InverseForm(const MatrixView& lower, bool single = false);

  // L^-1 columns, above any further rows of `columns`, which has a multiple of 8. Single-threaded.
  Matrix whiten(const MatrixView& columns) const;

 private:
  static constexpr Index kPanel = 32;

  Index size_;
  std::vector<Matrix> panels_;
  std::vector<SingleMatrix> single_panels_;  // those of L / unit_, which keeps them in a float's range
  double unit_;
};

}  // namespace rockelm
