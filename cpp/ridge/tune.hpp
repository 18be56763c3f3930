#pragma once

#include "rows/hidden_rows.hpp"

namespace rockelm {

struct TunedRidge {
  double ridge;
  Matrix planes;
  Matrix held_out;  // each row's scores from a fit that lacks its group, or the mean target if none is left
  double error;     // the weighted mean of |y - held_out|^2
};

// Walks from `ridge` by factors of `step`, in whichever direction lowers the held-out error. A step of
// 1 stays. `groups` has a label for each row, from 0. Unless `scores_rows`, `held_out` stays empty and
// `error` may be an estimate, which saves most of the time.
//
// If the walk meets a ridge so low that the rounding of single precision would shape its fit, `rows` turns
// to double precision for good and the walk starts again. That can go unnoticed from a high ridge on nodes
// far wider than the data, which should be in double precision from the start.
TunedRidge tune_ridge(HiddenRows& rows, const MatrixView& targets, const VectorView& weights,
                      const IndicesView& groups, const MatrixView& penalty, double ridge, double step,
                      bool scores_rows, const Runtime& runtime);

}  // namespace rockelm
