//! Holds the source to its architecture: layers import one way, files form no cycle, and the planner knows no
//! vendor. Code that is only for tests is exempt.
#![forbid(unsafe_code)]

mod imports;

use imports::{Crate, ModulePath};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module imports only those before it.
const LAYERS: &[&str] = &[
    "platform",
    "error",
    "log",
    "math",
    "problem",
    "reference",
    "split",
    "device",
    "kernel",
    "ir",
    "plan",
    "lower",
    "back",
    "schedule",
    "runtime",
    "api",
    "transport",
    "ffi",
    "samples",
    "tuning",
];
const PLAN_LAYERS: &[&str] =
    &["algorithm", "passes", "launch", "choices", "build", "describe", "cost", "search"];

/// Words that belong in `device` and `back`, in lower case.
const VENDOR_WORDS: &[&str] = &[
    "a100",
    "amd",
    "apple",
    "cuda",
    "h100",
    "intel",
    "llvmpipe",
    "mesa",
    "nvidia",
    "pocl",
    "ptx",
    "warp",
    "warps",
    "wavefront",
];

fn source() -> Crate {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    Crate::load(&|file| std::fs::read_to_string(folder.join(file)).ok())
}

fn is_under(module: &ModulePath, prefix: &str) -> bool {
    format!("{}::", module.join("::")).starts_with(&format!("{prefix}::"))
}

/// The breaches of an order among the children of `parent`.
fn breaches(source: &Crate, parent: &[&str], order: &[&str]) -> Vec<String> {
    let is_inside = |module: &&ModulePath| module.len() > parent.len() && module[..parent.len()] == *parent;
    let rank = |module: &ModulePath| order.iter().position(|&name| name == module[parent.len()]);
    let mut found = vec![];
    for module in source.modules.keys().filter(is_inside) {
        let name = module.join("::");
        found.extend(rank(module).is_none().then(|| format!("{name} is in no layer")));
        for import in source.imports(module).iter().filter(is_inside) {
            found.extend(
                (rank(import) > rank(module)).then(|| format!("{name} imports {}", import.join("::"))),
            );
        }
    }
    found
}

/// The files that lie on a cycle or between two, each with its imports among them.
fn tangle(source: &Crate) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let modules = source.modules.keys();
    let mut graph: BTreeMap<_, _> = modules.map(|module| (module.clone(), source.imports(module))).collect();
    loop {
        let before = graph.clone();
        graph.retain(|module, imports| {
            imports.retain(|import| before.contains_key(import));
            !imports.is_empty() && before.values().any(|others| others.contains(module))
        });
        if graph == before {
            return graph;
        }
    }
}

#[test]
fn layers_import_only_earlier_ones() {
    let source = source();
    assert_eq!([breaches(&source, &[], LAYERS), breaches(&source, &["plan"], PLAN_LAYERS)].concat(), [""; 0]);
}

#[test]
fn files_form_no_cycle() {
    assert_eq!(tangle(&source()), BTreeMap::new());
}

#[test]
fn the_algorithm_knows_no_device() {
    let source = source();
    for module in source.modules.keys().filter(|module| is_under(module, "plan::algorithm")) {
        assert!(!source.imports(module).iter().any(|import| is_under(import, "device")), "{module:?}");
    }
}

#[test]
fn the_planner_names_no_vendor() {
    for (path, module) in source().modules {
        if ["plan", "ir", "lower"].iter().any(|name| is_under(&path, name)) {
            let text = module.text.to_lowercase();
            let mut words = text.split(|letter: char| !letter.is_alphanumeric());
            assert_eq!(words.find(|word| VENDOR_WORDS.contains(word)), None, "{path:?}");
        }
    }
}

#[test]
fn only_the_platform_module_knows_the_system() {
    for (path, module) in source().modules.iter().filter(|(path, _)| !is_under(path, "platform")) {
        let signs = [
            "target_os",
            "target_family",
            "cfg(unix",
            "cfg(windows",
            "cfg!(unix",
            "cfg!(windows",
            "std::os::",
        ];
        assert_eq!(signs.iter().find(|&sign| module.text.contains(sign)), None, "{path:?}");
    }
}

#[test]
fn each_way_of_naming_a_later_layer_is_found() {
    let faults = |low: &str| {
        let source = Crate::load(&|file| {
            Some(match file.to_str()? {
                "lib.rs" => "mod low; mod high; pub use high::Thing as Alias;".into(),
                "low.rs" => low.into(),
                "high/mod.rs" => "mod inner; pub use inner::Thing;".into(),
                "high/inner.rs" => "pub struct Thing(crate::low::Part);".into(),
                _ => return None,
            })
        });
        (breaches(&source, &[], &["low", "high"]), tangle(&source).len())
    };
    for low in [
        "use crate::high::Thing;",
        "use super::{high::{self, Thing as Other}};",
        "fn f(_: crate::Alias) {}",
        "fn f() { vec![crate::high::Thing::new(), 1]; }",
        "mod within { type T = super::super::high::Thing; }",
        "pub use crate::high::Thing; fn f(_: Thing) {}",
    ] {
        let (breaches, tangled) = faults(low);
        assert!(breaches.contains(&"low imports high::inner".into()) && tangled == 2, "{low}: {breaches:?}");
    }
    assert_eq!(faults("#[cfg(test)] mod tests { use crate::high::Thing; } fn f(high: u8) {}"), (vec![], 0));
}
