//! Boxes that tile an array: checking a caller's, and making new ones.

use std::collections::HashMap;

use super::array_box::ArrayBox;
use crate::error::{ensure, failure, Result};
use crate::math::integers::divisors;
use crate::problem::Role;

/// Boxes with more cuts make more and shorter messages, so their largest must be at most this part of the other's.
const WORTHWHILE: f64 = 0.85;

/// The caller's boxes, each with a range for the batch.
pub fn checked(boxes: &[ArrayBox], extents: &[u64], role: Role) -> Result<Vec<ArrayBox>> {
    let (side, rank, whole) = (role.name(), extents.len() - 1, ArrayBox::whole(extents));
    let mut found: Vec<ArrayBox> = Vec::with_capacity(boxes.len());
    for (part, given) in boxes.iter().enumerate() {
        ensure!(
            (rank..=rank + 1).contains(&given.0.len()),
            INVALID_ARG_VALUE,
            "the {side} box of part {part} has {} ranges, but the transform has {rank} axes",
            given.0.len()
        );
        ensure!(
            given.0.iter().all(|range| range.start <= range.end),
            INVALID_ARG_VALUE,
            "the {side} box of part {part} ends before it starts"
        );
        let own: ArrayBox = given.0.iter().chain(&whole.0[given.0.len()..]).cloned().collect();
        let own = if own.is_empty() { ArrayBox::nothing(rank + 1) } else { own };
        ensure!(
            own.0.iter().zip(extents).all(|(range, &extent)| range.end <= extent),
            INVALID_ARG_VALUE,
            "the {side} box of part {part} reaches beyond the array"
        );
        if let Some(other) = found.iter().position(|other| other.meets(&own)) {
            return Err(failure!(INVALID_ARG_VALUE, "the {side} boxes of parts {other} and {part} overlap"));
        }
        found.push(own);
    }
    let covered: u64 = found.iter().map(ArrayBox::len).sum();
    ensure!(
        covered == whole.len(),
        INVALID_ARG_VALUE,
        "the {side} boxes leave a gap: they hold {covered} of the array's {} elements",
        whole.len()
    );
    Ok(found)
}

/// Whether no box is cut along the dim.
pub fn is_whole(boxes: &[ArrayBox], dim: usize, extent: u64) -> bool {
    boxes.iter().all(|own| own.is_empty() || own.count(dim) == extent)
}

/// One box for each share, cut only along `dims`, which ascend. It prefers slabs of the outermost.
pub fn divide(whole: &ArrayBox, dims: &[usize], shares: &[f64]) -> Vec<ArrayBox> {
    let Some((&dim, inner)) = dims.split_last().filter(|_| !whole.is_empty()) else {
        let first = shares.iter().position(|&share| share > 0.0).unwrap_or(0);
        let own = |part| if part == first { whole.clone() } else { ArrayBox::nothing(whole.0.len()) };
        return (0..shares.len()).map(own).collect();
    };
    let counts: Vec<u64> = dims.iter().map(|&dim| whole.count(dim)).collect();
    let cuts = grid(&counts, shares.len() as u64).0 as usize;
    let (range, total) = (&whole.0[dim], shares.iter().sum::<f64>());
    let edge = |share: f64| range.start + (share / total * whole.count(dim) as f64).round() as u64;
    let (mut boxes, mut before, mut start) = (vec![], 0.0, range.start);
    for (number, group) in shares.chunks(shares.len() / cuts).enumerate() {
        before = group.iter().fold(before, |sum, share| sum + share);
        let end = if number + 1 == cuts { range.end } else { edge(before).min(range.end) };
        boxes.extend(divide(&whole.with(dim, start..end), inner, group));
        start = end;
    }
    boxes
}

/// Into how many the last of `counts` is cut, and the size of the largest box.
fn grid(counts: &[u64], parts: u64) -> (u64, u64) {
    let Some((&count, inner)) = counts.split_last() else { return (1, 1) };
    let size = |cuts: u64| (cuts, count.div_ceil(cuts) * grid(inner, parts / cuts).1);
    let fewer = divisors(parts, parts).into_iter().rev().skip(1).chain([1]).filter(|_| !inner.is_empty());
    let better = |best: (u64, u64), other: (u64, u64)| match other.1 as f64 <= WORTHWHILE * best.1 as f64 {
        true => other,
        false => best,
    };
    fewer.map(size).fold(size(parts), better)
}

/// New boxes for the same parts, which are whole along `axes`. Where the parts form a grid, only those of one row
/// exchange data.
pub fn regroup(boxes: &[ArrayBox], extents: &[u64], axes: &[usize]) -> Vec<ArrayBox> {
    let others: Vec<usize> = (0..extents.len()).filter(|dim| !axes.contains(dim)).collect();
    let anew = divide(&ArrayBox::whole(extents), &others, &vec![1.0; boxes.len()]);
    let mut rows: HashMap<ArrayBox, Vec<usize>> = HashMap::new();
    for (part, own) in boxes.iter().enumerate() {
        let row = axes.iter().fold(own.clone(), |row, &axis| row.with(axis, 0..extents[axis]));
        rows.entry(row).or_default().push(part);
    }
    if rows.keys().map(ArrayBox::len).fold(0, u64::saturating_add) != ArrayBox::whole(extents).len() {
        return anew;
    }
    let mut within_rows = boxes.to_vec();
    for (row, parts) in rows {
        let uncut: Vec<usize> =
            others.iter().copied().filter(|&dim| row.count(dim) == extents[dim]).collect();
        for (&part, own) in parts.iter().zip(divide(&row, &uncut, &vec![1.0; parts.len()])) {
            within_rows[part] = own;
        }
    }
    let largest = |boxes: &[ArrayBox]| boxes.iter().map(ArrayBox::len).max().unwrap_or(0) as f64;
    if largest(&anew) <= WORTHWHILE * largest(&within_rows) {
        anew
    } else {
        within_rows
    }
}
