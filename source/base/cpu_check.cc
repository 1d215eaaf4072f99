// Runs when a program is loaded, before any code that could die of an illegal instruction. The file
// is compiled with the kernels' -march, so that the macros below say what the kernels need.

#include <cstdio>
#include <cstdlib>

#ifdef __x86_64__
namespace {

[[gnu::target("arch=x86-64"), maybe_unused]] void require(bool is_present, const char* extension) {
  if (is_present) return;
  std::fprintf(stderr,
               "sumac: This build needs a processor with %s, which this one lacks. Build sumac on "
               "this machine, or set SUMAC_ARCH to suit it.\n",
               extension);
  std::_Exit(EXIT_FAILURE);
}

[[gnu::target("arch=x86-64"), gnu::constructor]] void check_processor() {
  __builtin_cpu_init();
#ifdef __AVX__
  require(__builtin_cpu_supports("avx"), "AVX");
#endif
#ifdef __AVX2__
  require(__builtin_cpu_supports("avx2"), "AVX2");
#endif
#ifdef __FMA__
  require(__builtin_cpu_supports("fma"), "FMA");
#endif
#ifdef __BMI2__
  require(__builtin_cpu_supports("bmi2"), "BMI2");
#endif
#ifdef __AVX512F__
  require(__builtin_cpu_supports("avx512f"), "AVX-512");
#endif
#ifdef __AVX512VL__
  require(__builtin_cpu_supports("avx512vl"), "AVX-512VL");
#endif
}

}  // namespace
#endif
