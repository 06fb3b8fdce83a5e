//! Straight-line programs for small DFTs, built symbolically so that one routine gives every radix.
//!
//! Coprime factors use the prime-factor mapping, prime powers Cooley-Tukey, and odd primes the sums over
//! x[j] ± x[p-j]. A constant factor is not applied until the next addition, which absorbs it as a fused
//! multiply-add; zeros and ±1 cost nothing.

use super::circle::Circle;
use super::integers::prime_factors;
use super::wide::Wide;

/// What is known of an input when the kernel is generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Known {
    Zero,
    Real,
    Complex,
}

/// Registers 2j and 2j+1 hold input j. Each operation defines the next register.
#[derive(Clone, Copy, Debug)]
pub enum Operation {
    Add(usize, usize),
    Subtract(usize, usize),
    /// The first register times the constant, plus the second.
    MultiplyAdd(usize, f64, usize),
}

/// A register times a constant.
#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub register: usize,
    pub factor: Wide,
}

/// `None` is zero.
type Scalar = Option<Term>;
type Complex = [Scalar; 2];

#[derive(Clone, Debug)]
pub struct Butterfly {
    pub inputs: Vec<Known>,
    pub inverse: bool,
    /// The constants will be rounded to single precision.
    is_single: bool,
    /// What `rounded_without_bias` has rounded away so far.
    owed: f64,
    pub operations: Vec<Operation>,
    pub outputs: Vec<Complex>,
}

impl Butterfly {
    pub fn new(inputs: Vec<Known>, inverse: bool, is_single: bool) -> Self {
        let register = |register, present: bool| present.then_some(Term { register, factor: 1.0.into() });
        let values: Vec<Complex> = (inputs.iter().enumerate())
            .map(|(j, &known)| {
                [register(2 * j, known != Known::Zero), register(2 * j + 1, known == Known::Complex)]
            })
            .collect();
        let circle = Circle::new(inputs.len() as u64);
        let mut butterfly =
            Self { inputs, inverse, is_single, owed: 0.0, operations: Vec::new(), outputs: Vec::new() };
        butterfly.outputs = butterfly.transform(&values, &circle);
        if inverse {
            butterfly.outputs[1..].reverse();
        }
        butterfly
    }

    pub fn radix(&self) -> usize {
        self.inputs.len()
    }

    fn transform(&mut self, x: &[Complex], circle: &Circle) -> Vec<Complex> {
        let n = x.len();
        let factors = prime_factors(n as u64);
        let Some(&smallest) = factors.first() else { return x.to_vec() };
        let power = factors.iter().filter(|&&f| f == smallest).product::<u64>() as usize;
        if n == 2 {
            vec![self.add(x[0], x[1]), self.add(x[0], negated(x[1]))]
        } else if factors.len() == 1 {
            self.odd_prime(x, circle)
        } else if power < n {
            self.coprime(x, power, circle)
        } else {
            self.cooley_tukey(x, if smallest == 2 && n > 4 { 4 } else { smallest as usize }, circle)
        }
    }

    fn coprime(&mut self, x: &[Complex], a: usize, circle: &Circle) -> Vec<Complex> {
        let (n, b) = (x.len(), x.len() / a);
        let rows: Vec<_> = (0..a)
            .map(|i| self.transform(&(0..b).map(|j| x[(i * b + j * a) % n]).collect::<Vec<_>>(), circle))
            .collect();
        let columns: Vec<_> = (0..b)
            .map(|k| self.transform(&rows.iter().map(|row| row[k]).collect::<Vec<_>>(), circle))
            .collect();
        (0..n).map(|k| columns[k % b][k % a]).collect()
    }

    fn cooley_tukey(&mut self, x: &[Complex], a: usize, circle: &Circle) -> Vec<Complex> {
        let (n, b) = (x.len(), x.len() / a);
        let rows: Vec<_> = (0..a)
            .map(|i| self.transform(&x[i..].iter().step_by(a).copied().collect::<Vec<_>>(), circle))
            .collect();
        let columns: Vec<_> = (0..b)
            .map(|k| {
                let column: Vec<_> =
                    (0..a).map(|i| self.rotate(rows[i][k], self.root(circle, i * k, n))).collect();
                self.transform(&column, circle)
            })
            .collect();
        (0..n).map(|k| columns[k % b][k / b]).collect()
    }

    fn odd_prime(&mut self, x: &[Complex], circle: &Circle) -> Vec<Complex> {
        let p = x.len();
        let sums: Vec<_> = (1..=p / 2).map(|j| self.add(x[j], x[p - j])).collect();
        let differences: Vec<_> = (1..=p / 2).map(|j| self.add(x[j], negated(x[p - j]))).collect();
        let mut outputs = vec![sums.iter().fold(x[0], |total, &sum| self.add(total, sum)); p];
        // The cosines add up to -1/2, so the sums can be taken relative to the first at no cost. Constant
        // data then gives exact zeros, which clFFT's own client demands. Larger primes would lose accuracy.
        let (mut base, mut terms) = (x[0], sums.clone());
        if p <= 7 {
            base = self.add(x[0], scaled(sums[0], (-0.5).into()));
            terms[0] = [None; 2];
            terms[1..].iter_mut().for_each(|term| *term = self.add(*term, negated(sums[0])));
        }
        for k in 1..=p / 2 {
            let roots: Vec<_> = (1..=p / 2).map(|j| self.root(circle, j * k, p)).collect();
            let even =
                terms.iter().zip(&roots).fold(base, |total, (&s, root)| self.add(total, scaled(s, root[0])));
            let mut sines: Vec<Wide> = roots.iter().map(|root| root[1]).collect();
            if p == 3 && !self.is_single {
                sines[0] = self.rounded_without_bias(sines[0]);
            }
            let lead = self.best_common_factor(&sines);
            let term = |j: usize| scaled(differences[j], sines[j]);
            let [re, im] = (0..p / 2)
                .filter(|&j| j != lead)
                .fold(term(lead), |total, j| [0, 1].map(|part| self.add_to(total[part], term(j)[part])));
            let odd = [times(im, (-1.0).into()), re];
            outputs[k] = self.add(even, odd);
            outputs[p - k] = self.add(even, negated(odd));
        }
        outputs
    }

