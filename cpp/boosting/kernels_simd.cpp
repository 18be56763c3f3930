#include "boosting/kernels.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "linalg/lanes.hpp"

namespace rockelm::ROCKELM_ISA {
namespace {

using Byte = unsigned char;

constexpr Size kSingles = 2 * kLanes;

template <Interval interval>
inline Singles inside(const float* sums, Size bin) {
  const Singles through = load(sums + bin + 1);
  return interval == Interval::up_to ? through : through - sums[1];
}

template <Interval interval>
void free_gains_of(const LeafSums& job, float l2, float* gains) {
  for (Size bin = 0; bin < job.bins; bin += kSingles) {
    Singles gain = {};
    const float* sums = job.sums;
    for (Size leaf = 0; leaf < job.leaves; ++leaf, sums += job.stride) {
      Singles gradient_in = {}, gradient_out = {};
      for (Size w = 1; w < job.width; ++w, sums += job.stride) {
        const Singles in = inside<interval>(sums, bin), out = sums[job.bins] - in;
        gradient_in += in * in;
        gradient_out += out * out;
      }
      // Subtraction can leave an empty side's Hessian just below zero.
      const Singles in = inside<interval>(sums, bin), out = sums[job.bins] - in;
      const Singles h_in = (in > 0 ? in : 0) + l2, h_out = (out > 0 ? out : 0) + l2;
      gain += (gradient_in * h_out + gradient_out * h_in) / (h_in * h_out);
    }
    __builtin_memcpy(gains + bin, &gain, sizeof gain);
  }
}

template <Interval interval>
void monotone_gains_of(const LeafSums& job, float l2, float sign, float* gains) {
  for (Size bin = 0; bin < job.bins; bin += kSingles) {
    Singles gain = {};
    for (Size leaf = 0; leaf < job.leaves; ++leaf) {
      const float *g = job.sums + 2 * leaf * job.stride, *h = g + job.stride;
      const Singles g_in = inside<interval>(g, bin), g_out = g[job.bins] - g_in;
      const Singles in = inside<interval>(h, bin), out = h[job.bins] - in;
      const Singles h_in = (in > 0 ? in : 0) + l2, h_out = (out > 0 ? out : 0) + l2;
      const Singles rise = g_in * h_out - g_out * h_in;  // has the sign of the outer value less the inner
      const Singles pooled = g[job.bins] * g[job.bins] / (h_in + h_out);
      gain += sign * rise < 0 ? pooled : g_in * g_in / h_in + g_out * g_out / h_out;
    }
    __builtin_memcpy(gains + bin, &gain, sizeof gain);
  }
}

template <Interval interval>
void gains_of(const LeafSums& job, float l2, float sign, float* gains) {
  sign == 0 ? free_gains_of<interval>(job, l2, gains) : monotone_gains_of<interval>(job, l2, sign, gains);
}

// The loops over a tile are plain, and left to the compiler to vectorise.

inline int bits_of(float x) { return __builtin_bit_cast(int, x); }
inline float float_of(int bits) { return __builtin_bit_cast(float, bits); }

// e^x to five digits, with x held to [-30, 30] so that products of probabilities are never subnormal.
inline float bounded_exp(float x) {
  // On the bits, because a choice between floats could trap and so would not be vectorised.
  const int size = bits_of(x) & 0x7fffffff, limit = bits_of(30);
  x = float_of(bits_of(x) - (size > limit ? size - limit : 0));
  constexpr float round_to_integer = 0x1.8p23f;
  const float shifted = x * 1.44269504f + round_to_integer,
              r = x - (shifted - round_to_integer) * 0.69314718f;
  const float series = 1 + r * (1 + r * (1 / 2.f + r * (1 / 6.f + r * (1 / 24.f + r * (1 / 120.f)))));
  return float_of(bits_of(series) + (bits_of(shifted) - bits_of(round_to_integer)) * (1 << 23));
}

// By a mask, since the compiler turns a choice into a branch.
inline void training_weights(const LossTile& tile, float* __restrict weights) {
  const auto* validates = reinterpret_cast<const unsigned char*>(tile.validates);
  for (Size i = 0; i < tile.count; ++i) weights[i] = float_of(bits_of(tile.weights[i]) & -int(!validates[i]));
}

// That a label was not drawn at random, where the scores give it the probability `own`.
inline float chance_of_right(float own, float classes, float floor) {
  const float right = (1 - classes * floor) * own + 1e-30f;
  return right / (right + floor);
}

}  // namespace

void split_gains(const LeafSums& job, Interval interval, float l2, float sign, float* gains) {
  switch (interval) {
    case Interval::up_to:
      return gains_of<Interval::up_to>(job, l2, sign, gains);
    case Interval::up_to_but_missing:
      return gains_of<Interval::up_to_but_missing>(job, l2, sign, gains);
  }
}

void squared_error_terms(const LossTile& tile) {
  const float *y = tile.targets, *f = tile.scores;
  float weights[kTileRows], *g = tile.gradients, *h = tile.hessians;
  training_weights(tile, weights);
  for (Size i = 0, count = tile.count; i < count; ++i) g[i] = weights[i] * (f[i] - y[i]), h[i] = weights[i];
}

void tweedie_terms(const LossTile& tile, float power) {
  // Near a power of 1 or 2 one term of the Hessian vanishes. A floor holds a Newton step to its inverse.
  constexpr float least = 0.1f;
  const float of_rising = 2 - power > least ? 2 - power : least,
              of_falling = power - 1 > least ? power - 1 : least;
  const float *y = tile.targets, *f = tile.scores;
  float weights[kTileRows], *g = tile.gradients, *h = tile.hessians;
  training_weights(tile, weights);
  for (Size i = 0, count = tile.count; i < count; ++i) {
    const float rising = bounded_exp((2 - power) * f[i]), falling = y[i] * bounded_exp((1 - power) * f[i]);
    g[i] = weights[i] * (rising - falling);
    h[i] = weights[i] * (of_rising * rising + of_falling * falling);
  }
}

void binomial_terms(const LossTile& tile, float floor) {
  const float *y = tile.targets, *f = tile.scores;
  float weights[kTileRows], *g = tile.gradients, *h = tile.hessians;
  training_weights(tile, weights);
  for (Size i = 0, count = tile.count; i < count; ++i) {
    const float p = 1 / (1 + bounded_exp(-f[i]));
    const float weight = weights[i] * chance_of_right(1 - p + y[i] * (2 * p - 1), 2, floor);
    g[i] = weight * (p - y[i]);
    h[i] = weight * p * (1 - p);
  }
}

void multinomial_terms(const LossTile& tile, float floor) {
  const Size count = tile.count;
  float weights[kTileRows], largest[kTileRows], factor[kTileRows];
  training_weights(tile, weights);
  for (Size i = 0; i < count; ++i) largest[i] = tile.scores[i], factor[i] = 0;
  for (Size k = 1; k < tile.outputs; ++k) {
    const float* f = tile.scores + k * tile.score_stride;
    for (Size i = 0; i < count; ++i) largest[i] = f[i] > largest[i] ? f[i] : largest[i];
  }
  for (Size k = 0; k < tile.outputs; ++k) {
    const float* f = tile.scores + k * tile.score_stride;
    float* powers = tile.gradients + k * tile.stride;
    for (Size i = 0; i < count; ++i) factor[i] += powers[i] = bounded_exp(f[i] - largest[i]);
  }
  for (Size i = 0; i < count; ++i) factor[i] = 1 / factor[i];
  for (Size i = 0; i < count && floor > 0; ++i) {
    const float own = tile.gradients[Size(tile.targets[i]) * tile.stride + i] * factor[i];
    weights[i] *= chance_of_right(own, float(tile.outputs), floor);
  }
  float gradient[kTileRows] = {}, hessian[kTileRows] = {};  // local, so that they overlap nothing
  for (Size k = 0; k < tile.outputs; ++k) {
    float *g = tile.gradients + k * tile.stride, *h = tile.hessians + k * tile.stride;
    const float* labels = tile.targets;
    for (Size i = 0; i < count; ++i) {
      const float p = g[i] * factor[i];
      gradient[i] += __builtin_fabsf(g[i] = weights[i] * (p - float(int(labels[i]) == int(k))));
      hessian[i] += h[i] = weights[i] * p * (1 - p);
    }
  }
  for (Size i = 0; i < count; ++i) tile.total_gradient[i] = gradient[i], tile.total_hessian[i] = hessian[i];
}

void mark_interval(const Byte* __restrict bins, Size count, Byte low, Byte span, Byte bit,
                   Byte* __restrict leaves) {
  for (Size i = 0; i < count; ++i) leaves[i] |= bit & -Byte(Byte(bins[i] - low) <= span);
}

void mark_set(const Byte* bins, Size count, const Byte* set, Byte bit, Byte* leaves) {
  Size i = 0;
#ifdef __AVX2__
  // A shuffle looks up sixteen bytes: one for each half of the set, and one for the bit within a byte.
  const auto half = [&](int first) {
    return _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(set + first)));
  };
  const __m256i lower = half(0), upper = half(16), powers = _mm256_set1_epi64x(0x8040201008040201);
  for (; i + 32 <= count; i += 32) {
    const __m256i bin = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bins + i));
    const __m256i place = _mm256_srli_epi16(bin, 3) & _mm256_set1_epi8(15);
    const __m256i byte =
        _mm256_blendv_epi8(_mm256_shuffle_epi8(lower, place), _mm256_shuffle_epi8(upper, place), bin);
    const __m256i power = _mm256_shuffle_epi8(powers, bin & _mm256_set1_epi8(7));
    const __m256i marks = _mm256_cmpeq_epi8(byte & power, power) & _mm256_set1_epi8(char(bit));
    auto* const out = reinterpret_cast<__m256i*>(leaves + i);
    _mm256_storeu_si256(out, _mm256_loadu_si256(out) | marks);
  }
