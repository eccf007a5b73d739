//! Two kinds of number for one formula: a quick one that may not know its sign, and an exact one.

use num_bigint::BigInt;
use num_traits::{ToPrimitive, float::FloatCore};
use std::cmp::Ordering;

pub trait Number: Clone {
    /// `value` must be finite.
    fn new(value: f64) -> Self;
    fn plus(&self, other: &Self) -> Self;
    fn times(&self, other: &Self) -> Self;
    fn negated(&self) -> Self;
    /// How this compares with zero, if that is certain.
    fn sign(&self) -> Option<Ordering>;

    fn minus(&self, other: &Self) -> Self {
        self.plus(&other.negated())
    }
}

pub type Vector<N> = [N; 3];

pub fn difference<N: Number>(a: &Vector<N>, b: &Vector<N>) -> Vector<N> {
    [a[0].minus(&b[0]), a[1].minus(&b[1]), a[2].minus(&b[2])]
}

pub fn dot<N: Number>(a: &Vector<N>, b: &Vector<N>) -> N {
    a[0].times(&b[0]).plus(&a[1].times(&b[1])).plus(&a[2].times(&b[2]))
}

pub fn cross<N: Number>(a: &Vector<N>, b: &Vector<N>) -> Vector<N> {
    let minor = |i: usize, j: usize| a[i].times(&b[j]).minus(&a[j].times(&b[i]));
    [minor(1, 2), minor(2, 0), minor(0, 1)]
}

/// An `f64` with a running bound on its error. Products of four `f32` stay in its normal range.
#[derive(Clone)]
pub struct Estimate {
    value: f64,
    error: f64,
}

impl Estimate {
    fn rounded(value: f64, inherited: f64) -> Self {
        Self { value, error: inherited + value.abs() * f64::EPSILON }
    }
}

impl Number for Estimate {
    fn new(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    fn plus(&self, other: &Self) -> Self {
        Self::rounded(self.value + other.value, self.error + other.error)
    }

    fn times(&self, other: &Self) -> Self {
        let inherited =
            self.value.abs() * other.error + (other.value.abs() + other.error) * self.error;
        Self::rounded(self.value * other.value, inherited)
    }

    fn negated(&self) -> Self {
        Self { value: -self.value, error: self.error }
    }

    fn sign(&self) -> Option<Ordering> {
        // Doubling covers the rounding of the bound itself.
        self.value.partial_cmp(&0.0).filter(|_| self.value.abs() >= 2.0 * self.error)
    }
}

/// An integer of any size, times a power of two.
#[derive(Clone)]
pub struct Exact {
    mantissa: BigInt,
    exponent: i32,
}

impl Exact {
    /// The quotient, to a few units in the last place.
    pub fn over(&self, divisor: &Self) -> f64 {
        let [(a, a_exponent), (b, b_exponent)] = [self, divisor].map(|x| {
            let excess = x.mantissa.bits().saturating_sub(64);
            ((&x.mantissa >> excess).to_f64().unwrap_or(f64::NAN), x.exponent + excess as i32)
        });
        a / b * 2f64.powi(a_exponent - b_exponent)
    }
}

impl Number for Exact {
    fn new(value: f64) -> Self {
        let (mantissa, exponent, sign) = value.integer_decode();
        // Zero decodes with the least exponent, which would make every sum a thousand bits long.
        let exponent = if mantissa == 0 { 0 } else { exponent.into() };
        Self { mantissa: BigInt::from(mantissa) * sign, exponent }
    }

    fn plus(&self, other: &Self) -> Self {
        let (fine, coarse) =
            if self.exponent < other.exponent { (self, other) } else { (other, self) };
        let mantissa = (&coarse.mantissa << (coarse.exponent - fine.exponent)) + &fine.mantissa;
        Self { mantissa, exponent: fine.exponent }
    }

    fn times(&self, other: &Self) -> Self {
        Self {
            mantissa: &self.mantissa * &other.mantissa,
            exponent: self.exponent + other.exponent,
        }
    }

    fn negated(&self) -> Self {
        Self { mantissa: -&self.mantissa, exponent: self.exponent }
    }

    fn sign(&self) -> Option<Ordering> {
        Some(self.mantissa.cmp(&BigInt::ZERO))
    }
}
