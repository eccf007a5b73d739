//! The runtime on a real driver, under validation.

#![allow(unsafe_code, reason = "the tests make Vulkan calls of their own")]

mod bake;
mod device;
mod faults;
mod flat;
mod fragment;
mod injector;
mod lent;
mod quirks;
mod slats;
mod tracer;
