// Run-time choice of vector instructions.
//
// Each *_simd.cpp file is compiled once per instruction set, into the namespace ROCKELM_ISA. Such a
// file must use neither Eigen nor inline library functions: the linker keeps one copy of those, and
// it might keep the AVX-512 one.
#pragma once

#include <cstddef>

namespace rockelm {

using Size = std::ptrdiff_t;

enum class InstructionSet { baseline, avx2, avx512 };

InstructionSet widest_instruction_set();

extern InstructionSet instruction_set;  // the widest, unless a test lowers it

#ifdef __x86_64__
#define ROCKELM_WIDE_CASES(call)                                      \
  if (instruction_set == InstructionSet::avx512) return avx512::call; \
  if (instruction_set == InstructionSet::avx2) return avx2::call;
#else
#define ROCKELM_WIDE_CASES(call)
#endif

// Declares a function in each instruction set's namespace, and a dispatcher of the same name.
// clang-format off
#define ROCKELM_VECTOR_KERNEL(Result, name, parameters) \
  namespace baseline { Result name parameters; }        \
  namespace avx2 { Result name parameters; }            \
  namespace avx512 { Result name parameters; }          \
  template <class... Arguments>                         \
  Result name(const Arguments&... arguments) {          \
    ROCKELM_WIDE_CASES(name(arguments...))              \
    return baseline::name(arguments...);                \
  }
// clang-format on

}  // namespace rockelm
