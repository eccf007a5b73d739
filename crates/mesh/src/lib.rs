//! Reads and writes mesh files and tables of rays, points and directions.
//!
//! Coordinates stay `f64`, and vertices keep the order that the file gives them.
//! [`Mesh`] is a file's triangles, [`Scenery`] keeps its instances and cut-outs for tracing, and
//! [`Model`] can give it back with a baked result.
//!
//! ```no_run
//! let mesh = occlude_mesh::Mesh::read("model.obj")?;
//! println!("{} triangles, area {}", mesh.triangles.len(), mesh.area());
//! # Ok::<(), occlude_mesh::Error>(())
//! ```

mod alpha;
mod details;
mod error;
mod formats;
mod glb;
mod image;
mod linked;
mod measures;
mod mesh;
mod model;
mod output;
mod polygons;
mod scenery;
mod split;
mod tables;
mod text;

pub use error::Error;
pub use image::{GreyImage, write_png};
pub use measures::Measures;
pub use mesh::Mesh;
pub use model::{Material, Model, Part};
pub use output::{check_output, is_standard_output, write_whole};
pub use scenery::{Scenery, Transparency};
pub use tables::{
    Cell, Directions, Element, Points, RayReader, TableFormat, TableWriter, read_directions,
    read_points, read_rays, write_csv,
};
