//! Images placed on the sphere.

mod corners;
mod cut_out;
mod non_finite;
mod picture;
mod stream;
mod thumbnail;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use cut_out::CutOut;
pub use non_finite::NonFinite;
#[cfg(feature = "io")]
pub(crate) use picture::Bands;
pub(crate) use picture::{Band, Pending, Picture};
pub(crate) use stream::{BandSize, Region};

use crate::chart::FACE_NAMES;
use crate::layout::Cell;
use crate::{Chart, Error, Image, Layout, Result};

/// Light from every direction: a cubemap or a panorama, in memory or in files.
///
/// It holds no copy of the texels. Files are read, a band at a time, whenever it is projected.
///
/// ```
/// use shproj::{Channels, Environment, Image};
///
/// let white = vec![1.0_f32; 16 * 16 * 3];
/// let face = Image::new(&white, 16, 16, Channels::Rgb)?;
/// let cube = Environment::cube(std::array::from_fn(|_| face.clone()))?;
/// assert_eq!(cube.chart().texels(), 6 * 16 * 16);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone)]
pub struct Environment<'a> {
    chart: Chart,
    parts: Vec<(Source<'a>, Vec<Cell>)>,
    /// It was taken for a cross by its shape alone, which a photograph has too.
    check_corners: bool,
    non_finite: NonFinite,
    cut_out: Option<Arc<CutOut>>,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync + 'a>>,
}

/// A picture, and the file that it comes from.
#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub picture: Arc<dyn Picture + 'a>,
    pub path: Option<PathBuf>,
    /// Whether its integers are linear after all.
    pub linear: bool,
}

impl<'a> From<Image<'a>> for Source<'a> {
    fn from(image: Image<'a>) -> Self {
        Self { picture: Arc::new(image), path: None, linear: false }
    }
}

impl Source<'_> {
    /// The file's path, or else which face this is.
    fn name(&self, face: Option<usize>) -> String {
        match (&self.path, face) {
            (Some(path), _) => path.display().to_string(),
            (None, Some(face)) => format!("face {}", FACE_NAMES[face]),
            (None, None) => "the image".into(),
        }
    }

    fn blame(&self, error: Error) -> Error {
        match (&self.path, error) {
            (Some(path), Error::Layout(cause)) => Error::Layout(format!("{}: {cause}", path.display())),
            (_, error) => error,
        }
    }
}

impl<'a> Environment<'a> {
    /// Six equal squares, in the order +X -X +Y -Y +Z -Z.
    pub fn cube(faces: [Image<'a>; 6]) -> Result<Self> {
        Self::from_faces(faces.map(Source::from))
    }

    /// An equirectangular image: +Y on top, +Z in the centre, +X three quarters across.
    pub fn panorama(image: Image<'a>) -> Result<Self> {
        Self::from_image(image, Some(Layout::Panorama))
    }

    /// A panorama, cross or strip. With no `layout`, the image's shape decides.
    pub fn from_image(image: Image<'a>, layout: Option<Layout>) -> Result<Self> {
        Self::from_source(image.into(), layout)
    }

    /// Sets what happens to NaN and infinite texels. By default they are an error.
    #[must_use]
    pub fn non_finite(self, non_finite: NonFinite) -> Self {
        Self { non_finite, ..self }
    }

    /// Has `progress` called with a number of texels each time that so many more are done.
    #[must_use]
    pub fn on_progress(self, progress: impl Fn(u64) + Send + Sync + 'a) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// Its kind and size.
    pub fn chart(&self) -> Chart {
        self.chart
    }

    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.parts.iter().filter_map(|(source, _)| source.path.as_deref())
    }

    pub(crate) fn from_source(source: Source<'a>, layout: Option<Layout>) -> Result<Self> {
        let [width, height] = source.picture.size();
        let place = || {
            let known = match (layout, source.picture.layout()) {
                (None | Some(Layout::Faces), Some(Layout::Faces)) => Some(Layout::VerticalStrip),
                (Some(_), Some(Layout::Faces)) => {
                    return Err(Error::Layout("a cube texture has no other layout; give none".into()));
                }
                (given, declared) => given.or(declared),
            };
            let layout = known.map_or_else(|| Layout::recognise(width, height), Ok)?;
            Ok((
                layout.place(width, height)?,
                known.is_none() && matches!(layout, Layout::HorizontalCross | Layout::VerticalCross),
            ))
        };
        let ((chart, cells), check_corners) = place().map_err(|error| source.blame(error))?;
        Ok(Self { check_corners, ..Self::new(chart, vec![(source, cells)]) })
    }

    pub(crate) fn from_faces(faces: [Source<'a>; 6]) -> Result<Self> {
        // The commonest width is taken as right, so that the message names the odd one out.
        let widths = faces.each_ref().map(|face| face.picture.size()[0]);
        let size = widths.into_iter().max_by_key(|size| widths.iter().filter(|&width| width == size).count());
        let size = size.unwrap_or_default();
        for (face, source) in faces.iter().enumerate() {
            let [width, height] = source.picture.size();
            if [width, height] != [size, size] {
                return Err(Error::Layout(format!(
                    "{} is {width}x{height}, not {size}x{size}; the six faces must be equal squares",
                    source.name(Some(face))
                )));
            }
        }
        let chart = Chart::cube(size).map_err(|error| faces[0].blame(error))?;
        Ok(Self::on_chart(chart, faces))
    }

    /// One picture, of the chart's size, for each of its faces.
    pub(crate) fn on_chart(chart: Chart, faces: impl IntoIterator<Item = Source<'a>>) -> Self {
        let parts = faces.into_iter().enumerate().map(|(face, source)| (source, vec![Cell { face, x: 0, y: 0 }]));
        Self::new(chart, parts.collect())
    }

    pub(crate) fn without(&self, cut_out: Arc<CutOut>) -> Self {
        Self { cut_out: Some(cut_out), ..self.clone() }
    }

    fn new(chart: Chart, parts: Vec<(Source<'a>, Vec<Cell>)>) -> Self {
        Self { chart, parts, check_corners: false, non_finite: NonFinite::default(), cut_out: None, progress: None }
    }
}

impl std::fmt::Debug for Environment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").field("chart", &self.chart).finish_non_exhaustive()
    }
}
