/* A mask of 256 lanes, one for each string of a block, and the builtins that Cython lacks. */
#ifndef GRAMGA_LANES_H
#define GRAMGA_LANES_H
#include <stdint.h>

typedef uint64_t lanes __attribute__((vector_size(32), aligned(8), may_alias));

#define NO_LANES ((lanes){0, 0, 0, 0})
#define four_times(word) ((lanes){word, word, word, word})
#define lowest_bit(word) __builtin_ctzll(word)
#define highest_bit(word) (63 - __builtin_clzll(word))
#define count_bits(word) __builtin_popcountll(word)

#ifdef __AVX2__
#include <immintrin.h>
static inline int any_lane(lanes v) { return !_mm256_testz_si256((__m256i)v, (__m256i)v); }
#else
static inline int any_lane(lanes v) { return (v[0] | v[1] | v[2] | v[3]) != 0; }
#endif

static inline int count_lanes(lanes v) {
  return count_bits(v[0]) + count_bits(v[1]) + count_bits(v[2]) + count_bits(v[3]);
}

#ifdef __x86_64__
#define has_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#else
#define has_avx2() 0
#endif
#endif
