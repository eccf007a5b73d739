//! One program's size on one target.

use crate::compiler::dxc;
use anyhow::{Context, Result, anyhow};
use occlude_shaders::{Layout, Program};
use occlude_vk::Device;
use rspirv::binary::Disassemble;
use rspirv::spirv::Op;
use serde::{Deserialize, Serialize};

/// What a target tells of a whole program.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Code {
    pub instructions: Option<u32>,
    pub bytes: Option<u32>,
    pub registers: Option<u32>,
    pub spills: Option<u32>,
    /// Waves that fit one SIMD unit.
    pub occupancy: Option<u32>,
    #[serde(skip)]
    pub listing: String,
}

/// Counts what computes, loads or branches. Labels and merge hints only give structure.
pub fn spirv(spirv: &[u8]) -> Result<Code> {
    let module = rspirv::dr::load_bytes(spirv).map_err(|error| anyhow!("bad SPIR-V: {error}"))?;
    let blocks = module.functions.iter().flat_map(|function| &function.blocks);
    let opcodes = blocks.flat_map(|block| &block.instructions).map(|it| it.class.opcode);
    let count = opcodes.filter(|op| !matches!(op, Op::SelectionMerge | Op::LoopMerge)).count();
    Ok(Code { instructions: Some(count as u32), listing: module.disassemble(), ..Code::default() })
}

/// Counts the lines of `main`, but for `extractvalue`, which only names a part of a load.
pub fn dxil(program: &Program) -> Result<Code> {
    let listing = dxc::dxil(program)?;
    let main = listing.lines().skip_while(|line| !line.starts_with("define void @main"));
    let body = main.take_while(|&line| line != "}").filter(|line| line.starts_with("  "));
    let count = body.filter(|line| !line.contains("= extractvalue")).count();
    Ok(Code { instructions: Some(count as u32), listing, ..Code::default() })
}

/// What a driver says of a flat kernel, specialized for the camera as the benchmark runs it.
#[allow(unsafe_code, reason = "hands SPIR-V to the driver")]
pub fn machine_code(device: &Device, spirv: &[u8], layout: Layout) -> Result<Code> {
    // SAFETY: this was just compiled from `flat.hlsl` for this layout, and it is never run.
    let executable = unsafe { device.flat_executable(spirv, layout, true) }?;
    // The names are RADV's, NVIDIA's and Intel's.
    let sum = |names: &[&str]| {
        let named = executable.statistics.iter().filter(|(name, _)| names.contains(&name.as_str()));
        named.map(|&(_, value)| value as u32).reduce(|a, b| a + b)
    };
    // The lowest level comes last, but is a one-line apology where RADV cannot disassemble.
    let listing = executable.listings.iter().rfind(|(_, text)| text.trim().contains('\n'));
    let code = Code {
        instructions: sum(&["Instructions", "Instruction Count"]),
        bytes: sum(&["Code size", "Binary Size"]),
        registers: sum(&["VGPRs", "Register Count"]),
        spills: sum(&["Spilled VGPRs", "Spilled SGPRs", "Spill Count"]),
        occupancy: sum(&["Subgroups per SIMD"]),
        listing: listing.map(|(_, text)| text.clone()).unwrap_or_default(),
    };
    code.instructions.or(code.bytes).context("its driver tells neither instructions nor size")?;
    Ok(code)
}
