//! The options that every command takes, and the device that they choose.

use anyhow::Result;
use occlude_vk::{Device, DeviceKind, DeviceOptions};

#[derive(clap::Args)]
pub struct Global {
    /// A device's number or a part of its name, from `occlude devices` [default: the best GPU]
    #[arg(long, global = true, value_name = "DEVICE")]
    pub device: Option<String>,
}

impl Global {
    /// Opens the device while `prepare` runs, since each can take most of a second.
    pub fn open_during<T>(&self, prepare: impl FnOnce() -> Result<T>) -> Result<(Device, T)> {
        let options = DeviceOptions { device: self.device.clone(), ..Default::default() };
        let (device, prepared) = std::thread::scope(|scope| {
            let opening = scope.spawn(|| Device::open(&options));
            let prepared = prepare();
            (opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), prepared)
        });
        let (prepared, device) = (prepared?, device?);
        let info = device.info();
        if info.kind == DeviceKind::Software {
            note!("Using {}, a software driver: a GPU is far faster.", info.name);
        }
        Ok((device, prepared))
    }
}
