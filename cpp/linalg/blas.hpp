// Level-3 work on whole matrices: a Fortran BLAS when one has been installed, else Eigen.
// Symmetric matrices are read and written through their lower triangle.
#pragma once

#include "linalg/dispatch.hpp"
#include "linalg/types.hpp"

namespace rockelm::blas {

struct Routines {
  void (*dsyrk)(char*, char*, int*, int*, double*, double*, int*, double*, double*, int*) = nullptr;
  void (*dtrsm)(char*, char*, char*, char*, int*, int*, double*, double*, int*, double*, int*) = nullptr;
  void (*dpotrf)(char*, int*, double*, int*, int*) = nullptr;
};

extern Routines routines;  // a null entry falls back to Eigen

// With wide vectors, our own tiles form Gram matrices and Cholesky factors instead. A BLAS's workers spin
// after each call, which takes the cores from the mapping that comes next.
inline bool preferred() { return instruction_set == InstructionSet::baseline; }

// gram += factor * a a'
void add_gram(double factor, const MatrixView& a, MatrixRef gram);

// b = lower^-1 b
void solve_lower(const MatrixView& lower, MatrixRef b);

// Overwrites a with its lower Cholesky factor. False if a is not positive definite.
bool factorise(MatrixRef a);

}  // namespace rockelm::blas
