#include "features/binning.hpp"

namespace rockelm {
namespace {

constexpr Index kTile = 512;  // rows whose cells stay in cache while each column is read

}  // namespace

void bin_values(const double* cuts, Index n_cuts, const double* values, Index count, Byte* bins) {
  for (Index first = 0; first < count; first += kAbreast) {
    const double* x = values + first;
    Index below[kAbreast] = {};
    for (Index left = n_cuts; left > 1; left -= left / 2) {
      for (Index k = 0; k < kAbreast; ++k) below[k] += left / 2 * (cuts[below[k] + left / 2] < x[k]);
    }
    for (Index k = 0; k < std::min(kAbreast, count - first); ++k) {
      bins[first + k] = std::isnan(x[k]) ? 0 : Byte(1 + below[k] + (cuts[below[k]] < x[k]));
    }
  }
}

Bins bin_columns(const Table& table, const MatrixView& cuts, const Runtime& runtime) {
  require(!table.sparse() && cuts.cols() == table.columns && 0 < cuts.rows() && cuts.rows() < 255,
          "The cuts do not match the table.");
  const Indices n_cuts = (cuts.array() < HUGE_VAL).colwise().count().transpose();
  Bins bins(table.rows, table.columns);
  runtime.parallel_ranges(table.rows, 8 * kTile, [&](Index start, Index length) {
    double values[kTile] = {};
    for (Index first = start; first < start + length; first += kTile) {
      const Index count = std::min(kTile, start + length - first);
      for (Index j = 0; j < table.columns; ++j) {
        table.copy_column(j, first, count, values);
        bin_values(cuts.col(j).data(), n_cuts[j], values, count, &bins(first, j));
      }
    }
  });
  return bins;
}

}  // namespace rockelm
