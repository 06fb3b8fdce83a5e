//! A problem and its usage as one line of text, such as `r2c f32 1920x1080 in.storage=u8 in-place batch=10`.
//!
//! Users' files hold these lines, so a word keeps its meaning for ever. docs/tuning.md lists them.
//!
//! A line is only trusted once it has been read back. A problem that has more than the words can say gets the word
//! `other=` with a hash: that still tells it from the rest, but cannot be read.

use std::fmt::Display;
use std::str::FromStr;

use super::checked::{Axis, Layout, Placement, Problem};
use super::convolution::Convolution;
use super::filter::{Filter, Mode};
use super::measure::Measure;
use super::role::Role;
use super::stand_in;
use super::terms::{Domain, Kind, Loop, Precision, Scalar, Window};
use super::transform::Transform;
use super::usage::{Aliasing, Usage};
use super::user_code::{ElementFunction, SpectrumFunction};
use crate::error::{ensure, failure, Error, Result};

const DOMAINS: [(&str, Domain); 4] = [
    ("c2c", Domain::Complex),
    ("r2c", Domain::RealToHermitian),
    ("c2r", Domain::HermitianToReal),
    ("r2r", Domain::Real),
];
const PRECISIONS: [(&str, Precision); 2] = [("f32", Precision::Single), ("f64", Precision::Double)];
const KINDS: [(&str, Kind); 9] = [
    ("dft", Kind::Dft),
    ("dct1", Kind::Dct1),
    ("dct2", Kind::Dct2),
    ("dct3", Kind::Dct3),
    ("dct4", Kind::Dct4),
    ("dst1", Kind::Dst1),
    ("dst2", Kind::Dst2),
    ("dst3", Kind::Dst3),
    ("dst4", Kind::Dst4),
];
const MODES: [(&str, Mode); 3] = [("full", Mode::Full), ("same", Mode::Same), ("valid", Mode::Valid)];
/// These take over what other words have set, so they are read after them.
const LATE_WORDS: [&str; 2] = ["taps=", "sum="];
const SCALARS: &[Scalar] =
    &[Scalar::F16, Scalar::F32, Scalar::F64, Scalar::U8, Scalar::U16, Scalar::I16, Scalar::I8, Scalar::Bf16];

/// The line without its batch, which is the same for every batch count. A user's texts count as their stand-ins.
pub fn write(problem: &Problem, usage: Usage) -> String {
    let problem = problem.with_stand_ins();
    let problem = problem.with_batch(1).unwrap_or(problem);
    let says_all = |words: &[String]| read(&words.join(" ")).is_ok_and(|(found, _)| found == problem);
    let mut words = words(&problem, usage);
    if !says_all(&words) {
        words.push(format!("other={:08x}", crc32fast::hash(format!("{problem:?}").as_bytes())));
        return words.join(" ");
    }
    for at in (0..words.len()).rev() {
        if ["strides=", "distance="].iter().any(|name| words[at].contains(name)) {
            let shorter = [&words[..at], &words[at + 1..]].concat();
            words = if says_all(&shorter) { shorter } else { words };
        }
    }
    words.join(" ")
}

pub fn with_batch(line: &str, batch: u64) -> String {
    format!("{line} batch={batch}")
}

fn name_of<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|entry| entry.1 == value).map_or("other", |entry| entry.0)
}

fn joined(values: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    values.into_iter().map(|value| value.to_string()).collect::<Vec<_>>().join(separator)
}

fn spelled(Loop { count, input_stride, output_stride }: Loop) -> String {
    format!("{count}:{}:{}", input_stride as i64, output_stride as i64)
}

fn flags<const N: usize>(flags: [(bool, &str); N]) -> impl Iterator<Item = String> + use<'_, N> {
    flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.into())
}