#endif
  for (; i < count; ++i) leaves[i] |= bit & -Byte(set[bins[i] / 8] >> bins[i] % 8 & 1);
}

void add_leaf_values(const float* values, [[maybe_unused]] Size leaves, const Byte* leaf_of, Size count,
                     float* sums) {
  Size i = 0;
#ifdef __AVX512F__
  if (16 <= leaves && leaves <= 64) {  // four registers hold the tree, and two shuffles look up sixteen rows
    const auto part = [&](Size first) { return _mm512_loadu_ps(values + first % leaves); };
    const __m512 a = part(0), b = part(16), c = part(32), d = part(48);
    for (; i + 16 <= count; i += 16) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(leaf_of + i));
      const __m512i leaf = _mm512_maskz_cvtepu8_epi32(0xffff, bytes);
      const __mmask16 upper = _mm512_test_epi32_mask(leaf, _mm512_set1_epi32(32));
      const __m512 value =
          _mm512_mask_blend_ps(upper, _mm512_permutex2var_ps(a, leaf, b), _mm512_permutex2var_ps(c, leaf, d));
      _mm512_storeu_ps(sums + i, _mm512_loadu_ps(sums + i) + value);
    }
  }
#endif
  for (; i < count; ++i) sums[i] += values[leaf_of[i]];
}

}  // namespace rockelm::ROCKELM_ISA
