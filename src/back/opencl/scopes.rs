//! Appends a user's texts to a kernel, each in a scope of its own.
//!
//! clFFT compiled the texts in different kernels, so they may use one name for different things. Here a text's
//! macros end with it, and texts that may declare the same name never share a kernel; see `Callers`.

use std::collections::BTreeSet;

use super::frame::{Adapter, LABELS};
use crate::problem::{Precision, Problem};

const OUR_PREFIX: &str = "clfftx_";
/// clFFT ran one axis of up to this much complex data as one kernel, where the later text saw the earlier one.
const CLFFT_KERNEL_BYTES: u64 = 32 << 10;

/// The texts with the adapters that call them, and another arrangement for the case that this one does not build.
pub fn arrangements(problem: &Problem, adapters: &[Adapter]) -> (String, Option<String>) {
    let types = clfft_types(problem);
    let apart = types.clone() + &scoped(adapters);
    match shared(problem, adapters).map(|texts| types + &texts) {
        Some(together) if expects_one_scope(problem) => (together, Some(apart)),
        together => (apart, together),
    }
}

/// Whether the post-callback may depend on seeing the pre-callback's macros, as it did in clFFT.
fn expects_one_scope(problem: &Problem) -> bool {
    let [Some(pre), Some(post), None] = problem.user_codes() else { return false };
    let lengths: Vec<u64> =
        problem.axes.iter().map(|axis| axis.length).filter(|&length| length > 1).collect();
    let was_one_kernel = lengths.len() <= 1
        && lengths.iter().sum::<u64>() * 2 * problem.precision.bytes() <= CLFFT_KERNEL_BYTES;
    let (pre, post) = (&pre.survey, &post.survey);
    let are_callbacks = problem.functions().next().is_none();
    are_callbacks
        && was_one_kernel
        && (pre.is_opaque || post.includes_files || !post.mentioned.is_disjoint(&pre.macros))
}

/// clFFT's kernels had these macros, and some texts use them.
fn clfft_types(problem: &Problem) -> String {
    let surveys = || problem.user_codes().into_iter().flatten().map(|code| &code.survey);
    let is_wanted = |name: &str| {
        surveys().any(|text| text.mentioned.contains(name))
            && !surveys()
                .any(|text| text.includes_files || text.declared.contains(name) || text.macros.contains(name))
    };
    let real = if problem.precision == Precision::Double { "double" } else { "float" };
    let wanted = [("fptype", ""), ("fvect2", "2")].into_iter().filter(|(name, _)| is_wanted(name));
    wanted.map(|(name, parts)| format!("#define {name} {real}{parts}\n")).collect()
}

fn scoped(adapters: &[Adapter]) -> String {
    // One text may define several of the functions.
    let mut texts: Vec<Vec<&Adapter>> = vec![];
    for adapter in adapters {
        match texts.iter_mut().find(|own| own[0].code.source == adapter.code.source) {
            Some(own) => own.push(adapter),
            None => texts.push(vec![adapter]),
        }
    }
    texts.iter().enumerate().map(|(number, own)| scope(number, own)).collect()
}

fn scope(number: usize, adapters: &[&Adapter]) -> String {
    let survey = &adapters[0].code.survey;
    let renamed: BTreeSet<&String> =
        survey.declared.iter().filter(|name| name.starts_with(OUR_PREFIX)).collect();
    let is_called = |name: &String| adapters.iter().any(|adapter| adapter.code.name == *name);
    let new_name = |name: &str| format!("{OUR_PREFIX}text{number}_{name}");

    // Popping brings back a built-in macro that the text replaced.
    let mut text: String =
        survey.macros.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n")).collect();
    text.extend(renamed.iter().map(|name| format!("#define {name} {}\n", new_name(name))));
    text += &labelled(adapters[0].label, &adapters[0].code.source);
    let mut end: String = renamed.iter().map(|name| format!("#undef {name}\n")).collect();
    end.extend(survey.macros.iter().map(|name| format!("#undef {name}\n#pragma pop_macro(\"{name}\")\n")));

    // A function that is itself a macro can only be called within the scope.
    if survey.macros.iter().any(is_called) {
        return text + &calls(adapters.iter().copied(), str::to_owned) + &end;
    }
    let name =
        |name: &str| if renamed.iter().any(|each| *each == name) { new_name(name) } else { name.into() };
    text + &end + &calls(adapters.iter().copied(), name)
}

/// All of the problem's texts in one scope, if there are several.
fn shared(problem: &Problem, adapters: &[Adapter]) -> Option<String> {
    let mut texts: Vec<(&str, &str)> = vec![];
    for (code, label) in problem.user_codes().into_iter().zip(LABELS) {
        let new = code.filter(|code| texts.iter().all(|(_, earlier)| *earlier != code.source));
        texts.extend(new.map(|code| (label, code.source.as_str())));
    }
    let text: String = texts.iter().map(|(label, source)| labelled(label, source)).collect();
    (texts.len() > 1).then(|| text + &calls(adapters.iter(), str::to_owned))
}

fn labelled(label: &str, source: &str) -> String {
    // A byte-order mark is one only at the start of a file.
    format!("\n#line 1 \"{label}\"\n{}\n\n", source.trim_start_matches('\u{feff}'))
}

/// `name` gives what a user's function is called by now.
fn calls<'a>(adapters: impl Iterator<Item = &'a Adapter<'a>>, name: impl Fn(&str) -> String) -> String {
    let definitions = adapters.map(|adapter| {
        let Adapter { head, body: [before, after], code, .. } = adapter;
        format!("{head} {{\n    {before}{}{after}\n}}\n", name(&code.name))
    });
    format!("#line 1 \"call of the user's function\"\n{}", definitions.collect::<String>())
}
