//! How a chart is laid out in an image.

use strum::{Display, EnumMessage, EnumString, IntoStaticStr, VariantArray, VariantNames};

use super::chart::{Chart, Kind};
use crate::error::misfit::Misfit;
use crate::error::{Error, Result, unknown_name};

/// An arrangement of the sphere in one image, or in six.
#[derive(
    Clone,
    Copy,
    Debug,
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
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Layout>)]
#[non_exhaustive]
pub enum Layout {
    /// Equirectangular, 2:1: +Y on top, +Z in the centre, +X three quarters across.
    Panorama,
    /// Six images. Where their names say nothing, the order is +X -X +Y -Y +Z -Z.
    #[strum(to_string = "faces", serialize = "cube")]
    Faces,
    /// 4:3: the row -X +Z +X -Z, with +Y above +Z and -Y below it.
    #[strum(to_string = "hcross")]
    HorizontalCross,
    /// 3:4: the column +Y +Z -Y -Z, with -X left of +Z and +X right of it; -Z is turned by 180°.
    #[strum(to_string = "vcross")]
    VerticalCross,
    /// 3:4: a vertical cross whose -Z is upright.
    #[strum(to_string = "vcross-unturned")]
    VerticalCrossUnturned,
    /// 6:1: +X -X +Y -Y +Z -Z.
    #[strum(to_string = "hstrip")]
    HorizontalStrip,
    /// 1:6: +X -X +Y -Y +Z -Z.
    #[strum(to_string = "vstrip")]
    VerticalStrip,
    /// 1:6: OpenEXR's own cube, which a file declares with its `envmap` attribute.
    #[strum(to_string = "openexr-cube")]
    OpenExrCube,
    /// 2:1: OpenEXR's own panorama, whose outermost texels lie on the poles and the seam.
    #[strum(to_string = "openexr-panorama")]
    OpenExrPanorama,
    /// 3:2 or 2:3: +X -X +Y -Y +Z -Z, row by row.
    Grid,
    /// 4:1: the upper half of a panorama. The rest is black.
    Dome,
    /// 1:1: a light probe with +Z at the centre, and the angle from there growing evenly.
    Angular,
    /// 1:1: a mirrored ball seen along +Z, so that its centre shows -Z.
    #[strum(to_string = "mirror-ball")]
    MirrorBall,
    /// 1:1: +Y at the centre, +X on the right, +Z at the bottom, and -Y in the corners.
    Octahedral,
}

/// The column and row of each face, in the order +X -X +Y -Y +Z -Z.
type Cells = [[usize; 2]; 6];

const HORIZONTAL_CROSS: Cells = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]];
const VERTICAL_CROSS: Cells = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]];
const HORIZONTAL_STRIP: Cells = [[0, 0], [1, 0], [2, 0], [3, 0], [4, 0], [5, 0]];
const VERTICAL_STRIP: Cells = [[0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [0, 5]];
const WIDE_GRID: Cells = [[0, 0], [1, 0], [2, 0], [0, 1], [1, 1], [2, 1]];
const TALL_GRID: Cells = [[0, 0], [1, 0], [0, 1], [1, 1], [0, 2], [1, 2]];
/// OpenEXR's world is ours mirrored in x, which swaps the first two faces and turns the caps.
const OPENEXR_CUBE: Cells = [[0, 1], [0, 0], [0, 2], [0, 3], [0, 4], [0, 5]];

/// Where one face of the chart lies in an image.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub face: usize,
    pub x: usize,
    pub y: usize,
}

impl Layout {
    /// The layout that an image of this shape has.
    pub(crate) fn recognise(width: usize, height: usize) -> Result<Self> {
        // An odd width cannot be exactly twice the height.
        if width > height && width.abs_diff(2 * height) <= 1 {
            return Ok(Self::Panorama);
        }
        let fits = |layout: &Self| {
            layout
                .cells(width > height)
                .is_some_and(|cells| face_size(&cells, width, height).is_some())
        };
        let telling = [
            Self::HorizontalCross,
            Self::VerticalCross,
            Self::HorizontalStrip,
            Self::VerticalStrip,
        ];
        if let Some(layout) = telling.into_iter().find(fits) {
            return Ok(layout);
        }
        // Photographs, single faces and cropped panoramas have these shapes too.
        let possible: &[Self] = if width.abs_diff(height) <= width / 100 {
            &[Self::Angular, Self::MirrorBall, Self::Octahedral]
        } else if width.abs_diff(4 * height) <= 2 {
            &[Self::Dome]
        } else if fits(&Self::Grid) {
            &[Self::Grid]
        } else {
            return Err(Misfit::NoLayout { width, height }.into());
        };
        let layouts = possible.iter().map(Into::into).collect();
        Err(Misfit::AmbiguousShape { width, height, layouts }.into())
    }

    /// The chart that one image of this size holds, and where its faces lie.
    pub(crate) fn place(self, width: usize, height: usize) -> Result<(Chart, Vec<Cell>)> {
        let chart = match self {
            Self::Panorama => Chart::panorama(width, height)?,
            Self::OpenExrPanorama => Chart::panorama(width, height)?.on_border(),
            Self::Dome => Chart::panorama(width, 2 * height)?,
            Self::Angular => Chart::one_image(Kind::Angular, width, height)?,
            Self::MirrorBall => Chart::one_image(Kind::MirrorBall, width, height)?,
            Self::Octahedral => Chart::one_image(Kind::Octahedral, width, height)?,
            _ => return self.place_faces(width, height),
        };
        Ok((chart, vec![Cell { face: 0, x: 0, y: 0 }]))
    }

    fn place_faces(self, width: usize, height: usize) -> Result<(Chart, Vec<Cell>)> {
        let cells = self.cells(width > height).ok_or(Misfit::OneImageForFaces)?;
        let [columns, rows] = extent(&cells);
        let size = face_size(&cells, width, height).ok_or(Misfit::Indivisible {
            width,
            height,
            columns,
            rows,
        })?;
        let cube = Chart::cube(size)?;
        let chart = match self {
            Self::VerticalCross => cube.with_turned([false, false, false, false, false, true]),
            Self::OpenExrCube => {
                cube.with_turned([false, false, true, true, false, false]).on_border()
            }
            _ => cube,
        };
        let cells =
            cells.iter().enumerate().map(|(face, [x, y])| Cell { face, x: x * size, y: y * size });
        Ok((chart, cells.collect()))
    }

    fn cells(self, is_wide: bool) -> Option<Cells> {
        match self {
            Self::HorizontalCross => Some(HORIZONTAL_CROSS),
            Self::VerticalCross | Self::VerticalCrossUnturned => Some(VERTICAL_CROSS),
            Self::HorizontalStrip => Some(HORIZONTAL_STRIP),
            Self::VerticalStrip => Some(VERTICAL_STRIP),
            Self::OpenExrCube => Some(OPENEXR_CUBE),
            Self::Grid => Some(if is_wide { WIDE_GRID } else { TALL_GRID }),
            _ => None,
        }
    }
}

fn extent(cells: &Cells) -> [usize; 2] {
    [0, 1].map(|axis| cells.iter().fold(0, |extent, cell| extent.max(cell[axis] + 1)))
}

fn face_size(cells: &Cells, width: usize, height: usize) -> Option<usize> {
    let [columns, rows] = extent(cells);
    let size = width / columns;
    (size * columns == width && size * rows == height).then_some(size)
}
