// Writes the shape of a mesh that has just been built or refitted within an instanced scene.
// Before that, SUPPORT finds the mesh's farthest vertex in each direction of the cube map.

#include "mesh.hlsli"

#define FACE_SAMPLES (OCCLUDE_SUPPORT_SIDE * OCCLUDE_SUPPORT_SIDE)

// The ordered bits of each sample of the support function, or 0 if the mesh is empty.
[[vk::binding(2)]] RWStructuredBuffer<uint> farthest;

float3 direction_of(uint index) {
    uint face = index / FACE_SAMPLES, axis = face / 2u;
    float2 across = float2(uint2(index / OCCLUDE_SUPPORT_SIDE, index) % OCCLUDE_SUPPORT_SIDE) * (1.0 / float(OCCLUDE_SUPPORT_CELLS)) - 1.0;
    float3 d = float3(face % 2u == 0u ? 1.0 : -1.0, across);
    return axis == 0u ? d : (axis == 1u ? d.zxy : d.yzx);
}

#ifdef SUPPORT
[[vk::binding(3)]] StructuredBuffer<uint4> leaf_quads;

groupshared float4 quad_x[OCCLUDE_GROUP], quad_y[OCCLUDE_GROUP], quad_z[OCCLUDE_GROUP];
groupshared uint quad_count;

// Each thread loads a quad, and then measures all the workgroup's along one direction and its opposite.
[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    if (lane == 0u) {
        quad_count = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
    if (thread.x < state[OCCLUDE_STATE_REFERENCES]) {
        uint4 quad = leaf_quads[thread.x];
        float3 a = load_vertex(quad.x), b = load_vertex(quad.y), c = load_vertex(quad.z), d = load_vertex(quad.w);
        if (!is_hidden(b, c)) {
            uint slot;
            InterlockedAdd(quad_count, 1u, slot);
            quad_x[slot] = float4(a.x, b.x, c.x, d.x);
            quad_y[slot] = float4(a.y, b.y, c.y, d.y);
            quad_z[slot] = float4(a.z, b.z, c.z, d.z);
        }
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane >= OCCLUDE_SUPPORT_SAMPLES / 2u || quad_count == 0u) {
        return;
    }
    uint pair = lane / FACE_SAMPLES * 2u * FACE_SAMPLES, within = lane % FACE_SAMPLES;
    float3 direction = direction_of(pair + within);
    float4 least = occlude_pow2(127).xxxx, most = -least;
    [loop] for (uint at = 0u; at < quad_count; ++at) {
        float4 along = mad(quad_x[at], direction.xxxx, mad(quad_y[at], direction.yyyy, quad_z[at] * direction.z));
        least = min(least, along);
        most = max(most, along);
    }
    uint3 bits = ordered_bits(float3(max(largest_of(most.xyz), most.w), max(largest_of(-least.xyz), -least.w), 0.0));
    InterlockedMax(farthest[pair + within], bits.x);
    InterlockedMax(farthest[pair + 2u * FACE_SAMPLES - 1u - within], bits.y);
}
#else
[[vk::binding(3)]] StructuredBuffer<uint> mesh_origin;
[[vk::binding(4)]] RWStructuredBuffer<uint> shapes;

// The roundings of its terms by which a sample may be short: those of the dot product, and of adding this.
#define SAMPLE_ERROR 6u
// The probability that a ray through the mesh's AABB is blocked. It only orders the top level's children.
#define ASSUMED_OPACITY 0.5

float3 samples_at(uint3 at) {
    uint3 bits = uint3(farthest[at.x], farthest[at.y], farthest[at.z]);
    return bits.x == 0u ? (float3)0.0 : from_ordered_bits(bits);
}

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    // Along an axis nothing has rounded.
    uint3 centres = 2u * FACE_SAMPLES * uint3(0, 1, 2) + FACE_SAMPLES / 2u;
    float3 above = samples_at(centres), below = samples_at(centres + FACE_SAMPLES), extent = max(abs(above), abs(below));
    uint index = thread.x, shape = launch.shape;
    if (index < OCCLUDE_SUPPORT_SAMPLES) {
        precise float bound = samples_at(index.xxx).x + (dot(abs(direction_of(index)), extent) * occlude_gamma(SAMPLE_ERROR) + occlude_pow2(-120));
        shapes[shape + OCCLUDE_SHAPE_SUPPORT + index] = asuint(bound);
    }
    if (index < 6u) {
        shapes[shape + OCCLUDE_SHAPE_ORIGIN + index] = mesh_origin[index];
    }
    if (index == 0u) {
        float3 size = (above + below) / max(extent, occlude_pow2(-120)), blocking = ASSUMED_OPACITY * size.yzx * size.zxy;
        [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
            shapes[shape + OCCLUDE_SHAPE_EXTENT + axis] = asuint(extent[axis]);
            shapes[shape + OCCLUDE_SHAPE_BLOCKING + axis] = asuint(blocking[axis]);
        }
        float nodes = float(state[OCCLUDE_STATE_QUALITY]) / float(OCCLUDE_SAH_STEPS);
        shapes[shape + OCCLUDE_SHAPE_COST] = asuint(nodes + float(OCCLUDE_SWITCH_ITERATIONS));
        shapes[shape + OCCLUDE_SHAPE_ADDRESS] = launch.address;
        shapes[shape + OCCLUDE_SHAPE_IS_BAD] = has_bad_input() ? 1u : 0u;
    }
}
#endif
