//! Any library with the clFFT or clAmdFft API, opened by name, and its plans.
//!
//! Every `unsafe` call here passes arguments of the types that clFFT.h and clfftx.h declare, and pointers
//! to values that outlive the call.

use std::ffi::{c_char, c_void, CStr, CString, OsStr};
use std::mem::{size_of, ManuallyDrop};
use std::ptr::{null, null_mut};

use anyhow::{bail, Context, Result};
use opencl3::types::{cl_command_queue, cl_context, cl_event, cl_mem};

use crate::install;
use crate::opencl::{Buffer, Queue};

pub const FORWARD: i32 = -1;
pub const BACKWARD: i32 = 1;
const DEVICE_NO_DOUBLE: i32 = 4103;

#[derive(Clone, Copy)]
pub enum Layout {
    ComplexInterleaved = 1,
    ComplexPlanar,
    HermitianInterleaved,
    HermitianPlanar,
    Real,
}

/// A `clfftxSide`; callback types have the same values.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Input,
    Output,
}

pub enum Topic {
    Passes,
    Kernels,
    Device,
}

#[repr(C)]
struct Axis {
    size: usize,
    length: usize,
    strides: [usize; 2],
}

#[repr(C)]
struct Window {
    size: usize,
    start: usize,
    count: usize,
    tail: usize,
}

#[repr(C)]
struct Convolution {
    size: usize,
    spectra: cl_mem,
    /// The flags, the spectra's layout, the filters and the channels: all zero for a plain convolution.
    options: [usize; 15],
}

#[repr(C)]
struct Filter {
    size: usize,
    taps: cl_mem,
    lengths: [usize; 8],
    mode: i32,
    /// The flags and the filters: all zero for one plain filter.
    options: [usize; 3],
}

#[repr(C)]
struct SpectrumFunction {
    size: usize,
    name: *const c_char,
    source: *const c_char,
    buffer_count: usize,
    buffers: [cl_mem; 8],
}

/// A status other than success.
#[derive(Debug)]
pub struct Refusal {
    status: i32,
    text: String,
}

impl Refusal {
    pub fn is_for_lack_of_fp64(&self) -> bool {
        self.status == DEVICE_NO_DOUBLE
    }
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl std::error::Error for Refusal {}

/// Calls a function that returns a status. A name without a prefix gets the library's own.
macro_rules! call {
    ($library:expr, $name:literal $(, $value:expr => $type:ty)* $(,)?) => {{
        // SAFETY: see the module's comment.
        let status = unsafe { $library.function::<unsafe extern "C" fn($($type),*) -> i32>($name)?($($value),*) };
        $library.check($name, status)
    }};
}

pub mod tuning;

pub struct Library {
    /// Never closed: a driver's threads may still run its callbacks.
    handle: ManuallyDrop<dlopen2::raw::Library>,
    prefix: &'static str,
}

impl Library {
    pub fn installed() -> Result<Self> {
        let path = install::library_path()?;
        let library = Self::open(path.as_os_str())?;
        anyhow::ensure!(library.is_clfftx(), "{} is not clfftx's", path.display());
        Ok(library)
    }

    pub fn open(name: &OsStr) -> Result<Self> {
        let shown = name.to_string_lossy();
        let handle = dlopen2::raw::Library::open(name).with_context(|| format!("cannot load {shown}"))?;
        let mut library = Self { handle: ManuallyDrop::new(handle), prefix: "" };
        let Some(prefix) = ["clfft", "clAmdFft"].into_iter().find(|p| library.exports(&format!("{p}Setup")))
        else {
            bail!("{shown} has neither the clFFT nor the clAmdFft API");
        };
        library.prefix = prefix;
        // A clfftSetupData with no debug flags.
        call!(library, "Setup", &[0; 3] => &[u64; 3])?;
        Ok(library)
    }

    pub fn is_clfftx(&self) -> bool {
        self.exports("clfftxDescribePlan")
    }

    fn exports(&self, name: &str) -> bool {
        // SAFETY: the address is not used.
        unsafe { self.handle.symbol::<*const c_void>(name) }.is_ok()
    }

    fn full_name(&self, name: &str) -> String {
        format!("{}{name}", if name.starts_with("cl") { "" } else { self.prefix })
    }

    /// # Safety
    /// `F` must be the function's type.
    unsafe fn function<F>(&self, name: &str) -> Result<F> {
        let name = self.full_name(name);
        self.handle.symbol(&name).ok().with_context(|| format!("the library has no {name}"))
    }

