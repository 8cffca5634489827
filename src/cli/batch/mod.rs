//! `shproj batch`

mod budget;
mod item;
mod ledger;
mod product;
mod stack;

use std::collections::HashSet;
use std::fmt;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rayon::prelude::*;
use shproj::{Found, Search};

use self::item::Item;
use self::ledger::Ledger;
use self::product::{Product, Workshop};
use self::stack::Stack;
use super::bake::MapOptions;
use super::console::Console;
use super::failure::{Failure, Result, refuse_if};
use super::options::{BackendOptions, InputOptions, degree_parser, target_parser};
use super::shaping::ShapingOptions;

/// Project or bake many environments, and redo only what has changed.
///
/// The tree is mirrored: a/sky.hdr under a given folder becomes DIR/a/sky.json. Six faces are found
/// by name. A bad file is reported, the rest go on, and the exit status is then 1.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  shproj batch assets -o probes --to npy --stack probes/all.npy\n  \
    shproj batch assets -o maps --bake --to bevy --size 64"
)]
pub struct Batch {
    /// Images, and folders to search.
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The folder to write to.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The highest band, 0 to 128.
    #[arg(short, long, default_value_t = 2, value_parser = degree_parser(), value_name = "N")]
    degree: usize,
    /// Redo everything, and replace files in the way even if shproj did not write them.
    #[arg(long)]
    force: bool,
    /// The memory for the files in work at one time. A file that needs more is done alone.
    #[arg(long, default_value = "1024", value_name = "MIB")]
    memory: NonZeroU32,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    shaping: ShapingOptions,
    /// The form of the outputs [default: json, or ktx2 with `--bake`].
    #[arg(long, value_parser = target_parser(), value_name = "TARGET", help_heading = "Output")]
    to: Option<String>,
    /// Also write one array of shape (files, coefficients, 3), and its names in FILE.names.json.
    #[arg(long, value_name = "FILE.npy", help_heading = "Output")]
    stack: Option<PathBuf>,
    /// Make each one's maps, as `shproj bake` does.
    #[arg(long, help_heading = "Maps")]
    #[arg(conflicts_with_all = ["degree", "stack", "window", "dering", "quantity"])]
    bake: bool,
    #[command(flatten)]
    maps: MapOptions,
}

/// How many environments fared each way.
struct Count {
    verb: &'static str,
    made: usize,
    unchanged: usize,
    failed: usize,
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { verb, made, unchanged, failed } = self;
        write!(f, "{made} {verb}, {unchanged} unchanged, {failed} failed")
    }
}

impl Batch {
    pub fn run(self, console: &Console) -> Result {
        let product = self.product()?;
        let stack = match (&self.stack, &product) {
            (Some(path), &Product::Coefficients { target, degree, .. }) => {
                Some(Stack::new(path, target, degree)?)
            }
            _ => None,
        };
        self.backend.start_threads()?;

        let outcome = self.update(&product, stack.as_ref(), console);
        match (outcome, &stack) {
            (Ok(count), _) if count.failed > 0 => Err(Failure::Failed(count.to_string())),
            (Ok(count), _) => {
                console.note(count);
                Ok(())
            }
            (Err(failure), Some(stack)) => Err(stack.left_by(failure)),
            (Err(failure), None) => Err(failure),
        }
    }

    fn product(&self) -> Result<Product> {
        if self.bake {
            let target = self.target("is for coefficients; leave out `--bake`")?;
            return Ok(Product::Maps(self.maps.set(target, &self.shaping.moving)?));
        }
        let has_map_options = self.maps != MapOptions::default();
        refuse_if(has_map_options, "`--size`, `--levels` and `--skybox` need `--bake`")?;
        let target = self.target("is for maps; add `--bake`")?;
        self.shaping.check_against(target, Some(self.degree))?;
        Ok(Product::Coefficients { target, degree: self.degree, shaping: self.shaping.shaping() })
    }

    fn target<T: FromStr + Default>(&self, otherwise: &str) -> Result<T> {
        let Some(name) = &self.to else { return Ok(T::default()) };
        name.parse().map_err(|_| Failure::Usage(format!("`--to {name}` {otherwise}")))
    }

