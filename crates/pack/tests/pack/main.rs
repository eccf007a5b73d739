//! What the packer writes, checked without a GPU.

mod assembly;
mod bvh;
mod input;
mod meshes;
mod origin;
mod quality;
mod validate;