    fn check(&self, name: &str, status: i32) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut text = format!("{} returned {status}", self.full_name(name));
        // SAFETY: the message is a C string that lasts until this thread's next failure.
        unsafe {
            if let Ok(message) = self.function::<extern "C" fn() -> *const c_char>("clfftxGetErrorMessage") {
                text = format!("{} (status {status})", CStr::from_ptr(message()).to_string_lossy());
            }
        }
        Err(Refusal { status, text }.into())
    }

    fn teardown(&self) -> Result<()> {
        call!(self, "Teardown")
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        let _ = self.teardown();
    }
}

type Enqueue = unsafe extern "C" fn(
    usize,
    i32,
    u32,
    &cl_command_queue,
    u32,
    *const cl_event,
    *mut cl_event,
    *const cl_mem,
    *const cl_mem,
    cl_mem,
) -> i32;

pub struct Plan<'a> {
    library: &'a Library,
    queue: &'a Queue,
    handle: usize,
    /// Looked up once, to keep that out of the timings.
    enqueue: Enqueue,
}

/// Calls a function whose first argument is the plan.
macro_rules! call_plan {
    ($plan:expr, $name:literal, $($rest:tt)*) => { call!($plan.library, $name, $plan.handle => usize, $($rest)*) };
}

impl<'a> Plan<'a> {
    /// Up to three axes need only the clFFT API.
    pub fn new(
        library: &'a Library,
        queue: &'a Queue,
        lengths: &[usize],
        strides: [&[usize]; 2],
    ) -> Result<Self> {
        assert!(strides.iter().all(|side| side.len() == lengths.len()));
        // SAFETY: see the module's comment.
        let enqueue = unsafe { library.function("EnqueueTransform") }?;
        let (mut handle, rank) = (0, lengths.len().min(3) as i32);
        call!(library, "CreateDefaultPlan", &mut handle => &mut usize, queue.context.get() => cl_context,
            rank => i32, lengths.as_ptr() => *const usize)?;
        let plan = Self { library, queue, handle, enqueue };
        if lengths.len() <= 3 {
            call_plan!(plan, "SetPlanInStride", rank => i32, strides[0].as_ptr() => *const usize)?;
            call_plan!(plan, "SetPlanOutStride", rank => i32, strides[1].as_ptr() => *const usize)?;
        } else {
            let axis =
                |a| Axis { size: size_of::<Axis>(), length: lengths[a], strides: strides.map(|s| s[a]) };
            let axes: Vec<Axis> = (0..lengths.len()).map(axis).collect();
            call_plan!(plan, "clfftxSetPlanAxes", axes.len() => usize, axes.as_ptr() => *const Axis)?;
        }
        Ok(plan)
    }

    pub fn set_format(&self, double: bool, layouts: [Layout; 2], in_place: bool) -> Result<()> {
        call_plan!(self, "SetPlanPrecision", if double { 2 } else { 1 } => i32)?;
        call_plan!(self, "SetLayout", layouts[0] as i32 => i32, layouts[1] as i32 => i32)?;
        call_plan!(self, "SetResultLocation", if in_place { 1 } else { 2 } => i32)
    }

    pub fn set_batch(&self, count: usize, distances: [usize; 2]) -> Result<()> {
        call_plan!(self, "SetPlanBatchSize", count => usize)?;
        call_plan!(self, "SetPlanDistance", distances[0] => usize, distances[1] => usize)
    }

    pub fn set_kinds(&self, kinds: &[i32]) -> Result<()> {
        call_plan!(self, "clfftxSetPlanKinds", kinds.len() => usize, kinds.as_ptr() => *const i32)
    }

    pub fn set_storage(&self, end: End, storage: i32) -> Result<()> {
        call_plan!(self, "clfftxSetPlanStorage", end as i32 => i32, storage => i32)
    }

    /// The buffer holds only the first `counts` indices of the axes.
    pub fn set_windows(&self, end: End, counts: &[usize]) -> Result<()> {
        let window = |&count| Window { size: size_of::<Window>(), start: 0, count, tail: 0 };
        let windows: Vec<Window> = counts.iter().map(window).collect();
        call_plan!(self, "clfftxSetPlanWindows", end as i32 => i32, windows.len() => usize,
            windows.as_ptr() => *const Window)
    }

    /// The plan retains `spectra`.
    pub fn set_convolution(&self, spectra: &Buffer) -> Result<()> {
        let convolution =
            Convolution { size: size_of::<Convolution>(), spectra: spectra.get(), options: [0; 15] };
        call_plan!(self, "clfftxSetPlanConvolution", &convolution => &Convolution)
    }

    /// The plan retains `taps`.
    pub fn set_filter(&self, taps: &Buffer, counts: &[usize], mode: i32) -> Result<()> {
        let lengths = std::array::from_fn(|axis| counts.get(axis).copied().unwrap_or(0));
        let filter = Filter { size: size_of::<Filter>(), taps: taps.get(), lengths, mode, options: [0; 3] };
        call_plan!(self, "clfftxSetPlanFilter", &filter => &Filter)
    }