    fn verb(&self, for_coefficients: &'static str, for_maps: &'static str) -> &'static str {
        if self.bake { for_maps } else { for_coefficients }
    }

    /// Brings the outputs and the stack up to date. If it fails, the stack is as it was.
    fn update(&self, product: &Product, stack: Option<&Stack>, console: &Console) -> Result<Count> {
        let (found, unsearched) = self.search(product, console)?;
        let (settings, suffixes) = (self.settings(product), product.suffixes());
        let items: Vec<_> = found
            .par_iter()
            .map(|found| Item::new(found, &self.output, &suffixes, &settings))
            .collect();
        let ledger = Ledger::open(&self.output, console)
            .map_err(|error| Failure::cannot_write(&self.output, &error))?;
        if let Some(stack) = stack {
            stack.check(&Vec::from_iter(&items), self.force)?;
        }

        let inputs = found.iter().flat_map(|found| &found.files).filter(|_| self.bake);
        let inputs = inputs.filter_map(|file| file.canonicalize().ok()).collect();
        let is_current = |(item, _): &(&Item, Found)| !self.force && item.is_current(&ledger);
        let (current, pending): (Vec<_>, Vec<_>) =
            items.par_iter().zip(found).partition(is_current);
        let mut done: Vec<_> = current.into_iter().map(|(item, _)| item).collect();
        let unchanged = done.len();
        done.extend(self.work(product, pending, inputs, &ledger, console)?);
        self.warn_of_leftovers(&suffixes[0], &items, &ledger, console);

        let failed = unsearched + items.len() - done.len();
        let verb = self.verb("projected", "baked");
        let count = Count { verb, made: done.len() - unchanged, unchanged, failed };
        if let Some(stack) = stack {
            if failed > 0 && stack.would_lose_rows(&done) {
                return Err(Failure::Failed(count.to_string()));
            }
            self.write_stack(stack, done, &ledger, console)?;
        }
        Ok(count)
    }

    /// The environments, and the number of paths that could not be searched.
    fn search(&self, product: &Product, console: &Console) -> Result<(Vec<Found>, usize)> {
        let Search { found, errors, .. } =
            self.input.options().search_where(&self.paths, |file| !product.passes_over(file));
        for path in self.paths.iter().filter(|path| product.passes_over(path)) {
            let path = path.display();
            console
                .note(format!("passing over {path}, which shproj baked; `shproj bake` takes it"));
        }
        let unsearched = errors.len();
        for error in errors {
            console.error(&error.into());
        }
        if found.is_empty() {
            let apart = if self.bake { ", apart from any maps that shproj baked" } else { "" };
            return Err(Failure::Failed(format!("found no images{apart}; check the paths")));
        }
        Ok((found, unsearched))
    }

    /// All but the inputs that can change an output.
    fn settings(&self, product: &Product) -> String {
        let version = env!("CARGO_PKG_VERSION");
        format!("{:?}", (version, product, self.input.options(), self.backend.identity()))
    }

    /// Makes and writes what it can, and returns that. Failures are reported as they come.
    fn work<'a>(
        &self,
        product: &Product,
        pending: Vec<(&'a Item, Found)>,
        inputs: HashSet<PathBuf>,
        ledger: &Ledger,
        console: &Console,
    ) -> Result<Vec<&'a Item>> {
        if pending.is_empty() {
            return Ok(Vec::new());
        }
        let projector = self.backend.projector()?;
        let progress = console.progress(self.verb("projecting", "baking"), pending.len() as u64);
        let console = console.above(&progress);
        let workshop = Workshop { projector, ledger, console, force: self.force, inputs };

        let budget = u64::from(self.memory.get()) << 20;
        let share = budget / rayon::current_num_threads().min(pending.len()) as u64;
        let open = |(item, found): (&'a Item, Found)| {
            let environment = found.open().map(|environment| environment.within_memory(share));
            let bytes =
                environment.as_ref().map_or(0, |opened| product.memory_needed(item, opened));
            ((item, found, environment), bytes)
        };
        let written = budget::run_within(budget, pending, open, |(item, found, environment)| {
            let outcome = product.make(item, (&found.files[0], environment), &workshop);
            progress.advance(1);
            outcome.inspect_err(|failure| workshop.console.error(failure)).is_ok().then_some(item)
        });
        Ok(written.into_iter().flatten().collect())
    }

    /// Names the outputs that these inputs once gave under other names.
    fn warn_of_leftovers(&self, suffix: &str, items: &[Item], ledger: &Ledger, console: &Console) {
        let keys: HashSet<&Path> = items.iter().map(|item| item.key.as_path()).collect();
        let inputs: HashSet<_> = items.iter().map(|item| item.input).collect();
        let mut leftovers = Vec::new();
        for (key, record) in ledger.records() {
            let has_suffix = key.as_os_str().as_encoded_bytes().ends_with(suffix.as_bytes());
            if has_suffix && inputs.contains(&record.input) && !keys.contains(key.as_path()) {
                leftovers.push(self.output.join(key));
            }
        }
        leftovers.sort();
        for output in leftovers.iter().filter(|output| output.exists()) {
            console.warn(format!(
                "{} is left as it was, and may be out of date: its input no longer gives that name",
                output.display()
            ));
        }
    }

    fn write_stack(
        &self,
        stack: &Stack,
        mut done: Vec<&Item>,
        ledger: &Ledger,
        console: &Console,
    ) -> Result {
        done.sort_by_key(|item| item.name.as_os_str());
        stack.write(&done, ledger, self.force)?;
        if self.shaping.moving.split_sun {
            console.note("the stack holds the skies alone; each sun is with its file's own output");
        }
        Ok(())
    }
}
