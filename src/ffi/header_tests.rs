//! Holds the headers in include/ to the Rust side, and both to the library's exported symbols.

use std::collections::BTreeSet;
use std::fs;
use std::mem::offset_of;
use std::path::PathBuf;
use std::process::Command;

use super::exports::{CLFFTX_DECLARATIONS, CLFFT_DECLARATIONS};
use super::extensions::{KINDS, STORAGES, TOPICS};
use super::library::DUMP_PROGRAMS;
use super::settings::code;
use super::signals::{measures, shapes, MODES};
use super::tuning::{clfftxProgress, clfftxTuning, VERDICTS};
use super::types::*;
use crate::error::Status;
use crate::problem::{Role, Scalar, MAX_AXES, MAX_BUFFERS, MAX_CHANNELS, MAX_LOOPS, MAX_SEGMENTS};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const INCLUDES: &str =
    "#include <clFFT.h>\n#include <clAmdFft.h>\n#include <clfftx.h>\n#include <clfftx_pfn.h>\n";

fn run(command: &mut Command) -> String {
    let output = command.current_dir(ROOT).output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The tests run from target/PROFILE/deps.
fn target_directory() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(3).unwrap().to_owned()
}

fn write_temporary(name: &str, text: &str) -> PathBuf {
    let path = target_directory().join(name);
    fs::write(&path, text).unwrap();
    path
}

fn compile(name: &str, text: &str, mode: &str) -> String {
    let flags =
        ["-std=c11", "-Wall", "-Wextra", "-Werror", "-DCL_TARGET_OPENCL_VERSION=120", "-Iinclude", mode];
    run(Command::new("cc").args(flags).arg(write_temporary(name, &format!("{INCLUDES}{text}"))))
}

fn legacy_functions() -> impl Iterator<Item = (String, &'static str)> {
    let under =
        |prefix| CLFFT_DECLARATIONS.iter().map(move |&(name, list)| (name.replace("clfft", prefix), list));
    under("clfft").chain(under("clAmdFft"))
}

/// C accepts a second declaration only if its type is the first one's.
#[test]
fn the_headers_agree_with_cbindgen() {
    let extensions = CLFFTX_DECLARATIONS.iter().map(|&(name, list)| (name.to_owned(), list));
    let _: extern "C" fn() -> *const std::ffi::c_char = super::exports::error_message;
    let mut rust =
        String::from("#[no_mangle] pub extern \"C\" fn clfftxGetErrorMessage() -> *const c_char {}\n");
    for (name, parameters) in legacy_functions().chain(extensions) {
        rust += &format!("#[no_mangle] pub extern \"C\" fn {name}{parameters} -> clfftStatus {{}}\n");
    }
    let config =
        cbindgen::Config { language: cbindgen::Language::C, usize_is_size_t: true, ..Default::default() };
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(write_temporary("exports.rs", &rust));
    let mut c = b"typedef void (CL_CALLBACK *Notifier)(clfftPlanHandle, void *);\n".to_vec();
    bindings.generate().unwrap().write(&mut c);
    let mut c = String::from_utf8(c).unwrap();
    assert!(c.contains("clfftxGetErrorMessage(void)") && c.contains("clAmdFftBakePlan("), "{c}");
    for (name, _) in legacy_functions() {
        c += &format!("extern __typeof__({name}) *{name}_pfn;\n");
    }
    compile("prototypes.c", &c, "-fsyntax-only");
}

macro_rules! layouts {
    ($($name:ident { $($field:ident),* })*) => {[$(
        (format!("sizeof({})", stringify!($name)), size_of::<$name>() as i64),
        $((format!("offsetof({}, {})", stringify!($name), stringify!($field)), offset_of!($name, $field) as i64),)*
    )*]};
}

macro_rules! values {
    ($prefix:literal, $($name:ident),*) => {
        [$((concat!($prefix, stringify!($name)).to_owned(), $name as i64)),*]
    };
}

