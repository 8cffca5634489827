//! The declarations of colour that several formats share: ICC profiles and H.273's code points.

use glam::DMat3;
use moxcms::{ColorProfile, DataColorSpace, ToneReprCurve, TransferCharacteristics};

use super::guard::guard;
use crate::environment::meaning::{Meaning, Primaries, Transfer};
use crate::sphere::colour::Chromaticities;

pub(super) fn of_profile(icc: &[u8]) -> Meaning {
    let unusable = |what: &str| Meaning {
        curve: Some(Transfer::Unusable(what.into())),
        primaries: Primaries::Unusable(what.into()),
        packing: None,
    };
    let Ok(Ok(profile)) = guard(|| ColorProfile::new_from_slice(icc)) else {
        return unusable("a damaged colour profile");
    };
    let (curves, primaries) = match profile.color_space {
        DataColorSpace::Gray => ([&profile.gray_trc; 3], Primaries::Rec709),
        _ => {
            let to_xyz = DMat3::from_cols_array_2d(&profile.colorant_matrix().v).transpose();
            let curves = [&profile.red_trc, &profile.green_trc, &profile.blue_trc];
            (curves, Primaries::of(Chromaticities::icc_to_rec_709() * to_xyz))
        }
    };
    // An HDR profile's own curves only give a picture for ordinary screens.
    if let Some(points) = profile.cicp {
        let meaning =
            of_code_points(points.color_primaries as u8, points.transfer_characteristics as u8);
        if matches!(meaning.curve, Some(Transfer::Unusable(_))) {
            return meaning;
        }
    }
    match of_curves(curves) {
        Some(curve) => Meaning { curve: Some(curve), primaries, packing: None },
        None => unusable("a colour profile that has only look-up tables"),
    }
}

fn of_curves(curves: [&Option<ToneReprCurve>; 3]) -> Option<Transfer> {
    let [red, green, blue] = curves.map(|curve| curve.as_ref()?.make_linear_evaluator().ok());
    let curves = [red?, green?, blue?];
    Some(Transfer::of(move |channel, number| curves[channel].evaluate_value(number as f32).into()))
}

/// Tables 2 and 3 of ITU-T H.273, where 2 means that nothing is said.
pub(super) fn of_code_points(primaries: u8, curve: u8) -> Meaning {
    let primaries = match primaries {
        1 | 2 => Primaries::Rec709,
        5 => Chromaticities::EBU.into(),
        6 | 7 => Chromaticities::SMPTE_C.into(),
        9 => Chromaticities::REC_2020.into(),
        10 => Chromaticities::XYZ.into(),
        11 => Chromaticities::DCI_P3.into(),
        12 => Chromaticities::DISPLAY_P3.into(),
        other => Primaries::Unusable(format!("the primaries {other} of H.273")),
    };
    let curve = match curve {
        2 => None,
        1 | 6 | 14 | 15 => Some(video_curve()),
        4 => Some(Transfer::power(2.2)),
        5 => Some(Transfer::power(2.8)),
        8 => Some(Transfer::Linear),
        13 => Some(Transfer::Srgb),
        16 => Some(without_white("PQ")),
        18 => Some(without_white("HLG")),
        other => Some(undecoded(format!("{other} of H.273"))),
    };
    Meaning { curve, primaries, packing: None }
}

/// The inverse of BT.709's curve for cameras, which gives the light of the scene.
pub(super) fn video_curve() -> Transfer {
    Transfer::of(|_, number| TransferCharacteristics::Bt709.linearize(number))
}

pub(super) fn undecoded(curve: String) -> Transfer {
    Transfer::Unusable(format!("the transfer curve {curve}, which like PQ and HLG is not decoded"))
}

pub(super) fn without_white(curve: &str) -> Transfer {
    Transfer::Unusable(format!("the {curve} curve, which has no agreed white"))
}

/// For numbers that are light to the power `gamma`. Most programs label sRGB as 1/2.2.
pub(super) fn of_gamma(gamma: f64) -> Transfer {
    if (gamma - 0.4545).abs() < 0.005 { Transfer::Srgb } else { Transfer::power(gamma.recip()) }
}
