#include "linalg/lanes.hpp"
#include "linalg/vector_kernels.hpp"

namespace rockelm::ROCKELM_ISA {
namespace {

// The accumulators of a tile fill most of the registers: 32 with AVX-512, else 16.
constexpr int kTileVectors = kLanes == 8 ? 4 : 2;
constexpr int kTileColumns = kLanes == 2 ? 4 : 6;

template <Pairing pairing, class Register>
inline Register add_pair(Register total, Register a, Register b) {
  if constexpr (pairing == Pairing::product) return total + a * b;
  if constexpr (pairing == Pairing::squared_difference) return total + (a - b) * (a - b);
  return total + abs(a - b);
}

template <Pairing pairing, int kVectors, int kColumns, class Scalar>
void pairwise_tile(const PairwiseOf<Scalar>& job, Size i, Size j) {
  using Register = LanesOf<Scalar>;
  constexpr int lanes = kLanesOf<Scalar>;
  Register total[kColumns][kVectors];
  Scalar* const out = job.out.data + i + j * job.out.stride;
  const Size out_stride = job.out.stride;
#pragma GCC unroll 24
  for (int t = 0; t < kColumns * kVectors; ++t) {
    const int c = t / kVectors, v = t % kVectors;
    total[c][v] = job.accumulate ? load(out + c * out_stride + v * lanes) : Register{};
  }
  const Scalar* a = job.a.data + i;
  const Scalar* b = job.b.data + j * job.b.stride;
  for (Size k = 0; k < job.depth; ++k, a += job.a.stride, b += job.b_step) {
#pragma GCC unroll 24
    for (int t = 0; t < kColumns * kVectors; ++t) {
      const int c = t / kVectors, v = t % kVectors;
      total[c][v] = add_pair<pairing>(total[c][v], load(a + v * lanes), b[c * job.b.stride] - Register{});
    }
  }
#pragma GCC unroll 24
  for (int t = 0; t < kColumns * kVectors; ++t) {
    const int c = t / kVectors, v = t % kVectors;
    store(out + c * out_stride + v * lanes, total[c][v]);
  }
}

// Columns from j on: full tiles first, then narrower ones.
template <Pairing pairing, int kVectors, int kColumns = kTileColumns, class Scalar>
void pairwise_panel(const PairwiseOf<Scalar>& job, Size i, Size j = 0) {
  for (; j + kColumns <= job.count; j += kColumns) pairwise_tile<pairing, kVectors, kColumns>(job, i, j);
  if constexpr (kColumns > 1) pairwise_panel<pairing, kVectors, (kColumns > 2 ? kColumns - 2 : 1)>(job, i, j);
}

template <Pairing pairing, int kVectors = kTileVectors, class Scalar>
void pairwise_panels(const PairwiseOf<Scalar>& job, Size i = 0) {
  constexpr int height = kVectors * kLanesOf<Scalar>;
  for (; i + height <= job.length; i += height) pairwise_panel<pairing, kVectors>(job, i);
  if constexpr (kVectors * kLanes > 8) pairwise_panels<pairing, kVectors / 2>(job, i);
}

template <class Scalar>
void pair_all(const PairwiseOf<Scalar>& job) {
  switch (job.pairing) {
    case Pairing::product:
      return pairwise_panels<Pairing::product>(job);
    case Pairing::squared_difference:
      return pairwise_panels<Pairing::squared_difference>(job);
    case Pairing::absolute_difference:
      return pairwise_panels<Pairing::absolute_difference>(job);
  }
}

template <int kA, int kB>
void inner_product_tile(const InnerProducts& job, Size i, Size j) {
  Lanes total[kA * kB] = {};
  const double* a = job.a.data + i * job.a.stride;
  const double* b = job.b.data + j * job.b.stride;
  for (Size k = 0; k < job.length; k += kLanes) {
#pragma GCC unroll 16
    for (int t = 0; t < kA * kB; ++t) {
      total[t] += load(a + t % kA * job.a.stride + k) * load(b + t / kA * job.b.stride + k);
    }
  }
#pragma GCC unroll 16
  for (int t = 0; t < kA * kB; ++t) job.out.data[i + t % kA + (j + t / kA) * job.out.stride] = sum(total[t]);
}

template <int kB, int kA = kTileVectors>
void inner_product_panel(const InnerProducts& job, Size j, Size i = 0) {
  for (; i + kA <= job.a_count; i += kA) inner_product_tile<kA, kB>(job, i, j);
  if constexpr (kA > 1) inner_product_panel<kB, kA / 2>(job, j, i);
}

inline Lanes sigmoid(Lanes x) { return 1 / (1 + exp(min(-x, broadcast(300)))); }

}  // namespace

void pairwise(const Pairwise& job) { pair_all(job); }
void pairwise_single(const PairwiseOf<float>& job) { pair_all(job); }

void inner_products(const InnerProducts& job) {
  Size j = 0;
  for (; j + 4 <= job.b_count; j += 4) inner_product_panel<4>(job, j);
  for (; j < job.b_count; ++j) inner_product_panel<1>(job, j);
}

void activate(Activation activation, double factor, const double* bias, double* values, Size length) {
  const auto apply = [&](auto function) {
#pragma GCC unroll 4
    for (Size i = 0; i < length; i += kLanes) {
      store(values + i, function(factor * load(values + i) + (bias ? load(bias + i) : Lanes{})));
    }
  };
  switch (activation) {
    case Activation::identity:
      return apply([](Lanes x) { return x; });
    case Activation::exponential:
      return apply([](Lanes x) { return exp(x); });
    case Activation::sigmoid:
      return apply([](Lanes x) { return sigmoid(x); });
    case Activation::tanh:
      return apply([](Lanes x) { return 2 * sigmoid(2 * x) - 1; });
    case Activation::relu:
      return apply([](Lanes x) { return max(x, Lanes{}); });
  }
}

void decay(float* values, Size length) {
#pragma GCC unroll 4
  for (Size i = 0; i < length; i += kLanesOf<float>) store(values + i, exp(-load(values + i)));
}

void widen(double factor, const float* in, double* out, Size length) {
  for (Size i = 0; i < length; ++i) out[i] = factor * in[i];
}

void narrow(const double* in, float* out, Size length) {
  for (Size i = 0; i < length; ++i) out[i] = float(in[i]);
}

double dot(const double* a, const double* b, Size length) {
  Lanes total[4] = {};
  Size i = 0;
  for (; i + 4 * kLanes <= length; i += 4 * kLanes) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) total[v] += load(a + i + v * kLanes) * load(b + i + v * kLanes);
  }
  for (; i < length; i += kLanes) total[0] += load(a + i) * load(b + i);
  return sum((total[0] + total[1]) + (total[2] + total[3]));
}

void axpy(double factor, const double* x, double* y, Size length) {
  for (Size i = 0; i < length; i += kLanes) store(y + i, load(y + i) + factor * load(x + i));
}

}  // namespace rockelm::ROCKELM_ISA
