// Comes before each program that Slang compiles for CUDA, and replaces the intrinsics that it translates badly.

#define OCCLUDE_MAD_IS_FUSED true

// Slang tracks the active lanes with a vote at every branch, which costs work stealing 30%.
// Our kernels call wave intrinsics only with the whole wave, so the mask is known.
uint4 cuda_ballot(bool vote) { __intrinsic_asm "make_uint4(__ballot_sync(~0u, $0), 0u, 0u, 0u)"; }
bool cuda_any(bool vote) { __intrinsic_asm "bool(__any_sync(~0u, $0))"; }
bool cuda_all(bool vote) { __intrinsic_asm "bool(__all_sync(~0u, $0))"; }
uint cuda_shuffle(uint value, uint lane) { __intrinsic_asm "__shfl_sync(~0u, $0, $1)"; }
uint3 cuda_shuffle(uint3 value, uint lane) {
    return uint3(cuda_shuffle(value.x, lane), cuda_shuffle(value.y, lane), cuda_shuffle(value.z, lane));
}
#define WaveActiveBallot cuda_ballot
#define WaveActiveAnyTrue cuda_any
#define WaveActiveAllTrue cuda_all
#define WaveActiveCountBits(vote) countbits(cuda_ballot(vote).x)
#define WaveReadLaneAt cuda_shuffle
#define WaveGetLaneCount() 32u

// Slang's takes bit 31 for a sign, and branches twice.
uint cuda_first_bit_high(uint value) { __intrinsic_asm "(31u - __clz($0))"; }
#define firstbithigh cuda_first_bit_high

// This one is free, as a modifier of the instruction before it.
float cuda_saturate(float value) { __intrinsic_asm "__saturatef($0)"; }
vector<float, N> cuda_saturate<let N : int>(vector<float, N> value) {
    [ForceUnroll] for (int at = 0; at < N; ++at) {
        value[at] = cuda_saturate(value[at]);
    }
    return value;
}
#define saturate cuda_saturate
