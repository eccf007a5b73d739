//! What the packer writes, checked without a GPU.

mod bvh;
mod input;
mod meshes;
mod origin;
mod quality;
mod validate;
