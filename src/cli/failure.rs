//! How a command fails, and the advice that it adds to the library's errors.

use std::io::Write;
use std::path::{Path, PathBuf};

use shproj::{Error, Fault, Invalid, Misfit, Saved};

pub type Result<T = ()> = std::result::Result<T, Failure>;

pub enum Failure {
    /// The work failed: exit status 1.
    Failed(String),
    /// The options contradict each other: exit status 2.
    Usage(String),
    /// Whoever read our output has had enough.
    ClosedPipe,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Failed(explain(&error))
    }
}

fn explain(error: &Error) -> String {
    match advice(error) {
        Some(advice) => format!("{error}\nhelp: {advice}"),
        None => error.to_string(),
    }
}

/// The option or the command that would help.
fn advice(error: &Error) -> Option<String> {
    let advice = match error {
        Error::Layout(error) => return advice_on_layout(&error.misfit),
        Error::NonFinite { .. } => {
            "`--non-finite zero` counts them as black; `--non-finite clamp` does too, but turns \
             +infinity into the largest half float"
        }
        Error::File { fault: Fault::VaryingAlpha, .. } => {
            "that is `--packing none|rgbm:R|rgbm-sqrt:R|rgbd`: none ignores alpha, three.js has \
             rgbm:16, PlayCanvas rgbm-sqrt:8, and Babylon.js rgbd"
        }
        Error::File { fault: Fault::Curve(_), .. } => {
            "`--linear` takes the numbers as they are, and `--srgb` takes them as sRGB"
        }
        Error::File { fault: Fault::Primaries(_), .. } => "that is `--keep-primaries`",
        Error::File { fault: Fault::NotSaved, .. } => {
            "`shproj project IMAGE -o FILE.json` makes one"
        }
        Error::File { fault: Fault::Coefficients, .. } => {
            "`shproj convert` and `shproj render` take one set of them"
        }
        Error::Argument(Invalid::TargetAxes { .. }) => "project again without `--axes`",
        _ => return None,
    };
    Some(advice.into())
}

fn advice_on_layout(misfit: &Misfit) -> Option<String> {
    match misfit {
        Misfit::NoLayout { .. } => Some(
            "`--layout` insists on one; `--layout panorama` is right only if the image spans all \
             360° across and all 180° down"
                .into(),
        ),
        Misfit::AmbiguousShape { layouts, .. } => {
            let options: Vec<_> = layouts.iter().map(|name| format!("`--layout {name}`")).collect();
            Some(format!("that is {}", options.join(" or ")))
        }
        Misfit::PictureAroundCross => Some("that is `--layout hcross` or `--layout vcross`".into()),
        Misfit::UnequalPrimaries => Some("`--keep-primaries` takes each as it is stored".into()),
        Misfit::UnnamedFaces => {
            Some("that is `--layout faces`; `shproj batch` takes several environments".into())
        }
        Misfit::OneImageForFaces | Misfit::FacesForOneImage | Misfit::LayoutForCubeTexture => {
            Some("leave out `--layout`".into())
        }
        Misfit::Array { .. } => Some("`shproj batch` projects each of them".into()),
        _ => None,
    }
}

impl Failure {
    /// As `from`, but names `input` even where the library's message does not.
    pub fn about(input: &Path, error: &Error) -> Self {
        match error {
            Error::File { .. } | Error::Layout(_) | Error::NonFinite { .. } => {
                Self::Failed(explain(error))
            }
            _ => Self::Failed(format!("{}: {}", input.display(), explain(error))),
        }
    }

    /// As `from`, where saved coefficients will not do in the place of an image.
    pub fn for_image(inputs: &[PathBuf], error: Error) -> Self {
        match inputs {
            [path] if path.is_file() && Saved::open(path).is_ok() => Self::Usage(format!(
                "{} holds coefficients, and reflections need the image itself",
                path.display()
            )),
            _ => error.into(),
        }
    }

    pub fn cannot_write(path: &Path, error: &std::io::Error) -> Self {
        Self::Failed(format!(
            "cannot write {}: {error}; check the folder, its permissions and the free space",
            path.display()
        ))
    }

    pub fn print(&self) {
        if let Self::Failed(message) | Self::Usage(message) = self {
            let _ = writeln!(std::io::stderr(), "error: {message}");
        }
    }

    /// Prints it, and gives the exit status.
    pub fn report(self) -> u8 {
        self.print();
        match self {
            Self::ClosedPipe => 0,
            Self::Failed(_) => 1,
            Self::Usage(_) => 2,
        }
    }
}

/// Fails as wrong usage if `is_wrong`.
pub fn refuse_if(is_wrong: bool, message: &str) -> Result {
    if is_wrong { Err(Failure::Usage(message.into())) } else { Ok(()) }
}
