//! The tracer's backend trait on Vulkan.

use crate::context::Context;
use crate::lock;
use crate::memory::allocate;
use crate::physical::DeviceInfo;
use crate::pipeline::{Binding, Pipeline, Shader};
use crate::queue::{InFlight, Queue};
use crate::recording::Recording;
use ash::vk;
use occlude_shaders::{ProgramId, SpirvSet};
use occlude_trace::backend::{Backend, Command, Fence, Memory, within};
use occlude_trace::{Buffer, CommandList, DeviceKind, Error, Limits};
use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex};
use std::{fmt, thread};

/// What decides how programs are compiled.
#[derive(Clone)]
pub(crate) struct Settings {
    pub info: DeviceInfo,
    /// Whether a pipeline can decline the driver's bounds checks.
    pub pipeline_robustness: bool,
    pub programs: SpirvSet,
}

pub(crate) struct Vulkan {
    pub context: Arc<Context>,
    /// `None` on a lent device.
    pub queue: Option<Arc<Queue>>,
    pub settings: Settings,
    pub pipelines: Mutex<HashMap<ProgramId, Pipeline>>,
}

impl fmt::Debug for Vulkan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.info.fmt(f)
    }
}

impl Vulkan {
    pub fn queue(&self) -> Result<&Arc<Queue>, Error> {
        self.queue.as_ref().ok_or_else(|| {
            Error::InvalidArgument("this call submits work, which a lent device forbids".into())
        })
    }

    pub fn prepare(&self, list: CommandList) -> Result<Recording, Error> {
        let dispatches = list.commands().iter().filter_map(|command| match command {
            Command::Dispatch { program, buffers, constants, .. } => {
                Some((*program, buffers, constants))
            }
            _ => None,
        });
        let mut pipelines = lock(&self.pipelines);
        let missing = dispatches.clone().filter(|(id, ..)| !pipelines.contains_key(id));
        let missing = HashMap::<_, _>::from_iter(
            missing.map(|(id, buffers, constants)| (id, (buffers.len(), constants.len() as u32))),
        );
        // A build has a dozen programs, and a driver that has not seen them takes 30 ms for each.
        thread::scope(|scope| {
            let start = |(id, (buffers, push_bytes))| {
                let compile = move || self.compile(id, buffers, push_bytes).map(|it| (id, it));
                thread::Builder::new().spawn_scoped(scope, compile)
            };
            for thread in Vec::from_iter(missing.into_iter().map(start)) {
                let thread = thread.map_err(|_| Error::OutOfMemory("the start of a thread"))?;
                pipelines.extend([thread.join().unwrap_or_else(|panic| resume_unwind(panic))?]);
            }
            Ok::<_, Error>(())
        })?;
        let bound =
            dispatches.map(|(id, buffers, _)| pipelines[&id].bind(&Vec::from_iter(buffers)));
        let bound = bound.collect::<Result<_, _>>()?;
        Ok(Recording { context: self.context.clone(), list, bound })
    }

    fn compile(&self, id: ProgramId, buffers: usize, push_bytes: u32) -> Result<Pipeline, Error> {
        let most = self.context.physical.limits.max_per_stage_descriptor_storage_buffers;
        within("storage buffers in a shader", buffers as u64, most)?;
        let Settings { info, pipeline_robustness, programs } = &self.settings;
        let spirv = programs.get(&id.name_on_device(info.work_stealing));
        let spirv =
            spirv.ok_or_else(|| Error::Unsupported(format!("the program {}", id.name())))?;
        let bindings = &vec![Binding::Storage; buffers];
        let shader = Shader { spirv, bindings, constants: &[], push_bytes };
        // NVIDIA's driver adds bounds checks unasked, and they cost the traversal a tenth of its
        // time. The include's program stands for a user's shader, so it keeps the default.
        let mut unchecked = vk::PipelineRobustnessCreateInfoEXT::default()
            .storage_buffers(vk::PipelineRobustnessBufferBehaviorEXT::DISABLED);
        let mut options = vk::ComputePipelineCreateInfo::default();
        if *pipeline_robustness
            && !matches!(id, ProgramId::TreeInclude | ProgramId::TreeInstancedInclude)
        {
            options = options.push_next(&mut unchecked);
        }
        // SAFETY: the program suits the device, and whoever dispatches it vouches for its
        // interface.
        unsafe { Pipeline::create(&self.context, &shader, options) }
    }
}

// SAFETY: a submission starts with a full barrier, ends with one to the host, and owns its list.
unsafe impl Backend for Vulkan {
    fn kind(&self) -> DeviceKind {
        self.settings.info.kind
    }

    fn has_work_stealing(&self) -> bool {
        self.settings.info.work_stealing
    }

    fn limits(&self) -> &Limits {
        self.context.limits()
    }

    fn allocate(&self, bytes: u64, memory: Memory) -> Result<Buffer, Error> {
        allocate(&self.context, bytes, memory, Default::default())
    }

    fn submit(&self, list: CommandList) -> Result<Box<dyn Fence>, Error> {
        let (queue, recording) = (self.queue()?, self.prepare(list)?);
        // SAFETY: the result keeps the recording until the work has ended.
        let work = unsafe { queue.submit(false, |commands| commands.execute(&recording)) }?;
        Ok(Box::new(Submitted { work, _recording: recording }))
    }
}

/// Fields drop in this order, so the work ends before its buffers are freed.
#[derive(Debug)]
struct Submitted {
    work: InFlight,
    _recording: Recording,
}

impl Fence for Submitted {
    fn is_finished(&self) -> bool {
        self.work.is_finished()
    }

    fn wait(self: Box<Self>) -> Result<(), Error> {
        self.work.wait().map(drop)
    }
}
