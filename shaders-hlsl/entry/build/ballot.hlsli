// A workgroup's ballot, in shared memory. A barrier must lie between clearing, voting and counting.
#ifndef OCCLUDE_BUILD_BALLOT_HLSLI
#define OCCLUDE_BUILD_BALLOT_HLSLI

#include "constants.hlsli"

#define BALLOT_WORDS (OCCLUDE_GROUP / 32u)

groupshared uint ballot[BALLOT_WORDS];

void clear_ballot(uint lane) {
    if (lane < BALLOT_WORDS) {
        ballot[lane] = 0u;
    }
}

void vote(uint lane) {
    InterlockedOr(ballot[lane / 32u], 1u << lane % 32u);
}

// The votes of the lanes before this one, and of all.
uint count_votes(uint lane, out uint total) {
    uint before = countbits(ballot[lane / 32u] & ((1u << lane % 32u) - 1u));
    total = 0u;
    [unroll] for (uint word = 0u; word < BALLOT_WORDS; ++word) {
        uint votes = countbits(ballot[word]);
        before += word < lane / 32u ? votes : 0u;
        total += votes;
    }
    return before;
}

#endif
