//! `shproj render`

use std::path::PathBuf;

use shproj::glam::DVec3;
use shproj::picture::{Face, ImageFormat, LambertCube, MetalBalls, Picture, Sheet};
use shproj::{Bake, Chart, Environment, Error, Fault, Invalid, Saved, Shaping};

use super::coefficients::CoefficientOptions;
use super::console::Console;
use super::failure::{Failure, Result, refuse_if};
use super::files::{self, place, replacing};
use super::options::{BackendOptions, InputOptions, degree_parser};
use super::shaping::ShapingOptions;

/// Draw an environment or saved coefficients.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  shproj render assets/sunrise.hdr -o sheet.png\n  \
    shproj render assets/sunrise.hdr --view balls -o balls.png\n  \
    shproj render assets/sunrise.hdr --view cross --quantity diffuse --size 128 -o ambient.exr\n  \
    shproj render --view cube --light -10,6,10 -o cube.png")]
pub struct Render {
    /// One image, six faces, a folder that holds six faces, or saved coefficients. The cube needs
    /// none.
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The highest band, 0 to 128 [default: as saved, or 4 for the sheet, or 2].
    #[arg(short, long, value_parser = degree_parser(), value_name = "N")]
    degree: Option<usize>,
    /// What to draw.
    #[arg(long, value_enum, default_value_t)]
    view: View,
    /// The picture to write: .png, or .hdr or .exr for linear values.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The width in pixels [default: 1280 for the sheet and the balls, 512 for the cube, else 1024].
    #[arg(long, value_parser = clap::value_parser!(u16).range(4..=8192), value_name = "PIXELS")]
    size: Option<u16>,
    /// A PNG shows each value times 2^STOPS [default: automatic].
    #[arg(long, value_parser = stops, allow_hyphen_values = true, value_name = "STOPS")]
    exposure: Option<f32>,
    #[command(flatten)]
    cube: CubeOptions,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    backend: BackendOptions,
    #[command(flatten)]
    shaping: ShapingOptions,
    #[command(flatten)]
    coefficients: CoefficientOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum View {
    /// The original, over balls of radiance and of diffuse light at each degree, beside the true ones.
    #[default]
    Sheet,
    /// The reconstruction, 2:1.
    Panorama,
    /// The reconstruction, as a horizontal cross.
    Cross,
    /// Metal balls from chrome to matte, as baked maps light them.
    Balls,
    /// A cube with Lambert shading.
    Cube,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Cube view")]
struct CubeOptions {
    /// Light on every face [default: 0.2,0.2,0.2, or none with an input].
    #[arg(long, value_parser = vector, allow_hyphen_values = true, value_name = "R,G,B")]
    ambient: Option<DVec3>,
    /// Light on a face that is turned to --light [default: 0.1,0.8,0.3, or none with an input].
    #[arg(long, value_parser = vector, allow_hyphen_values = true, value_name = "R,G,B")]
    diffuse: Option<DVec3>,
    /// The direction towards the light, of any length [default: -10,6,10].
    #[arg(long, value_parser = vector, allow_hyphen_values = true, value_name = "X,Y,Z")]
    light: Option<DVec3>,
    /// Where the camera is. It looks at the origin, with +Y up [default: 25,60,100].
    #[arg(long, value_parser = vector, allow_hyphen_values = true, value_name = "X,Y,Z")]
    camera: Option<DVec3>,
}

fn vector(text: &str) -> std::result::Result<DVec3, &'static str> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|number| number.trim().parse().ok().filter(|n: &f64| n.abs() <= 1e12))
        .collect();
    numbers
        .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok())
        .map(DVec3::from)
        .ok_or("give three numbers, such as 1,0.5,0")
}

fn stops(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse()
        .ok()
        .filter(|stops: &f32| stops.abs() <= 100.0)
        .ok_or("give a number from -100 to 100")
}

/// Unshaped coefficients, and the image if they came from one.
struct Subject {
    saved: Saved,
    environment: Option<Environment<'static>>,
}

impl Render {
    pub fn run(self, console: &Console) -> Result {
        let Some(format) = ImageFormat::from_path(&self.output) else {
            return Err(Failure::Usage("the output must end in .png, .hdr or .exr".into()));
        };
        self.check_options(format)?;
        replacing::check_not_input(&self.output, &self.inputs)?;
        replacing::check_writable(&self.output)?;
        self.work(format, console).map_err(|failure| files::leaving(&self.output, failure))
    }

