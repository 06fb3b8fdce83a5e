//! The getters and setters of clfftx.h.

use std::ffi::{c_char, CString};
use std::ptr::null;

use super::plan::CPlan;
use super::pointers::{FromC, In, Out};
use super::properties::{get, read_user_code, set};
use super::registry;
use super::settings::code::decode;
use super::settings::{ConvolutionSettings, Scale, Settings};
use super::types::{clfftxAxis, clfftxConvolution, clfftxSpectrumFunction, clfftxWindow};
use crate::error::{ensure, Result};
use crate::problem::{
    Kind, Loop, Role, Scalar, Sides, Slot, SpectrumFunction, Window, MAX_AXES, MAX_BUFFERS, MAX_LOOPS,
};
use crate::runtime::cl::Handle;
use crate::runtime::{Attachment, Topic};

/// In the order of the C enums.
pub const KINDS: [Kind; 9] = [
    Kind::Dft,
    Kind::Dct1,
    Kind::Dct2,
    Kind::Dct3,
    Kind::Dct4,
    Kind::Dst1,
    Kind::Dst2,
    Kind::Dst3,
    Kind::Dst4,
];
pub const STORAGES: [Option<Scalar>; 8] = [
    None,
    Some(Scalar::F16),
    Some(Scalar::F32),
    Some(Scalar::U8),
    Some(Scalar::U16),
    Some(Scalar::I16),
    Some(Scalar::I8),
    Some(Scalar::Bf16),
];
pub const TOPICS: [Topic; 3] = [Topic::Passes, Topic::Kernels, Topic::Device];

pub fn encode<T: PartialEq>(values: &[T], value: &T) -> i32 {
    values.iter().take_while(|&each| each != value).count() as i32
}

pub fn role(side: i32) -> Result<Role> {
    decode(&Role::BOTH, side, "side")
}

/// An element of one of the header's lists.
pub trait Listed: Copy {
    const HAS_SIZE_FIELD: bool = true;
}
impl Listed for clfftxAxis {}
impl Listed for clfftxWindow {}
impl Listed for Handle {
    const HAS_SIZE_FIELD: bool = false;
}
impl Listed for i32 {
    const HAS_SIZE_FIELD: bool = false;
}

pub fn read_list<'a, T: Listed>(list: &'a In<T>, count: usize, limit: usize, name: &str) -> Result<&'a [T]> {
    ensure!(count <= limit, INVALID_ARG_VALUE, "{name} has {count} entries, above the limit of {limit}");
    if T::HAS_SIZE_FIELD {
        list.check_sizes(count, name)?;
    }
    list.slice(count, name)
}

fn write_list<T: Listed>(
    handle: usize,
    count: Out<usize>,
    array: Out<T>,
    getter: impl FnOnce(&Settings) -> Result<Vec<T>>,
) -> Result<()> {
    write_values(registry::with(handle, |plan| getter(plan.settings()))?, count, array)
}

pub fn write_values<T: Listed>(values: Vec<T>, count: Out<usize>, array: Out<T>) -> Result<()> {
    let (name, length) = ("the pointer to the count", values.len());
    let Some(target) = array.optional() else {
        return count.write(length, name);
    };
    let capacity = count.current().at(0, name)?;
    count.write(length, name)?;
    ensure!(
        length <= capacity,
        INVALID_ARG_VALUE,
        "the array has room for {capacity} of the {length} entries"
    );
    if T::HAS_SIZE_FIELD {
        array.current().check_sizes(length, "the array")?;
    }
    target.write_all(values);
    Ok(())
}

/// `None` for a null pointer.
pub fn read_struct<T: Copy>(pointer: &In<T>, name: &str) -> Result<Option<T>> {
    pointer.check_sizes(usize::from(!pointer.is_null()), name)?;
    Ok(pointer.optional())
}

pub fn write_struct<T: Copy>(pointer: Out<T>, value: T, name: &str) -> Result<()> {
    pointer.current().check_sizes(1, name)?;
    pointer.write(value, name)
}

fn read_loops(list: &In<clfftxAxis>, count: usize, limit: usize, name: &str) -> Result<Vec<Loop>> {
    let convert = |axis: &clfftxAxis| Loop {
        count: axis.length as u64,
        input_stride: axis.inStride as u64,
        output_stride: axis.outStride as u64,
    };
    Ok(read_list(list, count, limit, name)?.iter().map(convert).collect())
}

fn c_axis(each: &Loop) -> clfftxAxis {
    clfftxAxis {
        size: size_of::<clfftxAxis>(),
        length: each.count as usize,
        inStride: each.input_stride as usize,
        outStride: each.output_stride as usize,
    }
}

