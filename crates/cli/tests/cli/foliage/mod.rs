//! Instances and cut-outs, in small generated glTF files.

mod alpha;
mod baking;
mod gltf;
mod instances;

use crate::{Folder, messages};

impl Folder {
    /// The rows of `trace` for rays that go down from each `x y z`.
    fn trace_down(&self, arguments: &str, origins: &[[f64; 3]]) -> Vec<Vec<f64>> {
        let rays: String =
            origins.iter().map(|[x, y, z]| format!("{x},{y},{z},0,-1,0\n")).collect();
        std::fs::write(self.path("rays"), rays).unwrap();
        self.run(&format!("trace a.gltf rays -o out.csv {arguments}"));
        self.table("out.csv")
    }

    /// Whether `trace --compact` finds that `a.gltf` needs the kernels for instances.
    fn is_instanced(&self) -> bool {
        std::fs::write(self.path("rays"), "0,0,0,0,1,0").unwrap();
        messages(self, "trace a.gltf rays -o - --compact").contains("stayed exact")
    }
}