    /// Radix 3 has one constant and no choice of factor, and as a double it is off by nearly half a unit. So
    /// its uses within a larger butterfly take turns at rounding up and down.
    fn rounded_without_bias(&mut self, exact: Wide) -> Wide {
        let rounded = Wide::from((exact + self.owed.into()).high);
        self.owed += (exact - rounded).high;
        rounded
    }

    /// Which factor to take out of a sum, so that it and the ratios to it lose least in rounding. That loss
    /// is a bias, the same in every round, so it adds up faster than the arithmetic's errors.
    fn best_common_factor(&self, factors: &[Wide]) -> usize {
        let rounded = |x: Wide| Wide::from(if self.is_single { f64::from(x.high as f32) } else { x.high });
        let loss = |lead: Wide| -> f64 {
            let errors = factors.iter().map(|&factor| (rounded(factor / lead) * rounded(lead) - factor).high);
            errors.map(|error| error * error).sum()
        };
        (0..factors.len()).min_by(|&a, &b| loss(factors[a]).total_cmp(&loss(factors[b]))).unwrap_or(0)
    }

    fn root(&self, circle: &Circle, exponent: usize, order: usize) -> [Wide; 2] {
        circle.root((exponent * (self.radix() / order)) as u64)
    }

    fn rotate(&mut self, [re, im]: Complex, [cosine, sine]: [Wide; 2]) -> Complex {
        self.add([times(re, cosine), times(im, cosine)], [times(im, -sine), times(re, sine)])
    }

    fn add(&mut self, a: Complex, b: Complex) -> Complex {
        [self.add_scalars(a[0], b[0]), self.add_scalars(a[1], b[1])]
    }

    fn add_scalars(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let size = |scalar: Scalar| scalar.map_or(0.0, |term| term.factor.high.abs());
        if size(a) >= size(b) {
            self.add_to(a, b)
        } else {
            self.add_to(b, a)
        }
    }

    /// The sum keeps the factor of `lead`.
    fn add_to(&mut self, lead: Scalar, other: Scalar) -> Scalar {
        let (Some(lead), Some(other)) = (lead, other) else { return lead.or(other) };
        let ratio = (other.factor / lead.factor).high;
        self.operations.push(match ratio {
            1.0 => Operation::Add(lead.register, other.register),
            -1.0 => Operation::Subtract(lead.register, other.register),
            _ => Operation::MultiplyAdd(other.register, ratio, lead.register),
        });
        Some(Term { register: 2 * self.radix() + self.operations.len() - 1, factor: lead.factor })
    }

    #[cfg(test)]
    pub fn evaluate(&self, inputs: &[[f64; 2]]) -> Vec<[f64; 2]> {
        let mut registers = inputs.concat();
        for &operation in &self.operations {
            registers.push(match operation {
                Operation::Add(a, b) => registers[a] + registers[b],
                Operation::Subtract(a, b) => registers[a] - registers[b],
                Operation::MultiplyAdd(a, factor, b) => registers[a] * factor + registers[b],
            });
        }
        let read = |scalar: Scalar| scalar.map_or(0.0, |term| registers[term.register] * term.factor.high);
        self.outputs.iter().map(|output| output.map(read)).collect()
    }
}

fn times(scalar: Scalar, factor: Wide) -> Scalar {
    scalar.filter(|_| factor.high != 0.0).map(|term| Term { factor: term.factor * factor, ..term })
}

fn scaled(value: Complex, factor: Wide) -> Complex {
    value.map(|part| times(part, factor))
}

fn negated(value: Complex) -> Complex {
    scaled(value, (-1.0).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_radix_turns_impulses_into_roots() {
        for (n, inverse) in (1..=64).flat_map(|n| [(n, false), (n, true)]) {
            let butterfly = Butterfly::new(vec![Known::Complex; n], inverse, false);
            for j in 0..n {
                let mut impulse = vec![[0.0; 2]; n];
                impulse[j] = [0.6, 0.8];
                for (k, [re, im]) in butterfly.evaluate(&impulse).into_iter().enumerate() {
                    let turn = std::f64::consts::TAU * (j * k % n) as f64 / n as f64;
                    let angle = 0.8f64.atan2(0.6) + if inverse { turn } else { -turn };
                    assert!((re - angle.cos()).hypot(im - angle.sin()) < 4e-15, "radix {n}, {j} to {k}");
                }
            }
        }
    }

    #[test]
    fn multiplications_are_absorbed() {
        let operations = |n| Butterfly::new(vec![Known::Complex; n], false, true).operations.len();
        assert_eq!([3, 4, 5, 8, 16].map(operations), [12, 16, 32, 52, 144]);
    }
}
