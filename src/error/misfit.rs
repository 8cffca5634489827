//! Why images do not make an environment.

use std::fmt;
use std::path::PathBuf;

use super::limits::MAX_SIDE;

pub(crate) const ARRAY_SHAPES: &str = "end the shape in (rows, columns, channels) or (6, size, size, \
    channels), with 1 to 4 channels: move an axis of channels last, or add one for grey";

/// Images that do not make a cube or a panorama.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LayoutError {
    /// The file or folder at fault, if there is one.
    pub path: Option<PathBuf>,
    /// What is wrong.
    pub misfit: Misfit,
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        self.misfit.fmt(f)
    }
}

/// The ways in which images fail to cover the sphere. Sizes are in texels, and faces are named like
/// `+X`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Misfit {
    /// An array's dimensions are not those of images.
    #[error("an array of shape {shape:?} holds no image; {ARRAY_SHAPES}")]
    ArrayShape { shape: Vec<usize> },
    /// A face is empty or too large.
    #[error(
        "a face of {size}x{size} is outside the limits, 1x1 to {MAX_SIDE}x{MAX_SIDE}; resize it"
    )]
    FaceSize { size: usize },
    /// A panorama or a square map is empty or too large.
    #[error(
        "an image of {width}x{height} is outside the limits, 1x1 to {}x{MAX_SIDE}; resize it",
        2 * MAX_SIDE
    )]
    PanoramaSize { width: usize, height: usize },
    /// The image's shape is that of no layout.
    #[error(
        "{width}x{height} fits no layout: a panorama is 2:1, a cross 4:3 or 3:4, a strip 6:1 or \
         1:6, and square faces come in sixes"
    )]
    NoLayout { width: usize, height: usize },
    /// The image's shape suits these layouts, but does not prove any of them.
    #[error(
        "the shape {width}x{height} does not say what the image is: it may be {}, or only a part \
         of the sphere; give its layout",
        layouts.join(" or ")
    )]
    AmbiguousShape { width: usize, height: usize, layouts: Vec<&'static str> },
    /// A picture has the shape of a cross by chance.
    #[error(
        "it has the shape of a cross, but its unused cells hold a picture, so it fits no layout; \
         if it is a cross all the same, give that layout"
    )]
    PictureAroundCross,
    /// The image's shape is not that of the layout given.
    #[error("{width}x{height} does not divide into this layout's {columns}x{rows} squares")]
    Indivisible { width: usize, height: usize, columns: usize, rows: usize },
    /// The layout of six images was given for one.
    #[error("the faces layout needs six images")]
    OneImageForFaces,
    /// The layout of one image was given for six.
    #[error("the layout given is for one image, and these are faces; give none")]
    FacesForOneImage,
    /// A layout was given for a cube texture.
    #[error("a cube texture has no other layout; give none")]
    LayoutForCubeTexture,
    /// One environment was asked for, of a file that has several.
    #[error("it is an array of {length} environments; open all of them")]
    Array { length: usize },
    /// A face's file holds an array.
    #[error("it is an array, not one face; save each face alone")]
    ArrayAsFace,
    /// A face is not like the others.
    #[error(
        "face {face} is {width}x{height}, not {size}x{size}; the six faces must be equal squares"
    )]
    UnequalFace { face: &'static str, width: usize, height: usize, size: usize },
    /// A face declares other primaries than the first.
    #[error("its colours have other primaries than face +X's; save all six in one colour space")]
    UnequalPrimaries,
    /// The faces' seams join in either of two other arrangements, and not as they are.
    #[error(
        "the faces do not join as they are, and join equally well {} or {}; \
         name them px nx py ny pz nz as they should be, or insist on their layout",
        ways[0], ways[1]
    )]
    AmbiguousFaces { ways: [String; 2] },
    /// The files' names do not say which face each is.
    #[error(
        "there are no six faces named like px nx py ny pz nz; several files must be the faces of one \
         cube, so rename them, or give six in the order +X -X +Y -Y +Z -Z with the layout `faces`"
    )]
    UnnamedFaces,
    /// The names are those of faces that are turned.
    #[error(
        "Quake-style names (_rt, _up) imply turned faces; \
         turn them to the OpenGL cube convention and name them px nx py ny pz nz"
    )]
    QuakeNames,
    /// Some faces have no file. Each comes with the name that its file would have.
    #[error("its cube has no face {}; give all six", named(faces))]
    MissingFaces { faces: Vec<(&'static str, &'static str)> },
    /// Another file has the same face's name.
    #[error("it and {} are both the {face} face ({name}); give one of each", other.display())]
    DoubledFace { other: PathBuf, face: &'static str, name: &'static str },
    /// A file was given beside six faces.
    #[error("it is not one of the six faces; leave it out")]
    ExtraFile,
    /// There are faces of at least these two cubes.
    #[error(
        "there is more than one cube ({} and {}); give the six files of one",
        first.display(), second.display()
    )]
    SeveralCubes { first: PathBuf, second: PathBuf },
}

fn named(faces: &[(&str, &str)]) -> String {
    let entries: Vec<_> = faces.iter().map(|(face, name)| format!("{face} ({name})")).collect();
    entries.join(" or ")
}
