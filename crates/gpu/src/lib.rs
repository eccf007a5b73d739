//! Opens the best device for occlude, on Vulkan or on CUDA.
//!
//! ```
//! use occlude_trace::Tracer;
//! use occlude_trace::pack::{Ray, Scene, Triangles};
//!
//! let vertices = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
//! let scene = Scene::pack(&Triangles::indexed(&vertices, &[[0, 1, 2]])?, Default::default())?;
//! let tracer = Tracer::new(&occlude_gpu::open(None)?, &scene)?;
//! assert_eq!(tracer.occluded(&[Ray::new([0.2, 0.2, 0.0], [0.0, 0.0, 1.0])])?, [true]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod choice;
pub mod testing;

pub use choice::{VARIABLE, devices, named_by_variable, open, open_with};
pub use occlude_trace::Error;
pub use occlude_vk::DeviceOptions;

/// A device of either backend. It dereferences to the [`occlude_trace::Device`] that runs on it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Gpu {
    Vulkan(occlude_vk::Device),
    Cuda(occlude_cuda::Device),
}

impl std::ops::Deref for Gpu {
    type Target = occlude_trace::Device;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Vulkan(device) => device,
            Self::Cuda(device) => device,
        }
    }
}

impl Gpu {
    /// The device's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Vulkan(device) => &device.info().name,
            Self::Cuda(device) => &device.info().name,
        }
    }

    /// The driver's name and version.
    pub fn driver(&self) -> &str {
        match self {
            Self::Vulkan(device) => &device.info().driver,
            Self::Cuda(device) => &device.info().driver,
        }
    }

    /// The Vulkan device, if it is one.
    pub fn vulkan(&self) -> Option<&occlude_vk::Device> {
        if let Self::Vulkan(device) = self { Some(device) } else { None }
    }
}

impl From<&Self> for Gpu {
    fn from(device: &Self) -> Self {
        device.clone()
    }
}

impl From<&occlude_vk::Device> for Gpu {
    fn from(device: &occlude_vk::Device) -> Self {
        Self::Vulkan(device.clone())
    }
}

impl From<&occlude_cuda::Device> for Gpu {
    fn from(device: &occlude_cuda::Device) -> Self {
        Self::Cuda(device.clone())
    }
}
