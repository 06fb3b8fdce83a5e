//! Small problems that between them reach every family of kernels. Shrunken devices reach at these sizes what
//! real ones do at large sizes.

use crate::device::Device;
use crate::problem::*;
use crate::samples;

pub struct Case {
    pub name: &'static str,
    pub problem: Problem,
    pub usage: Usage,
    pub device: Device,
    /// What the plan's description or a kernel must hold, for the case to deserve its name.
    pub marks: &'static [&'static str],
}

fn case(name: &'static str, device: &str, line: &str, marks: &'static [&'static str]) -> Case {
    let (problem, usage) = samples::problem(line);
    Case { name, problem, usage, device: samples::device(device), marks }
}

impl Case {
    fn with(mut self, change: impl FnOnce(&mut Problem)) -> Self {
        change(&mut self.problem);
        self
    }

    fn of_kind(self, kind: Kind) -> Self {
        self.with(|problem| problem.axes[0].kind = kind)
    }

    fn convolving(self, change: impl FnOnce(&mut Filtering)) -> Self {
        self.with(|problem| change(problem.convolution.as_mut().unwrap()))
    }
}

fn code(name: &str, source: &str) -> UserCode {
    UserCode::of_test(name, source)
}

fn add_callbacks(problem: &mut Problem) {
    let load = "float2 load(__global void *in, uint at, __global void *data, __local void *room) \
                { return ((__global float2 *)in)[at]; }";
    let store = "void store(__global void *out, uint at, __global void *data, float2 value) \
                 { ((__global float2 *)out)[at] = value; }";
    problem.input.callback = Some(Callback { code: code("load", load), local_bytes: 64 });
    problem.output.callback = Some(Callback { code: code("store", store), local_bytes: 0 });
}

fn add_function(problem: &mut Problem) {
    let source = "float2 damp(float2 value, const long *bin, long transform, __global const void *gain) \
                  { return value * ((__global const float *)gain)[bin[0]]; }";
    problem.function = Some(SpectrumFunction { code: code("damp", source), buffers: 1 });
}

fn mix_two_channels(convolution: &mut Filtering) {
    convolution.channels = Loop { count: 2, input_stride: 1000, output_stride: 1000 };
    convolution.filters = Loop { count: 2, input_stride: 0, output_stride: 2000 };
    convolution.symmetric = true;
}

pub fn all() -> Vec<Case> {
    const TINY: &str = "h100,local=1024,group=32";
    const TINY_PORTABLE: &str = "portable,local=1024,group=32";
    vec![
        case("one_point", "h100", "c2c f32 1 0", &["passes: 1"]),
        case("one_butterfly", TINY, "c2c f32 4 0 strided batch=4096", &["rounds 4;"]),
        case("two_rounds_in_place", TINY, "c2c f32 36 1 inplace", &["passes: 1", "bar.sync"]),
        case("prefetch", "h100,group=32", "c2c f64 64 1", &["prefetch.global.L2"]),
        case(
            "prefetch_in_source",
            "h100,local=1024,group=32,assembly=0",
            "c2c f64 36 1",
            &["prefetch.global.L2"],
        ),
        case("portable", TINY_PORTABLE, "c2c f32 36 1", &["reqd_work_group_size"]),
        case("pieces", "portable,local=8448,group=64", "c2c f64 1024 512", &["exchanged in 2 pieces"]),
        case("small_gpu", "small", "c2c f32 6x6 1", &["HAS_FMA 0", "passes: 1"]),
        case("a100_planar", "a100,local=1024,group=32", "c2c f32 3 1 planar strided", &["in_im"]),
        case("rtx3080_two_launches", "rtx3080,local=1024,group=32", "c2c f64 64 1 strided", &["launches: 2"]),
        case("b200_inline_ptx", "b200,local=1024,group=32", "c2c f64 8x9 1", &["red.release.gpu"]),
        case("long", TINY_PORTABLE, "c2c f64 81 1", &[" | ", "launches: 2"]),
        case("trail", "h100,local=1024,group=32,cache=65536", "c2c f64 8x9 0", &["from the cache"]),
        case("trail_ring", "h100,local=1024,group=32,cache=65536", "c2c f64 64 0 inplace", &["scratch2"]),
        case(
            "trail_on_cpu",
            "cpu,gpu,local=1024,group=32,cache=65536",
            "c2c f64 64 1 inplace",
            &["scratch2"],
        ),
        case("rader", TINY, "c2c f64 37 1", &["Rader"]),
        case("bluestein", "portable,local=2048,group=32", "c2c f64 47 1", &["Bluestein", "passes: 1"]),
        case("bluestein_long", TINY_PORTABLE, "c2c f64 83 1", &["Bluestein", "passes: 3"]),
        case("real_pairs", TINY, "r2c f64 72 1", &["real pairs"]),
        case("real_full", TINY_PORTABLE, "r2c f32 45 1", &["real ("]),
        case("real_split", TINY_PORTABLE, "r2c f64 75 1", &["real (", " | "]),
        case("real_backward", TINY, "c2r f64 72 1 inplace", &["real pairs"]),
        case("dct1", TINY_PORTABLE, "dct2 f64 5 1", &[]).of_kind(Kind::Dct1),
        case("dct2", TINY, "dct2 f64 6 1", &[]),
        case("dct3", TINY_PORTABLE, "dct3 f64 6 1", &[]),
        case("dct4", TINY_PORTABLE, "dct4 f64 6 1", &[]),
        case("dst1", TINY_PORTABLE, "dct2 f64 3 1", &[]).of_kind(Kind::Dst1),
        case("dst4", TINY_PORTABLE, "dct2 f64 3 1", &[]).of_kind(Kind::Dst4),
        case("half", TINY, "c2c f32 4 1 half strided", &["get_half_pair(in"]),
        case("bytes", TINY, "r2c f32 4 1", &["uchar *in"]).with(|problem| problem.input.scalar = Scalar::U8),
        case("windows", TINY, "c2c f32 8 1 padded strided", &[])
            .with(|problem| problem.axes[0].output.window = Window { start: 1, count: 2, tail: 1 }),
        case("convolution", TINY, "conv f32 4 1 strided", &["rounds 4*4"]),
        case("convolution_real", TINY_PORTABLE, "rconv f64 6 1", &["filter"]),
        case("convolution_channels", TINY_PORTABLE, "conv f32 3 0", &["filter"]).convolving(mix_two_channels),
        case("cross_power", TINY, "conv f32 3 1 strided", &["= unit("]).convolving(|c| c.cross_power = true),
        case("spectrum_function", TINY, "c2c f32 3 1 strided", &["damp("]).with(add_function),
        case("callbacks", TINY, "c2c f32 3 1 inplace", &["load(", "store("]).with(add_callbacks),
        case("wide_indices", TINY, "c2c f32 3 0 batch=2000000000", &["(ulong)"]),
        case("cpu_rows", "cpu", "c2c f32 4 1", &["LANES 8", "get_quads(in", "fetch_ahead(in"]),
        case("cpu_columns", "cpu", "c2c f64 30 1 strided", &["LANES 4"]),
        case("cpu_real", "cpu", "r2c f64 4x8 1", &["LANES 4", "fetch_near(in"]),
    ]
}
