//! The environment, over balls that show it at each degree.

use shproj::Sh;
use shproj::glam::{DVec2, DVec3, Vec3};

use super::{Canvas, Lighting};

/// One degree's pair of balls.
pub struct Column {
    pub degree: usize,
    /// Saved irradiance above degree 2 has none.
    pub radiance: Option<Sh>,
    pub lighting: Lighting,
}

/// A ball is seen from +Z with +X on the right, so that it reads like the middle of the panorama.
///
/// Returns the picture and its gain: the one given, or else one that suits a white surface.
pub fn sheet(
    width: usize,
    original: impl Fn(DVec3) -> Vec3 + Sync,
    columns: &[Column],
    gain: Option<f32>,
) -> shproj::Result<(Canvas, f32)> {
    let gain = gain.unwrap_or_else(|| {
        let chart = shproj::Chart::cube(8).expect("a small chart");
        let lit =
            |i: usize| columns[columns.len() - 1].lighting.at(chart.direction(i / 64, i % 8, i / 8 % 8)).max_element();
        Some((0..6 * 64).map(lit).fold(0.0, f64::max) as f32).filter(|&peak| peak > 1e-30).map_or(1.0, f32::recip)
    });
    let (top, cell) = (width.div_ceil(2), width / 5);
    let (diameter, margin, text) = (cell * 8 / 10, cell / 14, (cell / 12).max(1));
    let row_height = margin + diameter + margin / 2 + text;
    let mut canvas = Canvas::new(width, top + 2 * row_height + margin, Vec3::splat(0.012 / gain));
    let chart = shproj::Chart::panorama(width, top)?;
    canvas.paint([0, 0], [width, top], |x, y, _| original(chart.direction(0, x, y)));

    for (i, column) in columns.iter().enumerate() {
        let middle = (width - columns.len() * cell) / 2 + i * cell + cell / 2;
        let radiance = |normal| column.radiance.as_ref().map_or(DVec3::ZERO, |sh| sh.at(normal));
        let rows: [(_, &(dyn Fn(DVec3) -> DVec3 + Sync)); 2] = [
            (if column.radiance.is_some() { "radiance" } else { "lost" }, &radiance),
            ("diffuse", &|normal| column.lighting.at(normal)),
        ];
        for (row, (name, light)) in rows.into_iter().enumerate() {
            let top = top + row * row_height + margin;
            canvas.paint([middle - diameter / 2, top], [diameter; 2], |x, y, under| {
                let at = (DVec2::new(x as f64, y as f64) + 0.5) * 2.0 / diameter as f64 - 1.0;
                let coverage = ((1.0 - at.length()) * diameter as f64 / 2.0).min(1.0);
                if coverage <= 0.0 {
                    return under;
                }
                let colour = light(DVec3::new(at.x, -at.y, (1.0 - at.length_squared()).sqrt())).as_vec3();
                // A rim is blended below white, or a bright ball would have a jagged one.
                if coverage < 1.0 {
                    under.lerp(colour.clamp(Vec3::ZERO, Vec3::splat(gain.recip())), coverage as f32)
                } else {
                    colour
                }
            });
            canvas.write(
                &format!("{name}, degree {}", column.degree),
                [middle, top + diameter + margin / 2],
                text,
                Vec3::splat(0.8 / gain),
            );
        }
    }
    Ok((canvas, gain))
}
