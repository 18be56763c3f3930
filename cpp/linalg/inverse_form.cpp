#include "linalg/inverse_form.hpp"

#include "linalg/tiles.hpp"

namespace rockelm {

InverseForm::InverseForm(const MatrixView& lower) : size_(lower.rows()) {
  for (Index first = 0; first < size_; first += kPanel) {
    const Index height = std::min(kPanel, size_ - first);
    Matrix inverse = Matrix::Identity(kPanel, height);
    lower.block(first, first, height, height)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.topRows(height));
    Matrix& panel = panels_.emplace_back(kPanel, first + height);
    tile_pairs(Pairing::product, -inverse, lower.block(first, 0, height, first), panel.leftCols(first));
    panel.rightCols(height) = inverse;
  }
}

Matrix InverseForm::whiten(const MatrixView& columns) const {
  Matrix solved = columns, part(kPanel, columns.cols());
  Index first = 0;
  for (const Matrix& panel : panels_) {
    tile_pairs(Pairing::product, panel, solved.topRows(panel.cols()), part);
    solved.middleRows(first, panel.cols() - first) = part.topRows(panel.cols() - first);
    first = panel.cols();
  }
  return solved;
}

Vector InverseForm::operator()(const MatrixView& columns) const {
  return whiten(columns).topRows(size_).colwise().squaredNorm();
}

}  // namespace rockelm
