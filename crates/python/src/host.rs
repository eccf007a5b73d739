//! Reading and writing arrays in the host's memory.

use crate::broadcast::{Broadcast, Operand};
use crate::error::{Result, invalid};
use crate::library::{Library, Object};
use crate::view::{Kind, View};
use bytemuck::Pod;
use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;
use std::ptr::with_exposed_provenance_mut;

/// The address of an element, counted from the one whose indices are all zero.
fn element<T>(view: &View, at: isize) -> *mut T {
    with_exposed_provenance_mut::<T>(view.address).wrapping_offset(at)
}

/// All the memory that a view on the host spans.
pub fn bytes_of(view: &View) -> &[u8] {
    let (span, size) = (view.span(), view.element_bytes());
    assert!(view.on_host);
    match span.len() {
        0 => &[],
        // SAFETY: an array lies in one allocation, which its capsule keeps.
        len => unsafe {
            std::slice::from_raw_parts(element(view, span.start * size as isize), len * size)
        },
    }
}

/// Each element in row-major order, converted.
fn collect<T: Pod, U>(view: &View, convert: impl Fn(T) -> U) -> Result<Vec<U>> {
    fn visit<T: Pod>(view: &View, axis: usize, at: isize, each: &mut impl FnMut(T)) {
        let (size, step) = view.shape.get(axis).map_or((1, 0), |&n| (n, view.strides[axis]));
        let places = (0..size as isize).map(|index| at + index * step);
        if axis + 1 < view.shape.len() {
            return places.for_each(|at| visit(view, axis + 1, at, each));
        }
        // SAFETY: the place lies within the shape, and the elements have the size of a `T`.
        places.for_each(|at| each(unsafe { element::<T>(view, at).read_unaligned() }));
    }
    assert!(view.on_host && view.element_bytes() == size_of::<T>());
    let mut values = reserved(view.shape.iter().product())?;
    visit(view, 0, 0, &mut |value| values.push(convert(value)));
    Ok(values)
}

/// A broadcast array can be far larger than its memory.
pub fn reserved<T>(count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|why| PyMemoryError::new_err(why.to_string()))?;
    Ok(values)
}

/// The numbers of a view that was read as real.
pub fn reals(view: &View) -> Result<Vec<f64>> {
    if view.is_f32() { collect::<f32, _>(view, f64::from) } else { collect(view, |x: f64| x) }
}

/// The integers of the argument `name`, which must fit `u32`.
pub fn integers(name: &str, view: &View) -> Result<Vec<u32>> {
    let (first_bad, count) = (std::cell::Cell::new(None), std::cell::Cell::new(0));
    let narrow = |value: i128| {
        let at = count.replace(count.get() + 1);
        u32::try_from(value).unwrap_or_else(|_| {
            first_bad.set(first_bad.get().or(Some((at, value))));
            0
        })
    };
    let values = match (view.kind, view.bits) {
        (Kind::Signed, 32) => collect(view, |value: i32| narrow(value.into())),
        (Kind::Signed, _) => collect(view, |value: i64| narrow(value.into())),
        (_, 32) => collect(view, |value: u32| value),
        _ => collect(view, |value: u64| narrow(value.into())),
    }?;
    let Some((at, value)) = first_bad.get() else { return Ok(values) };
    let row = at / view.shape.iter().skip(1).product::<usize>();
    Err(invalid(format!("{name}[{row}] holds {value}, which is out of range")))
}

impl Broadcast {
    /// Calls `store` with each of `items` and that operand's value for it. They start at number
    /// `first`. A number comes three times.
    #[inline]
    pub fn read<T>(
        &self,
        operand: usize,
        first: usize,
        items: &mut [T],
        store: impl Fn(&mut T, [f64; 3]),
    ) {
        match &self.operands[operand] {
            Operand::Constant(value) => items.iter_mut().for_each(|item| store(item, *value)),
            Operand::Array { view, strides, component_stride } => {
                let steps = (*strides, *component_stride);
                match view.is_f32() {
                    true => self.read_array::<f32, T>(view, steps, first, items, store),
                    false => self.read_array::<f64, T>(view, steps, first, items, store),
                }
            }
        }
    }

    /// One item's value of an operand.
    pub fn value(&self, operand: usize, number: usize) -> [f64; 3] {
        let mut found = [[0.0; 3]];
        self.read(operand, number, &mut found, |found, value| *found = value);
        found[0]
    }

    /// All items' vectors of an operand, if they are packed `f32`.
    pub fn packed(&self, operand: usize) -> Option<&[[f32; 3]]> {
        match &self.operands[operand] {
            Operand::Array { view, strides: [0, 0, 3], component_stride: 1 }
                if view.is_f32() && self.axes[..2] == [1, 1] =>
            {
                bytemuck::try_cast_slice(bytes_of(view)).ok()
            }
            _ => None,
        }
    }

    fn read_array<F: Pod + Into<f64>, T>(
        &self,
        view: &View,
        (strides, component): ([isize; 3], isize),
        mut first: usize,
        mut items: &mut [T],
        store: impl Fn(&mut T, [f64; 3]),
    ) {
        assert!(view.on_host && first + items.len() <= self.count());
        let [_, middle, inner] = self.axes;
        while !items.is_empty() {
            let place = [first / inner / middle, first / inner % middle, first % inner];
            let start = place.iter().zip(strides).map(|(&index, step)| index as isize * step).sum();
            let (row, rest) = items.split_at_mut(items.len().min(inner - place[2]));
            let mut at = element::<F>(view, start);
            for item in &mut *row {
                // SAFETY: the place lies within the shape that the view was broadcast to.
                let read = |axis| unsafe { at.offset(axis * component).read_unaligned() }.into();
                store(item, [read(0), read(1), read(2)]);
                at = at.wrapping_offset(strides[2]);
            }
            (first, items) = (first + row.len(), rest);
        }
    }
}

/// Writes `values` to a new packed array of `T`s, from number `first` on.
///
/// # Safety
/// No other thread uses those items meanwhile.
pub unsafe fn write<T>(to: &View, first: usize, values: impl ExactSizeIterator<Item = T>) {
    let (count, room) = (values.len(), to.span().len() * to.element_bytes());
    assert!(to.on_host && (first + count) * size_of::<T>() <= room);
    for (at, value) in (first..first + count).zip(values) {
        // SAFETY: the item lies in the array, and the caller vouches for the rest.
        unsafe { element::<T>(to, at as isize).write_unaligned(value) };
    }
}

/// A numpy array of `values`, whose type is `dtype` or an array of it.
pub fn new_array<'py, T>(
    py: Python<'py>,
    shape: &[usize],
    dtype: &str,
    values: impl ExactSizeIterator<Item = T>,
) -> Result<Object<'py>> {
    let (array, view) = Library::numpy(py)?.allocate(shape, dtype)?;
    // SAFETY: nobody else has the array yet.
    unsafe { write(&view, 0, values) };
    Ok(array)
}
