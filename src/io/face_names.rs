//! Which cube face a file's name stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::chart::FACE_NAMES;
use crate::{Error, Layout, Result};

/// A family of names, the most telling first. One cube's faces all come from one family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Family {
    Axes,
    Sides,
    Quake,
    Numbers,
}

/// Each face's name in lower case. `_` stands for `_`, `-` or a space.
const NAMES: [(Family, [&str; 6]); 13] = [
    (Family::Axes, ["px", "nx", "py", "ny", "pz", "nz"]),
    (Family::Axes, ["xp", "xn", "yp", "yn", "zp", "zn"]),
    (Family::Axes, ["+x", "-x", "+y", "-y", "+z", "-z"]),
    (Family::Axes, ["x+", "x-", "y+", "y-", "z+", "z-"]),
    (Family::Axes, ["posx", "negx", "posy", "negy", "posz", "negz"]),
    (Family::Axes, ["xpos", "xneg", "ypos", "yneg", "zpos", "zneg"]),
    (Family::Axes, ["pos_x", "neg_x", "pos_y", "neg_y", "pos_z", "neg_z"]),
    (Family::Axes, ["x_pos", "x_neg", "y_pos", "y_neg", "z_pos", "z_neg"]),
    (Family::Axes, ["positivex", "negativex", "positivey", "negativey", "positivez", "negativez"]),
    (Family::Axes, ["positive_x", "negative_x", "positive_y", "negative_y", "positive_z", "negative_z"]),
    (Family::Sides, ["right", "left", "top", "bottom", "front", "back"]),
    (Family::Sides, ["right", "left", "up", "down", "front", "back"]),
    (Family::Quake, ["rt", "lf", "up", "dn", "bk", "ft"]),
];

/// Files whose names differ only in the face that they name.
pub(super) struct FaceSet {
    family: Family,
    names: [&'static str; 6],
    /// What the names have before and after the face, in lower case.
    common: [String; 2],
    pub files: [Vec<PathBuf>; 6],
}

/// How alike the names in a set must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    /// Equal apart from the face and the extension.
    Exact,
    /// Anything, if the face is a word of its own.
    Loose,
}

/// Every way to read some of `paths` as faces of one cube, the fullest first.
pub(super) fn face_sets(paths: &[PathBuf], likeness: Likeness) -> Vec<FaceSet> {
    let mut sets = BTreeMap::<_, [Vec<PathBuf>; 6]>::new();
    let mut series = BTreeMap::<_, Vec<(u64, &PathBuf)>>::new();
    for path in paths {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let around = |start: usize, length: usize| [stem[..start].to_owned(), stem[start + length..].to_owned()];
        let separated = stem.replace(['-', ' '], "_");
        for (family, names) in NAMES {
            for (face, name) in names.into_iter().enumerate() {
                for (start, _) in (if name.contains('_') { &separated } else { &stem }).match_indices(name) {
                    let common = around(start, name.len());
                    let joins = |side: Option<char>, own: Option<char>| {
                        [side, own].iter().all(|c| c.is_some_and(char::is_alphabetic))
                    };
                    let is_word = !joins(common[0].chars().last(), name.chars().next())
                        && !joins(common[1].chars().next(), name.chars().last());
                    if likeness == Likeness::Exact || is_word {
                        let common = if likeness == Likeness::Exact { common } else { Default::default() };
                        sets.entry((family, names, common)).or_default()[face].push(path.clone());
                    }
                }
            }
        }
        for digits in stem.split(|c: char| !c.is_ascii_digit()) {
            if let Ok(number) = digits.parse() {
                let start = digits.as_ptr().addr() - stem.as_ptr().addr();
                series.entry(around(start, digits.len())).or_default().push((number, path));
            }
        }
    }
    for (common, members) in series {
        let first = u64::from(members.iter().all(|(number, _)| *number > 0));
        // Six out of a longer series are frames or layers, not faces.
        if members.iter().all(|(number, _)| *number < first + 6) {
            let names = [["0", "1", "2", "3", "4", "5"], ["1", "2", "3", "4", "5", "6"]][first as usize];
            let files = sets.entry((Family::Numbers, names, common)).or_default();
            members.into_iter().for_each(|(number, path)| files[(number - first) as usize].push(path.clone()));
        }
    }
    let mut sets: Vec<_> =
        sets.into_iter().map(|((family, names, common), files)| FaceSet { family, names, common, files }).collect();
    // Of two numbers in a name, the later one is taken for the face.
    sets.sort_by_key(|set| (std::cmp::Reverse(set.found()), set.family, set.common[1].len()));
    sets
}

