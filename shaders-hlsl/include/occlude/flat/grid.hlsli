// Grid coordinates as floats, at one logical operation each.
//
// Placing an integer's bits in the mantissa of a power of two gives their sum exactly.
// The bias stays in, and those who use the number take it out of their constants.
#ifndef OCCLUDE_FLAT_GRID_HLSLI
#define OCCLUDE_FLAT_GRID_HLSLI

#include "packet.hlsli"

#define OCCLUDE_MANTISSA_ONE 8388608.0

#if OCCLUDE_PRECISION == OCCLUDE_Q10
#define OCCLUDE_BIAS (OCCLUDE_MANTISSA_ONE / float3(1, 1, 1 << OCCLUDE_Q10_YZ_BITS))

OccludeRow occlude_q10_row(OccludeBits word) {
    const uint mask = (1u << OCCLUDE_Q10_YZ_BITS) - 1u;
    uint3 bias = asuint(OCCLUDE_BIAS);
    OccludeRow row;
    row.xyz.x = asfloat((word >> (2 * OCCLUDE_Q10_YZ_BITS)) | bias.x);
    row.xyz.y = asfloat((word & mask) | bias.y);
    row.xyz.z = asfloat((word & (mask << OCCLUDE_Q10_YZ_BITS)) | bias.z);
    row.w = (OccludeFloat)0.0;
    row.word = word;
    return row;
}
#elif OCCLUDE_PRECISION == OCCLUDE_Q16
#define OCCLUDE_BIAS ((float3)OCCLUDE_MANTISSA_ONE)

float4 occlude_q16_numbers(uint4 cells) {
    return asfloat(cells | asuint(OCCLUDE_MANTISSA_ONE));
}
#endif

float3 occlude_lane_vector(OccludeVector v, uint lane) {
    return asfloat(uint3(occlude_lane(asuint(v.x), lane), occlude_lane(asuint(v.y), lane), occlude_lane(asuint(v.z), lane)));
}

// One lane's vertex in the caller's space. The grid is such that no step of this rounds.
float3 occlude_vertex(OccludeRow row, uint lane, OccludeFrame frame) {
#if OCCLUDE_PRECISION == OCCLUDE_Q10
    // Picking the word keeps a third as many registers alive as picking its coordinates.
    OccludeRow picked = occlude_q10_row((OccludeBits)occlude_lane(row.word, lane));
    float3 stored = occlude_lane_vector(picked.xyz, 0);
#else
    float3 stored = occlude_lane_vector(row.xyz, lane);
#endif
#ifdef OCCLUDE_BIAS
    uint zero = occlude_opaque_zero(frame);
    precise float3 vertex = OCCLUDE_PIN(frame.origin + OCCLUDE_PIN(stored - OCCLUDE_BIAS, zero) * frame.step, zero);
    return vertex;
#else
    return stored;
#endif
}

#endif
