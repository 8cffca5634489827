//! Coefficients in the form that an engine, a shader or numpy takes.

mod packing;
mod shader;

use std::path::Path;

pub use packing::npy_header;

use crate::io::json;
use crate::{Axes, Error, Kind, MAX_DEGREE, Quantity, Result, Saved};

/// A form of output. An engine's form lights an object as that engine would from the same image.
///
/// ```
/// use shproj::{Kind, Saved, Sh, Target};
///
/// // Some engines turn a panorama against a cube, so the export needs the source's kind.
/// let saved = Saved::new(Sh::ambient([1.0; 3], 2)?, Kind::Panorama);
/// let text = String::from_utf8(Target::Three.export(&saved)?.data).unwrap();
/// assert!(text.starts_with("[3.5449"));
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Target {
    /// The saved format.
    #[default]
    Json,
    /// 27 numbers for three.js's `SphericalHarmonics3.fromArray`.
    Three,
    /// 9 rows for Babylon.js's `SphericalHarmonics.FromArray`.
    Babylon,
    /// 27 numbers for PlayCanvas's `ambientSH`.
    Playcanvas,
    /// The fields of a light in glTF's `EXT_lights_image_based`.
    Gltf,
    /// The text of `cmgen --sh-shader --sh-window=no`.
    Filament,
    /// Unity's `SphericalHarmonicsL2`, and its seven `unity_SH*` vectors.
    Unity,
    /// A WGSL function from a normal to diffuse light.
    Wgsl,
    /// A GLSL function from a normal to diffuse light.
    Glsl,
    /// An HLSL function from a normal to diffuse light.
    Hlsl,
    /// A float32 numpy array of shape ((N+1)², 3).
    Npy,
}

/// The bytes of an export.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The file.
    pub data: Vec<u8>,
    /// JSON for a `.sun.json` beside it, if a sun was looked for and the file has no room for it.
    pub sun: Option<String>,
}

struct Recipe {
    extension: &'static str,
    /// An engine's axes for a cube and for a panorama. Engines hold degree 2 and no other frame.
    axes: Option<[&'static str; 2]>,
    /// The only quantity that it holds, if it is not free.
    quantity: Option<Quantity>,
    holds_sun: bool,
    pack: fn(&Saved) -> Vec<u8>,
}

const NATIVE: [&str; 2] = ["x,y,z"; 2];
const MIRRORED: [&str; 2] = ["-x,y,z"; 2];

impl Target {
    #[rustfmt::skip]
    fn recipe(self) -> Recipe {
        use Quantity::*;
        let (extension, axes, quantity, holds_sun, pack): (_, _, _, _, fn(&Saved) -> Vec<u8>) = match self {
            Self::Json =>       ("json", None,                      None,             true,  |saved| saved.to_json().into()),
            Self::Three =>      ("json", Some(["-x,y,z", "z,y,x"]), Some(Radiance),   false, packing::three),
            Self::Babylon =>    ("json", Some(NATIVE),              Some(Diffuse),    false, packing::babylon),
            Self::Playcanvas => ("json", Some(MIRRORED),            Some(Diffuse),    false, packing::playcanvas),
            Self::Gltf =>       ("json", Some(NATIVE),              Some(Irradiance), true,  packing::gltf),
            Self::Filament =>   ("txt",  Some(MIRRORED),            Some(Diffuse),    false, packing::filament),
            Self::Unity =>      ("json", Some(["x,y,z", "-z,y,x"]), Some(Diffuse),    true,  packing::unity),
            Self::Wgsl =>       ("wgsl", None,                      Some(Diffuse),    true,  |saved| shader::WGSL.write(saved)),
            Self::Glsl =>       ("glsl", None,                      Some(Diffuse),    true,  |saved| shader::GLSL.write(saved)),
            Self::Hlsl =>       ("hlsl", None,                      Some(Diffuse),    true,  |saved| shader::HLSL.write(saved)),
            Self::Npy =>        ("npy",  None,                      None,             false, packing::npy),
        };
        Recipe { extension, axes, quantity, holds_sun, pack }
    }

    /// The target that only this path's extension can mean.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        [Self::Wgsl, Self::Glsl, Self::Hlsl, Self::Npy]
            .into_iter()
            .find(|target| extension.eq_ignore_ascii_case(target.extension()))
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        self.recipe().extension
    }

    /// The highest degree that it holds.
    pub fn max_degree(self) -> usize {
        match self.recipe() {
            Recipe { axes: Some(_), .. } => 2,
            Recipe { quantity: Some(_), .. } => shader::MAX_DEGREE,
            _ => MAX_DEGREE,
        }
    }

    /// The one quantity that it holds, or `None` if it holds any.
    pub fn quantity(self) -> Option<Quantity> {
        self.recipe().quantity
    }

    /// Whether it is an engine's form, which sets its own axes.
    pub fn is_engine(self) -> bool {
        self.recipe().axes.is_some()
    }

    /// Whether a split sun goes inside the file, and not in [`Export::sun`].
    pub fn holds_sun(self) -> bool {
        self.recipe().holds_sun
    }

    /// Converts to the target's axes, quantity and packing. An engine's missing bands are zero.
    ///
    /// Fails above [`max_degree`](Self::max_degree), and for an engine if the axes were changed before.
    pub fn export(self, saved: &Saved) -> Result<Export> {
        let (recipe, mut saved, name) = (self.recipe(), saved.clone(), format!("{self:?}").to_lowercase());
        if saved.sh.degree() > self.max_degree() {
            let (most, degree) = (self.max_degree(), saved.sh.degree());
            return Err(Error::Argument(format!(
                "the {name} target holds degree {most}, not {degree}; lower the degree"
            )));
        }
        if let Some([cube, panorama]) = recipe.axes {
            if saved.has_other_axes() {
                return Err(Error::Argument(format!(
                    "the {name} target sets its own axes, and these were changed; project again without `--axes`"
                )));
            }
            let axes: Axes = if saved.source.kind == Kind::Cube { cube } else { panorama }.parse()?;
            saved.sh = saved.sh.with_degree(2)?;
            saved = saved.in_axes(axes)?;
        }
        saved.sh = saved.sh.to(recipe.quantity.unwrap_or(saved.sh.quantity()))?;
        let most = if self == Self::Json { f64::MAX } else { 1e35 };
        if !saved.sh.coefficients().as_flattened().iter().all(|value| value.abs() <= most) {
            return Err(Error::Overflow);
        }
        Ok(Export {
            data: (recipe.pack)(&saved),
            sun: saved.sun.filter(|_| !recipe.holds_sun).map(|sun| json::line(&sun) + "\n"),
        })
    }
}
