//! The programs that the driver has compiled.

use crate::context::{Context, Handle};
use crate::driver::{call, get};
use crate::lock;
use cudarc::driver::sys;
use flate2::read::GzDecoder;
use occlude_shaders::{ProgramId, ptx};
use occlude_trace::Error;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::io::read_to_string;
use std::sync::{Arc, Mutex};

/// A program that can be launched.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub function: Handle<sys::CUfunction>,
    /// The threads in a workgroup.
    pub threads: u32,
}

#[derive(Debug)]
struct Module {
    context: Arc<Context>,
    raw: Handle<sys::CUmodule>,
}

#[derive(Debug)]
pub(crate) struct Kernels {
    context: Arc<Context>,
    loaded: Mutex<HashMap<ProgramId, (Kernel, Module)>>,
}

impl Kernels {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), loaded: Mutex::default() }
    }

    /// Compiles the program at its first use, while other threads go on launching.
    pub fn get(&self, id: ProgramId) -> Result<Kernel, Error> {
        if let Some((kernel, _)) = lock(&self.loaded).get(&id) {
            return Ok(*kernel);
        }
        let unsupported = || Error::Unsupported(format!("the program {}", id.name()));
        let (text, threads) = unpack(id).ok_or_else(unsupported)?;
        let loaded = load(&self.context, &text, threads)?;
        Ok(lock(&self.loaded).entry(id).or_insert(loaded).0)
    }
}

fn load(context: &Arc<Context>, text: &CStr, threads: u32) -> Result<(Kernel, Module), Error> {
    let _current = context.enter()?;
    // SAFETY: the context is current.
    unsafe {
        let raw = Handle(get!(cuModuleLoadData(text.as_ptr().cast()))?);
        let module = Module { context: context.clone(), raw };
        let function = Handle(get!(cuModuleGetFunction(raw.0, ptx::ENTRY.as_ptr()))?);
        Ok((Kernel { function, threads }, module))
    }
}

/// The PTX, and the threads in a workgroup.
fn unpack(program: ProgramId) -> Option<(CString, u32)> {
    let text = read_to_string(GzDecoder::new(ptx::compressed(program.name())?)).ok()?;
    let threads = text.split_once(".maxntid ")?.1.split_once(',')?.0.parse().ok()?;
    Some((CString::new(text).ok()?, threads))
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: all submitted work keeps the kernels alive until it has run.
        self.context.clean_up(|| unsafe { call!(cuModuleUnload(self.raw.0)) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use occlude_shaders::{Program, layout::TRACE_GROUP};
    use std::collections::BTreeSet;

    #[test]
    fn a_kernel_is_launched_in_workgroups_of_the_size_that_its_hlsl_declares() {
        let threads = |program| unpack(program).map(|(_, threads)| threads);
        assert_eq!(threads(ProgramId::Tree), Some(TRACE_GROUP));
        assert_eq!(threads(ProgramId::BuildPloc), Some(occlude_shaders::build::GROUP));
        assert_eq!(threads(ProgramId::ExampleFlat), None);
    }

    /// A driver may fuse any product or sum that names no rounding, and meshes would then leak.
    #[test]
    fn every_product_and_sum_names_its_rounding() {
        let modules = Program::all().into_iter().filter_map(|it| ptx::compressed(&it.name));
        let texts = Vec::from_iter(modules.map(|it| read_to_string(GzDecoder::new(it)).unwrap()));
        let is_arithmetic = |word: &&str| {
            word.ends_with(".f32") && ["add.", "sub.", "mul."].iter().any(|it| word.starts_with(it))
        };
        let words = texts.iter().flat_map(|text| text.split_whitespace());
        let found = BTreeSet::from_iter(words.filter(is_arithmetic));
        assert_eq!(found, ["add.rn.f32", "mul.rn.f32", "sub.rn.f32"].into());
    }
}
