//! Scenes, ray sets, an exact oracle, timing and reports for occlude's kernels.
