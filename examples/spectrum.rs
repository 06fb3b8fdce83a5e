//! Finds the tones in a signal, on the best device, and checks the result.

use std::f32::consts::TAU;

use clfftx::{Complex, Plan, Precision, Transform};

const SAMPLES: usize = 1000;
/// Each tone's bin and amplitude.
const TONES: [(usize, f32); 2] = [(50, 1.0), (123, 0.25)];

fn main() -> Result<(), clfftx::Error> {
    let tone = |time: usize, (bin, amplitude)| {
        amplitude * (TAU * (bin * time % SAMPLES) as f32 / SAMPLES as f32).cos()
    };
    let signal: Vec<f32> = (0..SAMPLES).map(|time| TONES.map(|each| tone(time, each)).iter().sum()).collect();

    let plan = Plan::new(&Transform::real_to_complex(Precision::Single, &[SAMPLES]))?;
    let mut spectrum = vec![Complex::<f32>::ZERO; plan.output_len()];
    plan.forward(&signal, &mut spectrum)?;

    for (bin, value) in spectrum.iter().enumerate() {
        // A real tone's other half is in the bins that a real transform leaves out.
        let amplitude = 2.0 * value / SAMPLES as f32;
        let expected = TONES.iter().find(|tone| tone.0 == bin).map_or(0.0, |tone| tone.1);
        assert!((amplitude - expected).norm() < 1e-5, "bin {bin} is {amplitude}, not {expected}");
        if expected > 0.0 {
            println!("bin {bin}: amplitude {:.4}", amplitude.norm());
        }
    }
    println!("all {} bins are right", spectrum.len());
    Ok(())
}
