#include "features/binning.hpp"

namespace rockelm {
namespace {

constexpr Index kTile = 512;  // rows whose cells stay in cache while each column is read

}  // namespace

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
