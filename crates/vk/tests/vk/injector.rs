//! A loader whose calls can be made to fail, between the runtime and the real loader.

use crate::quirks;
use occlude_vk::DeviceOptions;
use occlude_vk::ash::{Entry, StaticFn, vk};
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// What goes wrong.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// A call that can run out of memory returns this.
    Memory(vk::Result),
    /// A call that can report a lost device does.
    Lost,
    /// A submission signals its fence without having run, as it may on a lost device.
    SilentlyLost,
}

/// The fault, and how many calls that could show it are to succeed first.
static PLAN: Mutex<Option<(Fault, usize)>> = Mutex::new(None);
static REAL_DEVICE_LOADER: AtomicUsize = AtomicUsize::new(0);
// SAFETY: this is the system's loader, and it is never unloaded.
static REAL: LazyLock<Entry> = LazyLock::new(|| unsafe { Entry::load() }.unwrap());

/// The right to inject faults, which one test has at a time.
pub struct Injector(
    #[expect(dead_code, reason = "held only to be released")] MutexGuard<'static, ()>,
);

impl Injector {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self(TURN.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Options for a device that suffers the faults.
    pub fn options(&self) -> DeviceOptions {
        // SAFETY: the function behaves as the real one does, but for the faults.
        let loader = unsafe { Entry::from_static_fn(StaticFn { get_instance_proc_addr }) };
        DeviceOptions { loader: Some(loader), validation: true, ..Default::default() }
    }

    /// Runs `work` with the fault at the call numbered `at`, and tells whether that call was made.
    pub fn with_fault<T>(&self, fault: Fault, at: usize, work: impl FnOnce() -> T) -> (T, bool) {
        *PLAN.lock().unwrap() = Some((fault, at));
        (work(), PLAN.lock().unwrap().take().is_none())
    }
}

impl Drop for Injector {
    fn drop(&mut self) {
        quirks::forget();
    }
}

/// The system's loader.
pub fn real() -> &'static Entry {
    &REAL
}

/// The fault that this call of `name` is to show.
fn due(name: &str) -> Option<Fault> {
    let plan = &mut *PLAN.lock().unwrap();
    let (fault, before) = plan.as_mut()?;
    let can_show = match fault {
        Fault::Memory(_) => true,
        Fault::Lost => {
            matches!(name, "vkQueueSubmit" | "vkWaitForFences" | "vkGetQueryPoolResults")
        }
        Fault::SilentlyLost => name == "vkQueueSubmit",
    };
    if can_show && *before == 0 {
        return plan.take().map(|(fault, _)| fault);
    }
    *before -= usize::from(can_show);
    None
}

type Pointer = *const c_void;
type Function = unsafe extern "system" fn();

/// Defines `hook`, which puts a function that can fail in the place of each one listed. What stands
/// in brackets makes the call do nothing.
macro_rules! failing {
    ($($name:ident($($argument:ident: $type:ty),*) $([$sabotage:stmt])?;)*) => {
        fn hook(name: &CStr, real: Function) -> Function {
            $(if name.to_bytes() == stringify!($name).as_bytes() {
                type Typed = unsafe extern "system" fn($($type),*) -> vk::Result;
                static NEXT: AtomicUsize = AtomicUsize::new(0);
                unsafe extern "system" fn hooked($($argument: $type),*) -> vk::Result {
                    // SAFETY: this is the real function's signature, and the caller's arguments.
                    let real = |$($argument),*| unsafe {
                        std::mem::transmute::<usize, Typed>(NEXT.load(SeqCst))($($argument),*)
                    };
                    match due(stringify!($name)) {
                        None => real($($argument),*),
                        Some(Fault::Memory(result)) => result,
                        Some(Fault::Lost) => {
                            // Work on a lost device has ended, so the real work must have too.
                            if stringify!($name) == "vkWaitForFences" {
                                let _ = real($($argument),*);
                            }
                            vk::Result::ERROR_DEVICE_LOST
                        }
                        Some(Fault::SilentlyLost) => {
                            $($sabotage)?
                            real($($argument),*)
                        }
                    }
                }
                NEXT.store(real as usize, SeqCst);
                // SAFETY: the caller casts it back by its name.
                return unsafe { std::mem::transmute::<Typed, Function>(hooked) };
            })*
            real
        }
    };
}

failing! {
    vkCreateInstance(a: Pointer, b: Pointer, c: Pointer);
    vkEnumeratePhysicalDevices(a: Pointer, b: Pointer, c: Pointer);
    vkEnumerateDeviceExtensionProperties(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreateDevice(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkAllocateMemory(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkMapMemory(a: Pointer, b: u64, c: u64, d: u64, e: u32, f: Pointer);
    vkCreateBuffer(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkBindBufferMemory(a: Pointer, b: u64, c: u64, d: u64);
    vkCreateBufferView(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreateShaderModule(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreateDescriptorSetLayout(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreatePipelineLayout(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreateComputePipelines(a: Pointer, b: u64, c: u32, d: Pointer, e: Pointer, f: Pointer);
    vkCreateDescriptorPool(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkAllocateDescriptorSets(a: Pointer, b: Pointer, c: Pointer);
    vkCreateCommandPool(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkAllocateCommandBuffers(a: Pointer, b: Pointer, c: Pointer);
    vkCreateFence(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkCreateQueryPool(a: Pointer, b: Pointer, c: Pointer, d: Pointer);
    vkResetFences(a: Pointer, b: u32, c: Pointer);
    vkResetCommandPool(a: Pointer, b: u64, c: u32);
    vkBeginCommandBuffer(a: Pointer, b: Pointer);
    vkEndCommandBuffer(a: Pointer);
    vkQueueSubmit(a: Pointer, count: u32, c: Pointer, d: u64) [let count = count - 1];
    vkWaitForFences(a: Pointer, b: u32, c: Pointer, d: u32, e: u64);
    vkGetQueryPoolResults(a: Pointer, b: u64, c: u32, d: u32, e: usize, f: Pointer, g: u64, h: u32);
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: these are the caller's arguments to the real function.
    let (real, name) =
        unsafe { (REAL.get_instance_proc_addr(instance, name)?, CStr::from_ptr(name)) };
    if name != c"vkGetDeviceProcAddr" {
        return Some(hook(name, quirks::hook(name, real)));
    }
    REAL_DEVICE_LOADER.store(real as usize, SeqCst);
    // SAFETY: the caller casts it back by its name.
    unsafe { std::mem::transmute::<vk::PFN_vkGetDeviceProcAddr, _>(get_device_proc_addr) }
}

unsafe extern "system" fn get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: this is the real function's signature, and the caller's arguments.
    unsafe {
        let real: vk::PFN_vkGetDeviceProcAddr =
            std::mem::transmute(REAL_DEVICE_LOADER.load(SeqCst));
        let (real, name) = (real(device, name)?, CStr::from_ptr(name));
        Some(hook(name, quirks::hook(name, real)))
    }
}
