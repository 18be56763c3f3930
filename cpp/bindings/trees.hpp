// Trees and bins, as views of NumPy's arrays.
#pragma once

#include "bindings/common.hpp"
#include "boosting/trees.hpp"

namespace rockelm {

// Each block is rows by columns, with its columns contiguous.
using BinBlocks = std::vector<py::array_t<Byte, py::array::f_style>>;
BinColumns columns_of(const BinBlocks& blocks);

// splits: trees x depth x (column, low, span). values: trees x outputs x leaves. sets: a row of bytes each.
using TreeArrays = std::tuple<Contiguous<std::int32_t>, Contiguous<float>, Contiguous<Byte>>;
TreesView view_of(const TreeArrays& arrays);

}  // namespace rockelm