pub fn set_axes(handle: usize, count: usize, axes: In<clfftxAxis>) -> Result<()> {
    set(handle, |settings| settings.set_axes(&read_loops(&axes, count, MAX_AXES, "the array of axes")?))
}

pub fn axes(handle: usize, count: Out<usize>, axes: Out<clfftxAxis>) -> Result<()> {
    write_list(handle, count, axes, |settings| Ok(settings.axes().iter().map(c_axis).collect()))
}

pub fn set_loops(handle: usize, count: usize, loops: In<clfftxAxis>) -> Result<()> {
    set(handle, |settings| settings.set_loops(read_loops(&loops, count, MAX_LOOPS, "the array of loops")?))
}

pub fn loops(handle: usize, count: Out<usize>, loops: Out<clfftxAxis>) -> Result<()> {
    write_list(handle, count, loops, |settings| {
        Ok(settings.loops.iter().chain([&settings.batch]).map(c_axis).collect())
    })
}

pub fn set_kinds(handle: usize, count: usize, kinds: In<i32>) -> Result<()> {
    set(handle, |settings| {
        let codes = read_list(&kinds, count, MAX_AXES, "the array of kinds")?;
        settings.kinds = codes.iter().map(|&code| decode(&KINDS, code, "kind")).collect::<Result<_>>()?;
        Ok(())
    })
}

pub fn kinds(handle: usize, count: Out<usize>, kinds: Out<i32>) -> Result<()> {
    write_list(handle, count, kinds, |settings| {
        Ok(settings.kinds.iter().map(|kind| encode(&KINDS, kind)).collect())
    })
}

pub fn set_scale(handle: usize, direction: i32, scale: f64) -> Result<()> {
    set(handle, |settings| settings.set_scale(direction, Scale::Double(scale)))
}

pub fn scale(handle: usize, direction: i32, result: Out<f64>) -> Result<()> {
    get(handle, result, |settings| settings.scale(direction))
}

pub fn set_windows(handle: usize, side: i32, count: usize, windows: In<clfftxWindow>) -> Result<()> {
    let convert = |each: &clfftxWindow| Window {
        start: each.start as u64,
        count: each.count as u64,
        tail: each.tail as u64,
    };
    set(handle, |settings| {
        let windows = read_list(&windows, count, MAX_AXES, "the array of windows")?;
        settings.sides[role(side)?].windows = windows.iter().map(convert).collect();
        Ok(())
    })
}

pub fn windows(handle: usize, side: i32, count: Out<usize>, windows: Out<clfftxWindow>) -> Result<()> {
    let convert = |each: &Window| clfftxWindow {
        size: size_of::<clfftxWindow>(),
        start: each.start as usize,
        count: each.count as usize,
        tail: each.tail as usize,
    };
    write_list(handle, count, windows, |settings| {
        Ok(settings.sides[role(side)?].windows.iter().map(convert).collect())
    })
}

pub fn set_storage(handle: usize, side: i32, storage: i32) -> Result<()> {
    set(handle, |settings| {
        settings.sides[role(side)?].storage = decode(&STORAGES, storage, "storage type")?;
        Ok(())
    })
}

pub fn storage(handle: usize, side: i32, result: Out<i32>) -> Result<()> {
    get(handle, result, |settings| Ok(encode(&STORAGES, &settings.sides[role(side)?].storage)))
}

pub fn set_convolution(handle: usize, convolution: In<clfftxConvolution>) -> Result<()> {
    registry::with(handle, |plan| {
        let Some(given) = read_struct(&convolution, "the convolution")? else {
            (plan.edit().convolution, plan.attached.spectra) = (None, None);
            return Ok(());
        };
        let settings = ConvolutionSettings {
            flags: given.flags as u64,
            spectrum_strides: given.spectrumStrides.map(|stride| stride as u64),
            spectrum_distance: given.spectrumDistance as u64,
            filter_count: given.filterCount as u64,
            filter_out_stride: given.filterOutStride as u64,
            channel_count: given.channelCount as u64,
            channel_strides: Sides([given.channelInStride as u64, given.channelOutStride as u64]),
        };
        settings.check()?;
        // SAFETY: the caller vouches for the struct's fields as for the call's arguments.
        let spectra = unsafe { Handle::new(given.spectra) };
        plan.attached.spectra = Some(plan.retain(spectra, "the spectra buffer")?);
        plan.edit().convolution = Some(settings);
        Ok(())
    })
}

