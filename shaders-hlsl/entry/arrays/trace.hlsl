// Answers one query for rays that lie in separate strided arrays, and writes packed arrays of
// results. The macros are those of query.hlsl.

[[vk::binding(0)]] StructuredBuffer<uint4> scene;
[[vk::binding(1)]] StructuredBuffer<uint> origins;
[[vk::binding(2)]] StructuredBuffer<uint> directions;
[[vk::binding(3)]] StructuredBuffer<uint> tmins;
[[vk::binding(4)]] StructuredBuffer<uint> tmaxes;
// Three f64, if `has_origin`.
[[vk::binding(5)]] StructuredBuffer<uint2> scene_origin;
#ifdef CLOSEST
[[vk::binding(6)]] RWStructuredBuffer<uint> distances;
[[vk::binding(7)]] RWStructuredBuffer<uint> triangles;
[[vk::binding(8)]] RWStructuredBuffer<uint> instances;
[[vk::binding(9)]] RWStructuredBuffer<uint> barycentrics;
[[vk::binding(10)]] RWStructuredBuffer<uint> normals;
// Takes the place of those five if `is_interleaved`. Whole lines cross the bus faster.
[[vk::binding(11)]] RWStructuredBuffer<uint4> records;
#else
[[vk::binding(6)]] RWStructuredBuffer<uint> answers;
#endif

struct Launch {
    uint4 origin_strides;
    uint4 direction_strides;
    uint4 tmin_strides;
    uint4 tmax_strides;
    // The high words of the first two operands, where they are constants in f64.
    uint2 high_x;
    uint2 high_y;
    uint2 high_z;
    // From one component to the next.
    uint origin_step;
    uint direction_step;
    uint middle_size;
    uint inner_size;
    uint first_ray;
    uint last_ray;
    uint mask;
    uint formats;
    uint has_origin;
    uint is_interleaved;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"
#include "rays.hlsli"

#if defined(CLOSEST)
#include "normal.hlsli"

void answer(uint index, uint number) {
    OccludeRay ray = read_ray(index, false);
    OccludeTraversal traversal = occlude_traverse(0, ray, launch.mask, OCCLUDE_ON_HIT_SHORTEN);
    uint outcome = occlude_answer(traversal);
    // t, triangle and barycentrics, and then the normal and the instance.
    uint4 hit = uint4(OCCLUDE_INFINITY_BITS, OCCLUDE_NO_TRIANGLE, 0u, 0u), surface = uint4(0u, 0u, 0u, OCCLUDE_NO_TRIANGLE);
    [branch] if (outcome == OCCLUDE_BLOCKED) {
        uint mesh = traversal.instanced ? traversal.hit_mesh : 0u;
        OccludePrimitive primitive = occlude_primitive(mesh, traversal.id_entry);
        hit = uint4(asuint(occlude_hit_t(traversal, ray)), occlude_triangle_index(primitive),
                    asuint(occlude_barycentrics(primitive, traversal.weights)));
        surface = uint4(asuint(hit_normal(traversal, mesh, primitive)), traversal.instanced ? traversal.hit_instance : 0u);
    } else if (outcome == OCCLUDE_UNFINISHED) {
        hit.xy = uint2(OCCLUDE_MAGNITUDE_BITS, OCCLUDE_UNFINISHED);
    }
    if (number == index && launch.is_interleaved != 0u) {
        records[2u * index] = hit;
        records[2u * index + 1u] = surface;
    } else if (number == index) {
        distances[index] = hit.x;
        triangles[index] = hit.y;
        instances[index] = surface.w;
        barycentrics[2u * index] = hit.z;
        barycentrics[2u * index + 1u] = hit.w;
        normals[3u * index] = surface.x;
        normals[3u * index + 1u] = surface.y;
        normals[3u * index + 2u] = surface.z;
    }
}
#elif defined(COUNT)
void answer(uint index, uint number) {
    uint crossings = occlude_count(0, read_ray(index, false), launch.mask);
    if (number == index) {
        answers[index] = crossings;
    }
}
#else
#ifdef WORK_STEALING
#include "../work_stealing.hlsli"
#endif

// An unfinished ray counts as blocked, and an unfinished point as outside.
bool query(uint index) {
#if defined(CONTAINS)
    return occlude_contains(0, read_ray(index, false).origin, launch.mask) == 1u;
#elif defined(VISIBLE)
    return occlude_query_between(0, read_ray(index, true), launch.mask) == OCCLUDE_OPEN;
#elif defined(WORK_STEALING)
    return query_with_stealing(0, read_ray(index, false), launch.mask) != OCCLUDE_OPEN;
#else
    return occlude_occluded(0, read_ray(index, false), launch.mask);
#endif
}

// A boolean is a byte, and a device need not have stores that small.
groupshared uint flags[OCCLUDE_TRACE_GROUP];

void answer(uint index, uint number) {
    uint own = number % OCCLUDE_TRACE_GROUP;
    flags[own] = query(index) ? 1u : 0u;
    GroupMemoryBarrierWithGroupSync();
    if (number == index && own % 4u == 0u) {
        answers[index / 4u] = flags[own] | flags[own + 1u] << 8 | flags[own + 2u] << 16 | flags[own + 3u] << 24;
    }
}
#endif

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    // Threads past the end repeat the last ray, so that waves stay whole.
    uint number = launch.first_ray + thread.x;
    answer(min(number, launch.last_ray), number);
}
