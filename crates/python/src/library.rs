//! The caller's array library, through `_libraries.py`.

use crate::devices;
use crate::error::{Error, Result, TraceResult};
use crate::view::{Kind, View};
use occlude_cuda::Stream;
use occlude_gpu::Gpu;
use occlude_trace::Buffer;
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyTuple};

pub type Object<'py> = Bound<'py, PyAny>;

/// What an argument must hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    /// Read as `f32` or `f64`.
    Real,
    /// Read in 32 or 64 bits.
    Integer,
}

/// One library's arrays on one device.
pub struct Library<'py>(Object<'py>);

/// The caller's stream on the scene's own device, where arrays are used as they lie.
pub struct Direct {
    pub device: &'static occlude_cuda::Device,
    pub stream: Stream,
    /// Whether the library has [`Library::split_hits`].
    pub splits: bool,
    frees_in_stream_order: bool,
}

impl<'py> Library<'py> {
    /// Reads any array on the host.
    pub fn numpy(py: Python<'py>) -> Result<Self> {
        static NUMPY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        Ok(Self(NUMPY.import(py, "occlude._libraries", "NUMPY")?.clone()))
    }

    /// The library that a call with these arguments answers in.
    pub fn of(py: Python<'py>, arguments: &[&Object<'py>]) -> Result<Self> {
        static FOR_RESULTS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        if arguments.iter().all(|it| is_ndarray(it) || it.is_exact_instance_of::<PyFloat>()) {
            return Self::numpy(py);
        }
        let choose = FOR_RESULTS.import(py, "occlude._libraries", "for_results")?;
        Ok(Self(choose.call1(PyTuple::new(py, arguments)?)?))
    }

    pub fn cuda_ordinal(&self) -> Result<Option<usize>> {
        Ok(self.0.getattr(intern!(self.0.py(), "cuda"))?.extract()?)
    }

    /// `None` unless its arrays lie on `gpu`.
    pub fn direct(&self, gpu: &'static Gpu) -> Result<Option<Direct>> {
        let py = self.0.py();
        match (self.cuda_ordinal()?, gpu) {
            (None, _) => Ok(None),
            (Some(ordinal), Gpu::Cuda(device)) if device.info().ordinal == ordinal => {
                let handle = self.0.call_method0(intern!(py, "stream"))?.extract()?;
                let in_order = self.0.getattr(intern!(py, "frees_in_stream_order"))?;
                // SAFETY: the stream is this thread's current one on this device, so it outlives the
                // call. `Order` orders the uses of a scene that moves.
                let stream = unsafe { device.stream(handle) };
                let splits = self.0.getattr(intern!(py, "splits"))?.extract()?;
                Ok(Some(Direct {
                    device,
                    stream,
                    splits,
                    frees_in_stream_order: in_order.extract()?,
                }))
            }
            (Some(ordinal), _) => {
                let message = format!(
                    "the arrays on cuda:{ordinal} are copied through the host, since the scene is \
                     on the device {:?}; make it with device=\"cuda:{ordinal}\"",
                    devices::id(gpu)
                );
                devices::warn(py, message).map(|()| None)
            }
        }
    }

    /// An argument where it lies, if this library holds it, and otherwise on the host.
    pub fn view(&self, name: &str, value: &Object<'py>, numbers: Numbers) -> Result<View> {
        self.view_as(name, value, numbers, None)
    }

    /// The same, and with a `shape`, as a packed copy that is broadcast to it.
    pub fn view_as(
        &self,
        name: &str,
        value: &Object<'py>,
        numbers: Numbers,
        shape: Option<&[usize]>,
    ) -> Result<View> {
        let py = value.py();
        let shape = shape.map(|shape| PyTuple::new(py, shape)).transpose()?;
        let export = |dtype: Option<&str>| {
            let capsule = self.0.call_method1(intern!(py, "export"), (value, dtype, &shape));
            View::new(capsule.map_err(|error| naming(py, name, error))?)
        };
        // A small query would spend a third of its time in the Python that handles the odd cases.
        let is_plain = is_ndarray(value) && shape.is_none();
        let plain = is_plain.then(|| View::new(value.call_method0(intern!(py, "__dlpack__"))?));
        let plain = plain.and_then(Result::ok).filter(|view| view.on_host);
        let view = plain.map_or_else(|| export(None), Ok)?;
        let is_integer = matches!(view.kind, Kind::Signed | Kind::Unsigned);
        let refuse = |what| Err(Error(PyTypeError::new_err(format!("{name} must be {what}"))));
        match numbers {
            _ if view.kind == Kind::NotReal => refuse("real numbers"),
            Numbers::Real if is_integer => export(Some("float64")),
            Numbers::Real if view.element().is_none() => export(Some("float32")),
            Numbers::Integer if !is_integer && !view.shape.contains(&0) => refuse("integers"),
            Numbers::Integer if !is_integer || view.element().is_none() => export(Some("int32")),
            _ => Ok(view),
        }
    }

    /// A packed array for a result, which [`Library::finish`] must follow.
    pub fn allocate(&self, shape: &[usize], dtype: &str) -> Result<(Object<'py>, View)> {
        let (py, shape) = (self.0.py(), PyTuple::new(self.0.py(), shape)?);
        let made = self.0.call_method1(intern!(py, "allocate"), (shape, dtype))?;
        Ok((made.get_item(0)?, View::new(made.get_item(1)?)?))
    }

    pub fn finish(&self, array: Object<'py>, shape: &[usize]) -> Result<Object<'py>> {
        let py = self.0.py();
        Ok(self.0.call_method1(intern!(py, "finish"), (array, PyTuple::new(py, shape)?))?)
    }

    /// In place of [`Library::finish`]: the parts of `Hits`, from one array that holds them in a row.
    pub fn split_hits(&self, array: &Object<'py>, shape: &[usize]) -> Result<Vec<Object<'py>>> {
        let py = self.0.py();
        Ok(self
            .0
            .call_method1(intern!(py, "split_hits"), (array, PyTuple::new(py, shape)?))?
            .extract()?)
    }

    /// A numpy array as one of this library's.
    pub fn adopt(&self, array: Object<'py>) -> Result<Object<'py>> {
        Ok(self.0.call_method1(intern!(self.0.py(), "from_numpy"), (array,))?)
    }
}

fn is_ndarray(value: &Object<'_>) -> bool {
    static NDARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    NDARRAY
        .import(value.py(), "numpy", "ndarray")
        .is_ok_and(|ndarray| value.is_exact_instance(ndarray))
}

/// The same exception, with the argument's name before its text.
fn naming(py: Python<'_>, name: &str, error: PyErr) -> PyErr {
    let text = format!("{name}: {}", error.value(py));
    match error.get_type(py) {
        kind if kind.is(py.get_type::<PyTypeError>()) => PyTypeError::new_err(text),
        kind if kind.is(py.get_type::<PyValueError>()) => PyValueError::new_err(text),
        _ => error,
    }
}

/// One of the classes of `_records.py`.
pub fn record<'py>(
    py: Python<'py>,
    class: &str,
    parts: impl PyCallArgs<'py>,
) -> Result<Object<'py>> {
    static RECORDS: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let records =
        RECORDS.get_or_try_init(py, || py.import("occlude._records").map(Bound::unbind))?;
    Ok(records.bind(py).getattr(class)?.call1(parts)?)
}

impl Direct {
    /// All the memory that a view spans. That of the host is uploaded.
    pub fn buffer(&self, view: &View) -> TraceResult<Buffer> {
        let (span, size) = (view.span(), view.element_bytes());
        let (start, bytes) =
            (view.address.wrapping_add_signed(span.start * size as isize), span.len() * size);
        if view.on_host {
            return self.device.upload(crate::host::bytes_of(view));
        }
        // Holding an array that needs no holding would keep its memory until some later call.
        let owner = (!self.frees_in_stream_order).then(|| view.capsule.clone());
        // SAFETY: the capsule vouches for these bytes, which are aligned as its elements are. They
        // stay until this stream has passed the work, by the owner or by the library's own rule.
        Ok(unsafe { self.device.wrap(start as u64, bytes as u64, owner) })
    }
}
