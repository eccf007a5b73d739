//! Surfaces to samples to values: ambient occlusion, sun hours and pictures.

mod baker;
mod probes;
mod render;

pub use baker::bake;
pub use probes::{Fan, Probe, Surface};
pub use render::{View, render};
