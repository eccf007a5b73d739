// Packs a strided array into 32-bit words, as the builder reads vertices and indices.

#include "constants.hlsli"
#include "strides.hlsli"

[[vk::binding(0)]] StructuredBuffer<uint> source;
[[vk::binding(1)]] RWStructuredBuffer<uint> packed;

struct Launch {
    uint4 strides;
    uint middle_size;
    uint inner_size;
    uint first_element;
    uint last_element;
    // 1, or 2 for 64-bit integers.
    uint words;
    uint unused_0, unused_1, unused_2;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = launch.first_element + thread.x;
    if (index <= launch.last_element) {
        uint at = launch.words * element_at(launch.strides, unravel(index, launch.middle_size, launch.inner_size));
        // An index that does not fit must stay out of range.
        bool fits = launch.words == 1u || source[at + launch.words - 1u] == 0u;
        packed[index] = fits ? source[at] : 0xffffffffu;
    }
}
