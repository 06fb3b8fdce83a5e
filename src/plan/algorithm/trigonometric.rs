//! Cosine and sine transforms as stages around one DFT. They are unnormalised, as FFTW's. Below, x is the input
//! and X the output, both of length n, and e(t) = exp(-2πi t).

use super::dft::multiply;
use super::shape::{Dim, Field};
use super::stage::{inverted, Factor, Order, Stage, Step};
use crate::problem::{Kind, Window};

pub fn inverse_kind(kind: Kind) -> Kind {
    match kind {
        Kind::Dct2 => Kind::Dct3,
        Kind::Dct3 => Kind::Dct2,
        Kind::Dst2 => Kind::Dst3,
        Kind::Dst3 => Kind::Dst2,
        other => other,
    }
}

/// The field of the input and the length of the DFT that `around` needs.
pub fn inner_dft(kind: Kind, n: u64) -> (Field, u64) {
    match kind {
        Kind::Dct1 => (Field::Real, 2 * (n - 1)),
        Kind::Dst1 => (Field::Real, 2 * (n + 1)),
        Kind::Dct2 | Kind::Dct3 | Kind::Dst2 | Kind::Dst3 => (Field::Real, n),
        Kind::Dct4 | Kind::Dst4 if n.is_multiple_of(2) => (Field::Complex, n / 2),
        Kind::Dft | Kind::Dct4 | Kind::Dst4 => (Field::Complex, n),
    }
}

/// The transform of `kind` along `dim`, from the steps of its inner DFT.
pub fn around(dft: Vec<Step>, kind: Kind, dim: Dim, n: u64) -> Vec<Step> {
    use Step::{Load, Store};
    let reorder = |order| Stage::Reorder { dim, extent: n, order };
    let rotation =
        |extent, order, first, stride| multiply(Factor::Rotation { dim, extent, order, first, stride });
    let window = |extent, start| Stage::Window { dim, extent, window: Window { start, count: n, tail: 0 } };
    let twice = Stage::PowerOfTwo { power: 1, only_at: None };
    let half_complex = Stage::HalfComplex { dim, length: n };
    let (before, middle, after) = match kind {
        Kind::Dft => (vec![], dft, vec![]),
        // X is the start of the real signal of length 2(n - 1) whose bins are x. The shortcuts of half that length
        // lose digits.
        Kind::Dct1 => (vec![Stage::Real { imaginary: false }], inverted(&dft), vec![window(2 * (n - 1), 0)]),
        // X is elements 1 to n of the real signal of length 2(n + 1) whose bins 1 to n are -i x.
        Kind::Dst1 => (
            vec![window(n + 2, 1), Stage::Real { imaginary: true }],
            inverted(&dft),
            vec![window(2 * (n + 1), 1)],
        ),
        // Makhoul's: v is x's even elements and then its odd ones backwards, and y[k] = 2 e(k / 4n) DFT(v)[k].
        // Then X[k] = Re y[k] and X[n - k] = -Im y[k].
        Kind::Dct2 => (
            vec![reorder(Order::EvensThenOdds)],
            dft,
            vec![rotation(n / 2 + 1, 4 * n, 0, 1), twice, Stage::Conjugate, half_complex],
        ),
        // Type II backwards.
        Kind::Dct3 => {
            let mut before =
                vec![half_complex, Stage::Conjugate, rotation(n / 2 + 1, 4 * n, 0, 1).inverted()];
            if n.is_multiple_of(2) {
                // The middle bin is its own mirror image, and has been loaded only once.
                before.push(Stage::PowerOfTwo { power: 1, only_at: Some((dim, n / 2)) });
            }
            (before, inverted(&dft), vec![reorder(Order::EvensThenOdds)])
        }
        // X[k] = 2 Σ x[j] cos(π (2j + 1)(2k + 1) / 4n). With z[j] = (x[2j] + i x[n - 1 - 2j]) e((4j + 1) / 8n) and
        // y[k] = 2 e(k / 2n) DFT(z)[k], X[2k] = Re y[k] and X[n - 1 - 2k] = -Im y[k].
        Kind::Dct4 if n.is_multiple_of(2) => {
            let (pairs, mirrored) = (Stage::Pairs { dim, pairs: n / 2 }, reorder(Order::OddsMirrored));
            (
                vec![mirrored.clone(), pairs.clone(), rotation(n / 2, 8 * n, 1, 4)],
                dft,
                vec![rotation(n / 2, 2 * n, 0, 1), twice, Stage::Conjugate, pairs, mirrored],
            )
        }
        // With v as in type II but its odd elements negated, X[k] = 2 Σ v[j] cos(π (4j + 1)(2k + 1) / 4n), which
        // is 2 Re(e((2k + 1) / 8n) DFT(z)[k]) for z[j] = v[j] e(j / 2n).
        Kind::Dct4 => {
            let real = Stage::Real { imaginary: false };
            (
                vec![
                    Stage::Alternate { dim },
                    reorder(Order::EvensThenOdds),
                    real.clone(),
                    rotation(n, 2 * n, 0, 1),
                ],
                dft,
                vec![rotation(n, 8 * n, 1, 2), twice, real],
            )
        }
        // The sine kinds are the cosine kinds with one side reversed and the other's signs alternated.
        Kind::Dst2 => {
            (vec![Stage::Alternate { dim }], around(dft, Kind::Dct2, dim, n), vec![reorder(Order::Reversed)])
        }
        Kind::Dst3 | Kind::Dst4 => {
            let cosine = if kind == Kind::Dst3 { Kind::Dct3 } else { Kind::Dct4 };
            (vec![reorder(Order::Reversed)], around(dft, cosine, dim, n), vec![Stage::Alternate { dim }])
        }
    };
    before.into_iter().map(Load).chain(middle).chain(after.into_iter().map(Store)).collect()
}

/// Weighs the end points that lie on a mirror line of the period, which leaves an orthogonal matrix.
pub fn orthonormal(steps: Vec<Step>, kind: Kind, dim: Dim, n: u64) -> Vec<Step> {
    let (inputs, outputs): (&[u64], &[u64]) = match kind {
        Kind::Dct1 => (&[0, n - 1], &[0, n - 1]),
        Kind::Dct2 => (&[], &[0]),
        Kind::Dct3 => (&[0], &[]),
        Kind::Dst2 => (&[], &[n - 1]),
        Kind::Dst3 => (&[n - 1], &[]),
        Kind::Dft | Kind::Dct4 | Kind::Dst1 | Kind::Dst4 => (&[], &[]),
    };
    let before = inputs.iter().map(|&index| Step::Load(Stage::RootOfTwo { dim, index, divides: false }));
    let after = outputs.iter().map(|&index| Step::Store(Stage::RootOfTwo { dim, index, divides: true }));
    before.chain(steps).chain(after).collect()
}

/// Runs a real transform on the real and on the imaginary parts of complex data.
pub fn part_by_part(steps: Vec<Step>) -> Vec<Step> {
    let parts = Stage::Pairs { dim: Dim::PART, pairs: 1 };
    [vec![Step::Store(parts.clone()), Step::Boundary], steps, vec![Step::Boundary, Step::Load(parts)]]
        .concat()
}
