// The real bfloat16 instructions, and whether this processor and its system offer them.
#include "cpu/bfloat16/choice.h"

#if defined(__x86_64__) && defined(__linux__)
#include <cpuid.h>
#include <hwy/base.h>
#include <immintrin.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

HWY_PUSH_ATTRIBUTES("avx512f,avx512bw,avx512bf16")
#include "cpu/bfloat16/native.h"

namespace poynting::autodiff::cpu::bfloat16 {
namespace {

struct X86 {
  using Vector = __m512;

  static Vector zero() { return _mm512_setzero_ps(); }
  static Vector load(const void* from) { return _mm512_loadu_ps(from); }
  static void store(void* to, Vector x) { _mm512_storeu_ps(to, x); }
  static Vector broadcast(const Pair* from) { return _mm512_set1_ps(*from); }

  static Vector vcvtne2ps2bf16(Vector high, Vector low) {
    return reinterpret_cast<Vector>(_mm512_cvtne2ps_pbh(high, low));
  }
  static Vector vpermw(Vector order, Vector x) {
    return _mm512_castsi512_ps(
        _mm512_permutexvar_epi16(_mm512_castps_si512(order), _mm512_castps_si512(x)));
  }
  static Vector vdpbf16ps(Vector sums, Vector a, Vector b) {
    return _mm512_dpbf16_ps(sums, reinterpret_cast<__m512bh>(a), reinterpret_cast<__m512bh>(b));
  }

  // GCC 12's intrinsics for AMX take no template arguments, and do not say what memory they read,
  // so that it might drop or put off the stores before them.
  static void ldtilecfg(const void* shapes) {
    asm volatile("ldtilecfg (%0)" ::"r"(shapes) : "memory");
  }
  static void tilerelease() { asm volatile("tilerelease" ::); }
  template <int tile>
  static void tilezero() {
    asm volatile("tilezero %%tmm%c0" ::"i"(tile));
  }
  template <int tile>
  static void tileloadd(const void* from, std::int64_t stride) {
    asm volatile("tileloadd (%0,%1,1), %%tmm%c2" ::"r"(from), "r"(stride), "i"(tile) : "memory");
  }
  template <int tile>
  static void tilestored(void* to, std::int64_t stride) {
    asm volatile("tilestored %%tmm%c2, (%0,%1,1)" ::"r"(to), "r"(stride), "i"(tile) : "memory");
  }
  template <int sums, int left, int right>
  static void tdpbf16ps() {
    asm volatile("tdpbf16ps %%tmm%c2, %%tmm%c1, %%tmm%c0" ::"i"(sums), "i"(left), "i"(right));
  }
};

}  // namespace
}  // namespace poynting::autodiff::cpu::bfloat16
HWY_POP_ATTRIBUTES

namespace poynting::autodiff::cpu::bfloat16 {
namespace {

/// Linux ends a process that uses the tiles without having asked. The answer holds for all its
/// threads. Gives the reason for a refusal.
std::string ask_for_tiles() {
  constexpr long request_permission = 0x1023, tile_data = 18;  // From Linux 5.16 on.
  if (syscall(SYS_arch_prctl, request_permission, tile_data) == 0) return {};
  return "the operating system refuses it (" + std::generic_category().message(errno) + ")";
}

}  // namespace

std::vector<Candidate> native_candidates() {
  const auto has = [](unsigned word, int bit) { return (word >> bit & 1) != 0; };
  // This also says that the system saves the registers of AVX-512.
  if (std::string_view(supported_instruction_sets().front().name) != "avx512") return {};
  unsigned last_subleaf = 0, eax = 0, ebx = 0, ecx = 0, edx = 0, unused = 0;
  __get_cpuid_count(7, 0, &last_subleaf, &ebx, &ecx, &edx);
  if (last_subleaf >= 1) __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &unused);
  constexpr int avx512_bf16 = 5, amx_bf16 = 22, amx_tile = 24;
  if (!has(eax, avx512_bf16)) return {};
  std::vector<Candidate> candidates;
  if (has(edx, amx_bf16) && has(edx, amx_tile))
    candidates.push_back({&TileKernels<X86>::kernels, ask_for_tiles()});
  candidates.push_back({&VectorKernels<X86>::kernels});
  return candidates;
}

}  // namespace poynting::autodiff::cpu::bfloat16

#else

std::vector<poynting::autodiff::cpu::bfloat16::Candidate>
poynting::autodiff::cpu::bfloat16::native_candidates() {
  return {};
}

#endif
