//! Work for a device, as plain data.

use crate::buffer::Buffer;
use crate::error::Error;
use bytemuck::Pod;
use occlude_shaders::ProgramId;

/// One entry of a [`CommandList`].
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "the fields are the arguments of the list's methods")]
pub enum Command {
    /// The buffers are of one size, which is not zero, and do not overlap.
    Copy { from: Buffer, to: Buffer },
    /// The buffer is one or more aligned words.
    Fill { buffer: Buffer, word: u32 },
    /// See [`CommandList::dispatch`].
    Dispatch { program: ProgramId, buffers: Vec<Buffer>, constants: Vec<u8>, groups: u32 },
}

/// Commands to submit together. Each sees all that the earlier ones wrote. The list keeps their
/// buffers alive.
#[derive(Clone, Debug, Default)]
pub struct CommandList(Vec<Command>);

impl CommandList {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// The commands, in order.
    pub fn commands(&self) -> &[Command] {
        &self.0
    }

    /// Copies all of `from` to the start of `to`.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer) -> Result<(), Error> {
        let to = to.slice(0..from.size())?;
        to.check_writable(&[from])?;
        // Anyone can read a list's commands, and one of these may become a scene.
        let (size, from, to) = (to.size(), from.clone().read_only(), to.read_only());
        self.0.extend((size > 0).then_some(Command::Copy { from, to }));
        Ok(())
    }

    /// Sets every 32-bit word of `buffer` to `word`.
    pub fn fill(&mut self, buffer: &Buffer, word: u32) -> Result<(), Error> {
        buffer.check_fillable()?;
        self.0.extend((buffer.size() > 0).then(|| Command::Fill { buffer: buffer.clone(), word }));
        Ok(())
    }

    /// Zeroes one or more aligned words of the builder's, which [`CommandList::fill`] would refuse.
    pub(crate) fn clear(&mut self, buffer: &Buffer) {
        self.0.push(Command::Fill { buffer: buffer.clone(), word: 0 });
    }

    /// Runs `groups` workgroups of a compute program, with `buffers` as its storage bindings 0, 1,
    /// 2 and so on, and `constants` as its push constants.
    ///
    /// # Safety
    /// These are the bindings and the constants that the program declares. With them it ends, stays
    /// inside its buffers and writes to no scene: nothing checks its bounds.
    #[allow(unsafe_code, reason = "the caller vouches for a kernel's accesses")]
    pub unsafe fn dispatch<C: Pod>(
        &mut self,
        program: ProgramId,
        buffers: &[&Buffer],
        constants: &C,
        groups: u32,
    ) {
        const { assert!(size_of::<C>() <= 128 && size_of::<C>().is_multiple_of(4)) };
        let buffers = buffers.iter().copied().cloned().collect();
        let constants = bytemuck::bytes_of(constants).into();
        self.0.push(Command::Dispatch { program, buffers, constants, groups });
    }
}