    fn width(&self) -> usize {
        let by_default = match self.view {
            View::Sheet | View::Balls => 1280,
            View::Panorama | View::Cross => 1024,
            View::Cube => 512,
        };
        self.size.unwrap_or(by_default).into()
    }

    fn check_options(&self, format: ImageFormat) -> Result {
        if self.inputs.is_empty() {
            refuse_if(
                self.view != View::Cube,
                "give an input; only `--view cube` works without one",
            )?;
            refuse_if(
                self.degree.is_some() || self.shaping != ShapingOptions::default(),
                "`--degree` and the shaping options need an input",
            )?;
        }
        refuse_if(
            self.cube != CubeOptions::default() && self.view != View::Cube,
            "`--ambient`, `--diffuse`, `--light` and `--camera` need `--view cube`",
        )?;
        refuse_if(
            self.shaping.quantity.is_some() && !matches!(self.view, View::Panorama | View::Cross),
            "`--quantity` needs `--view panorama` or `--view cross`",
        )?;
        refuse_if(
            self.view == View::Balls && (self.degree.is_some() || self.shaping.changes_bands()),
            "the balls reflect the image itself, so leave out `--degree`, `--window` and `--dering`",
        )?;
        refuse_if(
            self.exposure.is_some() && format != ImageFormat::Png,
            "`--exposure` is for PNG; .hdr and .exr hold the linear values",
        )?;
        refuse_if(
            self.view == View::Cross && !self.width().is_multiple_of(4),
            "a cross is four faces wide, so `--size` must be a multiple of 4",
        )?;
        refuse_if(
            self.view == View::Panorama && !self.width().is_multiple_of(2),
            "a panorama is 2:1, so `--size` must be even",
        )?;
        self.cube.check()
    }

    fn work(&self, format: ImageFormat, console: &Console) -> Result {
        let subject = if self.view == View::Balls { None } else { self.subject(console)? };
        let degree = subject.as_ref().map(|subject| subject.saved.sh.degree());
        let mut picture = match (self.view, subject) {
            (View::Balls, _) => self.balls(console)?,
            (View::Sheet, Some(subject)) => self.sheet(subject)?,
            (View::Panorama | View::Cross, Some(subject)) => self.map(subject.saved, console)?,
            (View::Cube, Some(subject)) => self.lit_cube(subject.saved)?,
            (_, None) => self.plain_cube()?,
        };
        if let Some(stops) = self.exposure {
            picture = picture.with_exposure(stops);
        }
        if format == ImageFormat::Png {
            picture = picture.exposed();
            console.note(format!("exposure {:.2}", picture.exposure()));
        }
        let bytes = picture.encode(format).map_err(|error| match (&error, degree) {
            (Error::NegativeLight { .. }, Some(degree)) => Failure::Failed(format!(
                "{}: {error}\nhelp: end `-o` in .exr, or add `--window sinc4:{}`",
                self.output.display(),
                degree + 1
            )),
            _ => Failure::about(&self.output, &error),
        })?;
        place::save(&self.output, &bytes)
    }

    fn subject(&self, console: &Console) -> Result<Option<Subject>> {
        let projector = self.backend.start()?;
        let is_json = |path: &PathBuf| {
            path.extension().is_some_and(|found| found.eq_ignore_ascii_case("json"))
        };
        if self.inputs.is_empty() {
            return Ok(None);
        }
        let environment = match (self.input.open(&self.inputs), &self.inputs[..]) {
            (Ok(environment), _) => environment,
            (Err(error), [path])
                if is_json(path)
                    || matches!(error, Error::File { fault: Fault::Coefficients, .. }) =>
            {
                let saved = self.coefficients.load(path, self.degree, &self.shaping, console)?;
                return Ok(Some(Subject { saved, environment: None }));
            }
            (Err(error), _) => return Err(error.into()),
        };
        refuse_if(
            self.coefficients != CoefficientOptions::default(),
            "`--holds` and `--source` are for coefficients, and this is an image",
        )?;
        replacing::check_not_input(&self.output, environment.files())?;
        let degree = self.degree.unwrap_or(if self.view == View::Sheet { 4 } else { 2 });
        let only_split = Shaping { split_sun: self.shaping.moving.split_sun, ..Shaping::default() };
        let saved = console.follow_projection(&projector, &environment, degree, &only_split)?;
        Ok(Some(Subject { saved, environment: Some(environment) }))
    }