#[test]
fn the_headers_agree_with_the_structs_and_constants() {
    use code::*;
    let mut facts = Vec::from(layouts! {
        clfftSetupData { major, minor, patch, debugFlags }
        clfftxAxis { size, length, inStride, outStride }
        clfftxTuning { size, timeLimit, observer, userData }
        clfftxProgress { size, fraction, subject, outcome, status, secondsBefore, secondsAfter, triedCount, wrongCount }
        clfftxBox { size, start, count }
        clfftxWindow { size, start, count, tail }
        clfftxSpectrumFunction { size, name, source, bufferCount, buffers }
        clfftxFilter { size, taps, lengths, mode, flags, filterCount, filterOutStride }
        clfftxConvolution {
            size, spectra, flags, spectrumStrides, spectrumDistance, filterCount, filterOutStride, channelCount,
            channelInStride, channelOutStride
        }
    });
    facts.extend(values!(
        "CLFFT_",
        SINGLE,
        DOUBLE,
        SINGLE_FAST,
        DOUBLE_FAST,
        COMPLEX_INTERLEAVED,
        COMPLEX_PLANAR,
        REAL,
        FORWARD,
        HERMITIAN_INTERLEAVED,
        HERMITIAN_PLANAR,
        BACKWARD,
        INPLACE,
        OUTOFPLACE,
        NOTRANSPOSE,
        TRANSPOSED,
        DUMP_PROGRAMS
    ));
    facts.extend(values!(
        "CLFFTX_",
        CONJUGATE_INPUT,
        CONJUGATE_FILTER,
        CROSS_POWER,
        SYMMETRIC,
        FILTERS_PER_BATCH,
        CORRELATE,
        REAL_SPECTRA,
        ORTHONORMAL,
        WHOLE_SPECTRUM,
        SUM_BATCH,
        MAX_AXES,
        MAX_LOOPS,
        MAX_CHANNELS,
        MAX_SEGMENTS,
        MAX_BUFFERS
    ));
    let storages = STORAGES.map(|storage| match storage {
        None => "Native".to_owned(),
        Some(Scalar::F16) => "Half".into(),
        Some(Scalar::F32) => "Float".into(),
        Some(Scalar::Bf16) => "Bfloat16".into(),
        Some(scalar) => format!("{scalar:?}").replace('I', "S"),
    });
    let measures = measures(0.0).map(|measure| measure.map_or("Value".into(), |own| format!("{own:?}")));
    let enums = [
        measures.join(", ").replace(" { floor: 0.0 }", ""),
        format!("{:?}", shapes(0.0)).replace("(0.0)", "").replace("nH", "n_H"),
        format!("{MODES:?}"),
        format!("{KINDS:?}"),
        format!("{TOPICS:?}"),
        format!("{:?}", Role::BOTH),
        storages.join(", "),
    ];
    for names in enums {
        let names = names.trim_matches(['[', ']']).split(", ");
        facts.extend(names.map(|name| format!("CLFFTX_{}", name.to_uppercase())).zip(0..));
    }
    let verdicts = ["UNCHECKED", "MATCHES_OTHER_KERNELS", "MATCHES_HOST"].into_iter().zip(VERDICTS);
    facts.extend(verdicts.map(|(name, verdict)| (format!("CLFFTX_{name}"), verdict as i64)));
    facts.push(("CLFFTX_WRONG_RESULT".into(), Status::WRONG_RESULT.0.into()));
    let statuses = [
        ("FILE_NOT_FOUND", Status::FILE_NOT_FOUND),
        ("FILE_CREATE_FAILURE", Status::FILE_CREATE_FAILURE),
        ("BUGCHECK", Status::BUGCHECK),
        ("NOTIMPLEMENTED", Status::NOT_IMPLEMENTED),
        ("TRANSPOSED_NOTIMPLEMENTED", Status::TRANSPOSED_NOT_IMPLEMENTED),
        ("INVALID_PLAN", Status::INVALID_PLAN),
        ("DEVICE_NO_DOUBLE", Status::DEVICE_NO_DOUBLE),
        ("DEVICE_MISMATCH", Status::DEVICE_MISMATCH),
    ];
    facts.extend(statuses.map(|(name, status)| (format!("CLFFT_{name}"), status.0.into())));
    let assertions =
        facts.iter().map(|(what, value)| format!("_Static_assert({what} == {value}, \"{what}\");\n"));
    compile("constants.c", &assertions.collect::<String>(), "-fsyntax-only");
}

#[test]
fn the_library_exports_what_the_headers_declare_and_nothing_else() {
    // A test build does not link the shared library. After `make`, this has nothing to do.
    run(Command::new(env!("CARGO")).args(["build", "--release", "--quiet"]));
    let library = target_directory().join("release/libclfftx.so");
    let symbols = run(Command::new("nm").args(["-D", "--defined-only"]).arg(library));
    let mut exported = BTreeSet::new();
    for line in symbols.lines() {
        let (kind, name) = line.split_once(' ').and_then(|(_, rest)| rest.split_once(' ')).unwrap();
        assert_eq!(kind, if name.ends_with("_pfn") { "D" } else { "T" }, "{name}");
        exported.insert(name.to_owned());
    }

    let text = compile("declarations.c", "", "-E");
    let is_ours = |name: &&str| name.starts_with("clfft") || name.starts_with("clAmdFft");
    let before = |bracket| text.split(bracket).filter_map(|part| part.rsplit([' ', '*', '(', '\n']).next());
    let variables: Vec<&str> = before(')').filter(is_ours).filter(|name| name.ends_with("_pfn")).collect();
    // Functions that the older libraries left out of their headers are declared through `_pfn` alone.
    let functions =
        before('(').filter(is_ours).chain(variables.iter().map(|name| name.trim_end_matches("_pfn")));
    let declared: BTreeSet<String> = functions.chain(variables.iter().copied()).map(str::to_owned).collect();
    let odd: Vec<_> = exported.symmetric_difference(&declared).collect();
    assert!(odd.is_empty() && !exported.is_empty(), "exported or declared, but not both: {odd:?}");
}
