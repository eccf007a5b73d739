// Reads a ray from four separate operands: origins, directions, tmin and tmax.
#ifndef OCCLUDE_ARRAYS_RAYS_HLSLI
#define OCCLUDE_ARRAYS_RAYS_HLSLI

#include "occlude/ray.hlsli"
#include "constants.hlsli"
#include "float64.hlsli"
#include "strides.hlsli"

// The bits of an operand's three components, from those of `words`. A constant's low words stand in for its strides.
#define FETCH(words, strides, step, format, place, low, high) {                                \
    uint3 at = element_at(strides, place) + step * uint3(0u, 1u, 2u);                          \
    low = strides.xyz;                                                                         \
    [branch] if (format == 0u) {                                                               \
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
    bool shifts = false, is_wide = (format & OCCLUDE_FORMAT_F64) != 0u;
    [branch] if (is_point && launch.has_origin != 0u) {
        shifts = (scene_origin[0].y | scene_origin[1].y | scene_origin[2].y) != 0u;
    }
    [branch] if (shifts || is_wide) {
        // Rotating the components through one copy of the arithmetic keeps the programs small.
        [loop] for (uint axis = 0u; axis < 3u; axis++) {
            uint2 wide = uint2(low.x, high.x);
            [branch] if (shifts) {
                wide = subtract(is_wide ? wide : widen(low.x), scene_origin[axis]);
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
OccludeRay fetch_ray(uint index, const bool is_segment) {
    uint3 place = unravel(index, launch.middle_size, launch.inner_size);
    uint3 origin_low, origin_high = uint3(launch.high_x.x, launch.high_y.x, launch.high_z.x);
    uint3 low, high = uint3(launch.high_x.y, launch.high_y.y, launch.high_z.y);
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
