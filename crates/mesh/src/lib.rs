//! Reads and writes mesh files and tables of rays, points and directions.
//!
//! Coordinates stay `f64`, and vertices keep the order that the file gives them.
//!
//! ```no_run
//! let mesh = occlude_mesh::Mesh::read("model.obj")?;
//! println!("{} triangles, area {}", mesh.triangles.len(), mesh.area());
//! # Ok::<(), occlude_mesh::Error>(())
//! ```

mod error;
mod formats;
mod mesh;
mod output;
mod polygons;
mod tables;
mod text;

pub use error::Error;
pub use mesh::Mesh;
pub use output::{check_output, write_png, write_whole};
pub use tables::{Directions, TableFormat, read_directions, read_points, read_rays};
