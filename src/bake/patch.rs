//! Rectangles of a chart, and the part of the sphere that each can reach.

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3};

use crate::sphere::chart::{Chart, Kind};

/// The directions within a chord of a unit one.
#[derive(Clone, Copy)]
pub(super) struct Cap {
    pub centre: Vec3,
    pub chord: f32,
}

impl Cap {
    pub fn around(centre: Vec3, directions: impl IntoIterator<Item = Vec3>) -> Self {
        let farthest =
            directions.into_iter().map(|other| other.distance_squared(centre)).fold(0.0, f32::max);
        Self { centre, chord: farthest.sqrt() }
    }

    /// One that holds the part of a face between two positions. It goes by nine points, so it has a
    /// margin.
    pub fn over(chart: Chart, face: usize, [first, last]: [DVec2; 2]) -> Self {
        let middle = first.midpoint(last);
        let at = |position| chart.direction_at(face, position).as_vec3();
        let row = |y| [first.x, middle.x, last.x].map(|x| at(DVec2::new(x, y)));
        let cap = Self::around(at(middle), [first.y, middle.y, last.y].into_iter().flat_map(row));
        // Towards a disc's rim the directions run away faster than the points show.
        cap.widened(cap.chord * if chart.is_disc() { 1.0 } else { 0.1 })
    }

    pub fn widened(self, chord: f32) -> Self {
        Self { chord: self.chord + chord, ..self }
    }

    /// It may also be true of two that only come close.
    pub fn meets(self, other: Self) -> bool {
        self.centre.distance_squared(other.centre) <= (self.chord + other.chord).powi(2)
    }
}

/// Some columns and rows of one face.
#[derive(Clone)]
pub(super) struct Rectangle {
    pub face: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Rectangle {
    /// Those of up to `size` that cover a chart.
    pub fn covering(chart: Chart, size: [usize; 2]) -> Vec<Self> {
        let whole = |face| Self { face, columns: 0..chart.width(), rows: 0..chart.height() };
        (0..chart.faces()).flat_map(|face| whole(face).parts(size)).collect()
    }

    pub fn parts(&self, [width, height]: [usize; 2]) -> impl Iterator<Item = Self> + use<> {
        let Self { face, columns, rows } = self.clone();
        rows.clone().step_by(height).flat_map(move |top| {
            let (rows, right) = (top..rows.end.min(top + height), columns.end);
            let part = move |left| Self {
                face,
                columns: left..right.min(left + width),
                rows: rows.clone(),
            };
            columns.clone().step_by(width).map(part)
        })
    }

    /// Each texel's column and row, row after row.
    pub fn texels(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let columns = self.columns.clone();
        self.rows.clone().flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    /// Where each is among all the texels of `chart`.
    pub fn numbers(&self, chart: Chart) -> impl Iterator<Item = usize> + use<> {
        let top = self.face * chart.height();
        self.texels().map(move |[x, y]| (top + y) * chart.width() + x)
    }

    /// The positions of its top left and its bottom right.
    fn corners(&self, chart: Chart) -> [DVec2; 2] {
        let (columns, rows) = (chart.columns(), chart.rows());
        [
            DVec2::new(columns.edges(self.columns.start)[0], rows.edges(self.rows.start)[0]),
            DVec2::new(columns.edges(self.columns.end - 1)[1], rows.edges(self.rows.end - 1)[1]),
        ]
    }

    /// On a cube, the inward normals of the planes through its sides.
    pub fn sides(&self, chart: Chart) -> Vec<Vec3> {
        if chart.kind() != Kind::Cube {
            return Vec::new();
        }
        let [first, last] = self.corners(chart);
        let normals =
            [[1.0, 0.0, -first.x], [0.0, 1.0, -first.y], [-1.0, 0.0, last.x], [0.0, -1.0, last.y]];
        normals
            .map(|normal| (chart.axes(self.face) * DVec3::from(normal)).normalize().as_vec3())
            .into()
    }

    /// A cap that holds its texels whole.
    pub fn cap(&self, chart: Chart) -> Cap {
        Cap::over(chart, self.face, self.corners(chart))
    }
}
