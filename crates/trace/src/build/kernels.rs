//! Dispatches the builder's kernels, which all take the state and the same constants.

use crate::{Buffer, CommandList, Error};
use bytemuck::{Pod, Zeroable};
use occlude_shaders::ProgramId;
use occlude_shaders::build::{GROUP, STATE_REFIT_WORDS, STATE_WORDS};

/// The push constants, as `common.hlsli` describes them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Launch {
    pub primitives: u32,
    pub pass_index: u32,
    pub is_build: u32,
    pub tag: u32,
    pub iterations: u32,
    pub transforms: u32,
    pub twins_unknown: u32,
    pub vertex_count: u32,
    pub vertex_stride: u32,
    pub is_indexed: u32,
    pub build_number: u32,
    pub address: u32,
    pub cutouts: u32,
    pub shape: u32,
}

/// One build or refit that is being added to a list.
pub(crate) struct Kernels<'a> {
    pub list: &'a mut CommandList,
    pub launch: Launch,
    pub scene: &'a Buffer,
    state: &'a Buffer,
}

impl<'a> Kernels<'a> {
    /// Resets the state.
    pub fn begin(
        list: &'a mut CommandList,
        state: &'a Buffer,
        scene: &'a Buffer,
        launch: Launch,
    ) -> Result<Self, Error> {
        let words = if launch.is_build != 0 { STATE_WORDS } else { STATE_REFIT_WORDS };
        list.clear(&state.slice_of::<u32>(0..words.into())?);
        Ok(Self { list, launch, scene, state })
    }

    /// Runs a thread for each primitive.
    ///
    /// # Safety
    /// As for [`Kernels::pass`].
    pub unsafe fn run(&mut self, program: ProgramId, buffers: &[&Buffer]) {
        // SAFETY: the caller's promise.
        unsafe { self.pass(program, 0, self.launch.primitives, buffers) }
    }

    /// # Safety
    /// `buffers` are the program's bindings after the state. They are large enough for the launch,
    /// and hold what the kernels before it leave there.
    pub unsafe fn pass(
        &mut self,
        program: ProgramId,
        pass_index: u32,
        threads: u32,
        buffers: &[&Buffer],
    ) {
        let launch = Launch { pass_index, ..self.launch };
        let buffers = [&[self.state], buffers].concat();
        // SAFETY: the caller's promise. Even an empty scene needs a thread to write its root.
        unsafe { self.list.dispatch(program, &buffers, &launch, threads.div_ceil(GROUP).max(1)) };
    }
}
