//! Answers whether rays are blocked, on any Vulkan GPU.

fn main() {}
