// Rounds each vertex or transform to f32 about the frame's origin, for the builder.

#include "positions.hlsli"

#ifdef TRANSFORMS
[[vk::binding(4)]] RWStructuredBuffer<uint4> localized;

// By bits, so that a NaN is not affine on any driver.
bool is_affine(uint instance) {
    uint4 off = uint4(narrow_row(instance, 3u), asuint(asfloat(narrow_entry(instance, 3u, 3u)) - 1.0));
    return all((off & OCCLUDE_MAGNITUDE_BITS) < launch.affine_tolerance);
}

void localize(uint instance) {
    uint3 translation = asuint(relative_to(place_of(instance), frame_origin()));
    bool is_bad = shapes[instances[instance].x + OCCLUDE_SHAPE_IS_BAD] != 0u;
    [branch] if (launch.rows == 4u) {
        is_bad = is_bad || !is_affine(instance);
    }
    [unroll] for (uint row = 0u; row < 3u; ++row) {
        // The builder reports a NaN.
        localized[3u * instance + row] = uint4(narrow_row(instance, row), is_bad ? OCCLUDE_MAGNITUDE_BITS : translation[row]);
    }
}
#else
[[vk::binding(3)]] RWStructuredBuffer<uint> localized;

void localize(uint vertex) {
    Point place = vertex_at(vertex);
    // What is out of range must stay so.
    uint3 bits = is_in_range(place) ? asuint(relative_to(place, frame_origin())) : (uint3)OCCLUDE_MAGNITUDE_BITS;
    [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
        localized[3u * vertex + axis] = bits[axis];
    }
}
#endif

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < launch.end_item - launch.first_item) {
        localize(launch.first_item + thread.x);
    }
}
