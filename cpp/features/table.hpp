#pragma once

#include <cstring>

#include "linalg/types.hpp"

namespace rockelm {

// A read-only view of the caller's rows, strided or CSR, widened to double one row at a time.
struct Table {
  using Reader = void (*)(const char* source, Index step, Index count, double* out);

  // The caller's arrays may be unaligned.
  template <class Scalar>
  static Scalar load(const char* source) {
    Scalar value;
    std::memcpy(&value, source, sizeof value);
    return value;
  }

  template <class Scalar>
  static void read(const char* source, Index step, Index count, double* out) {
    const auto read_by = [&](auto stride) {
      for (Index j = 0; j < count; ++j) out[j] = double(load<Scalar>(source + j * stride));
    };
    step == sizeof(Scalar) ? read_by(std::integral_constant<Index, sizeof(Scalar)>()) : read_by(step);
  }

  struct IntegerArray {
    const char* data = nullptr;
    bool wide = false;

    Index operator[](Index i) const {
      return wide ? load<std::int64_t>(data + 8 * i) : load<std::int32_t>(data + 4 * i);
    }
  };

  Index rows = 0, columns = 0;
  const char* values = nullptr;
  Reader reader = nullptr;
  Index row_step = 0, value_step = 0;  // in bytes
  IntegerArray row_starts, column_of;  // CSR only

  // Views of a matrix that has one row, or one column, per data row.
  static Table of_rows(const Matrix& matrix) {
    const auto* start = reinterpret_cast<const char*>(matrix.data());
    return {matrix.rows(),
            matrix.cols(),
            start,
            &read<double>,
            sizeof(double),
            matrix.rows() * Index(sizeof(double)),
            {},
            {}};
  }
  static Table of_columns(const Matrix& matrix) {
    Table table = of_rows(matrix);
    std::swap(table.rows, table.columns);
    std::swap(table.row_step, table.value_step);
    return table;
  }

  bool sparse() const { return row_starts.data != nullptr; }

  // Calls visit(column, value) for each cell that is not zero.
  template <class Visit>
  void for_each_entry(Index row, Visit visit) const {
    constexpr Index kBatch = 64;
    double batch[kBatch];
    const Index end = sparse() ? row_starts[row + 1] : columns;
    for (Index first = sparse() ? row_starts[row] : 0; first < end; first += kBatch) {
      const Index count = std::min(kBatch, end - first);
      reader(values + row * row_step + first * value_step, value_step, count, batch);
      for (Index k = 0; k < count; ++k) {
        if (batch[k] != 0) visit(sparse() ? column_of[first + k] : first + k, batch[k]);
      }
    }
  }

  // Of a dense table.
  void copy_column(Index column, Index first_row, Index count, double* out) const {
    reader(values + first_row * row_step + column * value_step, row_step, count, out);
  }

  void copy_row(Index row, double* out) const {
    if (!sparse()) return reader(values + row * row_step, value_step, columns, out);
    std::fill_n(out, columns, 0.0);
    for_each_entry(row, [&](Index column, double value) { out[column] = value; });
  }
};

}  // namespace rockelm
