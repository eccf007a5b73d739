// Reads packed vertices, or with TRANSFORMS packed matrices, in f32 or f64 and with any bits.
//
// A primitive is a triangle or an instance. Its size and all distances are the bits of the largest
// difference on any axis. Those order as numbers do, and are nearly their logarithms.
#ifndef OCCLUDE_ARRAYS_POSITIONS_HLSLI
#define OCCLUDE_ARRAYS_POSITIONS_HLSLI

#include "../build/constants.hlsli"
#include "constants.hlsli"
#include "float64.hlsli"

struct Launch {
    uint first_item;
    uint end_item;
    uint vertex_count;
    uint words; // Of a number.
    uint rows;  // Of a matrix.
    uint affine_tolerance;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[[vk::binding(0)]] RWStructuredBuffer<uint> frame;
[[vk::binding(1)]] StructuredBuffer<uint> given;

// What to add to a magnitude's bits to double it so many times.
#define DOUBLINGS(count) ((count) << 23)
#define MAX_COORDINATE_BITS DOUBLINGS(127u + OCCLUDE_MAX_COORDINATE_EXPONENT)

// Three f64.
struct Point {
    uint2 axes[3];
};

uint2 wide_number(uint at) {
    uint2 words = uint2(given[launch.words * at], given[launch.words * at + launch.words - 1u]);
    return launch.words == 2u ? words : widen(words.x);
}

float3 narrow_point(Point place) {
    return asfloat(uint3(narrow(place.axes[0]), narrow(place.axes[1]), narrow(place.axes[2])));
}

bool is_in_range(Point place) {
    return occlude_largest_bits(narrow_point(place)) <= MAX_COORDINATE_BITS;
}

float3 relative_to(Point place, Point origin) {
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        place.axes[axis] = subtract(place.axes[axis], origin.axes[axis]);
    }
    return narrow_point(place);
}

uint distance_between(Point a, Point b) {
    return occlude_largest_bits(relative_to(a, b));
}

Point frame_origin() {
    Point origin;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        origin.axes[axis] = uint2(frame[2u * axis], frame[2u * axis + 1u]);
    }
    return origin;
}

#ifdef TRANSFORMS
[[vk::binding(2)]] StructuredBuffer<uint2> instances; // The first word of its mesh's shape, and its mask.
[[vk::binding(3)]] StructuredBuffer<uint> shapes;

uint entry_at(uint instance, uint row, uint column) {
    return 4u * (launch.rows * instance + row) + column;
}

uint narrow_entry(uint instance, uint row, uint column) {
    uint at = entry_at(instance, row, column), bits = given[launch.words * at];
    [branch] if (launch.words == 2u) {
        bits = narrow(uint2(bits, given[2u * at + 1u]));
    }
    return bits;
}

// A row without its translation.
uint3 narrow_row(uint instance, uint row) {
    return uint3(narrow_entry(instance, row, 0u), narrow_entry(instance, row, 1u), narrow_entry(instance, row, 2u));
}

// Where the transform takes its mesh's own local origin.
Point place_of(uint instance) {
    Point place;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        place.axes[axis] = wide_number(entry_at(instance, axis, 3u));
    }
    [loop] for (uint column = 0u; column < 3u; ++column) {
        uint at = instances[instance].x + OCCLUDE_SHAPE_ORIGIN + 2u * column;
        uint2 offset = uint2(shapes[at], shapes[at + 1u]);
        [branch] if (offset.y != 0u) {
            [unroll] for (uint row = 0u; row < 3u; ++row) {
                place.axes[row] = subtract(place.axes[row], multiply(wide_number(entry_at(instance, row, column)), negate(offset)));
            }
        }
    }
    return place;
}

uint unchecked_size(uint instance) {
    uint at = instances[instance].x + OCCLUDE_SHAPE_EXTENT;
    float3 extent = asfloat(uint3(shapes[at], shapes[at + 1u], shapes[at + 2u])), reach;
    [unroll] for (uint row = 0u; row < 3u; ++row) {
        reach[row] = dot(asfloat(min(narrow_row(instance, row) & OCCLUDE_MAGNITUDE_BITS, MAX_COORDINATE_BITS)), extent);
    }
    return occlude_largest_bits(reach);
}
#else
[[vk::binding(2)]] StructuredBuffer<uint> indices;

Point vertex_at(uint vertex) {
    Point place;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        place.axes[axis] = wide_number(3u * vertex + axis);
    }
    return place;
}

// The builder reports an index that is out of range.
Point corner_of(uint face, uint corner) {
    return vertex_at(min(indices[3u * face + corner], launch.vertex_count - 1u));
}

Point place_of(uint face) {
    return corner_of(face, 0u);
}

uint unchecked_size(uint face) {
    Point first = place_of(face);
    return max(distance_between(corner_of(face, 1u), first), distance_between(corner_of(face, 2u), first));
}
#endif

// Zero for a primitive that is a point, or that the builder will refuse.
uint size_of(uint primitive) {
    uint size = unchecked_size(primitive);
    bool counts = size >= OCCLUDE_LEAST_NORMAL_BITS && size <= MAX_COORDINATE_BITS + DOUBLINGS(1u);
    [branch] if (counts) {
        counts = is_in_range(place_of(primitive));
    }
    return counts ? size : 0u;
}

#endif
