#include "bindings/common.hpp"

namespace rockelm {
namespace {

template <class... Scalars>
Table::Reader reader_among(const py::array& values) {
  Table::Reader reader = nullptr;
  ((reader = py::isinstance<py::array_t<Scalars, 0>>(values) ? &Table::read<Scalars> : reader), ...);
  require(reader != nullptr, "The table's values have an unsupported type.");
  return reader;
}

void attach_values(const py::array& values, Table& table) {
  table.values = static_cast<const char*>(values.data());
  table.value_step = values.strides(values.ndim() - 1);
  table.reader = reader_among<double, float, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                              std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(values);
}

Table::IntegerArray as_integers(const py::array& array) {
  const bool wide = py::isinstance<py::array_t<std::int64_t, py::array::c_style>>(array);
  require(wide || py::isinstance<py::array_t<std::int32_t, py::array::c_style>>(array),
          "Sparse indices must be contiguous 32- or 64-bit integers.");
  return {static_cast<const char*>(array.data()), wide};
}

Table as_sparse_table(py::handle source) {
  require(source.attr("format").cast<std::string>() == "csr", "A sparse table must be CSR.");
  const py::array values = source.attr("data"), columns = source.attr("indices"),
                  starts = source.attr("indptr");
  Table table;
  std::tie(table.rows, table.columns) = source.attr("shape").cast<std::pair<Index, Index>>();
  attach_values(values, table);
  table.row_starts = as_integers(starts);
  table.column_of = as_integers(columns);

  const char* const corrupt = "The sparse matrix has an index out of range.";
  require(starts.size() == table.rows + 1 && table.row_starts[0] == 0, corrupt);
  for (Index i = 0; i < table.rows; ++i) require(table.row_starts[i] <= table.row_starts[i + 1], corrupt);
  const Index entries = table.row_starts[table.rows];
  require(entries <= values.size() && entries <= columns.size(), corrupt);
  for (Index k = 0; k < entries; ++k)
    require(0 <= table.column_of[k] && table.column_of[k] < table.columns, corrupt);
  return table;
}

}  // namespace

Table as_table(py::handle source) {
  if (!py::isinstance<py::array>(source)) return as_sparse_table(source);
  const auto array = py::reinterpret_borrow<py::array>(source);
  require(array.ndim() == 2, "A table must have two dimensions.");
  Table table;
  table.rows = array.shape(0);
  table.columns = array.shape(1);
  table.row_step = array.strides(0);
  attach_values(array, table);
  return table;
}

}  // namespace rockelm
