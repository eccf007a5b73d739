// What differs between the queries. CLOSEST is 0 for occlusion and 1 for the closest hit, to which
// INSTANCE adds its instance.

#if CLOSEST
#ifdef INSTANCE
// Scalars, so that the stride is 20 bytes.
struct Answer {
    float t;
    uint triangle;
    float u, v;
    uint instance;
};
const Answer MISS = Answer(0.0, 0xffffffffu, 0.0, 0.0, 0u);
#else
struct Answer {
    float t;
    uint triangle;
    vec2 barycentrics;
};
const Answer MISS = Answer(0.0, 0xffffffffu, vec2(0.0));
#endif
const uint RAY_FLAGS = gl_RayFlagsOpaqueEXT;
#else
#define Answer uint
const Answer MISS = 0u;
const uint RAY_FLAGS = gl_RayFlagsOpaqueEXT | gl_RayFlagsTerminateOnFirstHitEXT |
                       gl_RayFlagsSkipClosestHitShaderEXT;
#endif
