//! Why work could not be done on the device.

/// Why work could not be done on the device.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A driver is not installed. The text says what to install.
    #[error("{0}")]
    NoDriver(String),
    /// No usable device fits what was asked for.
    #[error("no usable device{}; choose one of these by number or name:\n{}",
        wanted.as_ref().map(|name| format!(" matches {name:?}")).unwrap_or_default(),
        found.join("\n"))]
    NoDevice {
        /// The number or name that was asked for.
        wanted: Option<String>,
        /// A line for each device, with the reason where it was rejected.
        found: Vec<String>,
    },
    /// The device lacks something that this call needs.
    #[error("this device does not support {0}")]
    Unsupported(String),
    /// Something exceeds one of the device's [`Limits`](crate::Limits).
    #[error("too large for this device: {size} {what}, where its limit is {limit}")]
    TooLarge {
        /// What is counted, such as "bytes in a storage buffer".
        what: &'static str,
        /// How many were needed.
        size: u64,
        /// How many are allowed.
        limit: u64,
    },
    /// The device's or the host's memory ran out.
    #[error("out of memory in {0}; close other programs that use the GPU, or use a smaller scene")]
    OutOfMemory(&'static str),
    /// The device was reset or removed. Drop everything made from it, and open it again.
    #[error("the device was lost, as after a driver reset; try again")]
    DeviceLost,
    /// The process was forked after a driver had started, and no driver survives that.
    #[error(
        "the GPU cannot be used in a process that was forked after its driver had started; \
         spawn the process instead"
    )]
    Forked,
    /// A kernel gave no answer for a ray, as when a software driver cuts a long traversal short.
    #[error(
        "the driver stopped before it had answered ray {ray} (counting from 0); software drivers \
         limit a shader's loops, so use a real GPU"
    )]
    Unfinished {
        /// The first such ray.
        ray: usize,
    },
    /// A triangle in a device buffer names a vertex that does not exist.
    #[error("triangle {triangle} (counting from 0) has an index beyond the last vertex")]
    BadIndex {
        /// The first such triangle.
        triangle: u32,
    },
    /// A vertex in a device buffer is not finite, or is too large.
    #[error("vertex {vertex} (counting from 0) is not finite, or lies beyond 2^60")]
    BadVertex {
        /// The first such vertex that a triangle uses.
        vertex: u32,
    },
    /// A transform in a device buffer is not finite, or is too large.
    #[error(
        "transform {instance} (counting from 0) is not finite, reaches beyond 2^60, or is not \
         affine with its translation in the last column"
    )]
    BadTransform {
        /// The first such instance.
        instance: u32,
    },
    /// One mesh of an instanced scene was built from bad input.
    #[error("mesh {mesh}: {cause}")]
    BadMesh {
        /// The first such mesh.
        mesh: usize,
        /// What is wrong with it.
        cause: Box<Error>,
    },
    /// A mesh whose BVH was deferred could not be packed.
    #[error(transparent)]
    Pack(#[from] occlude_pack::Error),
    /// The caller's progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// An object of one [`Device`](crate::Device) was used with another.
    #[error("an object that was made on one device was used with another")]
    WrongDevice,
    /// The arguments of a call do not fit together.
    #[error("invalid argument: {0}")]
    InvalidArgument(String),
    /// What the validation layer reported, or that it is not installed.
    #[error("validation failed:\n{}", .0.join("\n"))]
    Validation(Vec<String>),
    /// A call to the driver failed for another reason.
    #[error("{call} failed with {result}")]
    Driver {
        /// The driver's function.
        call: &'static str,
        /// The name of what it returned.
        result: String,
    },
}

pub(crate) const OUT_OF_HEAP: Error = Error::OutOfMemory("the host's heap");

/// Refuses a `size` above its `limit`, as [`Error::TooLarge`].
pub fn within(what: &'static str, size: u64, limit: impl Into<u64>) -> Result<(), Error> {
    let limit = limit.into();
    if size > limit { Err(Error::TooLarge { what, size, limit }) } else { Ok(()) }
}

/// Refuses arguments for which `holds` is false, as [`Error::InvalidArgument`].
pub fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::InvalidArgument(otherwise())) }
}
