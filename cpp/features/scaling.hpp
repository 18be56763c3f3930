#pragma once

#include "features/table.hpp"
#include "linalg/runtime.hpp"

namespace rockelm {

// The map from a caller's row x to the row z that a layer sees. Its steps, in order:
//   x_j = the position of x_j among knots(:, j), in [0, 1]     if there are knots
//   z_j = (x_j - offset_j) / spread_j, clamped so that sums of squares cannot overflow
//   z_j = 3 z_j / hypot(3, z_j)                                if soft
//   z   = mixing z                                             if there is a mixing matrix
// NaN passes through.
class Scaling {
 public:
  Scaling(Vector offset, Vector spread, bool soft, Matrix knots, const MatrixView& mixing);

  Index columns() const { return offset_.size(); }

  // True if a zero cell stays zero, so that sparse rows can be scaled entry by entry.
  bool keeps_zeros() const;
  double scale_entry(Index column, double x) const;

  // One column for each of the given rows.
  Matrix apply(const Table& table, const IndicesView& rows) const;
  Matrix apply(const Table& table, const Runtime& runtime) const;

 private:
  Vector offset_, spread_;
  bool soft_;
  Matrix knots_, places_, mixing_;
};

}  // namespace rockelm
