//! Surfaces to samples to values: ambient occlusion, sun hours and sky view, and pictures of them.
//!
//! A [`Surface`] is a packed mesh, and a [`Baker`] is that surface on a device.
//!
//! | To get | Call |
//! |---|---|
//! | A value for each vertex and each triangle's corners | [`Baker::vertices`] |
//! | Images in the UV layout | [`Baker::textures`] |
//! | A value for each of your own points | [`Baker::points`] |
//! | A value at any place on either side of a face | [`Baker::samples`] |
//! | Sun hours or sky view, on a [`Grid`] or at points | [`Baker::sun_hours`], [`Baker::sky_view`] |
//! | A picture | [`Baker::render`], [`Baker::picture`], [`Baker::chart`] |
//!
//! ```
//! use occlude_bake::{Baker, Directions, Surface, quietly};
//!
//! let positions = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
//! let surface = Surface::new(&positions, &[[0, 1, 2]])?;
//! let device = occlude_vk::Device::new()?;
//! let baker = Baker::new(&device, &surface)?;
//! let baked = baker.vertices(&Directions::even(256)?, None, quietly)?;
//! assert_eq!(baked.vertices, [1.0; 3]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod baker;
mod directions;
mod error;
mod face;
mod frame;
mod geometry;
mod meter;
mod picture;
mod points;
mod probe;
mod sample;
mod sides;
mod smoothing;
mod study;
mod summary;
mod surface;
mod survey;
mod texture;
mod topology;
mod vertices;

pub use baker::Baker;
pub use directions::Directions;
pub use error::Error;
pub use meter::quietly;
pub use occlude_trace::Progress;
pub use picture::{Lighting, View};
pub use points::PointValues;
pub use sample::{Sample, Side};
pub use study::{Cell, CellMesh, Compass, Grid, Period, Sensors, Study, SunPath, Up};
pub use summary::{Spread, Summary};
pub use surface::Surface;
pub use texture::{Layout, Outcome, Part, Textures};
pub use vertices::VertexValues;
