//! Refuses a module with command-style linkage, in which every export runs the static constructors again.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use wasmparser::{ExternalKind, Operator, Parser, Payload, TypeRef};
use xshell::Shell;

/// `module` is the linker's output, before wasm-bindgen has rewritten it.
pub fn check(shell: &Shell, module: &str) -> Result<()> {
    ensure!(
        !has_command_exports(&shell.read_binary_file(module)?)?,
        "{module} has `command_export` wrappers, which run `__wasm_call_ctors` at every call into the module. \
         Call it once from the start function, as crate/worker/src/lib.rs does."
    );
    Ok(())
}

/// A stripped module has lost the wrappers' names, so they are known by their shape: all exports begin by calling one
/// and the same function.
fn has_command_exports(module: &[u8]) -> Result<bool> {
    let (mut exported, mut callers, mut function) = (HashSet::new(), HashMap::new(), 0);
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    function += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    exported.extend((export.kind == ExternalKind::Func).then_some(export.index));
                }
            }
            Payload::CodeSectionEntry(body) => {
                if exported.contains(&function)
                    && let Operator::Call { function_index } = body.get_operators_reader()?.read()?
                {
                    *callers.entry(function_index).or_insert(0) += 1;
                }
                function += 1;
            }
            _ => {}
        }
    }
    Ok(callers.into_values().any(|count| count == exported.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module(second_begins_with: &str) -> Vec<u8> {
        let text = format!(
            r#"(module (import "env" "log" (func $log)) (func $constructors) (func $work call $log)
                (func (export "first") call $constructors call $work)
                (func (export "second") {second_begins_with} call $work))"#
        );
        wat::parse_str(text).unwrap()
    }

    #[test]
    fn exports_that_all_run_the_constructors_are_found() {
        assert!(has_command_exports(&module("call $constructors")).unwrap());
        assert!(!has_command_exports(&module("")).unwrap());
    }
}
