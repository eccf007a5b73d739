//! The runtime on a real driver, under validation.

#![allow(unsafe_code, reason = "the tests make Vulkan calls of their own")]

mod device;
mod faults;
mod flat;
mod fragment;
mod injector;
mod lent;
mod quirks;
mod resident;
mod slats;
mod tracer;
