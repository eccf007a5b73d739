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

// The nearest f64, with ties to even. `exponent` is that of bit 62 of the significand, which is not zero.
uint2 round_to_f64(uint sign, uint exponent, uint2 significand) {
    uint leading = significand.y != 0u ? 32u + firstbithigh(significand.y) : firstbithigh(significand.x | 1u);
    uint2 top = shift_up(significand, 63u - leading);
    uint2 truncated = uint2(top.y << 21 | top.x >> 11, sign | (max(exponent + leading, 62u) - 62u) << 20 | (top.y >> 11 & 0xfffffu));
    return add(truncated, uint2(((top.x & 0x7ffu) + 0x3ffu + (truncated.x & 1u)) >> 11, 0u));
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
    uint2 result = round_to_f64(large.y & SIGN_BIT, exponent, sum);
    bool keeps_large = exponent == F64_MOST_EXPONENT || f64_exponent(small) == 0u;
    return keeps_large ? large : (all(sum == 0u) ? uint2(0u, 0u) : result);
}

uint2 negate(uint2 x) {
    return uint2(x.x, x.y ^ SIGN_BIT);
}

uint2 multiply_words(uint a, uint b) {
    uint first = (a >> 16) * (b & 0xffffu) + ((a & 0xffffu) * (b & 0xffffu) >> 16);
    uint second = (a & 0xffffu) * (b >> 16) + (first & 0xffffu);
    return uint2(a * b, (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
}

// A finite product to within one step, and exactly if a factor is a power of two.
uint2 multiply(uint2 a, uint2 b) {
    uint2 x = f64_significand(a), y = f64_significand(b);
    uint2 high = add(multiply_words(x.y, y.y), uint2(multiply_words(x.y, y.x).y, 0u));
    high = add(high, uint2(multiply_words(x.x, y.y).y, 0u));
    uint exponents = f64_exponent(a) + f64_exponent(b);
    bool is_zero = f64_exponent(a) == 0u || f64_exponent(b) == 0u || exponents <= 1023u;
    // The product of the leading ones is bit 60.
    return is_zero ? uint2(0u, 0u) : round_to_f64((a.y ^ b.y) & SIGN_BIT, exponents - 1021u, high);
}

// Towards zero, to a multiple of the power of two that has this exponent.
uint2 truncate(uint2 x, uint exponent) {
    uint dropped = uint(clamp(int(exponent + 52u) - int(f64_exponent(x)), 0, 53));
    return dropped > 52u ? uint2(0u, 0u) : shift_up(shift_down(x, dropped), dropped);
}

#endif
