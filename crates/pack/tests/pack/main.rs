//! What the packer writes, checked without a GPU.

mod assembly;
mod bundles;
mod bvh;
mod cutouts;
mod input;
mod instances;
mod meshes;
mod origin;
mod quality;
mod twins;
mod validate;
mod validate_instanced;
