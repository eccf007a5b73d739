// The little of f64 that reading coordinates takes, in integers, since a device need not have
// doubles. A number is its low word and its high word.
#ifndef OCCLUDE_ARRAYS_FLOAT64_HLSLI
#define OCCLUDE_ARRAYS_FLOAT64_HLSLI

#include "occlude/numerics.hlsli"

#define SIGN_BIT 0x80000000u
#define F64_MOST_EXPONENT 0x7ffu
// The difference between the exponents' biases in f64 and f32.
#define REBIAS (1023u - 127u)

uint f64_exponent(uint2 x) {
    return x.y >> 20 & F64_MOST_EXPONENT;
}

// With its leading one at bit 62, which leaves room for a carry.
uint2 f64_significand(uint2 x) {
    return uint2(x.x << 10, 1u << 30 | (x.y & 0xfffffu) << 10 | x.x >> 22);
}

// Both shifts take under 64 bits. Two steps avoid a shift by 32, which is undefined.
uint2 shift_down(uint2 x, uint bits) {
    uint high = x.y >> (bits & 31u);
    return bits < 32u ? uint2(x.x >> (bits & 31u) | x.y << 1 << (~bits & 31u), high) : uint2(high, 0u);
}

uint2 shift_up(uint2 x, uint bits) {
    uint low = x.x << (bits & 31u);
    return bits < 32u ? uint2(low, x.y << (bits & 31u) | x.x >> 1 >> (~bits & 31u)) : uint2(0u, low);
}

// Exact, but for subnormals, which become zero.
uint2 widen(uint f32_bits) {
    uint magnitude = f32_bits & OCCLUDE_MAGNITUDE_BITS;
    uint rebias = magnitude < OCCLUDE_INFINITY_BITS ? REBIAS : F64_MOST_EXPONENT - 0xffu;
    uint2 wide = uint2(magnitude << 29, (magnitude >> 3) + (rebias << 20));
    return (magnitude < OCCLUDE_LEAST_NORMAL_BITS ? uint2(0u, 0u) : wide) | uint2(0u, f32_bits & SIGN_BIT);
}

// The bits of the nearest f32, with ties to even.
uint narrow(uint2 x) {
    uint2 significand = f64_significand(x);
    uint top = significand.y | min(significand.x, 1u);
    int exponent = int(f64_exponent(x)) - int(REBIAS);
    // A subnormal drops more bits than a normal number's 7.
    uint dropped = 7u + uint(clamp(1 - exponent, 0, 24));
    uint kept = (top + (1u << (dropped - 1u)) - 1u + (top >> dropped & 1u)) >> dropped;
    uint bits = min((uint(clamp(exponent, 1, 255) - 1) << 23) + kept, OCCLUDE_INFINITY_BITS);
    bool is_nan = f64_exponent(x) == F64_MOST_EXPONENT && top != 1u << 30;
    return (x.y & SIGN_BIT) | (is_nan ? OCCLUDE_MAGNITUDE_BITS : (exponent < -23 ? 0u : bits));
}

uint2 add(uint2 x, uint2 y) {
    return x + y + uint2(0u, x.x + y.x < x.x ? 1u : 0u);
}

// a - b for a finite b, rounded as the host rounds it. Subnormals count as zero.
uint2 subtract(uint2 a, uint2 b) {
    b.y ^= SIGN_BIT;
    uint a_high = a.y & ~SIGN_BIT, b_high = b.y & ~SIGN_BIT;
    bool a_leads = a_high > b_high || (a_high == b_high && a.x >= b.x);
    uint2 large = a_leads ? a : b, small = a_leads ? b : a;
    uint exponent = f64_exponent(large);

    uint2 x = f64_significand(large), unaligned = f64_significand(small);
    uint gap = min(exponent - f64_exponent(small), 63u);
    uint2 y = shift_down(unaligned, gap);
    // The sticky bit: whether any were shifted out.
    y.x |= any(shift_up(y, gap) != unaligned) ? 1u : 0u;
    uint2 sum = add(x, ((a.y ^ b.y) & SIGN_BIT) == 0u ? y : add(~y, uint2(1u, 0u)));
    uint leading = sum.y != 0u ? 32u + firstbithigh(sum.y) : firstbithigh(sum.x | 1u);
    sum = shift_up(sum, 63u - leading);

    uint2 truncated = uint2(sum.y << 21 | sum.x >> 11,
                            (large.y & SIGN_BIT) | (max(exponent + leading, 62u) - 62u) << 20 | (sum.y >> 11 & 0xfffffu));
    uint2 result = add(truncated, uint2(((sum.x & 0x7ffu) + 0x3ffu + (truncated.x & 1u)) >> 11, 0u));
    bool keeps_large = exponent == F64_MOST_EXPONENT || f64_exponent(small) == 0u;
    return keeps_large ? large : (sum.y == 0u ? uint2(0u, 0u) : result);
}

#endif