pub fn convolution(handle: usize, result: Out<clfftxConvolution>) -> Result<()> {
    registry::with(handle, |plan| {
        let stored = plan.settings().convolution.clone().unwrap_or_default();
        let convolution = clfftxConvolution {
            size: size_of::<clfftxConvolution>(),
            spectra: Attachment::handle_of(plan.attached.spectra.as_ref()).raw(),
            flags: stored.flags as usize,
            spectrumStrides: stored.spectrum_strides.map(|stride| stride as usize),
            spectrumDistance: stored.spectrum_distance as usize,
            filterCount: stored.filter_count as usize,
            filterOutStride: stored.filter_out_stride as usize,
            channelCount: stored.channel_count as usize,
            channelInStride: stored.channel_strides[Role::Input] as usize,
            channelOutStride: stored.channel_strides[Role::Output] as usize,
        };
        write_struct(result, convolution, "the convolution")
    })
}

/// A side's element function, or else the spectrum function.
pub fn set_function(handle: usize, side: Option<i32>, function: In<clfftxSpectrumFunction>) -> Result<()> {
    registry::with(handle, |plan| {
        let place = side.map(role).transpose()?;
        let Some(given) = read_struct(&function, "the function")? else {
            replace_function(plan, place, None, vec![]);
            return Ok(());
        };
        let buffers = given.bufferCount;
        ensure!(
            buffers <= MAX_BUFFERS,
            INVALID_ARG_VALUE,
            "{buffers} buffers are above the limit of {MAX_BUFFERS}"
        );
        // SAFETY: the caller vouches for the struct's fields as for the call's arguments.
        let (name, source, handles) = unsafe {
            (
                In::from_c(given.name),
                In::from_c(given.source),
                given.buffers.map(|buffer| Handle::new(buffer)),
            )
        };
        let code = read_user_code(&name, &source)?;
        let retain = |&buffer| plan.retain(buffer, "a buffer of the function");
        let attachments = handles[..buffers].iter().map(retain).collect::<Result<_>>()?;
        plan.expect_code(&code);
        replace_function(plan, place, Some(SpectrumFunction::new(code).buffers(buffers)), attachments);
        Ok(())
    })
}

fn replace_function(
    plan: &mut CPlan,
    place: Option<Role>,
    function: Option<SpectrumFunction>,
    buffers: Vec<Attachment>,
) {
    plan.function_texts.remove(&place);
    plan.function_texts.extend(function.iter().map(|SpectrumFunction { code, .. }| {
        (place, [&code.name, &code.source].map(|text| CString::new(text.as_str()).unwrap_or_default()))
    }));
    let Some(role) = place else {
        (plan.edit().function, plan.attached.function_buffers) =
            (function, buffers.into_iter().map(Some).collect());
        return;
    };
    plan.edit().sides[role].function = function;
    let slots = &mut plan.attached.slots;
    slots.retain(|slot, _| !matches!(*slot, Slot::FunctionBuffer(own, _) if own == role));
    slots.extend((0..).map(|number| Slot::FunctionBuffer(role, number)).zip(buffers));
}

pub fn function(handle: usize, side: Option<i32>, result: Out<clfftxSpectrumFunction>) -> Result<()> {
    registry::with(handle, |plan| {
        let place = side.map(role).transpose()?;
        let texts = plan.function_texts.get(&place);
        let [name, source] = texts.map_or([null(); 2], |texts| texts.each_ref().map(|text| text.as_ptr()));
        let buffers: [_; MAX_BUFFERS] = std::array::from_fn(|number| match place {
            Some(role) => plan.attached.slots.get(&Slot::FunctionBuffer(role, number)),
            None => plan.attached.function_buffers.get(number).and_then(Option::as_ref),
        });
        let function = clfftxSpectrumFunction {
            size: size_of::<clfftxSpectrumFunction>(),
            name,
            source,
            bufferCount: buffers.iter().flatten().count(),
            buffers: buffers.map(|buffer| Attachment::handle_of(buffer).raw()),
        };
        write_struct(result, function, "the function")
    })
}

pub fn describe(
    handle: usize,
    topic: i32,
    capacity: usize,
    text: Out<c_char>,
    needed: Out<usize>,
) -> Result<()> {
    let description = registry::with(handle, |plan| {
        let topic = decode(&TOPICS, topic, "topic")?;
        plan.baked()?.describe(topic)
    })?;
    if capacity > 0 {
        let kept = description.bytes().take(capacity - 1).chain([0]);
        text.required("the text")?.write_all(kept.map(|byte| byte as c_char));
    }
    if let Some(needed) = needed.optional() {
        needed.write(description.len() + 1);
    }
    Ok(())
}
