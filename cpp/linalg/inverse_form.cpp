#include "linalg/inverse_form.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

namespace {

template <class Panel>
void substitute(const std::vector<Panel>& panels, Panel& columns) {
  Panel part(panels.front().rows(), columns.cols());
  Index first = 0;
  for (const Panel& panel : panels) {
    if constexpr (std::is_same_v<Panel, SingleMatrix>) {
      single_pairs(Pairing::product, panel, columns.topRows(panel.cols()), part);
    } else {
      tile_pairs(Pairing::product, panel, columns.topRows(panel.cols()), part);
    }
    columns.middleRows(first, panel.cols() - first) = part.topRows(panel.cols() - first);
    first = panel.cols();
  }
}

}  // namespace

InverseForm::InverseForm(const MatrixView& lower, bool single)
    : size_(lower.rows()), unit_(single ? lower(size_ - 1, size_ - 1) : 1) {
  for (Index first = 0; first < size_; first += kPanel) {
    const Index height = std::min(kPanel, size_ - first);
    Matrix inverse = Matrix::Identity(kPanel, height), panel(kPanel, first + height);
    lower.block(first, first, height, height)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.topRows(height));
    tile_pairs(Pairing::product, Matrix(-inverse), lower.block(first, 0, height, first),
               panel.leftCols(first));
    panel.rightCols(height) = unit_ * inverse;
    if (single) {
      narrow_columns(panel, single_panels_.emplace_back(kPanel, panel.cols()));
    } else {
      panels_.push_back(std::move(panel));
    }
  }
}

Matrix InverseForm::whiten(const MatrixView& columns) const {
  if (single_panels_.empty()) {
    Matrix solved = columns;
    substitute(panels_, solved);
    return solved;
  }
  SingleMatrix solved(columns.rows(), columns.cols());
  narrow_columns(columns, solved);
  substitute(single_panels_, solved);
  Matrix result(columns.rows(), columns.cols());
  widen_columns(solved, result, 1 / unit_);
  return result;
}

}  // namespace rockelm
