use super::code::*;
use super::*;
use crate::error::{Result, Status};
use crate::problem::{Kind, Loop, Role};

fn plan(lengths: &[u64]) -> Settings {
    Settings::new(lengths.to_vec()).unwrap()
}

fn packed(count: u64) -> Loop {
    Loop { count, input_stride: 1, output_stride: 1 }
}

#[test]
fn defaults_are_packed_and_survive_new_lengths() {
    let mut settings = plan(&[4, 5, 6]);
    settings.set_lengths(vec![7, 8]).unwrap();
    assert_eq!(settings.sides[Role::Output].strides, [1, 4, 20]);
    assert_eq!(settings.batch, Loop { count: 1, input_stride: 120, output_stride: 120 });
    assert_eq!((settings.forward_scale(), settings.backward_scale()), (1.0, 1.0 / 120.0));
}

#[test]
fn a_new_rank_truncates_or_extends_with_zeros() {
    let mut settings = plan(&[4, 5, 6]);
    settings.set_rank(1);
    settings.set_rank(2);
    assert_eq!((&settings.lengths[..], &settings.sides[Role::Input].strides[..]), (&[4, 0][..], &[1, 0][..]));
}

#[test]
fn missing_strides_keep_their_values_and_extra_ones_are_stored() {
    let mut settings = plan(&[4, 5]);
    settings.set_strides(Role::Input, vec![2]);
    settings.set_strides(Role::Output, vec![3, 12, 99]);
    assert_eq!(settings.sides.0.map(|side| side.strides), [vec![2, 4], vec![3, 12, 99]]);
}

#[test]
fn a_failed_setter_changes_nothing() {
    type Setter = fn(&mut Settings) -> Result<()>;
    let (invalid, unsupported) = (Status::INVALID_ARG_VALUE, Status::NOT_IMPLEMENTED);
    let cases: [(Setter, Status); 13] = [
        (|settings| settings.set_lengths(vec![3, 0]), invalid),
        (|settings| settings.set_lengths(vec![(1 << 61) - 1]), unsupported),
        (|settings| settings.set_axes(&[]), invalid),
        (|settings| settings.set_axes(&[packed(2), packed(0)]), invalid),
        (|settings| settings.set_loops(vec![packed(0), packed(2)]), invalid),
        (|settings| settings.set_precision(5), invalid),
        (|settings| settings.set_location(3), invalid),
        (|settings| settings.set_transposed(3), invalid),
        (|settings| settings.set_scale(2, Scale::Double(2.0)), invalid),
        (|settings| settings.set_layouts(COMPLEX_PLANAR, 6), invalid),
        (|settings| settings.set_layouts(0, COMPLEX_PLANAR), unsupported),
        (|settings| settings.set_layouts(REAL, COMPLEX_INTERLEAVED), unsupported),
        (|settings| settings.set_layouts(REAL, REAL), unsupported),
    ];
    for (index, (setter, status)) in cases.into_iter().enumerate() {
        let mut settings = plan(&[4, 5]);
        assert_eq!(setter(&mut settings).unwrap_err().status, status, "case {index}");
        assert_eq!(settings, plan(&[4, 5]), "case {index}");
    }
}

#[test]
fn a_float_reciprocal_of_the_points_is_exact() {
    for points in [1000, 3, (1 << 24) + 1, 50_331_653] {
        for rounded in [1.0 / points as f32, (1.0 / points as f64) as f32] {
            let mut settings = plan(&[1]);
            settings.set_scale(BACKWARD, Scale::Single(rounded)).unwrap();
            settings.set_lengths(vec![points]).unwrap();
            assert_eq!(settings.backward_scale(), 1.0 / points as f64);
        }
    }
    let mut settings = plan(&[1000]);
    settings.set_scale(FORWARD, Scale::Single(0.3)).unwrap();
    settings.set_scale(0, Scale::Double(0.001f32.into())).unwrap();
    assert_eq!((settings.forward_scale(), settings.backward_scale()), (0.3f32.into(), 0.001f32.into()));
}

#[test]
fn an_unset_backward_scale_follows_axes_and_kinds() {
    let mut settings = plan(&[2]);
    settings.set_axes(&[packed(5), packed(6), packed(7)]).unwrap();
    assert_eq!(settings.backward_scale(), 1.0 / 210.0);
    settings.kinds = vec![Kind::Dct1, Kind::Dst1, Kind::Dct4];
    assert_eq!(settings.backward_scale(), 1.0 / (8.0 * 14.0 * 14.0));
    settings.set_scale(BACKWARD, Scale::Double(3.0)).unwrap();
    settings.set_axes(&[packed(9)]).unwrap();
    assert_eq!(settings.backward_scale(), 3.0);
}
