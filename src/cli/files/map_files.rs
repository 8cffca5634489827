//! The maps of one bake and its coefficients, which change together.

use std::fs::File;
use std::path::{Path, PathBuf};

use shproj::strum::VariantArray;
use shproj::{Environment, Form, MapFile, MapFiles, MapSet, MapTarget, Saved, Target};

use super::named;
use super::replacing::{check_chosen, form_at};
use super::sun_file::Companions;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Result};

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
        let set = with_earlier_skybox(stem, set);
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

    pub fn stem(&self) -> &Path {
        &self.stem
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
        let earlier = Saved::open(&json).ok();
        let files = maps.files.iter().map(|file| (named(&self.stem, file.suffix), &file.data[..]));
        self.coefficients.write_with(files.collect(), &export, scratch, console)?;

        for file in &maps.files {
            self.warn_of_lost_light(file, maps, console);
        }
        let written: Vec<_> = maps.files.iter().map(|file| file.suffix).collect();
        warn_of_maps_left(&self.stem, earlier.as_ref(), &written, console);
        if let Some(degree) =
            earlier.map(|earlier| earlier.sh.degree()).filter(|&degree| degree > 2)
        {
            console.warn(format_args!(
                "{} held degree {degree}, and now holds degree 2",
                json.display()
            ));
        }
        let skybox = self.set.target.skybox_suffix().filter(|suffix| !written.contains(suffix));
        if let Some(skybox) =
            skybox.map(|suffix| named(&self.stem, suffix)).filter(|path| path.exists())
        {
            console.warn(format_args!(
                "{} is not shproj's own, so it was not baked again and may be out of date",
                skybox.display()
            ));
        }
        Ok(())
    }

    fn warn_of_lost_light(&self, file: &MapFile, maps: &MapFiles, console: &Console) {
        let Some(loss) = file.loss() else { return };
        let remedy = if maps.saved.is_split() {
            "they are no sun's, so dim the image, and raise the light's intensity in the engine"
        } else {
            "if they are a sun's, `--split-sun` avoids it"
        };
        console
            .warn(format_args!("{}: {loss}; {remedy}", named(&self.stem, file.suffix).display()));
    }
}

/// Our maps of this name, but for those with the suffixes in `apart`.
fn maps_beside(stem: &Path, apart: &[&str]) -> impl Iterator<Item = PathBuf> {
    let others = all_suffixes().into_iter().filter(|suffix| !apart.contains(suffix));
    others.map(|suffix| named(stem, suffix)).filter(|map| is_own_map(map))
}

/// Names the maps that went with the `earlier` light, if the coefficients now hold another.
fn warn_of_maps_left(stem: &Path, earlier: Option<&Saved>, written: &[&str], console: &Console) {
    let json = named(stem, ".json");
    if earlier
        .zip(Saved::open(&json).ok())
        .is_some_and(|(earlier, now)| is_same_light(earlier, &now))
    {
        return;
    }
    for map in maps_beside(stem, written) {
        console.warn(format_args!(
            "{} is from an earlier bake, and no longer goes with {}; give each target a folder of \
             its own",
            map.display(),
            json.display()
        ));
    }
}

fn is_same_light(a: &Saved, b: &Saved) -> bool {
    a.sun.is_some() == b.sun.is_some() && a.sh.error_against(&b.sh) < 1e-3
}

/// Refuses to put other coefficients in the place of those that hold the sun of some maps.
pub fn check_not_with_maps(stem: &Path, output: &Path, force: bool) -> Result {
    let holds_sun = || Saved::open(output).is_ok_and(|saved| saved.sun.is_some());
    if force || output != named(stem, ".json") || !holds_sun() {
        return Ok(());
    }
    let Some(map) = maps_beside(stem, &[]).next() else { return Ok(()) };
    Err(Failure::Failed(format!(
        "{} holds the sun of {}; choose another output, or replace it with `--force`",
        output.display(),
        map.display()
    )))
}

/// `set`, with a skybox of the size of our earlier one if it asks for none. That would be stale.
pub fn with_earlier_skybox(stem: &Path, set: &MapSet) -> MapSet {
    let earlier = || {
        let skybox =
            Some(named(stem, set.target.skybox_suffix()?)).filter(|path| is_own_map(path))?;
        let size = Environment::open(&skybox).ok()?.chart().width();
        // One that is made anyway, at the size of the maps, goes on following that.
        let is_made_anyway = set.suffixes().ok()?.len() == set.target.suffixes().len();
        let main = Environment::open(named(stem, set.target.suffixes()[0]));
        let follows = is_made_anyway && main.is_ok_and(|main| main.chart().width() == size);
        (!follows).then_some(size)
    };
    MapSet { skybox: set.skybox.or_else(earlier), ..set.clone() }
}
