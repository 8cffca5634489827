//! Each engine's signs and order. The coefficients are already in its axes and quantity.

use crate::lighting::saved::Saved;
use crate::write::json::{line, object, rows};

fn polynomial(saved: &Saved) -> [[f64; 3]; 9] {
    saved.sh.polynomial().map(Into::into)
}

fn with_sun(saved: &Saved, mut fields: Vec<(&str, String)>) -> Vec<u8> {
    fields.extend(saved.sun_json().map(|sun| ("sun", sun)));
    object(&fields).into()
}

/// Without the Condon-Shortley phase: every odd m, which up to degree 2 is every odd index, is
/// negated.
pub(super) fn three(saved: &Saved) -> Vec<u8> {
    let signs = [1.0, -1.0].into_iter().cycle();
    let plain = saved
        .sh
        .coefficients()
        .iter()
        .zip(signs)
        .flat_map(|(rgb, sign)| rgb.map(|value| sign * value + 0.0));
    (line(&Vec::from_iter(plain)) + "\n").into()
}

pub(super) fn babylon(saved: &Saved) -> Vec<u8> {
    (rows(saved.sh.coefficients(), "") + "\n").into()
}

/// For the terms 1, x, y, z, xz, zy, yx, 3z²-1 and x²-y².
pub(super) fn playcanvas(saved: &Saved) -> Vec<u8> {
    let p = polynomial(saved);
    (line(&[0, 3, 1, 2, 7, 5, 4, 6, 8].map(|i| p[i]).as_flattened()) + "\n").into()
}

/// Babylon.js's loader multiplies by the intensity even when it is absent.
pub(super) fn gltf(saved: &Saved) -> Vec<u8> {
    with_sun(
        saved,
        vec![
            ("irradianceCoefficients", rows(saved.sh.coefficients(), "  ")),
            ("intensity", "1".into()),
        ],
    )
}

pub(super) fn filament(saved: &Saved) -> Vec<u8> {
    let labels = (0..=2).flat_map(|l| (-l..=l).map(move |m| format!("L{l}{m}")));
    let row = |([r, g, b], label): ([f64; 3], _)| {
        format!("({r:18.15}, {g:18.15}, {b:18.15}); // {label}, irradiance, pre-scaled base\n")
    };
    polynomial(saved).into_iter().zip(labels).map(row).collect::<String>().into()
}

/// The vectors multiply (x, y, z, 1), (xy, yz, zz, zx) and x²-y².
pub(super) fn unity(saved: &Saved) -> Vec<u8> {
    let channels = [0, 1, 2].map(|channel| polynomial(saved).map(|rgb| rgb[channel]));
    let mut fields = vec![("coefficients", line(&channels.as_flattened()))];
    for (name, p) in ["unity_SHAr", "unity_SHAg", "unity_SHAb"].into_iter().zip(channels) {
        fields.push((name, line(&[p[3], p[1], p[2], p[0] - p[6]])));
    }
    for (name, p) in ["unity_SHBr", "unity_SHBg", "unity_SHBb"].into_iter().zip(channels) {
        fields.push((name, line(&[p[4], p[5], 3.0 * p[6], p[7]])));
    }
    fields.push(("unity_SHC", line(&[channels[0][8], channels[1][8], channels[2][8], 1.0])));
    with_sun(saved, fields)
}
