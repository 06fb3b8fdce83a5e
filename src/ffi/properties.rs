//! clFFT's getters and setters.

use std::ffi::c_char;

use super::pointers::{In, Out};
use super::registry;
use super::settings::code::decode;
use super::settings::{Scale, Settings};
use crate::error::{ensure, Result};
use crate::problem::{Callback, Role, UserCode};
use crate::runtime::cl::Handle;

const MAX_NAME_BYTES: usize = 255;
const MAX_SOURCE_BYTES: usize = 16 << 20;
const MAX_DIM: usize = 3;

pub fn set(handle: usize, setter: impl FnOnce(&mut Settings) -> Result<()>) -> Result<()> {
    registry::with(handle, |plan| plan.change(setter))
}

/// For a setter that accepts every value.
fn store(handle: usize, setter: impl FnOnce(&mut Settings)) -> Result<()> {
    registry::with(handle, |plan| {
        setter(plan.edit());
        Ok(())
    })
}

pub fn get<T: Copy>(
    handle: usize,
    result: Out<T>,
    getter: impl FnOnce(&Settings) -> Result<T>,
) -> Result<()> {
    registry::with(handle, |plan| result.write(getter(plan.settings())?, "the pointer to the result"))
}

pub fn get_pair<A: Copy, B: Copy>(
    handle: usize,
    (first, second): (Out<A>, Out<B>),
    getter: impl FnOnce(&Settings) -> Result<(A, B)>,
) -> Result<()> {
    registry::with(handle, |plan| {
        let targets = (first.required("the first pointer")?, second.required("the second pointer")?);
        let values = getter(plan.settings())?;
        targets.0.write(values.0);
        targets.1.write(values.1);
        Ok(())
    })
}

fn rank(dim: i32) -> Result<usize> {
    let rank = usize::try_from(dim).unwrap_or(0);
    ensure!(
        (1..=MAX_DIM).contains(&rank),
        NOT_IMPLEMENTED,
        "the dimension {dim} is not 1, 2 or 3; clfftxSetPlanAxes and clfftxGetPlanAxes take more axes"
    );
    Ok(rank)
}

pub fn read_per_axis(dim: i32, values: &In<usize>, name: &str) -> Result<Vec<u64>> {
    ensure!(!values.is_null(), INVALID_HOST_PTR, "{name} is NULL");
    Ok(values.slice(rank(dim)?, name)?.iter().map(|&value| value as u64).collect())
}

fn write_per_axis(
    handle: usize,
    dim: i32,
    result: Out<usize>,
    list: impl FnOnce(&Settings) -> &[u64],
) -> Result<()> {
    registry::with(handle, |plan| {
        let (target, rank, stored) = (result.required("the array")?, rank(dim)?, list(plan.settings()));
        ensure!(rank <= stored.len(), INVALID_ARG_INDEX, "{rank} values were asked for, of {}", stored.len());
        target.write_all(stored[..rank].iter().map(|&value| value as usize));
        Ok(())
    })
}

pub fn read_user_code(name: &In<c_char>, source: &In<c_char>) -> Result<UserCode> {
    let name = String::from_utf8_lossy(name.text(MAX_NAME_BYTES, "the function's name")?);
    let source = String::from_utf8_lossy(source.text(MAX_SOURCE_BYTES, "the function's source")?);
    // SAFETY: a C caller vouches for its code as for its pointers.
    let code = unsafe { UserCode::new(name, source) };
    code.check().map(|()| code)
}

pub fn precision(handle: usize, result: Out<i32>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.precision))
}

pub fn set_precision(handle: usize, precision: i32) -> Result<()> {
    set(handle, |settings| settings.set_precision(precision))
}

pub fn scale(handle: usize, direction: i32, result: Out<f32>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.scale(direction)? as f32))
}

pub fn set_scale(handle: usize, direction: i32, scale: f32) -> Result<()> {
    set(handle, |settings| settings.set_scale(direction, Scale::Single(scale)))
}

