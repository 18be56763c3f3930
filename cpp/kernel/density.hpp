#pragma once

#include "kernel/kernel.hpp"

namespace rockelm {

// The local centre-based density of each point. With D the squared distance in the kernel's space, N_i
// the nearest `neighbours` points and E_i the squared distance from point i to their centre:
//   q_i = 1 + E_i / mean_{N_i} D,     density_i = sum_{N_i} exp(-q_i D / mean_{all pairs} D)
Vector local_density(Kernel kernel, const MatrixView& points, Index neighbours, const Runtime& runtime);

}  // namespace rockelm
