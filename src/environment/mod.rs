//! Images placed on the sphere.

pub(crate) mod array;
mod corners;
pub(crate) mod cut_out;
pub(crate) mod meaning;
pub(crate) mod memory;
pub(crate) mod non_finite;
pub(crate) mod packing;
pub(crate) mod remarks;
pub(crate) mod seams;
pub(crate) mod source;
pub(crate) mod stream;
pub(crate) mod stripes;
pub(crate) mod texels;
pub(crate) mod thumbnail;

use std::path::Path;
use std::sync::Arc;

use glam::DMat3;

use crate::environment::cut_out::CutOut;
use crate::environment::non_finite::NonFinite;
use crate::environment::seams::Rearrangement;
use crate::environment::source::Source;
use crate::environment::texels::Image;
use crate::error::misfit::Misfit;
use crate::error::{Error, Result};
use crate::exec::cancel::Cancel;
use crate::sphere::chart::{Chart, FACE_NAMES};
use crate::sphere::layout::{Cell, Layout};

/// What the stripes of one pass may take together, unless the caller says otherwise.
const DEFAULT_MEMORY: u64 = 1 << 30;

/// Light from every direction: a cubemap, a panorama or a light probe, in memory or in files.
///
/// It makes no copy of the texels. Files are read, a stripe of rows at a time, whenever it is
/// projected.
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
    /// With its faces turned as they are stored.
    chart: Chart,
    parts: Vec<(Source<'a>, Vec<Cell>)>,
    /// It was taken for a cross by its shape alone, which a photograph has too.
    check_corners: bool,
    /// The other arrangements that its faces may prove to have.
    doubts: &'static [Rearrangement],
    non_finite: NonFinite,
    cut_out: Option<Arc<CutOut>>,
    progress: Option<Arc<dyn Fn(u64) + Send + Sync + 'a>>,
    cancel: Option<Cancel>,
    memory: u64,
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

    /// One image in any [`Layout`]. With no `layout`, the image's shape decides.
    pub fn from_image(image: Image<'a>, layout: Option<Layout>) -> Result<Self> {
        Self::from_source(image.into(), layout)
    }

    /// Sets what happens to NaN and infinite texels. By default they are an error.
    #[must_use]
    pub fn non_finite(self, non_finite: NonFinite) -> Self {
        Self { non_finite, ..self }
    }

    /// Has `progress` called with a number of texels each time that so many more are done. A
    /// split of the sun and an analysis each go over the texels up to twice.
    #[must_use]
    pub fn on_progress(self, progress: impl Fn(u64) + Send + Sync + 'a) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// Lets `cancel` stop any work on it: projecting, splitting its sun, analysing it or making it
    /// small.
    #[must_use]
    pub fn cancelled_by(self, cancel: &Cancel) -> Self {
        Self { cancel: Some(cancel.clone()), ..self }
    }

    /// Reads it on only as many threads as fit in so many bytes, which by default is 1 GiB. One
    /// thread, or a file that is decoded whole, may need more: see
    /// [`memory_needed`](Self::memory_needed).
    #[must_use]
    pub fn within_memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Its kind and size.
    pub fn chart(&self) -> Chart {
        self.chart.upright()
    }

    /// The files that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let files = self.parts.iter().filter(|(source, _)| source.is_file);
        files.filter_map(|(source, _)| source.path.as_deref())
    }

    /// The chart on which its regions lie.
    pub(crate) fn stored_chart(&self) -> Chart {
        self.chart
    }

    /// The matrix from the primaries of its regions to Rec. 709, if they are others.
    pub(crate) fn to_rec_709(&self) -> Option<DMat3> {
        self.parts[0].0.to_rec_709
    }

    /// The same images, as their seams showed them to be arranged.
    pub(crate) fn rearranged(&self, rearrangement: Rearrangement) -> Self {
        let mut other = Self { chart: self.chart.upright(), doubts: &[], ..self.clone() };
        for cell in other.parts.iter_mut().flat_map(|(_, cells)| cells) {
            cell.face = rearrangement.faces()[cell.face];
        }
        other
    }

    /// Has each pass look at the seams. Images in memory are never doubted, since the caller's own
    /// code has put them in order.
    #[cfg(feature = "read")]
    pub(crate) fn doubting(self, doubts: &'static [Rearrangement]) -> Self {
        Self { doubts, ..self }
    }

    pub(crate) fn cancel(&self) -> Cancel {
        self.cancel.clone().unwrap_or_default()
    }

    pub(crate) fn check_cancel(&self) -> Result<()> {
        Ok(self.cancel.as_ref().map_or(Ok(()), Cancel::check)?)
    }

    pub(crate) fn from_source(source: Source<'a>, layout: Option<Layout>) -> Result<Self> {
        let [width, height] = source.image.size();
        let blame = |error: Error| error.about(source.path.as_deref());
        let known = match (layout, source.image.layout()) {
            (None | Some(Layout::Faces), Some(Layout::Faces)) => Some(Layout::VerticalStrip),
            (Some(_), Some(Layout::Faces)) => {
                return Err(blame(Misfit::LayoutForCubeTexture.into()));
            }
            (given, declared) => given.or(declared),
        };
        let layout = match known {
            Some(layout) => layout,
            None => Layout::recognise(width, height).map_err(blame)?,
        };
        let (chart, cells) = layout.place(width, height).map_err(blame)?;
        let is_cross = matches!(layout, Layout::HorizontalCross | Layout::VerticalCross);
        let doubts = match layout {
            _ if known.is_some() || source.is_in_memory => &[],
            Layout::HorizontalStrip | Layout::VerticalStrip => Rearrangement::OF_LISTS,
            Layout::VerticalCross => &[Rearrangement::UnturnedBack],
            _ => &[],
        };
        Ok(Self {
            check_corners: is_cross && known.is_none(),
            doubts,
            ..Self::new(chart, vec![(source, cells)])
        })
    }

    pub(crate) fn from_faces(faces: [Source<'a>; 6]) -> Result<Self> {
        // The commonest width is taken as right, so that the message names the odd one out.
        let widths = faces.each_ref().map(|face| face.image.size()[0]);
        let faces_as_wide = |size: &usize| widths.iter().filter(|&width| width == size).count();
        let size = widths.into_iter().max_by_key(faces_as_wide).unwrap_or_default();
        for (source, face) in faces.iter().zip(FACE_NAMES) {
            let [width, height] = source.image.size();
            if [width, height] != [size, size] {
                let unequal = Error::from(Misfit::UnequalFace { face, width, height, size });
                return Err(unequal.about(source.path.as_deref()));
            }
            let [own, first] = [source, &faces[0]].map(|face| face.to_rec_709.unwrap_or_default());
            if !own.abs_diff_eq(first, 2e-3) {
                return Err(Error::from(Misfit::UnequalPrimaries).about(source.path.as_deref()));
            }
        }
        let chart = Chart::cube(size).map_err(|error| error.about(faces[0].path.as_deref()))?;
        Ok(Self::on_chart(chart, faces))
    }

    /// One image, of the chart's size, for each of its faces.
    pub(crate) fn on_chart(chart: Chart, faces: impl IntoIterator<Item = Source<'a>>) -> Self {
        let whole = |(face, source)| (source, vec![Cell { face, x: 0, y: 0 }]);
        Self::new(chart, faces.into_iter().enumerate().map(whole).collect())
    }

    pub(crate) fn without(&self, cut_out: CutOut) -> Self {
        Self { cut_out: Some(Arc::new(cut_out)), ..self.clone() }
    }

    fn new(chart: Chart, parts: Vec<(Source<'a>, Vec<Cell>)>) -> Self {
        Self {
            chart,
            parts,
            check_corners: false,
            doubts: &[],
            non_finite: NonFinite::default(),
            cut_out: None,
            progress: None,
            cancel: None,
            memory: DEFAULT_MEMORY,
        }
    }
}

impl std::fmt::Debug for Environment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").field("chart", &self.chart()).finish_non_exhaustive()
    }
}
