// Every flat kernel. The test's file is compiled ahead of this one.
#include "occlude/flat/stored.hlsli"

#if defined(FROM_CBUFFER)
[[vk::binding(0)]] cbuffer Packets {
    OccludeCbufferPacket packets[OCCLUDE_FLAT_CBUFFER_ROWS / OCCLUDE_CBUFFER_PACKET_ROWS];
};
#define OCCLUDE_CBUFFER packets
#elif defined(FROM_TBUFFER)
[[vk::binding(0)]] OCCLUDE_TEXELS packets;
#define OCCLUDE_TBUFFER packets
#else
[[vk::binding(0)]] StructuredBuffer<OccludeStoragePacket> packets;
#define OCCLUDE_STORAGE packets
#endif
#include "occlude/flat/walk.hlsli"

[[vk::binding(1)]] StructuredBuffer<OccludeRay> rays;
[[vk::binding(2)]] RWStructuredBuffer<uint> answers;

[[vk::constant_id(0)]] const uint from_camera = 0;

// `Launch` in occlude-pack fills this in.
struct Launch {
    float3 frame_origin;
    float frame_reach;
    float3 frame_step;
    uint resume; // Earlier batches of the mesh have left their answers.
    float3 eye;
    float focal;
    float3 to_sphere; // From the eye to the centre of the bounding sphere, in its radii.
    float camera_tmax;
    uint2 ray_extent; // The image's size, or the range of rays in the buffer.
    uint2 packet_range;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

// Every step is exact, so the host can make the very same ray.
OccludeRay camera_ray(uint2 pixel) {
    float2 from_centre = float2(pixel) + 0.5 - 0.5 * float2(launch.ray_extent);
    OccludeRay ray = {launch.eye, 0.0, float3(from_centre.x, -from_centre.y, launch.focal), launch.camera_tmax};
    return ray;
}

bool meets_sphere(float3 direction) {
    float3 aside = cross(launch.to_sphere, direction);
    return dot(aside, aside) <= dot(direction, direction);
}

bool occluded(OccludeRay ray) {
    OccludeFrame frame = {launch.frame_origin, launch.frame_reach, launch.frame_step};
#ifdef UNROLLED_PACKETS
    // For counting instructions: one more packet adds its loads, its test and its exit.
    OCCLUDE_TEST_RAY prepared;
    occlude_prepare(ray, frame, prepared);
    uint first = launch.packet_range.x;
    bool blocked = OCCLUDE_TEST(prepared, occlude_packet(first));
    [branch] if (!blocked) blocked = OCCLUDE_TEST(prepared, occlude_packet(first + 1));
#if UNROLLED_PACKETS == 3
    [branch] if (!blocked) blocked = OCCLUDE_TEST(prepared, occlude_packet(first + 2));
#endif
    return blocked;
#else
    return occlude_flat_occluded(ray, frame, launch.packet_range.x, launch.packet_range.y);
#endif
}

#if defined(FROM_CBUFFER) && OCCLUDE_PRECISION == OCCLUDE_F32
#define SIDE OCCLUDE_FLAT_WIDE_GROUP_SIDE
#else
#define SIDE OCCLUDE_FLAT_GROUP_SIDE
#endif

[numthreads(SIDE * SIDE, 1, 1)]
void main(uint3 group : SV_GroupID, uint member : SV_GroupIndex) {
    uint index;
    OccludeRay ray;
    bool near_mesh = true;
    if (from_camera != 0) {
        // In strips of eight columns, so that a wave's pixels lie close together.
        uint2 pixel = group.xy * SIDE + uint2(member / (8 * SIDE) * 8 + member % 8, member / 8 % SIDE);
        if (any(pixel >= launch.ray_extent)) return;
        index = pixel.y * launch.ray_extent.x + pixel.x;
        ray = camera_ray(pixel);
        near_mesh = meets_sphere(ray.direction);
    } else {
        index = launch.ray_extent.x + group.x * (SIDE * SIDE) + member;
        if (index >= launch.ray_extent.y) return;
        ray = rays[index];
    }
    bool blocked = false;
    [branch] if (launch.resume != 0) blocked = answers[index] != 0;
    [branch] if (near_mesh && !blocked) blocked = occluded(ray);
    answers[index] = blocked ? 1 : 0;
}
