cmake_minimum_required(VERSION 3.20)
project(rockelm LANGUAGES CXX)

option(ROCKELM_WERROR "Treat compiler warnings as errors" OFF)
option(ROCKELM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED PATH_SUFFIXES pybind11/share/cmake/pybind11)
find_package(Threads REQUIRED)

# A conda or system Eigen wins over the cmeel-eigen wheel. Asking for version 3.4 would reject Eigen 5.
find_package(Eigen3 CONFIG QUIET)
if(NOT Eigen3_FOUND)
  find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
endif()
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "rockelm needs Eigen 3.4 or later; found ${Eigen3_VERSION} in ${Eigen3_DIR}")
endif()

include_directories(cpp)
add_compile_definitions(EIGEN_DONT_PARALLELIZE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno)
if(ROCKELM_WERROR)
  add_compile_options(-Werror)
endif()
if(ROCKELM_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB_RECURSE vector_sources CONFIGURE_DEPENDS cpp/*_simd.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM sources ${vector_sources} ${binding_sources})

add_library(bindings OBJECT ${binding_sources})
target_link_libraries(bindings PRIVATE pybind11::module Eigen3::Eigen)
target_compile_options(bindings PRIVATE -O1)  # they are slow to compile, and hold no hot loop

pybind11_add_module(_core MODULE NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE bindings Eigen3::Eigen Threads::Threads)

# A folder compiles as one unit, because Eigen's and pybind11's templates take most of any file's time.
# So the names in a folder's anonymous namespaces must differ.
set_target_properties(_core bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources binding_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
endforeach()

# Ask the compiler what it targets, as dispatch.hpp does: CMAKE_SYSTEM_PROCESSOR can be the host's.
# A universal macOS build compiles each file for two processors, and only one of them takes AVX flags.
if(APPLE AND "x86_64" IN_LIST CMAKE_OSX_ARCHITECTURES)
  set(targets_x86_64 ON)
  set(x86_64_only "SHELL:-Xarch_x86_64 ")
else()
  include(CheckCXXSymbolExists)
  unset(targets_x86_64 CACHE)  # the flags may have changed the target since the last run
  check_cxx_symbol_exists(__x86_64__ "" targets_x86_64)
endif()

# The Eigen-free *_simd.cpp files are compiled once per instruction set: see cpp/linalg/dispatch.hpp.
function(add_instruction_set name)
  add_library(${name} OBJECT ${vector_sources})
  target_compile_definitions(${name} PRIVATE ROCKELM_ISA=${name})
  list(TRANSFORM ARGN PREPEND "${x86_64_only}" OUTPUT_VARIABLE flags)
  target_compile_options(${name} PRIVATE -ffp-contract=fast ${flags})
  target_link_libraries(_core PRIVATE ${name})
endfunction()

add_instruction_set(baseline)
if(targets_x86_64)
  add_instruction_set(avx2 -mavx2 -mfma)
  add_instruction_set(avx512 -mavx512f -mavx512dq -mfma)
endif()

install(TARGETS _core DESTINATION rockelm)
