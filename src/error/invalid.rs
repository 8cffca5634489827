//! What is wrong with an argument.

use super::fault::Fault;

/// What is wrong with an argument. Quantities and targets are given by their names.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Invalid {
    /// A slice is not the size of its image.
    #[error(
        "{width}x{height} texels of {channels} channel(s) are {needed} numbers, but the slice \
         holds {given}"
    )]
    SliceLength { width: usize, height: usize, channels: usize, needed: usize, given: usize },
    /// An image is empty, its rows overlap, or they run past the end of the slice.
    #[error(
        "{given} numbers cannot hold {width}x{height} texels of {channels} channel(s) with a \
         stride of {stride}"
    )]
    Stride { width: usize, height: usize, channels: usize, stride: usize, given: usize },
    /// An array's strides do not go with its shape, or lead out of its bytes.
    #[error(
        "an array needs a stride for each dimension, and all that they reach must be in its bytes"
    )]
    Strides,
    /// Text could not be parsed.
    #[error("'{text}' is not {expected}")]
    Text { text: String, expected: String },
    /// Text is not a saved file.
    #[error("{0}")]
    Saved(Fault),
    /// This value is NaN or infinite.
    #[error("{0} is NaN or infinite")]
    NotFinite(&'static str),
    /// This direction is zero, NaN or infinite.
    #[error("{0} is a direction, so it must be finite and not zero")]
    Direction(&'static str),
    /// So many coefficients are not a square number.
    #[error(
        "{0} coefficients make no whole degree; there must be 1, 4, 9, 16, ... of three numbers each"
    )]
    CoefficientCount(usize),
    /// Another library's array has the size of no degree.
    #[error(
        "{numbers} numbers are not three channels of any degree in the {convention} convention"
    )]
    ConventionLength { convention: &'static str, numbers: usize },
    /// There is no such coefficient.
    #[error("degree {degree} has no coefficient with l = {l} and m = {m}")]
    NoSuchCoefficient { l: usize, m: isize, degree: usize },
    /// There is nothing to project.
    #[error("there are no samples")]
    NoSamples,
    /// The sample with this number cannot be projected.
    #[error("sample {0} has a zero direction, a NaN or an infinity")]
    Sample(usize),
    /// Coefficients of two quantities were combined.
    #[error("{0} and {1} do not mix; convert one with `Sh::to`")]
    Quantities(&'static str, &'static str),
    /// Irradiance cannot go back to radiance.
    #[error(
        "radiance cannot be recovered at degree {degree}, because irradiance has lost bands 3, 5, \
         7, ...; lower the degree to 2, or project the image again"
    )]
    RadianceLost { degree: usize },
    /// A window's width is out of range.
    #[error("a window's width must be a positive number, not {0}")]
    WindowWidth(f64),
    /// Deringing cannot succeed.
    #[error("a channel's mean is negative, which deringing cannot mend")]
    NegativeMean,
    /// A number is out of its range.
    #[error("{what} must be {range}")]
    Range { what: &'static str, range: &'static str },
    /// Points are no polygon.
    #[error(
        "a polygon needs three corners or more, finite, not at the origin, and in the order of an \
         outline that does not cross itself"
    )]
    Polygon,
    /// The light in a product has already been convolved with the cosine lobe.
    #[error(
        "{0} already holds the cosine, which would count twice; give the light first, as radiance"
    )]
    CosineTwice(&'static str),
    /// A kernel has too few bands.
    #[error("a kernel of degree {kernel} cannot convolve degree {given}")]
    KernelDegree { kernel: usize, given: usize },
    /// A mask is not the size of its image.
    #[error("the image has {texels} texels, and the mask {given} numbers")]
    MaskLength { texels: usize, given: usize },
    /// A mask is not laid out as its image is.
    #[error("the mask must have the image's shape, but is a {mask} beside a {image}")]
    MaskChart { image: String, mask: String },
    /// Many functions fit the samples equally well.
    #[error(
        "the samples are too few or too close to fix degree {0}; add damping, or lower the degree"
    )]
    Underdetermined(usize),
    /// A matrix or quaternion is no rotation or mirroring.
    #[error("a rotation must be finite and must not scale or shear")]
    NotOrthogonal,
    /// Vectors are not a change of axes.
    #[error("the axes must be x, y and z, each once and with any signs")]
    NotAxes,
    /// A prepared rotation has too few bands.
    #[error("a rotation prepared for degree {prepared} cannot turn degree {given}")]
    RotationDegree { prepared: usize, given: usize },
    /// Saved coefficients have fewer bands than are wanted.
    #[error("it holds degree {held}; degree {wanted} needs a projection of that degree")]
    BandsMissing { held: usize, wanted: usize },
    /// Coefficients were projected with their sun, which cannot be taken out later.
    #[error("splitting off the sun needs the image itself, not saved coefficients")]
    SunNeedsImage,
    /// The target holds fewer bands.
    #[error("the {target} target holds degree {most}, not {degree}; lower the degree")]
    TargetDegree { target: &'static str, most: usize, degree: usize },
    /// An engine's target was given coefficients that have left the native frame.
    #[error("the {target} target sets its own axes, and these were changed")]
    TargetAxes { target: &'static str },
    /// The target holds only this quantity, and another was asked for.
    #[error("the {target} target always holds {quantity}")]
    TargetQuantity { target: &'static str, quantity: &'static str },
    /// A stack was given other arrays than it was made for.
    #[error("the stack is for {length} arrays of degree {degree}")]
    StackShape { length: usize, degree: usize },
    /// A level's roughness is out of range.
    #[error("a roughness must be 0, or from 0.02 to 1, not {0}")]
    Roughness(f64),
    /// A map is empty or too large.
    #[error("the size of a map or a skybox must be from 1 to {most}, not {size}")]
    MapSize { size: usize, most: usize },
    /// A set of maps cannot have what was asked of it.
    #[error("the {target} target {needs}")]
    Maps { target: &'static str, needs: String },
    /// A picture's width is out of range.
    #[error("a picture must be from {least} to {most} pixels wide, not {width}")]
    PictureWidth { width: usize, least: usize, most: usize },
    /// The camera is too near to see the whole cube.
    #[error("the camera must be at least {least} from the origin")]
    CameraDistance { least: f64 },
}
