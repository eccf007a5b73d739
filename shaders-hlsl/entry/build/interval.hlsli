// Quantizes one axis of a child's AABB to a word, conservatively. `bvh/layout.hlsli` has the format.
#ifndef OCCLUDE_BUILD_INTERVAL_HLSLI
#define OCCLUDE_BUILD_INTERVAL_HLSLI

#include "common.hlsli"

// The bits of a word that hold the half-size.
#define SIZE_MASK (0xffffffffu >> (OCCLUDE_BOX_SHIFT + 1u))
// The roundings of this encoder: the ends, the half-size and two sums.
#define ENCODER_ERROR 4u

// Twice the most that the slab test adds to a ray's span. That also covers flushed subnormals.
float slab_padding(float largest) {
    return 4.0 * max(largest * occlude_pow2(-int(OCCLUDE_STEP_RANGE)), occlude_pow2(-int(OCCLUDE_LEAST_STEP)));
}

// A GPU may flush a subnormal to zero, which would move the intervals.
uint normal_bits(float value) {
    return (asuint(value) & OCCLUDE_INFINITY_BITS) == 0u ? OCCLUDE_LEAST_NORMAL_BITS : asuint(value);
}

// The least half-size that covers `ends` from the centre in `word`.
uint size_bits(float2 ends, uint word, float padding) {
    float centre = asfloat(word);
    precise float reach = max(centre - ends.x, ends.y - centre);
    precise float size = reach + (abs(centre) + reach) * occlude_gamma(OCCLUDE_INTERVAL_PADDING + ENCODER_ERROR) + padding;
    return (asuint(size) + (1u << OCCLUDE_BOX_SHIFT) - 1u) >> OCCLUDE_BOX_SHIFT;
}

uint encode_interval(float lo, float hi, float origin, float padding) {
    precise float2 ends = float2(lo, hi) - origin;
    // The half-size doubles as the centre's low mantissa bits, so each depends on the other.
    // Pick the best centre for the ideal half-size, then grow the half-size until it covers.
    uint middle = asuint((ends.x + ends.y) / 2.0), size = size_bits(ends, middle, padding);
    uint magnitude = (middle & OCCLUDE_MAGNITUDE_BITS) + SIZE_MASK / 2u;
    uint centre = (middle & ~OCCLUDE_MAGNITUDE_BITS) | ((magnitude - min(size, magnitude)) & ~SIZE_MASK);
    // One step more than the centre needs nearly always covers the move that the new half-size causes.
    size = size_bits(ends, centre | size, padding) + 1u;
    [branch] if (size_bits(ends, centre | size, padding) > size) {
        size = max(size_bits(ends, centre, padding), size_bits(ends, centre | SIZE_MASK, padding));
    }
    return centre | size;
}

#endif
