//! Another library's array, as its DLPack capsule describes it.

use crate::error::{Result, invalid};
use occlude_trace::Buffer;
use occlude_trace::arrays::{Array, Element};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use std::ops::Range;
use std::sync::Arc;

/// `DLTensor` of `dlpack.h`, with which a `DLManagedTensor` begins.
#[repr(C)]
struct DlTensor {
    data: *mut u8,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    type_code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    strides: *const i64,
    byte_offset: u64,
}

const DL_CPU: i32 = 1;

/// DLPack's type codes, as far as they differ here.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
    /// Such as `bfloat16`.
    OtherFloat,
    /// Booleans, complex numbers and handles.
    NotReal,
}

#[derive(Clone)]
pub struct View {
    /// Of the element whose indices are all zero.
    pub address: usize,
    pub on_host: bool,
    pub kind: Kind,
    pub bits: u8,
    pub shape: Vec<usize>,
    /// In elements.
    pub strides: Vec<isize>,
    /// It is never marked as used, so its own destructor releases the array.
    pub capsule: Arc<Py<PyCapsule>>,
}

impl View {
    pub fn new(capsule: Bound<'_, PyAny>) -> Result<Self> {
        let capsule = capsule.cast_into::<PyCapsule>().map_err(PyErr::from)?;
        let pointer = capsule.pointer_checked(Some(c"dltensor"))?;
        // SAFETY: a capsule of this name holds a `DLManagedTensor` for as long as it lives.
        let tensor = unsafe { pointer.cast::<DlTensor>().as_ref() };
        // SAFETY: the shape has an entry for each axis, and so have the strides unless they are null.
        let read = |numbers: *const i64, axis| unsafe { numbers.add(axis).read() };
        let axes = 0..tensor.ndim as usize;
        let shape = Vec::from_iter(axes.clone().map(|axis| read(tensor.shape, axis) as usize));
        // CuPy divides a negative stride in bytes as if it were unsigned. A product that wraps undoes that.
        let size = i64::from(tensor.bits / 8).max(1);
        let stride = |axis| match tensor.strides.is_null() {
            true => shape[axis + 1..].iter().product::<usize>() as isize,
            false => (read(tensor.strides, axis).wrapping_mul(size) / size) as isize,
        };
        Ok(Self {
            address: tensor.data.expose_provenance() + tensor.byte_offset as usize,
            on_host: tensor.device_type == DL_CPU,
            kind: match (tensor.type_code, tensor.lanes) {
                (0, 1) => Kind::Signed,
                (1, 1) => Kind::Unsigned,
                (2, 1) => Kind::Float,
                (4 | 7.., 1) => Kind::OtherFloat,
                _ => Kind::NotReal,
            },
            bits: tensor.bits,
            strides: axes.map(stride).collect(),
            shape,
            capsule: Arc::new(capsule.unbind()),
        })
    }

    /// The type of its numbers, if kernels read it.
    pub fn element(&self) -> Option<Element> {
        match (self.kind, self.bits) {
            (Kind::Float, 32) => Some(Element::F32),
            (Kind::Float, 64) => Some(Element::F64),
            (Kind::Signed | Kind::Unsigned, 32) => Some(Element::Int32),
            (Kind::Signed | Kind::Unsigned, 64) => Some(Element::Int64),
            _ => None,
        }
    }

    pub fn is_f32(&self) -> bool {
        self.element() == Some(Element::F32)
    }

    pub fn element_bytes(&self) -> usize {
        usize::from(self.bits) / 8
    }

    /// The elements from its lowest to its highest, counted from `address`.
    pub fn span(&self) -> Range<isize> {
        if self.shape.contains(&0) {
            return 0..0;
        }
        let reaches =
            self.shape.iter().zip(&self.strides).map(|(&n, step)| (n - 1) as isize * step);
        reaches.fold(0..1, |span, reach| span.start + reach.min(0)..span.end + reach.max(0))
    }

    /// Its numbers in a buffer of its span, along three axes and with this step between components.
    pub fn array(&self, buffer: Buffer, strides: [isize; 3], component: isize) -> Array {
        Array {
            buffer,
            element: self.element().unwrap_or(Element::F32),
            first: self.span().start.unsigned_abs() as u64,
            strides: strides.map(|stride| stride as i64),
            component_stride: component as i64,
        }
    }

    /// Takes the first elements from a view with one axis.
    pub fn split_off_front(&mut self, count: usize) -> Self {
        let front = Self { shape: vec![count], ..self.clone() };
        self.shape[0] -= count;
        self.address = self
            .address
            .wrapping_add_signed(self.strides[0] * (count * self.element_bytes()) as isize);
        front
    }

    /// Refuses any shape but `wanted`, in which `None` stands for any size.
    pub fn require_shape(&self, name: &str, wanted: &[Option<usize>], text: &str) -> Result<()> {
        let fits = |(&size, wanted): (_, &Option<usize>)| wanted.is_none_or(|it| it == size);
        match self.shape.len() == wanted.len() && self.shape.iter().zip(wanted).all(fits) {
            true => Ok(()),
            false => Err(self.wrong_shape(name, text)),
        }
    }

    pub fn wrong_shape(&self, name: &str, wanted: &str) -> crate::error::Error {
        invalid(format!("{name} must have the shape {wanted}, not {}", shape_text(&self.shape)))
    }
}

/// As Python prints a tuple.
pub fn shape_text(shape: &[usize]) -> String {
    let sizes = Vec::from_iter(shape.iter().map(usize::to_string)).join(", ");
    format!("({sizes}{})", if shape.len() == 1 { "," } else { "" })
}
