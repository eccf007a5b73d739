//! How a model stands in the world.

use crate::Error;
use crate::error::require;
use glam::{DQuat, DVec3};

/// A model's vertical axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Up {
    /// +Y is up, and north is -Z unless it is turned.
    Y,
    /// +Z is up, and north is +Y unless it is turned.
    Z,
}

/// Up and north in a model's coordinates, which are right-handed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Compass {
    pub(crate) up: DVec3,
    pub(crate) north: DVec3,
}

impl Up {
    /// Its unit vector.
    pub fn axis(self) -> [f64; 3] {
        match self {
            Self::Y => [0.0, 1.0, 0.0],
            Self::Z => [0.0, 0.0, 1.0],
        }
    }
}

impl Compass {
    /// `north` turns north by that many degrees clockwise, as seen from above.
    pub fn new(up: Up, north: f64) -> Result<Self, Error> {
        require(north.is_finite(), || format!("north cannot be turned by {north} degrees"))?;
        let up = DVec3::from(up.axis());
        let turn = DQuat::from_axis_angle(up, -north.to_radians());
        Ok(Self { up, north: turn * up.cross(DVec3::X) })
    }

    /// The unit vector at an azimuth, clockwise from north, and an elevation, both in degrees.
    pub(crate) fn towards(&self, azimuth: f64, elevation: f64) -> DVec3 {
        let (eastward, northward) = azimuth.to_radians().sin_cos();
        let (upward, level) = elevation.to_radians().sin_cos();
        level * (eastward * self.north.cross(self.up) + northward * self.north) + upward * self.up
    }
}