    fn sheet(&self, subject: Subject) -> Result<Picture> {
        let sheet = Sheet {
            original: subject.environment,
            shaping: self.shaping.shaping(),
            exposure: self.exposure,
            caption: self.caption(),
            ..Sheet::new(&subject.saved)
        };
        Ok(sheet.draw(self.width())?)
    }

    /// The input, and the options that change its light.
    fn caption(&self) -> String {
        let Shaping { split_sun, turns, axes, window, dering, .. } = self.shaping.shaping();
        let mut words = vec![self.inputs[0].display().to_string()];
        words.extend(self.inputs.get(1).map(|_| "...".into()));
        words.extend(self.input.words());
        words.extend(split_sun.then(|| "--split-sun".into()));
        words.extend(turns.iter().map(|turn| format!("--rotate {turn}")));
        words.extend(axes.map(|axes| format!("--axes {axes}")));
        words.extend(window.map(|window| format!("--window {window}")));
        words.extend(dering.then(|| "--dering".into()));
        words.extend(self.exposure.map(|stops| format!("--exposure {stops}")));
        words.join(" ")
    }

    fn balls(&self, console: &Console) -> Result<Picture> {
        let projector = self.backend.start()?;
        let opened = self.input.open(&self.inputs);
        let environment = opened.map_err(|error| Failure::for_image(&self.inputs, error))?;
        replacing::check_not_input(&self.output, environment.files())?;
        let mut balls = MetalBalls::new(self.width())?;
        balls.exposure = self.exposure;
        let Shaping { split_sun, turns, axes, .. } = self.shaping.shaping();
        let baked =
            projector.bake(&environment, &Bake { split_sun, turns, axes, ..balls.bake() })?;
        console.remark(&environment, baked.remarks, baked.gpu_failure.as_deref());
        note_any_sun(&baked.saved, console);
        Ok(balls.draw(&baked)?)
    }

    fn map(&self, saved: Saved, console: &Console) -> Result<Picture> {
        note_any_sun(&saved, console);
        let chart = match self.view {
            View::Cross => Chart::cube(self.width() / 4)?,
            _ => Chart::panorama(self.width(), self.width() / 2)?,
        };
        Ok(self.shaping.shaping().apply(saved)?.sh.reconstruct(chart).into())
    }

    fn lit_cube(&self, saved: Saved) -> Result<Picture> {
        let lighting = self.shaping.shaping().apply(saved)?.lighting()?;
        Ok(self.cube.applied_to(LambertCube::lit_by(lighting)).draw(self.width())?)
    }

    /// Also prints its faces.
    fn plain_cube(&self) -> Result<Picture> {
        let cube = self.cube.applied_to(LambertCube::default());
        place::print(face_table(&cube.visible_faces()?, self.exposure.unwrap_or(0.0)))?;
        Ok(cube.draw(self.width())?)
    }
}

impl CubeOptions {
    fn applied_to(&self, cube: LambertCube) -> LambertCube {
        LambertCube {
            ambient: self.ambient.unwrap_or(cube.ambient),
            diffuse: self.diffuse.unwrap_or(cube.diffuse),
            light: self.light.unwrap_or(cube.light),
            camera: self.camera.unwrap_or(cube.camera),
            ..cube
        }
    }

    fn check(&self) -> Result {
        let (option, error) = match self.applied_to(LambertCube::default()).visible_faces() {
            Ok(_) => return Ok(()),
            Err(error @ Error::Argument(Invalid::CameraDistance { .. })) => ("--camera", error),
            Err(error) => ("--light", error),
        };
        Err(Failure::Usage(format!("`{option}`: {error}")))
    }
}

fn note_any_sun(saved: &Saved, console: &Console) {
    if saved.sun.is_some() {
        console.note("the picture is the sky without its sun");
    }
}

fn face_table(faces: &[Face], stops: f32) -> String {
    let mut text = format!("{:<10}  {:>8}  {:<25}  8-bit\n", "face", "cos θ", "colour");
    for face in faces {
        let colour = face.colour.to_array().map(|value| format!("{value:.5}")).join(", ");
        let bytes = face.bytes(stops).map(|byte| byte.to_string()).join(", ");
        text += &format!("{:<10}  {:8.5}  {colour}  {bytes}\n", face.name, face.cosine);
    }
    text
}
