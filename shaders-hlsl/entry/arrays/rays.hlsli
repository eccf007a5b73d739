// Reads a ray from four separate operands: origins, directions, tmin and tmax.
#ifndef OCCLUDE_ARRAYS_RAYS_HLSLI
#define OCCLUDE_ARRAYS_RAYS_HLSLI

#include "occlude/ray.hlsli"
#include "constants.hlsli"
#include "float64.hlsli"
#include "strides.hlsli"

// The bits of an operand's three components, from those of `words`. A constant's stand in for its strides.
#define FETCH(words, strides, step, format, place, low, high) {                                \
    uint3 at = element_at(strides, place) + step * uint3(0u, 1u, 2u);                          \
    low = strides.xyz;                                                                         \
    high = (uint3)0u;                                                                          \
    [branch] if (format == OCCLUDE_FORMAT_F32) {                                               \
        low = uint3(words[at.x], words[at.y], words[at.z]);                                    \
    } else if (format == OCCLUDE_FORMAT_F64) {                                                 \
        low = uint3(words[2u * at.x], words[2u * at.y], words[2u * at.z]);                     \
        high = uint3(words[2u * at.x + 1u], words[2u * at.y + 1u], words[2u * at.z + 1u]);     \
    }                                                                                          \
}

uint format_of(const uint operand) {
    return launch.formats >> (OCCLUDE_FORMAT_BITS * operand) & ((1u << OCCLUDE_FORMAT_BITS) - 1u);
}

// Rounds fetched components to f32. A point is first made relative to the scene's local origin.
float3 to_float(uint3 low, uint3 high, uint format, const bool is_point) {
    bool shifts = is_point && launch.has_origin != 0u && format != OCCLUDE_FORMAT_CONSTANT;
    [branch] if (shifts || format == OCCLUDE_FORMAT_F64) {
        // Rotating the components through one copy of the arithmetic keeps the programs small.
        [loop] for (uint axis = 0u; axis < 3u; axis++) {
            uint2 wide = uint2(low.x, high.x);
            if (is_point) {
                uint2 origin = axis == 0u ? launch.origin_x : (axis == 1u ? launch.origin_y : launch.origin_z);
                wide = subtract(format == OCCLUDE_FORMAT_F64 ? wide : widen(low.x), origin);
            }
            low = uint3(low.yz, narrow(wide));
            high = high.yzx;
        }
    }
    return asfloat(low);
}

float to_limit(uint2 bits, uint format) {
    [branch] if (format == OCCLUDE_FORMAT_F64) {
        bits.x = narrow(bits);
    }
    return asfloat(bits.x);
}

// With `is_segment`, the directions are the points where the rays end, and there are no limits.
OccludeRay read_ray(uint index, const bool is_segment) {
    uint3 place = unravel(index, launch.middle_size, launch.inner_size);
    uint3 origin_low, origin_high, low, high;
    FETCH(origins, launch.origin_strides, launch.origin_step, format_of(0u), place, origin_low, origin_high)
    FETCH(directions, launch.direction_strides, launch.direction_step, format_of(1u), place, low, high)
    OccludeRay ray = {to_float(origin_low, origin_high, format_of(0u), true), 0.0, to_float(low, high, format_of(1u), is_segment), 1.0};
    if (is_segment) {
        precise float3 along = ray.direction - ray.origin;
        ray.direction = along;
    } else {
        FETCH(tmins, launch.tmin_strides, 0u, format_of(2u), place, low, high)
        ray.tmin = to_limit(uint2(low.x, high.x), format_of(2u));
        FETCH(tmaxes, launch.tmax_strides, 0u, format_of(3u), place, low, high)
        ray.tmax = to_limit(uint2(low.x, high.x), format_of(3u));
    }
    return ray;
}

#endif
