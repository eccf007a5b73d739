//! Moves each traversal's stack from the module into the function that runs the traversal.
//!
//! WGSL zeroes every variable. In the module, each invocation would zero the stacks of all three
//! kinds of scene, which is four times what a query of a mesh needs.

use super::names::declared_by;
use anyhow::{Context, Result};

pub fn make_local(declarations: &mut Vec<String>) -> Result<()> {
    let stacks: Vec<_> = declarations.extract_if(.., |it| it.starts_with("var<private>")).collect();
    for stack in stacks {
        let parts = declared_by(&stack).zip(stack.trim_end_matches(';').split_once(" : "));
        let (name, (_, array)) = parts.with_context(|| format!("cannot read `{stack}`"))?;
        pass_down(declarations, name, array).with_context(|| format!("nothing owns {name}"))?;
    }
    Ok(())
}

/// Gives the stack to each function that needs it as a first argument, up to the one that owns it.
/// Slang writes a function before its callers.
fn pass_down(declarations: &mut [String], name: &str, array: &str) -> Option<()> {
    let mut takers: Vec<String> = vec![];
    for declaration in declarations {
        let function = declared_by(declaration)?.to_owned();
        let mut text = declaration.replace(&format!("{name}["), "(*stack)[");
        for taker in &takers {
            text = text.replace(&format!("{taker}("), &format!("{taker}(stack, "));
        }
        if text == *declaration {
            continue;
        }
        if function.ends_with("_traverse") {
            let own = format!("{{\n    var entries : {array};\n    let stack = &entries;");
            *declaration = text.replacen('{', &own, 1);
            return Some(());
        }
        *declaration = text.replacen('(', &format!("( stack : ptr<function, {array}>, "), 1);
        takers.push(function);
    }
    None
}
