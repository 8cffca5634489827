//! What a batch makes of each environment: coefficients, or maps.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use shproj::{Environment, Export, Form, MapSet, Projector, Shaping, Target};

use super::item::Item;
use super::ledger::Ledger;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Result};
use crate::cli::files;
use crate::cli::files::map_files::{
    MapPlaces, all_suffixes, check_not_with_maps, is_own_map, with_earlier_skybox,
};
use crate::cli::files::replacing::{check_chosen, check_not_input, form_at};
use crate::cli::files::sun_file::Companions;

#[derive(Debug)]
pub enum Product {
    Coefficients { target: Target, degree: usize, shaping: Shaping },
    Maps(MapSet),
}

/// What all of a batch's items are made with.
pub struct Workshop<'a> {
    pub projector: Projector,
    pub ledger: &'a Ledger,
    pub console: Console,
    pub force: bool,
    /// The real paths of all its inputs. Only a map can have the name of one.
    pub inputs: HashSet<PathBuf>,
}

impl Product {
    /// What follows an environment's name in its main output, and in all that may go with that.
    pub fn suffixes(&self) -> Vec<String> {
        match self {
            Self::Coefficients { target, .. } => {
                let main = format!(".{}", target.extension());
                let sun = Export::sun_path(format!("_{main}")).display().to_string();
                vec![main, sun[1..].into()]
            }
            Self::Maps(set) => {
                set.target.suffixes().into_iter().chain([".json"]).map(Into::into).collect()
            }
        }
    }

    /// Whether a file is a map of ours, which a bake does not take for an input.
    pub fn passes_over(&self, file: &Path) -> bool {
        let name = file.as_os_str().as_encoded_bytes();
        matches!(self, Self::Maps(_))
            && all_suffixes().iter().any(|suffix| name.ends_with(suffix.as_bytes()))
            && is_own_map(file)
    }

    pub fn memory_needed(&self, item: &Item, environment: &Environment) -> u64 {
        match self {
            Self::Coefficients { degree, .. } => environment.memory_needed(*degree),
            Self::Maps(set) => {
                with_earlier_skybox(&item.stem, set).memory_needed(environment).unwrap_or_default()
            }
        }
    }

    /// Makes an item's files, and writes them. A failure names `input`.
    pub fn make(
        &self,
        item: &Item,
        (input, environment): (&Path, shproj::Result<Environment>),
        Workshop { projector, ledger, console, force, inputs }: &Workshop,
    ) -> Result {
        let leaving = |failure| files::leaving(item.output(), failure);
        let about_input = |error| leaving(Failure::about(input, &error));
        match self {
            Self::Coefficients { target, degree, shaping } => {
                let is_own = || {
                    item.intact(ledger).is_some() || form_at(item.output()) == Some(Form::Export)
                };
                if let Err(obstacle) = check_chosen(item.output(), *force, is_own) {
                    // A bad input would have replaced nothing.
                    return Err(environment.err().map_or(obstacle, Failure::from));
                }
                let environment = environment.map_err(|error| leaving(error.into()))?;
                check_not_with_maps(&item.stem, item.output(), *force)?;
                let plan = Companions::plan(item.output(), *target, shaping.split_sun, *force);
                let plan = plan.map_err(leaving)?;
                let shaped = projector.project_shaped(&environment, *degree, shaping);
                let shaped = shaped.map_err(about_input)?;
                console.warn_about(&environment, *degree, &shaped);
                let export = target.export(&shaped.saved).map_err(about_input)?;
                let write = |scratch: &Path| plan.write(&export, Some(scratch), console);
                item.write(ledger, console, write).map_err(leaving)
            }
            Self::Maps(set) => {
                let environment = environment.map_err(|error| leaving(error.into()))?;
                let places = MapPlaces::plan(&item.stem, set, *force, |output| {
                    let same = output.canonicalize().ok().and_then(|real| inputs.get(&real));
                    check_not_input(output, same)
                })?;
                let maps = places.set().bake(projector, &environment).map_err(about_input)?;
                console.remark(&environment, maps.remarks, maps.gpu_failure.as_deref());
                console.note_no_sun(&environment, &maps.saved);
                let write = |scratch: &Path| places.write(&maps, Some(scratch), console);
                item.write(ledger, console, write).map_err(leaving)
            }
        }
    }
}