pub fn batch_size(handle: usize, result: Out<usize>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.batch.count as usize))
}

pub fn set_batch_size(handle: usize, size: u64) -> Result<()> {
    store(handle, |settings| settings.batch.count = size)
}

pub fn dim(handle: usize, dim: Out<i32>, count: Out<u32>) -> Result<()> {
    get_pair(handle, (dim, count), |settings| {
        let rank = rank(settings.lengths.len() as i32)?;
        Ok((rank as i32, rank as u32))
    })
}

pub fn set_dim(handle: usize, dim: i32) -> Result<()> {
    set(handle, |settings| rank(dim).map(|rank| settings.set_rank(rank)))
}

pub fn lengths(handle: usize, dim: i32, result: Out<usize>) -> Result<()> {
    write_per_axis(handle, dim, result, |settings| &settings.lengths)
}

pub fn set_lengths(handle: usize, dim: i32, lengths: In<usize>) -> Result<()> {
    set(handle, |settings| settings.set_lengths(read_per_axis(dim, &lengths, "the array of lengths")?))
}

pub fn strides(handle: usize, role: Role, dim: i32, result: Out<usize>) -> Result<()> {
    write_per_axis(handle, dim, result, |settings| &settings.sides[role].strides)
}

pub fn set_strides(handle: usize, role: Role, dim: i32, strides: In<usize>) -> Result<()> {
    set(handle, |settings| {
        read_per_axis(dim, &strides, "the array of strides")
            .map(|strides| settings.set_strides(role, strides))
    })
}

pub fn distances(handle: usize, input: Out<usize>, output: Out<usize>) -> Result<()> {
    get_pair(handle, (input, output), |settings| {
        Ok((settings.batch.input_stride as usize, settings.batch.output_stride as usize))
    })
}

pub fn set_distances(handle: usize, input: u64, output: u64) -> Result<()> {
    store(handle, |settings| (settings.batch.input_stride, settings.batch.output_stride) = (input, output))
}

pub fn layouts(handle: usize, input: Out<i32>, output: Out<i32>) -> Result<()> {
    get_pair(handle, (input, output), |settings| {
        Ok((settings.sides[Role::Input].layout, settings.sides[Role::Output].layout))
    })
}

pub fn set_layouts(handle: usize, input: i32, output: i32) -> Result<()> {
    set(handle, |settings| settings.set_layouts(input, output))
}

pub fn location(handle: usize, result: Out<i32>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.location))
}

pub fn set_location(handle: usize, location: i32) -> Result<()> {
    set(handle, |settings| settings.set_location(location))
}

pub fn transposed(handle: usize, result: Out<i32>) -> Result<()> {
    get(handle, result, |settings| Ok(settings.transposed))
}

pub fn set_transposed(handle: usize, transposed: i32) -> Result<()> {
    set(handle, |settings| settings.set_transposed(transposed))
}

pub fn set_callback(
    handle: usize,
    name: In<c_char>,
    source: In<c_char>,
    local_bytes: i32,
    callback_type: i32,
    user_data: In<Handle>,
    user_data_count: i32,
) -> Result<()> {
    registry::with(handle, |plan| {
        let role = decode(&Role::BOTH, callback_type, "callback type")?;
        ensure!(
            user_data_count >= 0,
            INVALID_ARG_VALUE,
            "the count of user data buffers is {user_data_count}"
        );
        ensure!(
            user_data_count <= 1,
            NOT_IMPLEMENTED,
            "a callback takes one user data buffer, not {user_data_count}"
        );
        let callback = Callback::new(read_user_code(&name, &source)?).local_bytes(local_bytes.max(0) as u32);
        // clFFT uses the buffer even when the count is 0.
        let buffer = user_data.optional().and_then(Handle::non_null);
        plan.attached.user_data[role] =
            buffer.map(|buffer| plan.retain(buffer, "the user data")).transpose()?;
        plan.expect_code(&callback.code);
        plan.edit().sides[role].callback = Some(callback);
        Ok(())
    })
}
