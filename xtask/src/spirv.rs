//! Adding instructions to a compiled SPIR-V module.

use std::collections::HashSet;
use std::iter::successors;

/// The opcodes that open a module, in the order in which they must come: capabilities,
/// extensions, imports, the memory model, entry points and both kinds of execution mode.
const PREAMBLE: [u32; 7] = [17, OP_EXTENSION, 11, 14, OP_ENTRY_POINT, OP_EXECUTION_MODE, 331];
const OP_SOURCE_EXTENSION: u32 = 4;
const OP_EXTENSION: u32 = 10;
const OP_EXT_INST: u32 = 12;
const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_DECORATE: u32 = 71;
const NO_CONTRACTION: u32 = 42;

/// Adds a note that drivers ignore.
pub fn with_note(spirv: &[u8], note: &str) -> Vec<u8> {
    insert(spirv, end_of(spirv, &PREAMBLE), OP_SOURCE_EXTENSION, &string(note))
}

/// Asks that lanes reconverge after every branch. Debian's shaderc has no way to say so.
pub fn with_maximal_reconvergence(spirv: &[u8]) -> Vec<u8> {
    const MAXIMALLY_RECONVERGES: u32 = 6023;
    let entry_point = word(spirv, end_of(spirv, &PREAMBLE[..4]) + 8);
    let mode = [entry_point, MAXIMALLY_RECONVERGES].map(u32::to_le_bytes);
    let spirv = insert(spirv, end_of(spirv, &PREAMBLE), OP_EXECUTION_MODE, mode.as_flattened());
    let extension = string("SPV_KHR_maximal_reconvergence");
    insert(&spirv, end_of(&spirv, &PREAMBLE[..2]), OP_EXTENSION, &extension)
}

/// Makes each `mad` precise, so that it rounds alike wherever it stands. shaderc drops `precise` from one.
pub fn with_precise_mads(spirv: &[u8]) -> Vec<u8> {
    let annotations = instructions(spirv).find(|&(_, opcode)| opcode == OP_DECORATE);
    let at = annotations.map_or(spirv.len(), |(at, _)| at);
    imprecise_mads(spirv).into_iter().fold(spirv.to_vec(), |spirv, id| {
        insert(&spirv, at, OP_DECORATE, [id, NO_CONTRACTION].map(u32::to_le_bytes).as_flattened())
    })
}

/// The results of `mad`s that lack the decoration.
fn imprecise_mads(spirv: &[u8]) -> Vec<u32> {
    /// In GLSL.std.450, the only set of extended instructions that our programs import.
    const FMA: u32 = 50;
    let (mut precise, mut mads) = (HashSet::new(), Vec::new());
    for (at, opcode) in instructions(spirv) {
        let operand = |index: usize| word(spirv, at + 4 * (1 + index));
        if opcode == OP_DECORATE && operand(1) == NO_CONTRACTION {
            precise.insert(operand(0));
        } else if opcode == OP_EXT_INST && operand(3) == FMA && !precise.contains(&operand(1)) {
            mads.push(operand(1));
        }
    }
    mads
}

/// The byte offset of the first instruction whose opcode is not among `opcodes`.
fn end_of(spirv: &[u8], opcodes: &[u32]) -> usize {
    let other = instructions(spirv).find(|(_, opcode)| !opcodes.contains(opcode));
    other.map_or(spirv.len(), |(at, _)| at)
}

/// Each instruction's byte offset and opcode.
fn instructions(spirv: &[u8]) -> impl Iterator<Item = (usize, u32)> {
    const HEADER_BYTES: usize = 20;
    let next = |&at: &usize| Some(at + 4 * (word(spirv, at) >> 16) as usize);
    successors(Some(HEADER_BYTES), move |at| next(at).filter(|&at| at < spirv.len()))
        .map(|at| (at, word(spirv, at) & 0xffff))
}

fn word(spirv: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(std::array::from_fn(|byte| spirv[at + byte]))
}

fn insert(spirv: &[u8], at: usize, opcode: u32, operands: &[u8]) -> Vec<u8> {
    let first = (1 + operands.len() as u32 / 4) << 16 | opcode;
    [&spirv[..at], &first.to_le_bytes(), operands, &spirv[at..]].concat()
}

fn string(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;
    use occlude_shaders::Program;

    #[test]
    fn just_the_programs_that_use_subgroups_ask_for_reconvergence() {
        let (mut stealing, has) =
            (0, |spirv: &[u8], part: &[u8]| spirv.windows(part.len()).any(|it| it == part));
        let subgroup_capability = [2 << 16 | 17, 61].map(u32::to_le_bytes);
        for program in Program::all() {
            let spirv = std::fs::read(crate::shaders::committed(&program)).unwrap();
            let preamble = &spirv[..end_of(&spirv, &PREAMBLE)];
            let uses = has(preamble, subgroup_capability.as_flattened());
            assert_eq!(has(preamble, b"maximal_reconvergence"), uses, "{}", program.name);
            stealing += usize::from(uses);
        }
        assert!(stealing > 0);
    }

    #[test]
    fn the_programs_that_trust_mad_have_only_precise_ones() {
        let imprecise = |program: &Program| {
            imprecise_mads(&std::fs::read(crate::shaders::committed(program)).unwrap()).len()
        };
        let (trusting, others): (Vec<_>, Vec<_>) =
            Program::all().into_iter().partition(|it| it.has(Program::TRUST_MAD));
        assert_eq!(trusting.iter().map(imprecise).max(), Some(0));
        assert!(others.iter().any(|program| imprecise(program) > 0));
    }
}
