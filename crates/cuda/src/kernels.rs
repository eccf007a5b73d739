//! The programs that the driver has compiled.

use crate::context::{Context, Handle};
use crate::driver::{call, get};
use crate::lock;
use cudarc::driver::sys;
use flate2::read::GzDecoder;
use occlude_shaders::{ProgramId, ptx};
use occlude_trace::Error;
use std::collections::HashMap;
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

#[derive(Debug, Default)]
pub(crate) struct Kernels(Mutex<HashMap<ProgramId, (Kernel, Module)>>);

impl Kernels {
    /// Compiles the program at its first use, while other threads go on launching.
    pub fn get(&self, context: &Arc<Context>, program: ProgramId) -> Result<Kernel, Error> {
        if let Some((kernel, _)) = lock(&self.0).get(&program) {
            return Ok(*kernel);
        }
        let loaded = load(context, program)?;
        Ok(lock(&self.0).entry(program).or_insert(loaded).0)
    }
}

fn load(context: &Arc<Context>, program: ProgramId) -> Result<(Kernel, Module), Error> {
    let (text, threads) = unpack(program)
        .ok_or_else(|| Error::Unsupported(format!("the program {}", program.name())))?;
    let _current = context.enter()?;
    // SAFETY: the context is current, and the text ends in a zero.
    unsafe {
        let raw = Handle(get!(cuModuleLoadData(text.as_ptr().cast()))?);
        let module = Module { context: context.clone(), raw };
        let function = Handle(get!(cuModuleGetFunction(raw.0, ptx::ENTRY.as_ptr()))?);
        Ok((Kernel { function, threads }, module))
    }
}

/// The PTX as a C string, and the threads in a workgroup.
fn unpack(program: ProgramId) -> Option<(String, u32)> {
    let text = read_to_string(GzDecoder::new(ptx::compressed(program.name())?)).ok()?;
    let threads = text.split_once(".maxntid ")?.1.split_once(',')?.0.parse().ok()?;
    Some((text + "\0", threads))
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
    use occlude_shaders::layout::TRACE_GROUP;

    #[test]
    fn a_kernel_is_launched_in_workgroups_of_the_size_that_its_hlsl_declares() {
        let threads = |program| unpack(program).map(|(_, threads)| threads);
        assert_eq!(threads(ProgramId::Tree), Some(TRACE_GROUP));
        assert_eq!(threads(ProgramId::ExampleFlat), None);
    }
}
