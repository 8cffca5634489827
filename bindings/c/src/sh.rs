//! Coefficients, and what can be done with them.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use shproj::glam::Quat;
use shproj::{Export, Kind, Saved, Target, Turn};

use crate::arguments::{create, parsed, required, slice, triples, write_out};
use crate::files::Files;
use crate::status::{Status, guard};

/// Coefficients, with their quantity, the kind of their image and any sun.
pub struct Sh(pub Saved);

/// A directional light. It is all zeros where there is none.
#[repr(C)]
#[derive(Default)]
pub struct Sun {
    /// The unit vector towards it.
    direction: [f32; 3],
    /// What falls on a surface facing it.
    irradiance: [f32; 3],
    /// In radians.
    angular_radius: f32,
}

/// Steps that apply in this order, as the command's options say. Zeros leave a step out.
#[repr(C)]
pub struct Shaping {
    rotate: *const c_char,
    axes: *const c_char,
    window: *const c_char,
    dering: bool,
    quantity: *const c_char,
}

/// From 3 (degree+1)^2 numbers. `quantity` is "radiance" or null, "irradiance" or "diffuse". `source`, such as "cube" or
/// "panorama", sets the axes of an engine's export. With null they are kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_sh_new(
    numbers: *const f32,
    length: usize,
    quantity: *const c_char,
    source: *const c_char,
    out: Option<&mut MaybeUninit<*mut Sh>>,
) -> Status {
    let make = || unsafe {
        let rows = triples(slice(numbers, length, "numbers")?, "numbers")?;
        let mut saved =
            Saved::from(shproj::Sh::from_f32(rows, parsed(quantity)?.unwrap_or_default())?);
        saved.source = parsed::<Kind>(source)?.map(Into::into);
        Ok(Sh(saved))
    };
    guard(|| create(out, make))
}

#[unsafe(no_mangle)]
pub extern "C" fn shproj_sh_free(sh: Option<Box<Sh>>) {
    drop(sh);
}

/// Writes the red, green and blue of (l, m) from `out[3 * (l * (l + 1) + m)]` on. `length` is 3 (degree+1)^2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_sh_coefficients(
    sh: Option<&Sh>,
    out: *mut f32,
    length: usize,
) -> Status {
    guard(|| unsafe { write_out(required(sh, "sh")?.0.sh.to_f32().as_flattened(), out, length) })
}

/// The light that `split_sun` took out. It turns with the coefficients.
#[unsafe(no_mangle)]
pub extern "C" fn shproj_sh_sun(sh: Option<&Sh>, out: Option<&mut MaybeUninit<Sun>>) -> Status {
    guard(|| {
        let sun = required(sh, "sh")?.0.sun.map(|sun| Sun {
            direction: sun.direction.map(|part| part as f32),
            irradiance: sun.irradiance.map(|channel| channel as f32),
            angular_radius: sun.angular_radius as f32,
        });
        required(out, "out")?.write(sun.unwrap_or_default());
        Ok(())
    })
}

/// The colour towards each x, y, z, without the sun. Both arrays hold `length` numbers, and may be the same. A direction
/// may have any length, but zero gives NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_sh_evaluate(
    sh: Option<&Sh>,
    directions: *const f32,
    out: *mut f32,
    length: usize,
) -> Status {
    guard(|| {
        let Sh(saved) = required(sh, "sh")?;
        let directions =
            triples(unsafe { slice(directions, length, "directions") }?, "directions")?;
        let colours: Vec<_> =
            directions.iter().map(|&xyz| saved.sh.at_f32(xyz).to_array()).collect();
        unsafe { write_out(colours.as_flattened(), out, length) }
    })
}

/// Moves the light from each direction d to where the quaternion turns it.
#[unsafe(no_mangle)]
pub extern "C" fn shproj_sh_rotate(sh: Option<&mut Sh>, x: f32, y: f32, z: f32, w: f32) -> Status {
    guard(|| {
        let Sh(saved) = required(sh, "sh")?;
        *saved = saved.clone().rotated(Turn::from_quaternion(Quat::from_xyzw(x, y, z, w))?)?;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_sh_shape(sh: Option<&mut Sh>, shaping: Option<&Shaping>) -> Status {
    guard(|| {
        let (Sh(saved), steps) = (required(sh, "sh")?, required(shaping, "shaping")?);
        let shaping = unsafe {
            shproj::Shaping {
                turns: Vec::from_iter(parsed(steps.rotate)?),
                axes: parsed(steps.axes)?,
                window: parsed(steps.window)?,
                dering: steps.dering,
                quantity: parsed(steps.quantity)?,
                ..Default::default()
            }
        };
        *saved = shaping.apply(saved.clone())?;
        Ok(())
    })
}

/// The file that the command's `--to` gives, such as "json", "unity" or "hlsl", and a second for a sun that the first has no room for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_sh_export(
    sh: Option<&Sh>,
    to: *const c_char,
    out: Option<&mut MaybeUninit<*mut Files>>,
) -> Status {
    let make = || {
        let target: Target = required(unsafe { parsed(to) }?, "to")?;
        let export = target.export(&required(sh, "sh")?.0)?;
        let (mut files, suffix) = (Files::default(), format!(".{}", target.extension()));
        files.push(&suffix, export.data);
        if let Some(sun) = export.sun {
            // A name that starts with a dot would have no extension.
            let path = Export::sun_path(format!("p{suffix}"));
            files.push(&path.to_string_lossy()[1..], sun.into());
        }
        Ok(files)
    };
    guard(|| create(out, make))
}
