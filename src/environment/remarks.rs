//! What was done to an environment's texels on the way to a result.

use super::seams::Rearrangement;

/// What a user would want to be told about the texels behind a result.
///
/// ```
/// use shproj::{Backend, Channels, Environment, Image, NonFinite, Projector};
///
/// let image = Image::new(&[1.0, f32::NAN], 2, 1, Channels::Grey)?;
/// let sky = Environment::panorama(image)?.non_finite(NonFinite::Zero);
/// assert_eq!(Projector::new(Backend::Cpu)?.project_and_report(&sky, 2)?.remarks.repaired, 1);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Remarks {
    /// The NaN and infinite texels that were changed.
    pub repaired: u64,
    /// How the faces were taken, if their seams showed that they were not as named or laid out.
    pub rearranged: Option<Rearrangement>,
}

impl Remarks {
    /// A sentence for each, and for a [`gpu_failure`](crate::Report::gpu_failure).
    pub fn warnings(&self, gpu_failure: Option<&str>) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(order) = self.rearranged {
            warnings.push(format!("the faces join only {order}, so they were taken that way"));
        }
        if self.repaired > 0 {
            warnings.push(format!("changed {} NaN or infinite texel(s)", self.repaired));
        }
        if let Some(failure) = gpu_failure {
            warnings.push(format!("the CPU finished the job, because {failure}"));
        }
        warnings
    }
}