fn words(problem: &Problem, usage: Usage) -> Vec<String> {
    let (axes, taps) = (&problem.axes, problem.taps_of_blocks());
    let length = |axis: &Axis| if taps.is_some() { axis.input.window.count } else { axis.length };
    let mut words = vec![
        name_of(&DOMAINS, problem.domain).into(),
        name_of(&PRECISIONS, problem.precision).into(),
        joined(axes.iter().map(length), "x"),
    ];
    if axes.iter().any(|axis| axis.kind != Kind::Dft) {
        words.push(format!("kinds={}", joined(axes.iter().map(|axis| name_of(&KINDS, axis.kind)), ",")));
    }
    for role in Role::BOTH {
        words.extend(
            side_words(problem, role).iter().map(|word| format!("{}.{word}", role.pick("in", "out"))),
        );
    }
    let mut loops: Vec<Loop> = (axes.len()..)
        .zip(&problem.loops)
        .map(|(number, own)| {
            let [input, output] = Role::BOTH.map(|role| signed(problem, role, number, own.stride(role)));
            Loop { count: own.count, input_stride: input as u64, output_stride: output as u64 }
        })
        .collect();
    if let Some((sum, frames)) = problem.sum.and_then(|sum| Some((sum, loops.pop()?))) {
        let output_stride = sum.hop * axes[sum.axis].output.stride;
        words.push(format!("sum={}", spelled(Loop { output_stride, ..frames })));
    }
    if !loops.is_empty() {
        words.push(format!("loops={}", joined(loops.into_iter().map(spelled), ",")));
    }
    words.extend(taps.map(|(count, mode)| format!("taps={count}:{}", name_of(&MODES, mode))));
    if let Some(own) = &problem.convolution {
        words.extend(flags([
            (true, "convolution"),
            (own.conjugate_input, "conjugate-input"),
            (own.conjugate_filter, "conjugate-filter"),
            (own.cross_power, "cross-power"),
            (own.symmetric, "symmetric"),
            (own.real_spectra, "real-spectra"),
            (own.filters_per_batch, "filters-per-batch"),
        ]));
        for (name, repetition) in [("channels", own.channels), ("filters", own.filters)] {
            words.extend((repetition.count > 1).then(|| format!("{name}={}", spelled(repetition))));
        }
        let strides = own.spectrum_strides.iter().map(|&stride| stride as i64);
        words.push(format!("spectrum-strides={}", joined(strides, ",")));
        words.push(format!("spectrum-distance={}", own.spectrum_distance as i64));
    }
    words.extend(function_word(problem, None));
    words.extend(problem.measure.map(|measure| match measure {
        Measure::Magnitude => "magnitude".into(),
        Measure::Power => "power".into(),
        Measure::Decibels { floor } => format!("decibels={floor}"),
    }));
    let has_hermitian_side = Role::BOTH.into_iter().any(|role| problem.domain.is_hermitian(role));
    words.extend(flags([
        (problem.orthonormal, "orthonormal"),
        (has_hermitian_side && problem.halved_axis.is_none(), "whole-spectrum"),
        (problem.has_energies, "energies"),
        (usage.aliasing == Aliasing::InPlace, "in-place"),
        (usage.aliasing == Aliasing::Overlapping, "overlapping"),
        (usage.backward, "backward"),
        (!usage.output_readable, "write-only"),
        (!usage.aligned, "unaligned"),
    ]));
    words
}

fn function_word(problem: &Problem, place: Option<Role>) -> Option<String> {
    let name =
        |own: &SpectrumFunction| if problem.may_wait(&own.code) { "waiting-function" } else { "function" };
    problem.function_at(place).map(name).map(Into::into)
}

/// The stride of an axis, or of a loop that is numbered after the axes, as it was given.
fn signed(problem: &Problem, role: Role, number: usize, stride: u64) -> i64 {
    stride as i64 * if problem.side(role).reversed.contains(&number) { -1 } else { 1 }
}

