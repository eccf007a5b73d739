//! What the packer writes, checked without a GPU.

mod decode;
mod input;
mod meshes;
mod origin;
mod tree;
