//! The exception that each error of the libraries becomes.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};

/// An exception. Making one needs no GIL.
pub struct Error(pub PyErr);

pub type Result<T> = std::result::Result<T, Error>;

pub type TraceResult<T> = std::result::Result<T, occlude_trace::Error>;

/// A `ValueError`.
pub fn invalid(why: impl ToString) -> Error {
    Error(PyValueError::new_err(why.to_string()))
}

pub fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(otherwise())) }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<occlude_trace::Error> for Error {
    fn from(error: occlude_trace::Error) -> Self {
        use occlude_trace::Error::*;
        match error {
            InvalidArgument(why) => invalid(why),
            NoDevice { wanted: Some(_), .. } | TooLarge { .. } => invalid(error),
            BadIndex { .. } | BadVertex { .. } | BadTransform { .. } | BadMesh { .. } => {
                invalid(error)
            }
            OutOfMemory(_) => Self(PyMemoryError::new_err(error.to_string())),
            _ => Self(PyRuntimeError::new_err(error.to_string())),
        }
    }
}

impl From<occlude_pack::Error> for Error {
    fn from(error: occlude_pack::Error) -> Self {
        invalid(error)
    }
}

impl From<occlude_bake::Error> for Error {
    fn from(error: occlude_bake::Error) -> Self {
        match error {
            occlude_bake::Error::Trace(error) => error.into(),
            _ => invalid(error),
        }
    }
}

impl From<occlude_mesh::Error> for Error {
    fn from(error: occlude_mesh::Error) -> Self {
        match &error {
            occlude_mesh::Error::Read { cause, .. } => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
            occlude_mesh::Error::Alpha { .. } => {
                invalid(format!("{error}. With opaque=True, its faces block everywhere"))
            }
            _ => invalid(error),
        }
    }
}