fn side_words(problem: &Problem, role: Role) -> Vec<String> {
    let side = problem.side(role);
    let placements: Vec<Placement> =
        problem.axes.iter().map(|axis| role.pick(axis.input, axis.output)).collect();
    let mut words: Vec<String> = flags([(side.layout == Layout::Planar, "planar")]).collect();
    if side.scalar != Scalar::native(problem.precision) {
        words.push(format!("storage={}", side.scalar.name()));
    }
    let is_whole = |(number, placement): (usize, &Placement)| {
        let length = problem.axes[number].length;
        let is_halved = problem.halved_axis == Some(number) && problem.domain.is_hermitian(role);
        placement.window == Window::first(if is_halved { length / 2 + 1 } else { length })
    };
    if problem.blocks.is_none() && !placements.iter().enumerate().all(is_whole) {
        let windows =
            placements.iter().map(|own| joined([own.window.start, own.window.count, own.window.tail], ":"));
        words.push(format!("windows={}", joined(windows, ",")));
    }
    let strides = placements.iter().enumerate().map(|(axis, own)| signed(problem, role, axis, own.stride));
    words.push(format!("strides={}", joined(strides, ",")));
    words.push(format!("distance={}", problem.batch.stride(role) as i64));
    for (name, axes) in [("centred", &side.centred), ("tapered", &side.tapered)] {
        words.extend((!axes.is_empty()).then(|| format!("{name}={}", joined(axes, ","))));
    }
    words.extend(function_word(problem, Some(role)));
    if let Some(callback) = &side.callback {
        let name = if problem.may_wait(&callback.code) { "waiting-callback" } else { "callback" };
        words.push(format!("{name}={}", callback.local_bytes));
    }
    words
}

/// The problem has stand-ins where the line names a user's texts.
pub fn read(line: &str) -> Result<(Problem, Usage)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let &[domain, precision, lengths, ref rest @ ..] = words.as_slice() else {
        return Err(failure!(INVALID_ARG_VALUE, "a plan starts as `c2c f32 1920x1080` does"));
    };
    let transform =
        Transform::new(named(&DOMAINS, domain)?, named(&PRECISIONS, precision)?, &numbers(lengths, 'x')?);
    let usage = Usage::APART;
    let mut reading = (transform, usage);
    let is_late = |word: &&&str| LATE_WORDS.iter().any(|name| word.starts_with(name));
    for word in rest.iter().filter(|word| !is_late(word)).chain(rest.iter().filter(is_late)) {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        reading = apply(reading, name, value).map_err(|error| error.about(&format!("`{word}`")))?;
    }
    let (transform, usage) = reading;
    let problem = Problem::new(&transform)?.with_stand_ins();
    Ok((problem.clone(), Usage { backward: usage.backward && problem.is_directional(), ..usage }))
}

fn unknown() -> Error {
    failure!(INVALID_ARG_VALUE, "this release of clfftx does not know that word")
}

fn named<T: Copy>(names: &[(&str, T)], name: &str) -> Result<T> {
    names.iter().find(|entry| entry.0 == name).map(|entry| entry.1).ok_or_else(|| {
        failure!(INVALID_ARG_VALUE, "`{name}` is none of {}", joined(names.iter().map(|entry| entry.0), ", "))
    })
}

fn number<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| failure!(INVALID_ARG_VALUE, "`{text}` is not a whole number in range"))
}

fn numbers<T: FromStr>(text: &str, separator: char) -> Result<Vec<T>> {
    text.split(separator).map(number).collect()
}

fn triple<T: FromStr>(text: &str) -> Result<[T; 3]> {
    numbers(text, ':')?.try_into().map_err(|_| failure!(INVALID_ARG_VALUE, "`{text}` is not three numbers"))
}

fn repetition(text: &str) -> Result<(usize, isize, isize)> {
    let [count, input, output] = triple::<isize>(text)?;
    Ok((count.max(0) as usize, input, output))
}

fn list<T>(text: &str, each: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    text.split(',').map(each).collect()
}

fn apply((transform, mut usage): (Transform, Usage), name: &str, value: &str) -> Result<(Transform, Usage)> {
    match (name, value) {
        ("in-place", "") => usage.aliasing = Aliasing::InPlace,
        ("overlapping", "") => usage.aliasing = Aliasing::Overlapping,
        ("backward", "") => usage.backward = true,
        ("write-only", "") => usage.output_readable = false,
        ("unaligned", "") => usage.aligned = false,
        _ => return Ok((apply_to_transform(transform, name, value)?, usage)),
    }
    Ok((transform.in_place(usage.aliasing == Aliasing::InPlace), usage))
}

