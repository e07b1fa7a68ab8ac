cmake_minimum_required(VERSION 3.20...4.0)
project(emofast LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Link-time optimisation could move code between the builds for different instruction sets.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 CONFIG REQUIRED)
pybind11_add_module(_core cpp/module.cpp cpp/strings.cpp)
install(TARGETS _core DESTINATION emofast/_kernels)

# Every kernel is compiled once per instruction set; module.cpp picks one set at import.
function(add_kernels isa)
  add_library(${isa} OBJECT
    cpp/counts.cpp cpp/decision.cpp cpp/evidence.cpp cpp/grammar.cpp cpp/lanczos.cpp
    cpp/lda.cpp cpp/log_entropy.cpp cpp/ngrams.cpp cpp/nmf.cpp cpp/plsa.cpp cpp/sentences.cpp
    cpp/sparse.cpp cpp/table.cpp cpp/words.cpp)
  target_compile_definitions(${isa} PRIVATE EMOFAST_ISA=${isa})
  target_compile_options(${isa} PRIVATE
    -Wall -Wextra -Wno-psabi -ffp-contract=fast -fno-math-errno -fno-strict-aliasing ${ARGN})
  target_link_libraries(_core PRIVATE ${isa})
endfunction()

add_kernels(baseline)

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef EMOFAST_X86)
if(EMOFAST_X86)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mprfchw)
  add_kernels(avx2 ${avx2_flags})
  add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
endif()
