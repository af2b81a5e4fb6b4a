// The instructions of cpu/bfloat16/native.h in plain C++, after the pseudocode of Intel's Software
// Developer's Manual. What would fault on a processor fails the test.
#pragma once

#include <bit>
#include <cstring>

#include "support/sixteen_bits.h"

namespace poynting::testing {

struct X86Model {
  struct Vector {
    std::uint16_t words[32];
  };
  struct Floats {
    float lanes[16];
  };

  static Vector zero() { return {}; }
  static Vector load(const void* from) {
    Vector x;
    std::memcpy(&x, from, sizeof x);
    return x;
  }
  static void store(void* to, Vector x) { std::memcpy(to, &x, sizeof x); }
  static Vector broadcast(const void* from) {
    Vector x;
    for (int i = 0; i < 32; i += 2) std::memcpy(x.words + i, from, 4);
    return x;
  }

  static Vector vcvtne2ps2bf16(Vector first, Vector second) {
    Vector x;
    for (int i = 0; i < 32; ++i) {
      const float number = std::bit_cast<Floats>(i < 16 ? second : first).lanes[i % 16];
      x.words[i] =
          std::bit_cast<std::uint32_t>(rounded(number)) >> 16 | (std::isnan(number) ? 0x40 : 0);
    }
    return x;
  }

  static Vector vpermw(Vector order, Vector from) {
    Vector x;
    for (int i = 0; i < 32; ++i) x.words[i] = from.words[order.words[i] % 32];
    return x;
  }

  static Vector vdpbf16ps(Vector start, Vector a, Vector b) {
    auto sums = std::bit_cast<Floats>(start);
    for (int i = 0; i < 16; ++i) {
      for (const int word : {2 * i + 1, 2 * i})
        sums.lanes[i] = multiply_add(a.words[word], b.words[word], sums.lanes[i]);
    }
    return std::bit_cast<Vector>(sums);
  }

  static void ldtilecfg(const void* shapes) {
    const auto* const bytes = static_cast<const std::uint8_t*>(shapes);
    EXPECT_EQ(bytes[0], 1) << "the palette";
    for (int i = 1; i < 64; ++i) {
      const bool is_a_shape = (i >= 16 && i < 32) || (i >= 48 && i < 56);
      if (!is_a_shape && bytes[i] != 0) ADD_FAILURE() << "byte " << i << " is reserved";
    }
    for (int t = 0; t < 8; ++t) {
      tiles[t] = {bytes[48 + t], bytes[16 + 2 * t] + 256 * bytes[17 + 2 * t], {}};
      if (tiles[t].rows > 16 || tiles[t].bytes > 64) ADD_FAILURE() << "tile " << t << " is too big";
    }
  }
  static void tilerelease() { std::ranges::fill(tiles, Tile{}); }

  template <int t>
  static void tilezero() {
    std::ranges::fill(tile(t).data, Vector{});
  }
  template <int t>
  static void tileloadd(const void* from, std::int64_t stride) {
    tilezero<t>();
    for (int row = 0; row < tile(t).rows; ++row)
      std::memcpy(tile(t).data + row, static_cast<const char*>(from) + row * stride, tile(t).bytes);
  }
  template <int t>
  static void tilestored(void* to, std::int64_t stride) {
    for (int row = 0; row < tile(t).rows; ++row)
      std::memcpy(static_cast<char*>(to) + row * stride, tile(t).data + row, tile(t).bytes);
  }

  /// The first and the second products of the pairs have sums of their own.
  template <int sums, int left, int right>
  static void tdpbf16ps() {
    static_assert(sums != left && sums != right && left != right);
    Tile &c = tile(sums), &a = tile(left), &b = tile(right);
    if (c.rows != a.rows || c.bytes != b.bytes || a.bytes != 4 * b.rows)
      ADD_FAILURE() << "the tiles' shapes do not fit";
    for (int m = 0; m < c.rows; ++m) {
      float parts[32]{};
      for (int k = 0; k < b.rows; ++k) {
        for (int i = 0; i < 32; ++i)
          parts[i] = multiply_add(a.data[m].words[2 * k + i % 2], b.data[k].words[i], parts[i]);
      }
      auto row = std::bit_cast<Floats>(c.data[m]);
      for (int n = 0; n < 16; ++n) row.lanes[n] += parts[2 * n] + parts[2 * n + 1];
      c.data[m] = std::bit_cast<Vector>(row);
    }
  }

  static bool holds_tiles() { return tiles[0].rows > 0; }

 private:
  struct Tile {
    int rows, bytes;
    Vector data[16];
  };
  static inline thread_local Tile tiles[8];

  static Tile& tile(int t) {
    if (tiles[t].rows == 0) ADD_FAILURE() << "tile " << t << " is not configured on this thread";
    return tiles[t];
  }

  static float multiply_add(std::uint32_t a, std::uint32_t b, float sum) {
    return std::fma(std::bit_cast<float>(a << 16), std::bit_cast<float>(b << 16), sum);
  }
};

}  // namespace poynting::testing
