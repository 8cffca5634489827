//! Shadowed ambient light as one dot product.
//!
//! The light that reaches a point is ∫ radiance x visibility x max(cos θ, 0). Project the last two
//! factors once for the point, and any sky can then light it with [`Sh::dot`].
//!
//! `cargo run --example occlusion`

use shproj::glam::DVec3;
use shproj::{Channels, Chart, Environment, Image, Sh};

const DEGREE: usize = 4;

fn main() -> shproj::Result<()> {
    // A floor beside a tall wall at +X sees the quarter of the sphere where y > 0 and x < 0.
    let chart = Chart::panorama(512, 256)?;
    let seen = |d: DVec3| if d.x < 0.0 { d.y.max(0.0) as f32 } else { 0.0 };
    let map: Vec<f32> =
        (0..512 * 256).map(|i| seen(chart.direction(0, i % 512, i / 512))).collect();
    let visibility = shproj::project(
        &Environment::panorama(Image::new(&map, 512, 256, Channels::Grey)?)?,
        DEGREE,
    )?;

    // A blue sky that is brighter and warmer towards -X.
    let (even, glow) = (DVec3::new(0.4, 0.6, 1.0), DVec3::new(0.4, 0.3, 0.1));
    let sky = Sh::from_smooth_fn(DEGREE, |d| even - glow * d.x)?;
    let irradiance = sky.dot(&visibility)?;
    println!("irradiance beside the wall: {irradiance:.4}");

    // Over that quarter, ∫ y = π/2 and ∫ -xy = 2/3.
    assert!(irradiance.abs_diff_eq(even * std::f64::consts::FRAC_PI_2 + glow * 2.0 / 3.0, 1e-4));
    Ok(())
}

#[test]
fn it_runs() {
    main().unwrap();
}
