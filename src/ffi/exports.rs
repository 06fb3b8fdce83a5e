//! Every exported symbol, with its C signature and the safe function behind it.

use std::ffi::{c_char, c_int, c_void};

use opencl3::types::{cl_bool, cl_command_queue, cl_context, cl_event, cl_float, cl_mem, cl_uint, cl_ulong};

use super::guard::{guard, last_failure};
use super::pointers::FromC;
use super::tuning::{self, clfftxTuning, clfftxVerdict};
use super::types::*;
use super::{extensions, large, library, plans, properties, signals};
use crate::problem::Role;

/// One exported function, under the Rust name `$item`.
macro_rules! function {
    ($(#[$attribute:meta])* $item:ident, $symbol:expr, ($($argument:ident: $type:ty),*) => $target:expr) => {
        $(#[$attribute])*
        pub unsafe extern "C" fn $item($($argument: $type),*) -> clfftStatus {
            // SAFETY: the C caller vouches for its arguments until the call returns.
            guard($symbol, || ($target)($(unsafe { FromC::from_c($argument) }),*))
        }
    };
}

/// The declarations that the macros below stand for, as cbindgen cannot expand them.
macro_rules! declarations {
    ($list:ident, $prefix:literal, $($name:ident $parameters:tt)*) => {
        #[cfg(test)]
        pub const $list: &[(&str, &str)] = &[$((concat!($prefix, stringify!($name)), stringify!($parameters))),*];
    };
}

/// Each function under one prefix, and its `_pfn` variable. The variable is writable because hosts that
/// define one of the same name may bind to ours, and it points at a private copy that no host can interpose.
macro_rules! prefixed {
    ($module:ident, $prefix:literal, $version:expr, $($name:ident($($argument:ident: $type:ty),*) => $target:expr;)*) => {
        #[allow(non_snake_case)]
        pub mod $module {
            use super::*;

            const VERSION: library::Version = $version;

            $(
                function!(
                    #[export_name = concat!($prefix, stringify!($name))]
                    $name, concat!($prefix, stringify!($name)), ($($argument: $type),*) => $target
                );
                const _: () = {
                    function!(private, concat!($prefix, stringify!($name)), ($($argument: $type),*) => $target);
                    #[export_name = concat!($prefix, stringify!($name), "_pfn")]
                    static mut POINTER: unsafe extern "C" fn($($type),*) -> clfftStatus = private;
                };
            )*
        }
    };
}

macro_rules! under_both_prefixes {
    ($($name:ident $parameters:tt => $target:expr;)*) => {
        prefixed!(clfft, "clfft", [2, 12, 2], $($name $parameters => $target;)*);
        prefixed!(clamdfft, "clAmdFft", [1, 10, 321], $($name $parameters => $target;)*);
        declarations!(CLFFT_DECLARATIONS, "clfft", $($name $parameters)*);
    };
}

macro_rules! under_clfftx {
    ($($name:ident $parameters:tt => $target:expr;)*) => {
        #[allow(non_snake_case)]
        pub mod clfftx {
            use super::*;

            $(function!(
                #[export_name = concat!("clfftx", stringify!($name))]
                $name, concat!("clfftx", stringify!($name)), $parameters => $target
            );)*
        }
        declarations!(CLFFTX_DECLARATIONS, "clfftx", $($name $parameters)*);
    };
}

under_both_prefixes! {
    InitSetupData(data: *mut clfftSetupData) => |data| library::init_setup_data(VERSION, data);
    Setup(data: *const clfftSetupData) => library::setup;
    Teardown() => library::teardown;
    GetVersion(major: *mut cl_uint, minor: *mut cl_uint, patch: *mut cl_uint)
        => |major, minor, patch| library::version(VERSION, [major, minor, patch]);

    CreateDefaultPlan(plan: *mut clfftPlanHandle, context: cl_context, dim: clfftDim, lengths: *const usize)
        => plans::create;
    CopyPlan(copy: *mut clfftPlanHandle, context: cl_context, plan: clfftPlanHandle) => plans::copy;
    DestroyPlan(plan: *mut clfftPlanHandle) => plans::destroy;
    BakePlan(
        plan: clfftPlanHandle, queue_count: cl_uint, queues: *mut cl_command_queue, notify: Notifier,
        user_data: *mut c_void
    ) => plans::bake;
    EnqueueTransform(
        plan: clfftPlanHandle, direction: clfftDirection, queue_count: cl_uint, queues: *mut cl_command_queue,
        wait_count: cl_uint, wait_events: *const cl_event, events: *mut cl_event, inputs: *mut cl_mem,
        outputs: *mut cl_mem, temporary: cl_mem
    ) => |plan, direction, queue_count, queues, wait_count, waits, events, inputs, outputs, temporary| {
        plans::enqueue(plan, direction, queue_count, queues, wait_count, waits, events, inputs, 0, outputs, 0, temporary)
    };
    GetPlanContext(plan: clfftPlanHandle, context: *mut cl_context) => plans::context;
    GetTmpBufSize(plan: clfftPlanHandle, bytes: *mut usize) => plans::temporary_bytes;
    LocalMemSize(plan: clfftPlanHandle, bytes: *mut cl_ulong) => plans::local_memory_bytes;
    WritePlanToDisk(plan: clfftPlanHandle, path: *const c_char) => plans::plan_file;
    ReadPlanFromDisk(plan: clfftPlanHandle, path: *const c_char) => plans::plan_file;
    SetInternal(plan: clfftPlanHandle, data: *mut c_void) => plans::set_internal;

    GetPlanPrecision(plan: clfftPlanHandle, precision: *mut clfftPrecision) => properties::precision;
    SetPlanPrecision(plan: clfftPlanHandle, precision: clfftPrecision) => properties::set_precision;
    GetPlanScale(plan: clfftPlanHandle, direction: clfftDirection, scale: *mut cl_float) => properties::scale;
    SetPlanScale(plan: clfftPlanHandle, direction: clfftDirection, scale: cl_float) => properties::set_scale;
    GetPlanBatchSize(plan: clfftPlanHandle, size: *mut usize) => properties::batch_size;
    SetPlanBatchSize(plan: clfftPlanHandle, size: usize) => properties::set_batch_size;
    GetPlanDim(plan: clfftPlanHandle, dim: *mut clfftDim, count: *mut cl_uint) => properties::dim;
    SetPlanDim(plan: clfftPlanHandle, dim: clfftDim) => properties::set_dim;
    GetPlanLength(plan: clfftPlanHandle, dim: clfftDim, lengths: *mut usize) => properties::lengths;
    SetPlanLength(plan: clfftPlanHandle, dim: clfftDim, lengths: *const usize) => properties::set_lengths;
    GetPlanInStride(plan: clfftPlanHandle, dim: clfftDim, strides: *mut usize)
        => |plan, dim, strides| properties::strides(plan, Role::Input, dim, strides);
    SetPlanInStride(plan: clfftPlanHandle, dim: clfftDim, strides: *mut usize)
        => |plan, dim, strides| properties::set_strides(plan, Role::Input, dim, strides);
    GetPlanOutStride(plan: clfftPlanHandle, dim: clfftDim, strides: *mut usize)
        => |plan, dim, strides| properties::strides(plan, Role::Output, dim, strides);
    SetPlanOutStride(plan: clfftPlanHandle, dim: clfftDim, strides: *mut usize)
        => |plan, dim, strides| properties::set_strides(plan, Role::Output, dim, strides);
    GetPlanDistance(plan: clfftPlanHandle, input: *mut usize, output: *mut usize) => properties::distances;
    SetPlanDistance(plan: clfftPlanHandle, input: usize, output: usize) => properties::set_distances;
    GetLayout(plan: clfftPlanHandle, input: *mut clfftLayout, output: *mut clfftLayout) => properties::layouts;
    SetLayout(plan: clfftPlanHandle, input: clfftLayout, output: clfftLayout) => properties::set_layouts;
    GetResultLocation(plan: clfftPlanHandle, location: *mut clfftResultLocation) => properties::location;
    SetResultLocation(plan: clfftPlanHandle, location: clfftResultLocation) => properties::set_location;
    GetPlanTransposeResult(plan: clfftPlanHandle, transposed: *mut clfftResultTransposed) => properties::transposed;
    SetPlanTransposeResult(plan: clfftPlanHandle, transposed: clfftResultTransposed) => properties::set_transposed;
    SetPlanCallback(
        plan: clfftPlanHandle, name: *const c_char, source: *const c_char, local_bytes: c_int,
        callback_type: clfftCallbackType, user_data: *mut cl_mem, user_data_count: c_int
    ) => properties::set_callback;
}

under_clfftx! {
    GetVersion(major: *mut cl_uint, minor: *mut cl_uint, patch: *mut cl_uint)
        => |major, minor, patch| library::version(library::own_version(), [major, minor, patch]);
    SetPlanAxes(plan: clfftPlanHandle, count: usize, axes: *const clfftxAxis) => extensions::set_axes;
    GetPlanAxes(plan: clfftPlanHandle, count: *mut usize, axes: *mut clfftxAxis) => extensions::axes;
    SetPlanLoops(plan: clfftPlanHandle, count: usize, loops: *const clfftxAxis) => extensions::set_loops;
    GetPlanLoops(plan: clfftPlanHandle, count: *mut usize, loops: *mut clfftxAxis) => extensions::loops;
    SetPlanKinds(plan: clfftPlanHandle, count: usize, kinds: *const clfftxKind) => extensions::set_kinds;
    GetPlanKinds(plan: clfftPlanHandle, count: *mut usize, kinds: *mut clfftxKind) => extensions::kinds;
    SetPlanScale(plan: clfftPlanHandle, direction: clfftDirection, scale: f64) => extensions::set_scale;
    GetPlanScale(plan: clfftPlanHandle, direction: clfftDirection, scale: *mut f64) => extensions::scale;
    SetPlanWindows(plan: clfftPlanHandle, side: clfftxSide, count: usize, windows: *const clfftxWindow)
        => extensions::set_windows;
    GetPlanWindows(plan: clfftPlanHandle, side: clfftxSide, count: *mut usize, windows: *mut clfftxWindow)
        => extensions::windows;
    SetPlanStorage(plan: clfftPlanHandle, side: clfftxSide, storage: clfftxStorage) => extensions::set_storage;
    GetPlanStorage(plan: clfftPlanHandle, side: clfftxSide, storage: *mut clfftxStorage) => extensions::storage;
    SetPlanConvolution(plan: clfftPlanHandle, convolution: *const clfftxConvolution) => extensions::set_convolution;
    GetPlanConvolution(plan: clfftPlanHandle, convolution: *mut clfftxConvolution) => extensions::convolution;
    SetPlanSpectrumFunction(plan: clfftPlanHandle, function: *const clfftxSpectrumFunction)
        => |plan, function| extensions::set_function(plan, None, function);
    GetPlanSpectrumFunction(plan: clfftPlanHandle, function: *mut clfftxSpectrumFunction)
        => |plan, function| extensions::function(plan, None, function);
    SetPlanElementFunction(plan: clfftPlanHandle, side: clfftxSide, function: *const clfftxElementFunction)
        => |plan, side, function| extensions::set_function(plan, Some(side), function);
    GetPlanElementFunction(plan: clfftPlanHandle, side: clfftxSide, function: *mut clfftxElementFunction)
        => |plan, side, function| extensions::function(plan, Some(side), function);
    SetPlanOptions(plan: clfftPlanHandle, options: usize) => signals::set_options;
    GetPlanOptions(plan: clfftPlanHandle, options: *mut usize) => signals::options;
    SetPlanCentring(plan: clfftPlanHandle, side: clfftxSide, axes: usize) => signals::set_centring;
    GetPlanCentring(plan: clfftPlanHandle, side: clfftxSide, axes: *mut usize) => signals::centring;
    SetPlanTapers(plan: clfftPlanHandle, side: clfftxSide, count: usize, weights: *const cl_mem) => signals::set_tapers;
    GetPlanTapers(plan: clfftPlanHandle, side: clfftxSide, count: *mut usize, weights: *mut cl_mem) => signals::tapers;
    SetPlanMeasure(plan: clfftPlanHandle, measure: clfftxMeasure, floor: f64) => signals::set_measure;
    GetPlanMeasure(plan: clfftPlanHandle, measure: *mut clfftxMeasure, floor: *mut f64) => signals::measure;
    SetPlanFilter(plan: clfftPlanHandle, filter: *const clfftxFilter) => signals::set_filter;
    GetPlanFilter(plan: clfftPlanHandle, filter: *mut clfftxFilter) => signals::filter;
    SetPlanEnergies(plan: clfftPlanHandle, energies: cl_mem) => signals::set_energies;
    GetPlanEnergies(plan: clfftPlanHandle, energies: *mut cl_mem) => signals::energies;
    PackPlan(plan: clfftPlanHandle) => signals::pack;
    GetFastLength(plan: clfftPlanHandle, least: usize, length: *mut usize) => signals::fast_length;
    FillTaper(
        taper: clfftxTaper, parameter: f64, symmetric: cl_bool, precision: clfftPrecision, length: usize,
        weights: *mut c_void
    ) => signals::fill_taper;
    EnqueueTransform(
        plan: clfftPlanHandle, direction: clfftDirection, queue_count: cl_uint, queues: *mut cl_command_queue,
        wait_count: cl_uint, wait_events: *const cl_event, events: *mut cl_event, inputs: *mut cl_mem,
        input_offset: usize, outputs: *mut cl_mem, output_offset: usize, temporary: cl_mem
    ) => plans::enqueue;
    EnqueueTimedTransform(
        plan: clfftPlanHandle, direction: clfftDirection, queue: cl_command_queue, wait_count: cl_uint,
        wait_events: *const cl_event, first: *mut cl_event, last: *mut cl_event, inputs: *mut cl_mem,
        input_offset: usize, outputs: *mut cl_mem, output_offset: usize, temporary: cl_mem
    ) => plans::enqueue_timed;
    EnqueueSegmentedTransform(
        plan: clfftPlanHandle, direction: clfftDirection, queue: cl_command_queue, wait_count: cl_uint,
        wait_events: *const cl_event, event: *mut cl_event, input_count: usize, inputs: *mut cl_mem,
        input_offset: usize, output_count: usize, outputs: *mut cl_mem, output_offset: usize
    ) => plans::enqueue_segmented;
    TransformHost(
        plan: clfftPlanHandle, direction: clfftDirection, queue_count: cl_uint, queues: *mut cl_command_queue,
        input: *const c_void, input_bytes: usize, output: *mut c_void, output_bytes: usize
    ) => large::transform_host;
    SetPlanMemoryBudget(plan: clfftPlanHandle, bytes: cl_ulong) => large::set_memory_budget;
    GetPlanMemoryBudget(plan: clfftPlanHandle, bytes: *mut cl_ulong) => large::memory_budget;
    GetBoxes(plan: clfftPlanHandle, count: usize, shares: *const f64, inputs: *mut clfftxBox, outputs: *mut clfftxBox)
        => large::boxes;
    MeasureSpeed(queue: cl_command_queue, speed: *mut f64) => large::measure_speed;
    TransformBoxes(
        plan: clfftPlanHandle, direction: clfftDirection, queue_count: cl_uint, queues: *mut cl_command_queue,
        input_boxes: *const clfftxBox, inputs: *mut cl_mem, output_boxes: *const clfftxBox, outputs: *mut cl_mem
    ) => large::transform_boxes;
    SetPlanVerification(plan: clfftPlanHandle, is_on: cl_bool) => tuning::set_verification;
    GetPlanVerification(plan: clfftPlanHandle, is_on: *mut cl_bool) => tuning::verification;
    GetPlanVerdict(plan: clfftPlanHandle, verdict: *mut clfftxVerdict) => tuning::verdict;
    TunePlans(count: usize, plans: *const clfftPlanHandle, queue: cl_command_queue, tuning: *const clfftxTuning)
        => tuning::tune_plans;
    TuneRecorded(path: *const c_char, queue: cl_command_queue, tuning: *const clfftxTuning) => tuning::tune_recorded;
    TuneDevice(queue: cl_command_queue, tuning: *const clfftxTuning) => tuning::tune_device;
    DescribePlan(plan: clfftPlanHandle, topic: clfftxTopic, capacity: usize, text: *mut c_char, needed: *mut usize)
        => extensions::describe;
}

#[export_name = "clfftxGetErrorMessage"]
pub extern "C" fn error_message() -> *const c_char {
    last_failure()
}
