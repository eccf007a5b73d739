//! numpy's broadcasting, brought down to the three axes that kernels have.

use crate::error::{Result, invalid};
use crate::library::{Library, Numbers, Object};
use crate::view::{View, shape_text};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};

/// An argument with a number or a vector of three for each item.
#[derive(Clone, Copy)]
pub struct Argument<'a, 'py> {
    pub name: &'static str,
    /// `None` for the default.
    pub value: Option<&'a Object<'py>>,
    pub is_vector: bool,
    pub default: f64,
}

pub enum Operand {
    Constant([f64; 3]),
    Array { view: View, strides: [isize; 3], component_stride: isize },
}

/// Up to four arguments that have been broadcast against each other.
pub struct Broadcast {
    /// The shape that results have.
    pub shape: Vec<usize>,
    /// The same items along three axes.
    pub axes: [usize; 3],
    pub operands: Vec<Operand>,
}

impl<'a, 'py> Argument<'a, 'py> {
    pub fn vectors(name: &'static str, value: Option<&'a Object<'py>>) -> Self {
        Self { name, value, is_vector: true, default: 0.0 }
    }

    pub fn numbers(name: &'static str, value: Option<&'a Object<'py>>, default: f64) -> Self {
        Self { name, value, is_vector: false, default }
    }

    /// Its axes are not yet those of the others.
    fn read(&self, library: &Library<'py>, copy_as: Option<&[usize]>) -> Result<Operand> {
        let Some(value) = self.value else { return Ok(Operand::Constant([self.default; 3])) };
        let is_number = value.is_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
        if is_number && !self.is_vector {
            return Ok(Operand::Constant([value.extract()?; 3]));
        }
        let last: &[usize] = if self.is_vector { &[3] } else { &[] };
        let shape = copy_as.map(|shape| [shape, last].concat());
        let view = library.view_as(self.name, value, Numbers::Real, shape.as_deref())?;
        if !view.shape.ends_with(last) {
            return Err(view.wrong_shape(self.name, "(..., 3)"));
        }
        let component_stride = if self.is_vector { view.strides[view.shape.len() - 1] } else { 0 };
        Ok(Operand::Array { view, strides: [0; 3], component_stride })
    }

    /// The size and the step of each leading axis.
    fn axes_of<'v>(&self, operand: &'v Operand) -> (&'v [usize], &'v [isize]) {
        let Operand::Array { view, .. } = operand else { return (&[], &[]) };
        let leading = view.shape.len() - usize::from(self.is_vector);
        (&view.shape[..leading], &view.strides[..leading])
    }
}

impl Broadcast {
    pub fn new<'py>(library: &Library<'py>, arguments: &[Argument<'_, 'py>]) -> Result<Self> {
        let read = |copy_as: Option<&[usize]>| {
            arguments.iter().map(|it| it.read(library, copy_as)).collect::<Result<Vec<_>>>()
        };
        let mut operands = read(None)?;
        let shape = common_shape(arguments, &operands)?;
        let mut merged = merged_axes(arguments, &operands, &shape);
        if merged.len() > 3 {
            operands = read(Some(&shape))?;
            merged = merged_axes(arguments, &operands, &shape);
        }
        let mut axes = [1; 3];
        for (axis, (size, steps)) in (0..3).rev().zip(merged) {
            axes[axis] = size;
            for (operand, step) in operands.iter_mut().zip(steps) {
                if let Operand::Array { strides, .. } = operand {
                    strides[axis] = step;
                }
            }
        }
        Ok(Self { shape, axes, operands })
    }

    /// The value of an operand that all items share, unless a device holds it.
    pub fn constant(&self, operand: usize) -> Option<[f64; 3]> {
        match &self.operands[operand] {
            Operand::Constant(value) => Some(*value),
            Operand::Array { view, strides, .. } => {
                (view.on_host && *strides == [0; 3] && self.count() > 0)
                    .then(|| self.value(operand, 0))
            }
        }
    }

    pub fn count(&self) -> usize {
        self.axes.iter().product()
    }
}

fn common_shape(arguments: &[Argument], operands: &[Operand]) -> Result<Vec<usize>> {
    let mut reversed: Vec<usize> = Vec::new();
    let mut fits = true;
    for (argument, operand) in arguments.iter().zip(operands) {
        for (axis, &size) in argument.axes_of(operand).0.iter().rev().enumerate() {
            match reversed.get_mut(axis) {
                None => reversed.push(size),
                Some(common @ 1) => *common = size,
                Some(common) => fits &= size == 1 || size == *common,
            }
        }
    }
    let count =
        reversed.iter().try_fold(1isize, |count, &size| count.checked_mul(size.max(1) as _));
    if fits && count.is_some() {
        return Ok(reversed.into_iter().rev().collect());
    }
    let shapes = arguments.iter().zip(operands).filter_map(|(argument, operand)| match operand {
        Operand::Array { view, .. } => {
            Some(format!("{} {}", argument.name, shape_text(&view.shape)))
        }
        Operand::Constant(_) => None,
    });
    let why = if fits { "broadcast to too many items" } else { "do not broadcast" };
    Err(invalid(format!("these shapes {why}: {}", Vec::from_iter(shapes).join(", "))))
}

/// From the innermost: each axis's size, and each operand's step along it. Neighbouring axes along
/// which every operand steps evenly become one.
fn merged_axes(
    arguments: &[Argument],
    operands: &[Operand],
    shape: &[usize],
) -> Vec<(usize, [isize; 4])> {
    if shape.contains(&0) {
        return vec![(0, [0; 4])];
    }
    let mut merged: Vec<(usize, [isize; 4])> = Vec::new();
    for (back, &size) in shape.iter().rev().enumerate().filter(|(_, size)| **size > 1) {
        let step = |(argument, operand): (&Argument, _)| {
            let (sizes, steps) = argument.axes_of(operand);
            let axis = sizes.len().checked_sub(back + 1);
            axis.filter(|&axis| sizes[axis] > 1).map_or(0, |axis| steps[axis])
        };
        let mut steps = arguments.iter().zip(operands).map(step);
        let steps = [(); 4].map(|()| steps.next().unwrap_or(0));
        match merged.last_mut() {
            Some((inner, inner_steps))
                if inner_steps
                    .iter()
                    .zip(&steps)
                    .all(|(it, &step)| it * *inner as isize == step) =>
            {
                *inner *= size;
            }
            _ => merged.push((size, steps)),
        }
    }
    merged
}
