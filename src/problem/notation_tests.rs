use std::collections::HashMap;

use super::notation::{read, with_batch, write};
use crate::interpreter::Case;

#[test]
fn a_line_reads_back_or_says_that_it_cannot_and_no_two_problems_share_one() {
    let mut seen = HashMap::new();
    for seed in 0..1500 {
        let is_extended = seed % 3 > 0;
        let Case { problem, usage, .. } = Case::random(seed, is_extended, 600);
        let (key, problem) = (write(&problem, usage), problem.with_stand_ins());
        match read(&with_batch(&key, problem.batch.count)) {
            Ok(found) => assert_eq!(found, (problem.clone(), usage), "{key}"),
            // The extent of a sum follows from whether it was said to be in place, which its usage need not tell.
            Err(error) => assert!(problem.sum.is_some() && key.contains(" other="), "{key}: {error}"),
        }
        let earlier = seen.entry(key).or_insert_with(|| (problem.clone(), usage));
        assert!(earlier.0.equals_but_for_batch_count(&problem) && earlier.1 == usage);
    }
}

#[test]
fn defaults_are_left_out() {
    let rewritten = |line| read(line).map(|(problem, usage)| write(&problem, usage)).unwrap();
    assert_eq!(
        rewritten("r2c f32 8x4 in.strides=1,10 out.distance=20 in-place batch=3"),
        "r2c f32 8x4 in-place"
    );
    assert_eq!(rewritten("r2c f32 8x4 out.strides=1,8"), "r2c f32 8x4 out.strides=1,8");
}

#[test]
fn signal_jobs_keep_their_words() {
    for line in [
        "r2c f32 1024 in.distance=256 in.tapered=0 decibels=-120.5",
        "r2c f32 1024 in.tapered=0 sum=99:512:0 power",
        "c2r f32 64 out.tapered=0 sum=9:33:16",
        "r2c f32 6x5 in.strides=-1,6 in.function out.centred=0,1 orthonormal whole-spectrum",
        "r2r f32 96x96x96 convolution real-spectra energies",
        "r2r f32 100000 taps=1025:same convolution",
        "r2r f32 100000 taps=1026:same convolution",
        "c2c f64 100000 taps=65:full convolution conjugate-filter",
        "c2c f64 100000 taps=64:valid convolution",
    ] {
        assert_eq!(read(line).map(|(problem, usage)| write(&problem, usage)).unwrap(), line);
    }
}

#[test]
fn a_bad_line_names_its_cause() {
    for (line, cause) in [
        ("c2c f32", "starts as"),
        ("c2x f32 8", "none of c2c, r2c"),
        ("c2c f32 8,8", "`8,8` is not a whole number"),
        ("c2c f32 8 batch=-1", "`batch=-1`"),
        ("c2c f32 8 sideways", "`sideways`: this release"),
        ("c2c f32 8 loops=2:8", "three numbers"),
        ("c2c f32 8 sum=4:8:0 batch=2", "first number is the batch"),
        ("c2c f32 8 out.distance=1 batch=2", "collide"),
    ] {
        let message = read(line).unwrap_err().message;
        assert!(message.contains(cause), "{line}: {message}");
    }
}
