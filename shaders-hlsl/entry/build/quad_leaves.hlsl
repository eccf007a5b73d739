// Writes each quad's record from the vertices as they are now, and starts the range tree.

#include "mesh.hlsli"
#include "range_tree.hlsli"

[[vk::binding(2)]] StructuredBuffer<uint4> leaf_quads;
[[vk::binding(3)]] StructuredBuffer<Leaf> leaves;
[[vk::binding(4)]] RWStructuredBuffer<RangeEntry> ranges;
[[vk::binding(5)]] RWStructuredBuffer<uint4> scene;

#include "fit.hlsli"

[numthreads(OCCLUDE_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID, uint lane : SV_GroupIndex) {
    uint count = state[OCCLUDE_STATE_REFERENCES];
    if (thread.x - lane >= count) {
        return;
    }
    Aabb box = empty_aabb();
    if (thread.x < count) {
        uint address = leaves[thread.x].address;
        uint4 quad = leaf_quads[thread.x];
        float3 a = load_vertex(quad.x), b = load_vertex(quad.y), c = load_vertex(quad.z), d = load_vertex(quad.w);
        [unroll] for (uint axis = 0u; axis < 3u; ++axis) {
            scene[address + axis] = asuint(float4(a[axis], b[axis], c[axis], d[axis]));
        }
        if (!is_hidden(b, c)) {
            box = padded(quad_bounds(a, b, c, d));
        }
    }
    fit_leaves(thread.x, lane, box);
}
