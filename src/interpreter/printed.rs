//! Holds both printers to the barriers and fences that the interpreter assumes, in their order.
//!
//! A kernel without a fence still passes on most devices most of the time, so no run can be trusted to tell.

use super::case::Case;
use super::mutations::flattened;
use crate::ir::Program;
use crate::ir::Statement::{self, Await, Barrier, Signal, TakeTicket};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

/// A language's means to synchronise, without white space.
struct Language {
    words: &'static [&'static str],
    /// The words that a statement must become.
    spell: fn(&Statement) -> Vec<&'static str>,
}

const LOCAL_BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";
const GLOBAL_BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE|CLK_GLOBAL_MEM_FENCE);";
const SPIN: &str = "while(";
const COUNT: &str = "clfftx_count(";
const FENCE: &str = "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE,memory_order_acq_rel,memory_scope_device);";
const INCREMENT: &str = "atomic_fetch_add_explicit(";

fn spell_barrier(statement: &Statement) -> Vec<&'static str> {
    match *statement {
        Barrier { global: false } => vec![LOCAL_BARRIER],
        Barrier { global: true } => vec![GLOBAL_BARRIER],
        _ => vec![],
    }
}

const PORTABLE_OPENCL: Language = Language {
    words: &[LOCAL_BARRIER, GLOBAL_BARRIER, SPIN, COUNT, FENCE, INCREMENT],
    spell: |statement| match *statement {
        TakeTicket { .. } => vec![COUNT, LOCAL_BARRIER],
        Await { .. } => vec![SPIN, FENCE, COUNT, GLOBAL_BARRIER],
        Signal { .. } => vec![GLOBAL_BARRIER, FENCE, INCREMENT, LOCAL_BARRIER],
        _ => spell_barrier(statement),
    },
};

const NVIDIA_OPENCL: Language = Language {
    words: &[LOCAL_BARRIER, GLOBAL_BARRIER, ACQUIRE, PEEK, RELEASE, TALLY, TRAP],
    spell: |statement| match *statement {
        Await { .. } => vec![ACQUIRE, PEEK, TRAP, TALLY, GLOBAL_BARRIER],
        Signal { .. } => vec![GLOBAL_BARRIER, RELEASE],
        _ => spell_barrier(statement),
    },
};

const SYNC: &str = "bar.sync0;";
const ACQUIRE: &str = "ld.acquire.gpu";
const PEEK: &str = "ld.relaxed.gpu";
const RELEASE: &str = "red.release.gpu";
const TRAP: &str = "trap;";
const TALLY: &str = "red.relaxed.gpu";

const PTX: Language = Language {
    words: &[SYNC, ACQUIRE, PEEK, RELEASE, TALLY, TRAP],
    spell: |statement| match *statement {
        Barrier { .. } => vec![SYNC],
        Await { .. } => vec![ACQUIRE, PEEK, TRAP, TALLY, SYNC],
        Signal { .. } => vec![SYNC, RELEASE],
        _ => vec![],
    },
};

/// The kernel function, with the macros of `cl_templates` expanded by the C preprocessor.
fn expanded(source: &str) -> String {
    let mut preprocessor = Command::new("cc")
        .args(["-E", "-P", "-x", "c", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("cc starts");
    let mut input = preprocessor.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(source.as_bytes()).unwrap());
        preprocessor.wait_with_output().unwrap()
    });
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().split_once("__kernel").expect("there is a kernel").1.into()
}

impl Language {
    fn check(&self, program: &Program, text: &str, case: &Case) {
        let text: String = text.split_whitespace().collect();
        let mut found: Vec<_> = self.words.iter().flat_map(|word| text.match_indices(word)).collect();
        found.sort();
        let found: Vec<_> = found.into_iter().map(|(_, word)| word).collect();
        let wanted: Vec<_> = flattened(&program.body).into_iter().flat_map(self.spell).collect();
        assert_eq!(found, wanted, "{case:?}");
    }

    /// Checks random kernels until it has met every kind of statement that synchronises. `text` gives `None` for
    /// a case that is not printed in this language.
    fn check_every_statement(&self, text: impl Fn(&Case, &str, Option<&str>) -> Option<String>) {
        let mut unseen = BTreeSet::from(KINDS);
        for case in (0..3000).map(Case::trailing) {
            let (schedule, programs) = case.plan();
            for (kernel, program) in schedule.kernels.iter().zip(&programs) {
                let kinds: BTreeSet<_> = flattened(&program.body).into_iter().filter_map(kind).collect();
                if kinds.is_disjoint(&unseen) {
                    continue;
                }
                let Some(text) = text(&case, &kernel.source, kernel.assembly.as_deref()) else { continue };
                self.check(program, &text, &case);
                unseen = &unseen - &kinds;
            }
            if unseen.is_empty() {
                return;
            }
        }
        panic!("no kernel had {unseen:?}");
    }
}

const KINDS: [&str; 7] = [
    "ticket",
    "local barrier",
    "global barrier",
    "wait for room",
    "wait for data",
    "signal of room",
    "signal of data",
];

fn kind(statement: &Statement) -> Option<&'static str> {
    let [ticket, local, global, room_wait, data_wait, room_signal, data_signal] = KINDS;
    match *statement {
        TakeTicket { .. } => Some(ticket),
        Barrier { global: is_global } => Some(if is_global { global } else { local }),
        Await { carries_data, .. } => Some(if carries_data { data_wait } else { room_wait }),
        Signal { carries_data, .. } => Some(if carries_data { data_signal } else { room_signal }),
        _ => None,
    }
}

#[test]
fn portable_opencl_keeps_every_fence() {
    PORTABLE_OPENCL
        .check_every_statement(|case, source, _| (!case.device.means.uses_ptx()).then(|| expanded(source)));
}

#[test]
fn opencl_for_nvidia_keeps_every_fence() {
    NVIDIA_OPENCL
        .check_every_statement(|case, source, _| case.device.means.device_fence.then(|| expanded(source)));
}

#[test]
fn ptx_keeps_every_fence() {
    PTX.check_every_statement(|_, _, assembly| assembly.map(String::from));
}
