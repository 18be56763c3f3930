#include "linalg/packed_gram.hpp"

#include "linalg/lanes.hpp"

namespace rockelm::ROCKELM_ISA {
namespace {

// A tile's accumulators fill 24 of AVX-512's 32 registers, 12 of AVX2's 16, and 8 where products need their
// own.
constexpr int kTileVectors = kLanes == 2 ? 2 : 3;
constexpr int kTileColumns = kLanes == 8 ? 8 : 4;

// Where entry i of a block's first column lies.
template <class Scalar>
constexpr Size place(Size i) {
  return i / kLanesOf<Scalar> * kLanesOf<Scalar> * kGramPitch + i % kLanesOf<Scalar>;
}

template <class Scalar>
void pack(const GramPacking<Scalar> job) {
  constexpr int lanes = kLanesOf<Scalar>;
  for (Size i = 0; i < job.length; i += lanes) {
    const auto centre = load(job.centre + i);
    Scalar* const out = job.packed + place<Scalar>(i) + job.first * lanes;
    for (Size k = 0; k < job.count; ++k) {
      store(out + k * lanes, job.roots[k] * (load(job.columns.data + i + k * job.columns.stride) - centre));
    }
  }
}

inline void add_to(double* out, double factor, Lanes x) { store(out, load(out) + factor * x); }

inline void add_to(double* out, double factor, Singles x) {
  using Wide = double __attribute__((vector_size(16 * kLanes)));
  const Wide wide = __builtin_convertvector(x, Wide);
  Lanes halves[2];
  __builtin_memcpy(halves, &wide, sizeof wide);
  add_to(out, factor, halves[0]);
  add_to(out + kLanes, factor, halves[1]);
}

template <int kVectors, class Scalar>
void add_tile(const GramBand<Scalar>& job, Size i, Size j) {
  using Register = LanesOf<Scalar>;
  constexpr int lanes = kLanesOf<Scalar>;
  Register total[kTileColumns * kVectors] = {};
  const Scalar* a = job.packed + place<Scalar>(i);
  const Scalar* b = job.packed + place<Scalar>(j);
  for (Size k = 0; k < job.depth; ++k, a += lanes, b += lanes) {
#pragma GCC unroll 24
    for (int t = 0; t < kTileColumns * kVectors; ++t) {
      total[t] += load(a + place<Scalar>(t % kVectors * lanes)) * b[place<Scalar>(t / kVectors)];
    }
  }
  const Size stride = job.gram.stride;
  const double factor = job.factor;
  double* const out = job.gram.data + i + j * stride;
#pragma GCC unroll 24
  for (int t = 0; t < kTileColumns * kVectors; ++t)
    add_to(out + t % kVectors * lanes + t / kVectors * stride, factor, total[t]);
}

// Rows from i on: full tiles first, then lower ones.
template <int kVectors, class Scalar>
void add_tiles(const GramBand<Scalar>& job, Size i, Size j) {
  constexpr int height = kVectors * kLanesOf<Scalar>;
  for (; i + height <= job.end; i += height) add_tile<kVectors>(job, i, j);
  if constexpr (kVectors > 1) add_tiles<kVectors - 1>(job, i, j);
}

template <class Scalar>
void add_band(const GramBand<Scalar>& job) {
  for (Size j = 0; j < job.end; j += kTileColumns) {
    add_tiles<kTileVectors>(job, j < job.top ? job.top : j - j % kLanesOf<Scalar>, j);
  }
}

}  // namespace

void pack_doubles(const GramPacking<double>& job) { pack(job); }
void pack_singles(const GramPacking<float>& job) { pack(job); }
void add_band_of_doubles(const GramBand<double>& job) { add_band(job); }
void add_band_of_singles(const GramBand<float>& job) { add_band(job); }

}  // namespace rockelm::ROCKELM_ISA
