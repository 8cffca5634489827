//! `shproj render`

use std::path::PathBuf;

use shproj::glam::DVec3;
use shproj::{Chart, Environment, Quantity, Saved};

use super::failure::{Failure, Result};
use super::options::{Engine, Input, degree_parser};
use super::shaping::Shaping;
use super::{Console, output};
use crate::render::{Canvas, Column, Cube, Curve, Format, Lighting, sheet};

/// Draw an environment or saved coefficients.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  shproj render assets/sunrise.hdr -o sheet.png\n  \
    shproj render assets/sunrise.hdr --view cross --quantity diffuse --size 128 -o ambient.exr\n  \
    shproj render --view cube --light -10,6,10 -o cube.png")]
pub struct Render {
    /// One image, six faces, a folder that holds six faces, or saved coefficients. The cube needs none.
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
    /// The width in pixels [default: 1280 for the sheet, 512 for the cube, else 1024].
    #[arg(long, value_parser = clap::value_parser!(u16).range(4..=8192), value_name = "PIXELS")]
    size: Option<u16>,
    /// A PNG shows each value times 2^STOPS [default: automatic].
    #[arg(long, value_parser = stops, allow_hyphen_values = true, value_name = "STOPS")]
    exposure: Option<f32>,
    #[command(flatten)]
    cube: CubeOptions,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    engine: Engine,
    #[command(flatten)]
    shaping: Shaping,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum View {
    /// The original, over balls of radiance and of diffuse light at each degree.
    #[default]
    Sheet,
    /// The reconstruction, 2:1.
    Panorama,
    /// The reconstruction, as a horizontal cross.
    Cross,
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
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok().filter(|n: &f64| n.abs() <= 1e12)).collect();
    numbers
        .and_then(|numbers| <[f64; 3]>::try_from(numbers).ok())
        .map(DVec3::from)
        .ok_or("give three numbers, such as 1,0.5,0")
}

fn stops(text: &str) -> std::result::Result<f32, &'static str> {
    text.parse().ok().filter(|stops: &f32| stops.abs() <= 100.0).ok_or("give a number from -100 to 100")
}

/// Unshaped coefficients, and the image if they came from one.
struct Subject {
    saved: Saved,
    environment: Option<Environment<'static>>,
}

impl Render {
    pub fn run(self, console: &Console) -> Result {
        let format =
            Format::of(&self.output).ok_or(Failure::Usage("the output must end in .png, .hdr or .exr".into()))?;
        let size = self.size.map_or([1280, 1024, 1024, 512][self.view as usize], usize::from);
        let is_map = matches!(self.view, View::Panorama | View::Cross);
        for (is_wrong, message) in [
            (self.inputs.is_empty() && self.view != View::Cube, "give an input; only `--view cube` works without one"),
            (
                self.inputs.is_empty() && (self.degree.is_some() || self.shaping != Shaping::default()),
                "`--degree` and the shaping options need an input",
            ),
            (
                self.cube != CubeOptions::default() && self.view != View::Cube,
                "`--ambient`, `--diffuse`, `--light` and `--camera` need `--view cube`",
            ),
            (self.shaping.quantity.is_some() && !is_map, "`--quantity` needs `--view panorama` or `--view cross`"),
            (
                self.exposure.is_some() && format != Format::Png,
                "`--exposure` is for PNG; .hdr and .exr hold the linear values",
            ),
            (
                self.view == View::Cross && !size.is_multiple_of(4),
                "a cross is four faces wide, so `--size` must be a multiple of 4",
            ),
            (self.view == View::Panorama && !size.is_multiple_of(2), "a panorama is 2:1, so `--size` must be even"),
        ] {
            if is_wrong {
                return Err(Failure::Usage(message.into()));
            }
        }

        let mut gain = self.exposure.map(f32::exp2);
        let mut curve = Curve::Srgb;
        let canvas = match (self.view, self.subject(console)?) {
            (View::Sheet, Some(subject)) => {
                let (canvas, chosen) = self.sheet(subject, size, gain)?;
                gain = Some(chosen);
                canvas
            }
            (View::Panorama | View::Cross, Some(Subject { saved, .. })) => {
                if saved.sun.flatten().is_some() {
                    console.note("the picture is the sky without its sun");
                }
                let chart =
                    if self.view == View::Cross { Chart::cube(size / 4) } else { Chart::panorama(size, size / 2) };
                Canvas { width: size, pixels: self.shaping.apply(saved)?.sh.reconstruct(chart?).into_picture() }
            }
            (_, subject) => {
                let cube = self.cube(subject)?;
                if cube.environment.is_none() {
                    curve = Curve::Linear;
                    output::print(face_table(&cube, *gain.get_or_insert(1.0)))?;
                }
                cube.draw(size)
            }
        };
        let gain = gain.unwrap_or_else(|| canvas.automatic_gain());
        if format == Format::Png {
            console.note(format!("exposure {:.2}", gain.log2()));
        }
        let bytes = format
            .encode(&canvas, gain, curve)
            .map_err(|error| Failure::Failed(format!("cannot encode the picture: {error}")))?;
        output::save(&self.output, bytes)
    }

