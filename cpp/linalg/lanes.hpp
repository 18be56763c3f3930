// One vector register of doubles or floats, for *_simd.cpp files only.
#pragma once

#include "linalg/dispatch.hpp"

namespace rockelm::ROCKELM_ISA {

#if defined(__AVX512F__)
constexpr int kLanes = 8;
#elif defined(__AVX2__)
constexpr int kLanes = 4;
#else
constexpr int kLanes = 2;
#endif

using Lanes = double __attribute__((vector_size(8 * kLanes)));
using Bits = long long __attribute__((vector_size(8 * kLanes)));

inline Lanes broadcast(double value) { return value - Lanes{}; }

inline Lanes load(const double* address) {
  Lanes value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

inline void store(double* address, Lanes value) { __builtin_memcpy(address, &value, sizeof value); }

inline Lanes abs(Lanes x) { return Lanes(Bits(x) & 0x7fffffffffffffff); }
inline Lanes max(Lanes a, Lanes b) { return a > b ? a : b; }
inline Lanes min(Lanes a, Lanes b) { return a < b ? a : b; }

inline double sum(Lanes x) {
  using Pair = double __attribute__((vector_size(16)));
  Pair total = {x[0], x[1]};
  for (int i = 2; i < kLanes; i += 2) total += Pair{x[i], x[i + 1]};
  return total[0] + total[1];
}

// e^x = 2^n e^r with |r| <= ln(2)/2, to about one ulp for x <= 700. It is 0 below -300, so that
// products of two results are never subnormal.
inline Lanes exp(Lanes x) {
  constexpr double round_to_integer = 0x1.8p52;
  const Lanes shifted = x * 0x1.71547652b82fep0 + round_to_integer;
  const Lanes n = shifted - round_to_integer;
  const Lanes r = x - n * 0x1.62e42fee00000p-1 - n * 0x1.a39ef35793c76p-33;
  constexpr double taylor[] = {1 / 39916800., 1 / 3628800., 1 / 362880., 1 / 40320., 1 / 5040., 1 / 720.,
                               1 / 120.,      1 / 24.,      1 / 6.,      1 / 2.,     1.,        1.};
  Lanes series = broadcast(1 / 479001600.);
#pragma GCC unroll 12
  for (double coefficient : taylor) series = series * r + coefficient;
  using Words = unsigned long long __attribute__((vector_size(8 * kLanes)));
  return x < -300 ? Lanes{} : Lanes(Words(series) + (Words(shifted) << 52));
}

using Singles = float __attribute__((vector_size(8 * kLanes)));
using SingleBits = unsigned __attribute__((vector_size(8 * kLanes)));

inline Singles load(const float* address) {
  Singles value;
  __builtin_memcpy(&value, address, sizeof value);
  return value;
}

inline void store(float* address, Singles value) { __builtin_memcpy(address, &value, sizeof value); }

inline Singles abs(Singles x) { return Singles(SingleBits(x) & 0x7fffffff); }

// As above, for x <= 80. It is 0 below -30.
inline Singles exp(Singles x) {
  constexpr float round_to_integer = 0x1.8p23f;
  const Singles shifted = x * 0x1.715476p0f + round_to_integer;
  const Singles n = shifted - round_to_integer;
  const Singles r = x - n * 0x1.63p-1f + n * 0x1.bd0106p-13f;
  constexpr float taylor[] = {1 / 720.f, 1 / 120.f, 1 / 24.f, 1 / 6.f, 1 / 2.f, 1.f, 1.f};
  Singles series = 1 / 5040.f - Singles{};
#pragma GCC unroll 7
  for (float coefficient : taylor) series = series * r + coefficient;
  return x < -30 ? Singles{} : Singles(SingleBits(series) + (SingleBits(shifted) << 23));
}

// For kernels that serve both precisions.
template <class Scalar>
using LanesOf = decltype(load(static_cast<const Scalar*>(nullptr)));

template <class Scalar>
constexpr int kLanesOf = 8 * kLanes / sizeof(Scalar);

}  // namespace rockelm::ROCKELM_ISA
