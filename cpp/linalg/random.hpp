// Seeded randomness that is the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>

namespace rockelm {

// The SplitMix64 output function.
inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

struct Random {
  std::uint64_t state = 0;

  std::uint64_t next() { return scramble(state += 0x9e3779b97f4a7c15); }
};

// In [0, 1).
inline float uniform(Random& random) { return float(random.next() >> 40) * 0x1p-24f; }

}  // namespace rockelm
