//! Choosing devices. Each is opened once, and keeps its kernels until the process ends.

use crate::boundary::enter;
use crate::error::Result;
use crate::library::record;
use occlude_gpu::Gpu;
use occlude_trace::DeviceKind;
use occlude_trace::backend::lock;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use std::ffi::CString;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The devices that scenes can use: CUDA's, and then Vulkan's.
#[pyfunction]
pub fn devices(py: Python<'_>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    enter(|| {
        let (cuda, vulkan) = py.detach(|| (occlude_cuda::devices(), occlude_vk::devices()));
        let cuda = cuda.into_iter().flatten().filter(|it| it.rejected.is_none());
        let cuda = cuda.map(|it| (format!("cuda:{}", it.ordinal), it.name, it.kind, it.driver));
        let vulkan = vulkan.into_iter().flatten().filter(|it| it.rejected.is_none());
        let vulkan = vulkan.map(|it| (it.number.to_string(), it.name, it.kind, it.driver));
        let describe = |(id, name, kind, driver): (String, String, DeviceKind, String)| {
            record(py, "Device", (id, name, kind.to_string(), driver))
        };
        cuda.chain(vulkan).map(describe).collect()
    })
}

/// Has a CUDA stream wait for the work that the default stream holds now.
#[pyfunction]
pub fn wait_for_default_stream(py: Python<'_>, ordinal: usize, stream: usize) -> PyResult<()> {
    enter(|| {
        py.detach(|| match opened(Some(format!("cuda:{ordinal}")))? {
            // SAFETY: the consumer of a DLPack capsule has named this stream on this device.
            Gpu::Cuda(cuda) => Ok(unsafe { cuda.stream(stream).wait_for(&cuda.stream(0)) }?),
            Gpu::Vulkan(_) => Ok(()),
        })
    })
}

/// The device that the caller names, or else the CUDA device that holds the mesh, or else the best.
pub fn choose(
    py: Python<'_>,
    named: Option<&Bound<'_, PyAny>>,
    holder: Option<usize>,
) -> Result<&'static Gpu> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let named = named.map(|name| name.str().map(|name| name.to_string())).transpose()?;
    if let Some(wanted) = named.or(holder.map(|ordinal| format!("cuda:{ordinal}"))) {
        return py.detach(|| opened(Some(wanted)));
    }
    // Only CUDA reads tensors where they lie.
    let by_variable = occlude_gpu::named_by_variable();
    let gpu = py.detach(|| match by_variable {
        None => opened(Some("cuda".into())).or_else(|_| opened(None)),
        named => opened(named),
    })?;
    if let Gpu::Vulkan(vulkan) = gpu
        && vulkan.kind() == DeviceKind::Software
        && !WARNED.swap(true, Relaxed)
    {
        let name = &vulkan.info().name;
        warn(py, format!("occlude is using {name}, a software driver: a GPU is far faster"))?;
    }
    Ok(gpu)
}

fn opened(wanted: Option<String>) -> Result<&'static Gpu> {
    static OPEN: Mutex<Vec<(Option<String>, &Gpu)>> = Mutex::new(Vec::new());
    let mut open = lock(&OPEN);
    if let Some((_, gpu)) = open.iter().find(|(name, _)| *name == wanted) {
        return Ok(gpu);
    }
    let gpu = occlude_gpu::open(wanted.as_deref())?;
    let same = open.iter().map(|(_, known)| *known).find(|known| id(known) == id(&gpu));
    let gpu = same.unwrap_or_else(|| Box::leak(Box::new(gpu)));
    open.push((wanted, gpu));
    Ok(gpu)
}

/// The name that chooses this device.
pub fn id(gpu: &Gpu) -> String {
    match gpu {
        Gpu::Cuda(cuda) => format!("cuda:{}", cuda.info().ordinal),
        Gpu::Vulkan(vulkan) => vulkan.info().number.to_string(),
    }
}

pub fn warn(py: Python<'_>, message: String) -> Result<()> {
    let message = CString::new(message).unwrap_or_default();
    Ok(PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &message, 1)?)
}
