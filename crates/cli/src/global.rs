//! The options that every command takes, and the device that they choose.

use anyhow::Result;
use occlude_gpu::Gpu;
use occlude_vk::DeviceKind;

#[derive(clap::Args)]
pub struct Global {
    /// A device's number, cuda:N, or a part of its name, from `occlude devices` [default:
    /// $OCCLUDE_DEVICE, or else the best GPU]
    #[arg(long, global = true, value_name = "DEVICE")]
    pub device: Option<String>,
}

impl Global {
    /// Opens the device while `prepare` runs, since each can take most of a second.
    pub fn open_during<T>(&self, prepare: impl FnOnce() -> Result<T>) -> Result<(Gpu, T)> {
        let (device, prepared) = std::thread::scope(|scope| {
            let opening = scope.spawn(|| occlude_gpu::open(self.device.as_deref()));
            let prepared = prepare();
            (opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), prepared)
        });
        let (prepared, device) = (prepared?, device?);
        if device.kind() == DeviceKind::Software {
            note!("Using {}, a software driver: a GPU is far faster.", device.name());
        }
        Ok((device, prepared))
    }
}
