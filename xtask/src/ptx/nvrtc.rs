//! NVIDIA's compiler from CUDA C++ to PTX. It needs no GPU.

#![allow(unsafe_code, reason = "NVRTC is a C library")]

use crate::wheel::Wheel;
use anyhow::{Result, ensure};
use libloading::Library;
use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};

/// A driver refuses PTX from a later version of CUDA than its own.
pub const WHEEL: Wheel = Wheel("nvidia-cuda-nvrtc-cu12==12.0.140");

type Unit = *mut c_void;
type Text = *const c_char;
type Function<A, B> = unsafe extern "C" fn(A, B) -> i32;

pub struct Nvrtc {
    library: Library,
    /// NVRTC loads this by its bare name, which works once it is in the process.
    _builtins: Library,
}

impl Nvrtc {
    pub fn install() -> Result<Self> {
        let folder = WHEEL.install()?.join("nvidia/cuda_nvrtc/lib");
        // SAFETY: these are NVIDIA's libraries.
        let load = |name| unsafe { Library::new(folder.join(name)) };
        Ok(Self { _builtins: load("libnvrtc-builtins.so.12.0")?, library: load("libnvrtc.so.12")? })
    }

    pub fn compile(&self, code: &str, options: &[&str]) -> Result<String> {
        type Create =
            unsafe extern "C" fn(*mut Unit, Text, Text, i32, *const Text, *const Text) -> i32;
        type Compile = unsafe extern "C" fn(Unit, i32, *const Text) -> i32;
        type Destroy = unsafe extern "C" fn(*mut Unit) -> i32;
        let code = CString::new(code)?;
        let options = options.iter().map(|&it| CString::new(it)).collect::<Result<Vec<_>, _>>()?;
        let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        let (library, mut unit) = (&self.library, null_mut());
        // SAFETY: the signatures are those of nvrtc.h, and the strings outlive the unit.
        unsafe {
            let create = library.get::<Create>(b"nvrtcCreateProgram")?;
            let created = create(&mut unit, code.as_ptr(), null(), 0, null(), null());
            ensure!(created == 0, "nvrtcCreateProgram failed with {created}");
            let compile = library.get::<Compile>(b"nvrtcCompileProgram")?;
            let succeeded = compile(unit, options.len() as i32, options.as_ptr()) == 0;
            let text =
                self.text(unit, if succeeded { "nvrtcGetPTX" } else { "nvrtcGetProgramLog" });
            library.get::<Destroy>(b"nvrtcDestroyProgram")?(&mut unit);
            ensure!(succeeded, "NVRTC failed:\n{}", text?);
            text
        }
    }

    /// # Safety
    /// `unit` is alive, and `getter` is one of the functions that write a string about it.
    unsafe fn text(&self, unit: Unit, getter: &str) -> Result<String> {
        let (library, mut size) = (&self.library, 0);
        // SAFETY: each such getter has a sibling that gives the size, with the closing zero.
        unsafe {
            let get_size = format!("{getter}Size");
            library.get::<Function<Unit, *mut usize>>(get_size.as_bytes())?(unit, &mut size);
            let mut text = vec![0; size];
            library.get::<Function<Unit, *mut u8>>(getter.as_bytes())?(unit, text.as_mut_ptr());
            Ok(CString::from_vec_with_nul(text)?.into_string()?)
        }
    }
}
