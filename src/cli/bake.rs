//! `shproj bake`

use std::path::PathBuf;
use std::time::Instant;

use shproj::{Environment, Error, MapSet, MapTarget, Misfit};

use super::console::Console;
use super::failure::{Failure, Result};
use super::files::map_files::MapPlaces;
use super::files::{self, named, replacing};
use super::options::{BackendOptions, InputOptions, choice};
use super::shaping::MovingOptions;

/// Bake the blurred cubes that engines draw reflections from.
///
/// The files take the input's name: sky.hdr gives DIR/sky_specular.ktx2, DIR/sky_diffuse.ktx2 and
/// the coefficients as DIR/sky.json.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  shproj bake assets/sunrise.hdr -o maps --split-sun\n  \
    shproj bake assets/interior-cube -o maps --to three --size 128")]
pub struct BakeCommand {
    /// One image, six faces, or a folder that holds six faces.
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder to write to.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The form of the maps.
    #[arg(long, default_value_t, value_parser = choice::<MapTarget>(), value_name = "TARGET")]
    to: MapTarget,
    /// Replace files in the way even if shproj did not write them.
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    maps: MapOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    moving: MovingOptions,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Maps")]
pub struct MapOptions {
    /// The width of a face, up to 4096, or of the panorama [default: 256, or as fine as the input].
    #[arg(long, value_name = "TEXELS")]
    size: Option<usize>,
    /// The number of levels, from sharp to matte [default: down to 8², or as the engine likes].
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    /// Also write the image itself as a cube, with faces of this width.
    #[arg(long, value_name = "TEXELS")]
    skybox: Option<usize>,
}

impl MapOptions {
    /// Refuses, before any work, what the target cannot have.
    pub fn set(&self, target: MapTarget, moving: &MovingOptions) -> Result<MapSet> {
        let Self { size, levels, skybox } = *self;
        let (split_sun, turns, axes) = (moving.split_sun, moving.rotate.clone(), moving.axes);
        let set = MapSet { target, size, levels, skybox, split_sun, turns, axes };
        set.suffixes().map_err(|error| Failure::Usage(error.to_string()))?;
        Ok(set)
    }
}

impl BakeCommand {
    pub fn run(self, console: &Console) -> Result {
        let set = self.maps.set(self.to, &self.moving)?;
        self.backend.start_threads()?;
        let opened = self.input.open(&self.inputs);
        let stem = self.output.join(self.name(opened.as_ref().ok()));
        let leaving = |failure| files::leaving(&named(&stem, self.to.suffixes()[0]), failure);
        let environment = opened.map_err(|error| leaving(self.explain(error)))?;
        let places = MapPlaces::plan(&stem, &set, self.force, |output| {
            replacing::check_not_input(output, environment.files())
        })?;
        self.work(&environment, &places, console).map_err(leaving)
    }

    fn work(&self, environment: &Environment, places: &MapPlaces, console: &Console) -> Result {
        let (projector, set, start) = (self.backend.projector()?, places.set(), Instant::now());
        let maps = set
            .bake(&projector, &console.watch("reading", environment, 1 + u64::from(set.split_sun)));
        let maps = maps.map_err(|error| Failure::about(&self.inputs[0], &error))?;
        console.remark(environment, maps.remarks, maps.gpu_failure.as_deref());
        console.note_no_sun(environment, &maps.saved);
        places.write(&maps, None, console)?;
        if maps.saved.sun.is_some() {
            let json = named(places.stem(), ".json");
            console
                .note(format!("the maps lack the sun; add it as a light, from {}", json.display()));
        }
        let suffixes: Vec<_> = maps.files.iter().map(|file| format!("*{}", file.suffix)).collect();
        let job = format!("{}, to {}", environment.chart(), suffixes.join(" and "));
        console.report(&job, &projector, maps.backend, start);
        Ok(())
    }

    /// Why the inputs did not open.
    fn explain(&self, error: Error) -> Failure {
        let found = self.input.options().search(&self.inputs).found;
        let has_no_faces =
            matches!(&error, Error::Layout(error) if error.misfit == Misfit::UnnamedFaces);
        match Failure::for_image(&self.inputs, error) {
            Failure::Failed(_) if has_no_faces && !matches!(found.len(), 0 | 1 | 6) => {
                Failure::Failed(format!(
                    "these are {} environments, and `bake` takes one\nhelp: `shproj batch --bake` takes several",
                    found.len()
                ))
            }
            Failure::Failed(message) if found.len() > 1 => Failure::Failed(format!(
                "{message}\nhelp: `shproj batch --bake` takes several environments"
            )),
            failure => failure,
        }
    }

    /// The one that a batch would give it.
    fn name(&self, environment: Option<&Environment>) -> PathBuf {
        let files = Vec::from_iter(environment.into_iter().flat_map(Environment::files));
        match &self.input.options().search(&files).found[..] {
            [found] => found.name.clone(),
            _ => self.inputs[0].file_stem().unwrap_or("cube".as_ref()).into(),
        }
    }
}
