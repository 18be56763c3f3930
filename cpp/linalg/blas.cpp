#include "linalg/blas.hpp"

#include <Eigen/Cholesky>

namespace rockelm::blas {
namespace {

// Fortran takes every argument through a mutable pointer.
template <class Value>
struct ByAddress {
  Value value;
  operator Value*() { return &value; }
};

ByAddress<char> flag(char value) { return {value}; }
ByAddress<int> size(Index value) { return {int(value)}; }
ByAddress<double> scalar(double value) { return {value}; }
double* data(const MatrixView& matrix) { return const_cast<double*>(matrix.data()); }
ByAddress<int> stride(const MatrixView& matrix) {
  return size(std::max(matrix.outerStride(), matrix.rows()));
}

}  // namespace

Routines routines;

void add_gram(double factor, const MatrixView& a, MatrixRef gram) {
  if (a.size() == 0) return;
  if (!routines.dsyrk) return void(gram.selfadjointView<Eigen::Lower>().rankUpdate(a, factor));
  routines.dsyrk(flag('L'), flag('N'), size(a.rows()), size(a.cols()), scalar(factor), data(a), stride(a),
                 scalar(1), gram.data(), stride(gram));
}

void solve_lower(const MatrixView& lower, MatrixRef b) {
  if (b.size() == 0) return;
  if (!routines.dtrsm) return lower.triangularView<Eigen::Lower>().solveInPlace(b);
  routines.dtrsm(flag('L'), flag('L'), flag('N'), flag('N'), size(b.rows()), size(b.cols()), scalar(1),
                 data(lower), stride(lower), b.data(), stride(b));
}

bool factorise(MatrixRef a) {
  if (!routines.dpotrf) return Eigen::LLT<MatrixRef>(a).info() == Eigen::Success;
  int info = 0;
  routines.dpotrf(flag('L'), size(a.rows()), a.data(), stride(a), &info);
  return info == 0;
}

}  // namespace rockelm::blas