impl FaceSet {
    /// How many of the faces have a file.
    pub fn found(&self) -> usize {
        self.files.iter().filter(|files| !files.is_empty()).count()
    }

    /// The names without the face, and without the separator that led to it.
    pub fn name(&self) -> String {
        let stem = self.example().file_stem().unwrap_or_default().to_string_lossy();
        let is_separator = |c| matches!(c, '_' | '-' | '.' | ' ');
        let (before, after) =
            (stem[..self.common[0].len()].trim_end_matches(is_separator), &stem[stem.len() - self.common[1].len()..]);
        [before, after].concat().trim_matches(is_separator).into()
    }

    fn example(&self) -> &Path {
        self.files.iter().flatten().next().map_or(Path::new(""), PathBuf::as_path)
    }

    /// The file of each face, or why there is none.
    pub fn faces(&self) -> Result<[PathBuf; 6]> {
        let example = self.example().display();
        if self.family == Family::Quake {
            return Err(Error::Layout(format!(
                "{example}: Quake-style names (_rt, _up) imply turned faces; \
                 turn them to the OpenGL cube convention and name them px nx py ny pz nz"
            )));
        }
        for ((files, face), name) in self.files.iter().zip(FACE_NAMES).zip(self.names) {
            if let [first, second, ..] = &files[..] {
                let (first, second) = (first.display(), second.display());
                return Err(Error::Layout(format!(
                    "{first} and {second} are both the {face} face ({name}); give one of each"
                )));
            }
        }
        let missing = (0..6).filter(|&face| self.files[face].is_empty());
        let missing: Vec<_> = missing.map(|face| format!("{} ({})", FACE_NAMES[face], self.names[face])).collect();
        if !missing.is_empty() {
            return Err(Error::Layout(format!(
                "the cube of {example} has no face {}; give all six",
                missing.join(" or ")
            )));
        }
        Ok(self.files.each_ref().map(|files| files[0].clone()))
    }
}

/// Puts the faces among `paths` in the order +X -X +Y -Y +Z -Z. `place` says where they were found.
pub(super) fn arrange(paths: &[PathBuf], layout: Option<Layout>, place: &str) -> Result<[PathBuf; 6]> {
    // Numbers say less than an order that the user insists on.
    let in_given_order = <[PathBuf; 6]>::try_from(paths.to_vec()).ok().filter(|_| layout == Some(Layout::Faces));
    let mut sets = face_sets(paths, Likeness::Exact);
    // Where some names are alike, the odd ones belong to another cube.
    if sets.first().is_none_or(|set| set.found() < 2) {
        sets.extend(face_sets(paths, Likeness::Loose));
        sets.sort_by_key(|set| (std::cmp::Reverse(set.found()), set.family));
    }
    sets.retain(|set| set.found() >= 3 && (set.family != Family::Numbers || in_given_order.is_none()));
    match &sets[..] {
        [best, others @ ..] => match others
            .iter()
            .find(|other| other.found() == 6 && other.files[0] != best.files[0] && other.family == best.family)
        {
            Some(other) => Err(Error::Layout(format!(
                "{place} holds more than one cube ({} and {}); give the six files of one",
                best.files[0][0].display(),
                other.files[0][0].display()
            ))),
            None => best.faces(),
        },
        [] => in_given_order.ok_or_else(|| {
            Error::Layout(format!(
                "{place} holds no six faces named like px nx py ny pz nz; rename them, \
                 or give six files in the order +X -X +Y -Y +Z -Z with the layout `faces`"
            ))
        }),
    }
}
