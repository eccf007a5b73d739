// Answers one query for rays that lie in separate strided arrays, and writes packed arrays of
// results. The macros of rows.hlsli choose the query.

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
    uint ray_count;
    uint mask;
    uint formats;
    uint has_origin;
    uint is_interleaved;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

#define OCCLUDE_LOAD(i) scene[i]
#include "occlude/scene.hlsli"
#include "rays.hlsli"

OccludeRay read_ray(uint index) {
#ifdef VISIBLE
    return fetch_ray(launch.first_ray + index, true);
#else
    return fetch_ray(launch.first_ray + index, false);
#endif
}

#if defined(CLOSEST)
#include "normal.hlsli"

void write_answer(uint index, OccludeTraversal traversal) {
    uint outcome = occlude_answer(traversal), at = launch.first_ray + index;
    // t, triangle and barycentrics, and then the normal and the instance.
    uint4 hit = uint4(OCCLUDE_INFINITY_BITS, OCCLUDE_NO_TRIANGLE, 0u, 0u), surface = uint4(0u, 0u, 0u, OCCLUDE_NO_TRIANGLE);
    [branch] if (outcome == OCCLUDE_BLOCKED) {
        uint mesh = traversal.instanced ? traversal.hit_mesh : 0u;
        OccludePrimitive primitive = occlude_primitive(mesh, traversal.id_entry);
        hit = uint4(asuint(occlude_hit_t(traversal)), occlude_triangle_index(primitive),
                    asuint(occlude_barycentrics(primitive, traversal.weights)));
        surface = uint4(asuint(hit_normal(traversal, mesh, primitive)), traversal.instanced ? traversal.hit_instance : 0u);
    } else if (outcome == OCCLUDE_UNFINISHED) {
        hit.xy = uint2(OCCLUDE_MAGNITUDE_BITS, OCCLUDE_UNFINISHED);
    }
    if (launch.is_interleaved != 0u) {
        records[2u * at] = hit;
        records[2u * at + 1u] = surface;
    } else {
        distances[at] = hit.x;
        triangles[at] = hit.y;
        instances[at] = surface.w;
        barycentrics[2u * at] = hit.z;
        barycentrics[2u * at + 1u] = hit.w;
        normals[3u * at] = surface.x;
        normals[3u * at + 1u] = surface.y;
        normals[3u * at + 2u] = surface.z;
    }
}
#elif defined(COUNT)
void write_answer(uint index, OccludeTraversal traversal) {
    answers[launch.first_ray + index] = occlude_crossings(traversal);
}
#else
// A boolean is a byte, and a device need not have stores that small. So a group gathers its words here.
#define GATHERS_FLAGS
#define ROW_WORDS (OCCLUDE_TRACE_GROUP / 4u)
#define FLAG_WORDS (OCCLUDE_MOST_ROWS * ROW_WORDS)
groupshared uint flags[FLAG_WORDS];

uint flag_word(uint index) {
    return index / OCCLUDE_RAY_STRIDE % OCCLUDE_MOST_ROWS * ROW_WORDS + index / 4u % ROW_WORDS;
}

// An unfinished ray counts as blocked, and an unfinished point as outside.
void write_answer(uint index, OccludeTraversal traversal) {
#if defined(CONTAINS)
    bool flag = occlude_parity(traversal) == 1u;
#elif defined(VISIBLE)
    bool flag = occlude_answer(traversal) == OCCLUDE_OPEN;
#else
    bool flag = occlude_answer(traversal) != OCCLUDE_OPEN;
#endif
    if (flag) {
        InterlockedOr(flags[flag_word(index)], 1u << 8u * (index % 4u));
    }
}
#endif

#include "../rows.hlsli"

[numthreads(OCCLUDE_TRACE_GROUP, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    Column column = own_column(group.x, thread, launch.ray_count);
#ifdef GATHERS_FLAGS
    [unroll] for (uint before = 0u; before < FLAG_WORDS; before += OCCLUDE_TRACE_GROUP) {
        flags[before + thread] = 0u;
    }
    GroupMemoryBarrierWithGroupSync();
#endif
    trace_column(column, launch.ray_count, launch.mask);
#ifdef GATHERS_FLAGS
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint word = thread; word < column.rows * ROW_WORDS; word += OCCLUDE_TRACE_GROUP) {
        uint index = column.first - thread + word / ROW_WORDS * OCCLUDE_RAY_STRIDE + word % ROW_WORDS * 4u;
        if (index < launch.ray_count) {
            answers[(launch.first_ray + index) / 4u] = flags[flag_word(index)];
        }
    }
#endif
}