fn apply_to_transform(transform: Transform, name: &str, value: &str) -> Result<Transform> {
    let as_loop = |text: &str| repetition(text).map(|(count, input, output)| Loop::new(count, input, output));
    Ok(match (name.split_once('.').unwrap_or(("", name)), value) {
        (("in", name), _) => apply_to_side(transform, Role::Input, name, value)?,
        (("out", name), _) => apply_to_side(transform, Role::Output, name, value)?,
        (("", "batch"), _) => transform.batch(number(value)?),
        (("", "kinds"), _) => transform.kinds(&list(value, |kind| named(&KINDS, kind))?),
        (("", "loops"), _) => transform.loops(&list(value, as_loop)?),
        (("", "function" | "waiting-function"), "") => {
            transform.spectrum_function(stand_in::marked_function(name != "function"))
        }
        (("", "convolution"), "") => transform.convolution(Convolution::new()),
        (("", "magnitude"), "") => transform.measure(Measure::Magnitude),
        (("", "power"), "") => transform.measure(Measure::Power),
        (("", "decibels"), _) => {
            let floor =
                value.parse().map_err(|_| failure!(INVALID_ARG_VALUE, "the floor is not a number"))?;
            transform.measure(Measure::Decibels { floor })
        }
        (("", "orthonormal"), "") => transform.orthonormal(true),
        (("", "whole-spectrum"), "") => transform.whole_spectrum(true),
        (("", "energies"), "") => transform.energies(true),
        (("", "sum"), _) => {
            ensure!(transform.batch == 1, INVALID_ARG_VALUE, "its first number is the batch");
            let (count, input, output) = repetition(value)?;
            transform.batch(count).distance(Role::Input, input).distance(Role::Output, output).sum_batch(true)
        }
        (("", "taps"), _) => {
            let (lengths, mode) = value.split_once(':').unwrap_or((value, "same"));
            let convolution = transform.convolution.clone().unwrap_or_default();
            let filter = Filter::new(&numbers(lengths, 'x')?, named(&MODES, mode)?);
            let filter = Filter { correlates: convolution.conjugate_filter, convolution, ..filter };
            Transform { convolution: None, ..transform }.filter(filter)
        }
        _ => {
            let convolution = transform.convolution.clone().ok_or_else(unknown)?;
            transform.convolution(apply_to_convolution(convolution, name, value)?)
        }
    })
}

fn apply_to_side(transform: Transform, role: Role, name: &str, value: &str) -> Result<Transform> {
    let window = |text: &str| triple(text).map(|[start, count, tail]| Window { start, count, tail });
    let scalars: Vec<_> = SCALARS.iter().map(|&scalar| (scalar.name(), scalar)).collect();
    Ok(match name {
        "planar" if value.is_empty() => transform.planar(role, true),
        "storage" => transform.storage(role, named(&scalars, value)?),
        "windows" => transform.windows(role, &list(value, window)?),
        "strides" => transform.strides(role, &numbers(value, ',')?),
        "distance" => transform.distance(role, number(value)?),
        "centred" => transform.centred(role, &numbers(value, ',')?),
        "tapered" => transform.tapered(role, &numbers(value, ',')?),
        "function" | "waiting-function" if value.is_empty() => {
            transform.element_function(role, ElementFunction(stand_in::marked_function(name != "function")))
        }
        "callback" | "waiting-callback" => transform
            .callback(role, stand_in::marked_callback(name != "callback").local_bytes(number(value)?)),
        _ => return Err(unknown()),
    })
}

fn apply_to_convolution(convolution: Convolution, name: &str, value: &str) -> Result<Convolution> {
    Ok(match (name, value) {
        ("conjugate-input", "") => convolution.conjugate_input(true),
        ("conjugate-filter", "") => convolution.conjugate_filter(true),
        ("cross-power", "") => convolution.cross_power(true),
        ("symmetric", "") => convolution.symmetric(true),
        ("real-spectra", "") => convolution.real_spectra(true),
        ("filters-per-batch", "") => convolution.filters_per_batch(true),
        ("channels", _) => {
            let (count, input, output) = repetition(value)?;
            convolution.channels(count).channel_strides(input, output)
        }
        ("filters", _) => {
            let (count, input, output) = repetition(value)?;
            ensure!(input == 0, INVALID_ARG_VALUE, "all filters read the same input, so its stride is 0");
            convolution.filters(count).filter_stride(output)
        }
        ("spectrum-strides", _) => convolution.spectrum_strides(&numbers(value, ',')?),
        ("spectrum-distance", _) => convolution.spectrum_distance(number(value)?),
        _ => return Err(unknown()),
    })
}
