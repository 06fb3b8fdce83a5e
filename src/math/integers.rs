//! Factors, divisors and modular arithmetic.

/// The prime factors of `n` up to `limit`, ascending, and what remains of `n` without them.
pub fn small_factors(mut n: u64, limit: u64) -> (Vec<u64>, u64) {
    let mut factors = Vec::new();
    let mut candidate = 2;
    while candidate <= limit && candidate * candidate <= n {
        if n.is_multiple_of(candidate) {
            factors.push(candidate);
            n /= candidate;
        } else {
            candidate += 1;
        }
    }
    if n > 1 && n <= limit {
        factors.push(n);
        n = 1;
    }
    (factors, n)
}

pub fn prime_factors(n: u64) -> Vec<u64> {
    small_factors(n, n).0
}

/// The divisors of `n` from 2 to `limit`, ascending.
pub fn divisors(n: u64, limit: u64) -> Vec<u64> {
    let mut found = vec![1];
    for prime in small_factors(n, limit).0 {
        let multiples: Vec<u64> = found.iter().map(|d| d * prime).filter(|&d| d <= limit).collect();
        found.extend(multiples);
        found.sort_unstable();
        found.dedup();
    }
    found.remove(0);
    found
}

pub fn multiply_modulo(a: u64, b: u64, modulus: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64
}

pub fn power_modulo(base: u64, exponent: u64, modulus: u64) -> u64 {
    if exponent == 0 {
        return 1;
    }
    let half = power_modulo(multiply_modulo(base, base, modulus), exponent / 2, modulus);
    if exponent % 2 == 1 {
        multiply_modulo(half, base, modulus)
    } else {
        half
    }
}

/// The powers 0 to p-2 of the smallest generator modulo `prime`, or of its inverse.
pub fn generator_powers(prime: u64, inverse: bool) -> Vec<u64> {
    let order = prime - 1;
    let factors = prime_factors(order);
    let generates = |&g: &u64| factors.iter().all(|f| power_modulo(g, order / f, prime) != 1);
    let generator = (1..prime).find(generates).expect("every prime has a generator");
    let step = if inverse { power_modulo(generator, order - 1, prime) } else { generator };
    std::iter::successors(Some(1), |power| Some(power * step % prime)).take(order as usize).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_factors_stay_in_the_remainder() {
        assert_eq!(small_factors(12 * 1_000_003, 100), (vec![2, 2, 3], 1_000_003));
        assert_eq!(divisors(360, 10), [2, 3, 4, 5, 6, 8, 9, 10]);
    }

    #[test]
    fn a_generator_reaches_every_residue() {
        let (mut powers, inverse) = (generator_powers(1009, false), generator_powers(1009, true));
        assert!(powers.iter().zip(&inverse).all(|(a, b)| a * b % 1009 == 1));
        powers.sort_unstable();
        assert_eq!(powers, (1..1009).collect::<Vec<_>>());
    }
}
