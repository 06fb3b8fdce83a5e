//! The measures of `cl_templates/measure.cl` in PTX. Only the power serves double precision.

use std::f64::consts::LOG10_2;

use super::assembler::Assembler;
use crate::problem::Measure;

/// A number beyond 2^±`LARGE` is first shifted by 2^∓`SHIFT`, so that its square stays in range.
const LARGE: i32 = 50;
const SHIFT: i32 = 90;

impl Assembler<'_> {
    pub(super) fn measure(&mut self, parts: [String; 2], measure: Measure) -> String {
        if measure == Measure::Power {
            return self.power(parts);
        }
        let [re, im] = parts.each_ref().map(|part| self.arithmetic("abs", &[part]));
        let size = self.arithmetic("max", &[&re, &im]);
        let is_small = self.compare("lt", &size, 2f64.powi(-LARGE));
        let is_large = self.compare("gt", &size, 2f64.powi(LARGE));
        let by_size = |this: &mut Self, values: [f64; 3]| {
            let [small, ordinary, large] = values.map(|value| this.literal(value));
            let other = this.arithmetic("selp", &[&small, &ordinary, &is_small]);
            this.arithmetic("selp", &[&large, &other, &is_large])
        };
        let factor = by_size(self, [SHIFT, 0, -SHIFT].map(|power| 2f64.powi(power)));
        let shifted = parts.map(|part| self.arithmetic("mul", &[&part, &factor]));
        let power = self.power(shifted);
        let Measure::Decibels { floor } = measure else {
            let root = self.arithmetic("sqrt.approx.ftz", &[&power]);
            let factor = by_size(self, [-SHIFT, 0, SHIFT].map(|power| 2f64.powi(power)));
            return self.arithmetic("mul", &[&root, &factor]);
        };
        let of_two = 10.0 * LOG10_2;
        let logarithm = self.arithmetic("lg2.approx.ftz", &[&power]);
        let shift = by_size(self, [-SHIFT, 0, SHIFT].map(|power| 2.0 * of_two * f64::from(power)));
        let level = self.arithmetic("fma.rn", &[&logarithm, &self.literal(of_two), &shift]);
        self.arithmetic("max.NaN", &[&level, &self.literal(floor)])
    }

    fn power(&mut self, [re, im]: [String; 2]) -> String {
        let square = self.arithmetic("mul", &[&im, &im]);
        self.arithmetic("fma.rn", &[&re, &re, &square])
    }

    fn compare(&mut self, relation: &str, value: &str, bound: f64) -> String {
        self.compute("pred", &format!("setp.{relation}.{}", self.real), &[value, &self.literal(bound)])
    }
}
