//! Cosine and sine transforms as stages around one DFT.
//!
//! Types II and III use Makhoul's reordering, and type IV a complex DFT between two rotations. Type I is
//! the DFT of the symmetric extension: the half-length shortcuts for it lose digits. The sine kinds of types
//! II to IV are the cosine kinds with one side reversed and the other's signs alternated.

use super::dft::multiply;
use super::flow::Transformer;
use super::shape::Dim;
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

pub fn steps(kind: Kind, dim: Dim, n: u64, transformer: &mut Transformer) -> Vec<Step> {
    use Step::{Load, Store};
    let reorder = |order| Stage::Reorder { dim, extent: n, order };
    let rotation =
        |extent, order, first, step| multiply(Factor::Rotation { dim, extent, order, first, step });
    let window = |extent, start| Stage::Window { dim, extent, window: Window { start, count: n, tail: 0 } };
    let twice = Stage::Double { power: 1, only_at: None };
    let half_complex = Stage::HalfComplex { dim, length: n };
    let (before, middle, after) = match kind {
        Kind::Dft => (vec![], transformer.complex(dim, n), vec![]),
        Kind::Dct1 => (
            vec![Stage::Real { imaginary: false }],
            inverted(&transformer.real(dim, 2 * (n - 1))),
            vec![window(2 * (n - 1), 0)],
        ),
        Kind::Dst1 => (
            vec![window(n + 2, 1), Stage::Real { imaginary: true }],
            inverted(&transformer.real(dim, 2 * (n + 1))),
            vec![window(2 * (n + 1), 1)],
        ),
        Kind::Dct2 => (
            vec![reorder(Order::EvensThenOdds)],
            transformer.real(dim, n),
            vec![rotation(n / 2 + 1, 4 * n, 0, 1), twice, Stage::Conjugate, half_complex],
        ),
        Kind::Dct3 => {
            let mut before =
                vec![half_complex, Stage::Conjugate, rotation(n / 2 + 1, 4 * n, 0, 1).inverted()];
            if n.is_multiple_of(2) {
                // The middle bin is its own mirror image, and has been loaded only once.
                before.push(Stage::Double { power: 1, only_at: Some((dim, n / 2)) });
            }
            (before, inverted(&transformer.real(dim, n)), vec![reorder(Order::EvensThenOdds)])
        }
        Kind::Dct4 if n.is_multiple_of(2) => {
            let (pairs, mirrored) = (Stage::Pairs { dim, pairs: n / 2 }, reorder(Order::OddsMirrored));
            (
                vec![mirrored.clone(), pairs.clone(), rotation(n / 2, 8 * n, 1, 4)],
                transformer.complex(dim, n / 2),
                vec![rotation(n / 2, 2 * n, 0, 1), twice, Stage::Conjugate, pairs, mirrored],
            )
        }
        Kind::Dct4 => {
            let real = Stage::Real { imaginary: false };
            (
                vec![
                    Stage::Alternate { dim },
                    reorder(Order::EvensThenOdds),
                    real.clone(),
                    rotation(n, 2 * n, 0, 1),
                ],
                transformer.complex(dim, n),
                vec![rotation(n, 8 * n, 1, 2), twice, real],
            )
        }
        Kind::Dst2 => (
            vec![Stage::Alternate { dim }],
            steps(Kind::Dct2, dim, n, transformer),
            vec![reorder(Order::Reversed)],
        ),
        Kind::Dst3 | Kind::Dst4 => {
            let cosine = if kind == Kind::Dst3 { Kind::Dct3 } else { Kind::Dct4 };
            (
                vec![reorder(Order::Reversed)],
                steps(cosine, dim, n, transformer),
                vec![Stage::Alternate { dim }],
            )
        }
    };
    before.into_iter().map(Load).chain(middle).chain(after.into_iter().map(Store)).collect()
}
