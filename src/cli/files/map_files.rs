//! The maps of one bake and its coefficients, which change together.

use std::fs::File;
use std::path::{Path, PathBuf};

use shproj::strum::VariantArray;
use shproj::{Environment, Form, MapFile, MapFiles, MapSet, MapTarget, Target};

use super::named;
use super::replacing::{check_chosen, form_at};
use super::sun_file::Companions;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Result};

/// A loss of light below this is not worth a warning.
const SLIGHT_LOSS: f64 = 5e-4;

/// Where a bake goes.
pub struct MapPlaces {
    /// The path that each suffix is added to.
    stem: PathBuf,
    set: MapSet,
    coefficients: Companions,
}

/// Whether a map of ours stands at `path`, unchanged.
pub fn is_own_map(path: &Path) -> bool {
    path.is_file() && File::open(path).is_ok_and(MapFile::is_intact)
}

/// Every suffix of every target, once.
pub fn all_suffixes() -> Vec<&'static str> {
    let mut all: Vec<_> = MapTarget::VARIANTS.iter().flat_map(|target| target.suffixes()).collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl MapPlaces {
    /// Fails if a file may not be replaced, or if `check_not_input` refuses one.
    pub fn plan(
        stem: &Path,
        set: &MapSet,
        force: bool,
        check_not_input: impl Fn(&Path) -> Result,
    ) -> Result<Self> {
        let set =
            MapSet { skybox: set.skybox.or_else(|| earlier_skybox(stem, set)), ..set.clone() };
        for suffix in set.suffixes()? {
            let map = named(stem, suffix);
            check_not_input(&map)?;
            check_chosen(&map, force, || is_own_map(&map))?;
        }
        let json = named(stem, ".json");
        check_not_input(&json)?;
        check_chosen(&json, force, || form_at(&json) == Some(Form::Export))?;
        let coefficients = Companions::plan(&json, Target::Json, set.split_sun, force)?;
        Ok(Self { stem: stem.into(), set, coefficients })
    }

    /// What to bake: that which was asked for, and an earlier skybox, which would be stale.
    pub fn set(&self) -> &MapSet {
        &self.set
    }

    pub fn write(&self, maps: &MapFiles, scratch: Option<&Path>, console: &Console) -> Result {
        if let Some(folder) = self.stem.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|error| Failure::cannot_write(folder, &error))?;
        }
        let export = Target::Json.export(&maps.saved)?;
        let json = named(&self.stem, ".json");
        let is_same_light = std::fs::read(&json).is_ok_and(|earlier| earlier == export.data);
        let files = maps.files.iter().map(|file| (named(&self.stem, file.suffix), &file.data[..]));
        self.coefficients.write_with(files.collect(), &export, scratch, console)?;
        for file in &maps.files {
            self.warn_of_lost_light(file, maps, console);
        }
        if !is_same_light {
            self.warn_of_other_targets(maps, &json, console);
        }
        Ok(())
    }

    fn warn_of_lost_light(&self, file: &MapFile, maps: &MapFiles, console: &Console) {
        if file.lost < SLIGHT_LOSS {
            return;
        }
        let remedy = if maps.saved.is_split() {
            "`--to exr` holds any value"
        } else {
            "if they are a sun's, `--split-sun` avoids it"
        };
        console.warn(format_args!(
            "{}: texels above {} were limited, which lost up to {:.1}% of a level's light; {remedy}",
            named(&self.stem, file.suffix).display(),
            file.brightest,
            100.0 * file.lost
        ));
    }

    fn warn_of_other_targets(&self, maps: &MapFiles, json: &Path, console: &Console) {
        for suffix in all_suffixes() {
            let map = named(&self.stem, suffix);
            if maps.files.iter().all(|file| file.suffix != suffix) && is_own_map(&map) {
                console.warn(format_args!(
                    "{} is from an earlier bake, and no longer goes with {}; give each target a \
                     folder of its own",
                    map.display(),
                    json.display()
                ));
            }
        }
    }
}

/// The size of our own skybox beside these maps, unless the target makes one anyway.
fn earlier_skybox(stem: &Path, set: &MapSet) -> Option<usize> {
    let suffix = set.target.skybox_suffix()?;
    let skybox = named(stem, suffix);
    if set.suffixes().ok()?.contains(&suffix) || !is_own_map(&skybox) {
        return None;
    }
    Some(Environment::open(skybox).ok()?.chart().width())
}
