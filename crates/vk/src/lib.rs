//! Runs occlude's kernels on a Vulkan device.