    /// The plan retains the weights.
    pub fn set_tapers(&self, end: End, weights: &[Buffer]) -> Result<()> {
        let handles: Vec<cl_mem> = weights.iter().map(Buffer::get).collect();
        call_plan!(self, "clfftxSetPlanTapers", end as i32 => i32, handles.len() => usize,
            handles.as_ptr() => *const cl_mem)
    }

    /// The plan retains `energies`.
    pub fn set_energies(&self, energies: &Buffer) -> Result<()> {
        call_plan!(self, "clfftxSetPlanEnergies", energies.get() => cl_mem)
    }

    pub fn set_options(&self, options: usize) -> Result<()> {
        call_plan!(self, "clfftxSetPlanOptions", options => usize)
    }

    pub fn set_centring(&self, end: End, axes: usize) -> Result<()> {
        call_plan!(self, "clfftxSetPlanCentring", end as i32 => i32, axes => usize)
    }

    pub fn set_measure(&self, measure: i32, floor: f64) -> Result<()> {
        call_plan!(self, "clfftxSetPlanMeasure", measure => i32, floor => f64)
    }

    /// An end's element function, or else the spectrum function.
    pub fn set_function(&self, end: Option<End>, name: &CStr, source: &CStr) -> Result<()> {
        let function = SpectrumFunction {
            size: size_of::<SpectrumFunction>(),
            name: name.as_ptr(),
            source: source.as_ptr(),
            buffer_count: 0,
            buffers: [null_mut(); 8],
        };
        match end {
            Some(end) => {
                call_plan!(self, "clfftxSetPlanElementFunction", end as i32 => i32, &function => &SpectrumFunction)
            }
            None => call_plan!(self, "clfftxSetPlanSpectrumFunction", &function => &SpectrumFunction),
        }
    }

    pub fn set_callback(&self, end: End, name: &'static CStr, source: &'static CStr) -> Result<()> {
        call_plan!(self, "SetPlanCallback", name.as_ptr() => *const c_char, source.as_ptr() => *const c_char,
            0 => i32, end as i32 => i32, null() => *const cl_mem, 0 => i32)
    }

    pub fn bake(&self) -> Result<()> {
        call_plan!(self, "BakePlan", 1 => u32, &self.queue.commands.get() => &cl_command_queue,
            null() => *const c_void, null() => *const c_void)
    }

    pub fn scratch_bytes(&self) -> Result<usize> {
        let mut bytes = 0;
        call_plan!(self, "GetTmpBufSize", &mut bytes => &mut usize)?;
        Ok(bytes)
    }

    pub fn describe(&self, topic: Topic) -> Result<String> {
        let topic = topic as i32;
        let fetch = |text: &mut [u8]| -> Result<usize> {
            let mut needed = 0;
            call_plan!(self, "clfftxDescribePlan", topic => i32, text.len() => usize,
                text.as_mut_ptr() => *mut u8, &mut needed => &mut usize)?;
            Ok(needed)
        };
        let mut text = vec![0; fetch(&mut [0])?];
        fetch(&mut text)?;
        Ok(CString::from_vec_with_nul(text)?.to_string_lossy().into_owned())
    }

    /// Each side has one buffer for each plane. An in-place plan ignores `output`. The offset is the input's.
    pub fn enqueue(&self, direction: i32, input: &[Buffer], offset: usize, output: &[Buffer]) -> Result<()> {
        let handles =
            |planes: &[Buffer]| [0, 1].map(|plane| planes.get(plane).map_or(null_mut(), Buffer::get));
        let (input, output, queue) = (handles(input), handles(output), self.queue.commands.get());
        let (input, output) = (input.as_ptr(), output.as_ptr());
        if offset > 0 {
            return call_plan!(self, "clfftxEnqueueTransform", direction => i32, 1 => u32, &queue => &cl_command_queue,
                0 => u32, null() => *const cl_event, null_mut() => *mut cl_event, input => *const cl_mem,
                offset => usize, output => *const cl_mem, 0 => usize, null_mut() => cl_mem);
        }
        // SAFETY: see the module's comment.
        let status = unsafe {
            (self.enqueue)(
                self.handle,
                direction,
                1,
                &queue,
                0,
                null(),
                null_mut(),
                input,
                output,
                null_mut(),
            )
        };
        self.library.check("EnqueueTransform", status)
    }

    fn destroy(&mut self) -> Result<()> {
        call!(self.library, "DestroyPlan", &mut self.handle => &mut usize)
    }
}

impl Drop for Plan<'_> {
    fn drop(&mut self) {
        let _ = self.destroy();
    }
}
