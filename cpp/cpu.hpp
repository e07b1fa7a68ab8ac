// Which of the kernels' instruction sets this x86-64 CPU and its operating system can run.
//
// It asks the CPU itself. __builtin_cpu_supports needs the compiler's runtime library, which Clang
// does not link on Windows, and <cpuid.h> clashes there with the system's <intrin.h>.
#pragma once

namespace emofast {

struct CpuSupport {
  bool avx2;    // with FMA, BMI and BMI2
  bool avx512;  // F, DQ, BW and VL, besides those
};

inline CpuSupport detect_cpu() {
  struct Registers {
    unsigned eax, ebx, ecx, edx;
  };
  const auto cpuid = [](unsigned leaf) {
    Registers r;
    __asm__("cpuid" : "=a"(r.eax), "=b"(r.ebx), "=c"(r.ecx), "=d"(r.edx) : "a"(leaf), "c"(0));
    return r;
  };
  const auto has = [](unsigned bits, auto... wanted) { return ((bits >> wanted & 1) && ...); };

  // The numbers of the bits, from Intel's manual.
  enum { kFma = 12, kOsXsave = 27, kAvx = 28 };                                    // leaf 1, ECX
  enum { kBmi = 3, kAvx2 = 5, kBmi2 = 8, kF = 16, kDq = 17, kBw = 30, kVl = 31 };  // leaf 7, EBX
  enum { kXmm = 1, kYmm = 2, kMasks = 5, kZmmUpper = 6, kZmmExtra = 7 };           // XCR0

  if (cpuid(0).eax < 7 || !has(cpuid(1).ecx, kFma, kOsXsave, kAvx)) return {false, false};
  unsigned saved;  // the registers that the system keeps when it switches threads
  __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  const unsigned features = cpuid(7).ebx;
  const bool avx2 = has(saved, kXmm, kYmm) && has(features, kBmi, kAvx2, kBmi2);
  return {avx2,
          avx2 && has(saved, kMasks, kZmmUpper, kZmmExtra) && has(features, kF, kDq, kBw, kVl)};
}

}  // namespace emofast
