// Packs a strided array, as the builder reads vertices, indices and transforms.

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
    // Of an element, 1 or 2. A 64-bit integer is packed into 1.
    uint source_words;
    uint packed_words;
    uint unused_0, unused_1;
};
[[vk::push_constant]] ConstantBuffer<Launch> launch;

[numthreads(OCCLUDE_GATHER_GROUP, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint index = launch.first_element + thread.x;
    if (index <= launch.last_element) {
        uint at = launch.source_words * element_at(launch.strides, unravel(index, launch.middle_size, launch.inner_size));
        uint low = source[at], high = source[at + launch.source_words - 1u];
        if (launch.packed_words == 2u) {
            packed[2u * index] = low;
            packed[2u * index + 1u] = high;
        } else {
            // An index that does not fit must stay out of range.
            packed[index] = launch.source_words == 1u || high == 0u ? low : 0xffffffffu;
        }
    }
}
