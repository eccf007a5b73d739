//! A command list as the driver's calls.

use crate::context::{Context, Current, RawStream};
use crate::driver::call;
use crate::kernels::{Kernel, Kernels};
use crate::memory::Block;
use occlude_shaders::ptx::{BINDINGS, CONSTANT_BYTES};
use occlude_trace::backend::{Command, within};
use occlude_trace::{Buffer, CommandList, Error};
use std::ptr::{from_ref, null_mut};

/// The one parameter of each kernel. The driver copies as much of it as the kernel declares.
#[repr(C)]
struct Parameters {
    constants: [u8; CONSTANT_BYTES],
    /// The address and the size of each.
    bindings: [[u64; 2]; BINDINGS],
}

#[allow(clippy::large_enum_variant, reason = "nearly all are launches")]
enum Call {
    Copy { from: u64, to: u64, bytes: usize },
    Fill { address: u64, word: u32, words: usize },
    Launch { kernel: Kernel, groups: u32, parameters: Parameters },
}

/// A list whose buffers have been checked, and whose programs are compiled.
pub(crate) struct Calls(Vec<Call>);

impl Calls {
    pub fn new(context: &Context, kernels: &Kernels, list: &CommandList) -> Result<Self, Error> {
        let address = |buffer| Block::address(context, buffer);
        let mut calls = Vec::with_capacity(list.commands().len());
        for command in list.commands() {
            calls.push(match command {
                Command::Copy { from, to } => {
                    Call::Copy { from: address(from)?, to: address(to)?, bytes: to.size() as usize }
                }
                Command::Fill { buffer, word } => {
                    let words = buffer.size() as usize / 4;
                    Call::Fill { address: address(buffer)?, word: *word, words }
                }
                // The driver refuses an empty grid.
                Command::Dispatch { groups: 0, .. } => continue,
                Command::Dispatch { program, buffers, constants, groups } => {
                    within("bindings", buffers.len() as u64, BINDINGS as u64)?;
                    let mut parameters = Parameters { constants: [0; _], bindings: [[0; 2]; _] };
                    parameters.constants[..constants.len()].copy_from_slice(constants);
                    for (binding, buffer) in parameters.bindings.iter_mut().zip(buffers) {
                        *binding = [Block::binding_address(context, buffer)?, buffer.size()];
                    }
                    let kernel = kernels.get(*program)?;
                    Call::Launch { kernel, groups: *groups, parameters }
                }
            });
        }
        Ok(Self(calls))
    }

    /// After an error, all that it started has ended.
    ///
    /// # Safety
    /// `stream` is the context's. The list's buffers and kernels live until the calls have run.
    pub unsafe fn issue(&self, _: &Current<'_>, stream: RawStream) -> Result<(), Error> {
        // SAFETY: the caller's promise. Whoever dispatched a program vouched for its accesses.
        unsafe {
            let issued = self.0.iter().try_for_each(|call| match *call {
                Call::Copy { from, to, bytes } => call!(cuMemcpyAsync(to, from, bytes, stream.0)),
                Call::Fill { address, word, words } => {
                    call!(cuMemsetD32Async(address, word, words, stream.0))
                }
                Call::Launch { kernel: Kernel { function, threads }, groups, ref parameters } => {
                    let mut all = [from_ref(parameters).cast_mut().cast()];
                    let (f, all) = (function.0, all.as_mut_ptr());
                    call!(cuLaunchKernel(
                        f,
                        groups,
                        1,
                        1,
                        threads,
                        1,
                        1,
                        0,
                        stream.0,
                        all,
                        null_mut()
                    ))
                }
            });
            issued.inspect_err(|_| drop(call!(cuStreamSynchronize(stream.0))))
        }
    }
}

/// Each buffer that a list names, as often as it does.
pub(crate) fn buffers(list: &CommandList) -> impl Iterator<Item = &Buffer> {
    list.commands().iter().flat_map(|command| {
        let (first, rest) = match command {
            Command::Copy { from, to } => (Some(from), std::slice::from_ref(to)),
            Command::Fill { buffer, .. } => (Some(buffer), &[][..]),
            Command::Dispatch { buffers, .. } => (None, &buffers[..]),
        };
        first.into_iter().chain(rest)
    })
}
