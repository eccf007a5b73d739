//! The HLSL of occlude, its kernel table and its compiled SPIR-V.
