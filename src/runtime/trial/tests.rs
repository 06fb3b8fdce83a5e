use super::scalars::Coding;
use super::{known, Digest};
use crate::interpreter::Case;
use crate::problem::{notation, Precision, Scalar};
use crate::runtime::build::build;
use crate::runtime::cl::Context;
use crate::runtime::{verify, Options, Share, Site};

/// `CLFFTX_TEST_TRIALS` sets how many seeds there are.
#[test]
fn right_kernels_of_random_problems_pass() {
    let device = crate::Device::find(&std::env::var("CLFFTX_TEST_DEVICE").unwrap_or_default()).unwrap();
    // SAFETY: devices live as long as the process.
    #[allow(unsafe_code)]
    let handle = unsafe { crate::runtime::cl::Handle::new(device.id()) };
    let share = Share::of(Context::on(handle).unwrap().handle()).unwrap();
    let site = Site::new(share, handle, &"a test", &Options::new()).unwrap();
    let count = std::env::var("CLFFTX_TEST_TRIALS").map_or(4, |count| count.parse().unwrap());
    let cases = (0..).map(|seed| Case::random(seed, true, 60));
    let cases = cases.map(|case| (case.problem.with_stand_ins(), case.usage)).filter(|(problem, _)| {
        problem.runs_only_own_code() && (device.has_double() || problem.precision == Precision::Single)
    });
    for (problem, usage) in cases.take(count) {
        let (line, mut executable) =
            (notation::write(&problem, usage), build(&site, &problem, usage, &site.device).unwrap());
        assert_eq!(verify::flaw(&site, &problem, &mut executable).unwrap(), None, "{line}");
        // The host does not model signal jobs, and the shortest have only one plan.
        let words = &executable.finding.words;
        let has_no_witness = !known::can_compute(&problem, usage) && words.contains("no other kernels");
        assert!(words.starts_with("yes") || has_no_witness, "{line}: {words}");
    }
}

#[test]
fn a_digest_notices_one_wrong_scalar_among_millions() {
    let mut random = fastrand::Rng::with_seed(0);
    let right: Vec<f64> = (0..5_000_000).map(|_| random.f64() - 0.5).collect();
    let digest = |change: &dyn Fn(&mut [f64])| {
        let (mut numbers, mut digest) =
            (right.clone(), Digest::new(1, right.len() as u64, Coding::of(Scalar::F32), 0.3));
        change(&mut numbers);
        digest.add(0, 0, &numbers);
        digest
    };
    let expected = digest(&|_| {});
    let is_wrong = |change: &dyn Fn(&mut [f64])| digest(change).flaw(&expected, 5e-6).is_some();
    assert!(!is_wrong(&|numbers| numbers.iter_mut().for_each(|number| *number = f64::from(*number as f32))));
    assert!(is_wrong(&|numbers| numbers[4_999_999] += 0.01));
    assert!(is_wrong(&|numbers| numbers[7] = f64::NAN));
    assert!(is_wrong(&|numbers| numbers.swap(0, 1 << 20)));
}
