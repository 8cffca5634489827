//! Coefficients in the form that an engine, a shader or numpy takes.

mod packing;
mod shader;

use std::path::{Path, PathBuf};

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::npy;
use crate::error::invalid::Invalid;
use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result, unknown_name};
use crate::lighting::saved::{Change, Saved};
use crate::lighting::shaping::Shaping;
use crate::sh::frame::Axes;
use crate::sh::quantity::Quantity;
use crate::sphere::chart::Kind;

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
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Display,
    EnumMessage,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Target>)]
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

impl Export {
    /// The [`sun`](Self::sun) of coefficients that hold all their light.
    pub const NO_SUN: &str = "null\n";

    /// Where the [`sun`](Self::sun) of an export at `path` goes. Exports that differ only in their
    /// extensions do not share it.
    ///
    /// ```
    /// assert_eq!(shproj::Export::sun_path("p.json").as_os_str(), "p.sun.json");
    /// assert_eq!(shproj::Export::sun_path("p.npy").as_os_str(), "p.npy.sun.json");
    /// ```
    pub fn sun_path(path: impl AsRef<Path>) -> PathBuf {
        let mut path = path.as_ref().to_owned();
        if path.extension().is_some_and(|extension| extension == "json") {
            path.set_extension("");
        }
        path.as_mut_os_string().push(".sun.json");
        path
    }
}

struct Recipe {
    extension: &'static str,
    /// An engine's axes. Engines hold degree 2 and no other frame.
    axes: Option<AxesByKind>,
    /// The only quantity that it holds, if it is not free.
    quantity: Option<Quantity>,
    holds_sun: bool,
    pack: Pack,
}

type Pack = fn(&Saved) -> Vec<u8>;

/// The axes for a cube, and those for a panorama.
pub(super) type AxesByKind = [&'static str; 2];

pub(super) const NATIVE: AxesByKind = ["x,y,z"; 2];
pub(super) const MIRRORED: AxesByKind = ["-x,y,z"; 2];
pub(super) const THREE: AxesByKind = ["-x,y,z", "z,y,x"];

pub(super) fn axes_for([cube, panorama]: AxesByKind, source: Kind) -> Result<Axes> {
    if source == Kind::Panorama { panorama } else { cube }.parse()
}

impl Recipe {
    fn native(extension: &'static str, pack: Pack) -> Self {
        Self { extension, axes: None, quantity: None, holds_sun: false, pack }
    }

    fn engine(axes: AxesByKind, quantity: Quantity, pack: Pack) -> Self {
        Self { axes: Some(axes), quantity: Some(quantity), ..Self::native("json", pack) }
    }

    fn shader(extension: &'static str, pack: Pack) -> Self {
        Self { quantity: Some(Quantity::Diffuse), ..Self::native(extension, pack).with_sun() }
    }

    fn with_sun(self) -> Self {
        Self { holds_sun: true, ..self }
    }
}

impl Target {
    fn recipe(self) -> Recipe {
        use Quantity::{Diffuse, Irradiance, Radiance};
        match self {
            Self::Json => Recipe::native("json", |saved| saved.to_json().into()).with_sun(),
            Self::Three => Recipe::engine(THREE, Radiance, packing::three),
            Self::Babylon => Recipe::engine(NATIVE, Diffuse, packing::babylon),
            Self::Playcanvas => Recipe::engine(MIRRORED, Diffuse, packing::playcanvas),
            Self::Gltf => Recipe::engine(NATIVE, Irradiance, packing::gltf).with_sun(),
            Self::Filament => {
                Recipe { extension: "txt", ..Recipe::engine(MIRRORED, Diffuse, packing::filament) }
            }
            Self::Unity => Recipe::engine(["x,y,z", "-z,y,x"], Diffuse, packing::unity).with_sun(),
            Self::Wgsl => Recipe::shader("wgsl", |saved| shader::WGSL.write(saved)),
            Self::Glsl => Recipe::shader("glsl", |saved| shader::GLSL.write(saved)),
            Self::Hlsl => Recipe::shader("hlsl", |saved| shader::HLSL.write(saved)),
            Self::Npy => Recipe::native("npy", |saved| npy::array(&saved.sh)),
        }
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
            Recipe { quantity: Some(_), .. } => shader::HIGHEST_DEGREE,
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

    /// Refuses, before any work, a degree or a shaping that the target cannot honour.
    pub fn check(self, degree: usize, shaping: &Shaping) -> Result<()> {
        self.check_degree(degree)?;
        if self.is_engine() && shaping.axes.is_some() {
            return Err(Invalid::TargetAxes { target: self.into() }.into());
        }
        match (self.quantity(), shaping.quantity) {
            (Some(own), Some(asked)) if own != asked => {
                Err(Invalid::TargetQuantity { target: self.into(), quantity: own.into() }.into())
            }
            _ => Ok(()),
        }
    }

    fn check_degree(self, degree: usize) -> Result<()> {
        let most = self.max_degree();
        if degree > most {
            return Err(Invalid::TargetDegree { target: self.into(), most, degree }.into());
        }
        Ok(())
    }

    /// Converts to the target's axes, quantity and packing. An engine's missing bands are zero.
    ///
    /// Fails above [`max_degree`](Self::max_degree), and for an engine if the axes were changed
    /// before.
    pub fn export(self, saved: &Saved) -> Result<Export> {
        let (recipe, mut saved) = (self.recipe(), saved.clone());
        self.check_degree(saved.sh.degree())?;
        if let Some(axes) = recipe.axes {
            saved = self.in_engine_axes(saved.with_degree(self.max_degree())?, axes)?;
        }
        if let Some(quantity) = recipe.quantity {
            saved.sh = saved.sh.to(quantity)?;
        }
        if self != Self::Json {
            npy::check_range(&saved.sh)?;
        }
        let sun = saved.sun_json().filter(|_| !recipe.holds_sun).map(|sun| sun + "\n");
        Ok(Export { data: (recipe.pack)(&saved), sun })
    }

    /// An engine mirrors or turns an image as it loads it. Light that comes from no image is
    /// already in its world.
    fn in_engine_axes(self, saved: Saved, axes: AxesByKind) -> Result<Saved> {
        let Some(source) = saved.source else { return Ok(saved) };
        if saved.changes.iter().any(|change| matches!(change, Change::Axes(_))) {
            return Err(Invalid::TargetAxes { target: self.into() }.into());
        }
        saved.in_axes(axes_for(axes, source.kind)?)
    }
}
