//! Appends a user's texts to a kernel, each in a scope of its own.
//!
//! clFFT compiled the texts in different kernels, so they may use one name for different things. Here a text's
//! macros end with it, and a name that two texts declare is renamed in the earlier one. Texts whose names cannot
//! be told never share a kernel; see `Callers`.

use std::collections::BTreeSet;

use super::frame::{Adapter, LABELS};
use crate::problem::{Problem, Survey};

const OUR_PREFIX: &str = "clfftx_";

/// The texts that the adapters call, and the adapters.
pub fn scoped(adapters: &[Adapter]) -> String {
    let mut texts: Vec<(&Adapter, Survey)> = vec![];
    for adapter in adapters {
        // One text may define several of the functions.
        if texts.iter().all(|(earlier, _)| earlier.code.source != adapter.code.source) {
            texts.push((adapter, Survey::of(&adapter.code.source)));
        }
    }
    let scope = |(number, (first, survey)): (usize, &(&Adapter, Survey))| {
        let own: Vec<_> =
            adapters.iter().filter(|adapter| adapter.code.source == first.code.source).collect();
        scope(number, &own, survey, &texts[number + 1..])
    };
    texts.iter().enumerate().map(scope).collect()
}

fn scope(number: usize, adapters: &[&Adapter], survey: &Survey, later: &[(&Adapter, Survey)]) -> String {
    let is_taken = |name: &&String| {
        name.starts_with(OUR_PREFIX) || later.iter().any(|(_, other)| other.declared.contains(*name))
    };
    let renamed: BTreeSet<&String> = survey.declared.iter().filter(is_taken).collect();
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

/// All of the problem's texts in one scope, if there are several. Where clFFT ran a short transform as one kernel,
/// a text could rely on an earlier one.
pub fn shared(problem: &Problem, adapters: &[Adapter]) -> Option<String> {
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
