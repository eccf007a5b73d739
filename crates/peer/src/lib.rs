//! The Vulkan driver's own ray tracing, as a rival to time.