    fn subject(&self, console: &Console) -> Result<Option<Subject>> {
        let projector = self.engine.start()?;
        if self.inputs.is_empty() {
            return Ok(None);
        }
        let environment = match (self.input.open(&self.inputs), &self.inputs[..]) {
            (Ok(environment), _) => environment,
            (Err(_), [path]) if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) => {
                return Ok(Some(Subject { saved: self.shaping.load(path, self.degree)?, environment: None }));
            }
            (Err(error), _) => return Err(error.into()),
        };
        environment.files().try_for_each(|input| output::protect(input, &self.output))?;
        let degree = self.degree.unwrap_or(if self.view == View::Sheet { 4 } else { 2 });
        let saved = self.shaping.project(&projector, &environment, degree, console)?;
        Ok(Some(Subject { saved, environment: Some(environment) }))
    }

    /// The balls are degrees 0 to 3 and the highest. Each is shaped by itself, as `project` would.
    fn sheet(&self, Subject { saved, environment }: Subject, size: usize, gain: Option<f32>) -> Result<(Canvas, f32)> {
        let column = |degree| {
            let shaped = self.shaping.apply(saved.clone().with_degree(degree)?)?;
            Ok(Column { degree, radiance: shaped.sh.to(Quantity::Radiance).ok(), lighting: Lighting::new(&shaped)? })
        };
        let highest = saved.sh.degree();
        let columns = (0..highest.min(4)).chain([highest]).map(column).collect::<Result<Vec<_>>>()?;
        let original = match environment {
            Some(environment) => environment.thumbnail(size.div_ceil(2))?,
            None => saved.sh.reconstruct(Chart::panorama(size, size.div_ceil(2))?),
        };
        let to_original = self.shaping.matrix().transpose();
        Ok(sheet(size, |direction| original.at(to_original * direction), &columns, gain)?)
    }

    fn cube(&self, subject: Option<Subject>) -> Result<Cube> {
        let environment = subject.map(|subject| Lighting::new(&self.shaping.apply(subject.saved)?)).transpose()?;
        let by_default = f64::from(environment.is_none());
        let camera = self.cube.camera.unwrap_or(DVec3::new(25.0, 60.0, 100.0));
        if camera.length() < Cube::LEAST_DISTANCE {
            return Err(Failure::Usage(format!(
                "`--camera` must be at least {} from the origin",
                Cube::LEAST_DISTANCE
            )));
        }
        let light = self.cube.light.unwrap_or(DVec3::new(-10.0, 6.0, 10.0)).try_normalize();
        Ok(Cube {
            ambient: self.cube.ambient.unwrap_or(DVec3::splat(0.2) * by_default),
            diffuse: self.cube.diffuse.unwrap_or(DVec3::new(0.1, 0.8, 0.3) * by_default),
            light: light.ok_or(Failure::Usage("`--light` is a direction, so it cannot be zero".into()))?,
            camera,
            environment,
        })
    }
}

fn face_table(cube: &Cube, gain: f32) -> String {
    let mut text = format!("{:<10}  {:>8}  {:<25}  8-bit\n", "face", "cos θ", "colour");
    for face in cube.visible_faces() {
        let colour = face.colour.to_array().map(|value| format!("{value:.5}")).join(", ");
        let bytes = face.colour.to_array().map(|value| Curve::Linear.byte(value * gain).to_string()).join(", ");
        text += &format!("{:<10}  {:8.5}  {colour}  {bytes}\n", face.name, face.cosine);
    }
    text
}
