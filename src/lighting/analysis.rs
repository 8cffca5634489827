//! How well each degree lights a scene.

use std::fmt;

use glam::DVec3;

use super::saved::Saved;
use super::shaping::{Shaped, Shaping};
use super::sun::Sun;
use super::truth::{Fit, SOURCE_ROWS, Truth};
use crate::environment::Environment;
use crate::environment::remarks::Remarks;
use crate::error::Result;
use crate::project::projector::Projector;
use crate::sh::Sh;

/// Splitting the sun helps if it leaves at most this much of the error, and saves at least this
/// share of the light.
const ERROR_LEFT: f64 = 0.8;
const LEAST_SAVING: f64 = 1e-3;

/// How the irradiance at each degree compares with the true cosine-weighted integral.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "export", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Analysis {
    /// One entry for each degree from 0 up.
    pub degrees: Vec<Fit>,
    /// See [`Sh::dominant_direction`](crate::Sh::dominant_direction).
    pub dominant_direction: Option<[f64; 3]>,
    /// What [`Projector::split_sun`] would find.
    pub sun: Option<Sun>,
    /// See [`Report::gpu_failure`](crate::Report::gpu_failure).
    #[cfg_attr(feature = "export", serde(skip))]
    pub gpu_failure: Option<String>,
    /// What was done to the texels.
    #[cfg_attr(feature = "export", serde(skip))]
    pub remarks: Remarks,
    #[cfg_attr(feature = "export", serde(skip))]
    trials: Trials,
}

impl Projector {
    /// Measures every degree up to `degree`. It reads the texels twice.
    ///
    /// ```
    /// # #[cfg(feature = "read")] {
    /// let room = shproj::Environment::open("assets/interior-cube")?;
    /// let analysis = shproj::Projector::new(shproj::Backend::Auto)?.analyze(&room, 2)?;
    /// assert!(analysis.degrees[2].missed_energy < 0.01);
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn analyze(&self, environment: &Environment, degree: usize) -> Result<Analysis> {
        self.analyze_shaped(environment, degree, &Shaping::default())
    }

    /// The same after `shaping`, which applies to each degree by itself. A split sun counts as a
    /// light.
    pub fn analyze_shaped(
        &self,
        environment: &Environment,
        degree: usize,
        shaping: &Shaping,
    ) -> Result<Analysis> {
        let split = |split_sun| Shaping { split_sun, ..Shaping::default() };
        let Shaped { saved, gpu_failure, remarks, .. } =
            self.project_shaped(environment, degree.max(1), &split(shaping.split_sun))?;
        let (thumbnail, cancel) = (environment.thumbnail(SOURCE_ROWS)?, environment.cancel());
        let without_sun = if shaping.split_sun {
            saved.clone()
        } else {
            self.project_shaped(
                &thumbnail.environment().cancelled_by(&cancel),
                degree,
                &split(true),
            )?
            .saved
        };
        let truth = Truth::of(&thumbnail, &cancel)?;
        let trials = Trials { truth, saved, without_sun, shaping: shaping.clone() };
        let mut degrees = Vec::with_capacity(degree + 1);
        for degree in 0..=degree {
            cancel.check()?;
            degrees.push(trials.fit(degree, false, false)?);
        }
        let turned = |direction| (shaping.matrix() * DVec3::from(direction) + 0.0).to_array();
        let mut whole = trials.saved.sh.clone();
        if let Some(sun) = trials.saved.sun {
            whole = whole.plus(&Sh::directional(sun.direction, sun.irradiance, 1)?)?;
        }
        Ok(Analysis {
            degrees,
            dominant_direction: whole.dominant_direction().map(|d| turned(d.into())),
            sun: trials.without_sun.sun.map(|sun| Sun { direction: turned(sun.direction), ..sun }),
            gpu_failure,
            remarks,
            trials,
        })
    }
}

/// A step of shaping that would help, and the fits before and after it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "export", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Advice {
    /// The step.
    pub remedy: Remedy,
    /// With any advice that comes before it.
    pub before: Fit,
    /// With this too.
    pub after: Fit,
}

/// A step of [`Shaping`] that can be advised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "export", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Remedy {
    /// It cuts the error by a fifth or more.
    SplitSun,
    /// The light is negative somewhere, even after any other advice. It adds to the error.
    Dering,
}

impl Analysis {
    /// What would help at one of its degrees, in order. Each step has been tried.
    ///
    /// ```
    /// # #[cfg(feature = "read")] {
    /// let sky = shproj::Environment::open("assets/sunrise.hdr")?;
    /// let advice = shproj::Projector::new(shproj::Backend::Auto)?.analyze(&sky, 2)?.advice(2)?;
    /// assert_eq!((advice.len(), advice[0].remedy), (1, shproj::Remedy::SplitSun));
    /// # }
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn advice(&self, degree: usize) -> Result<Vec<Advice>> {
        let (mut advice, mut before) = (Vec::new(), self.trials.fit(degree, false, false)?);
        let after = self.trials.fit(degree, true, false)?;
        let splits =
            after.rms_error <= (ERROR_LEFT * before.rms_error).min(before.rms_error - LEAST_SAVING);
        if splits {
            advice.push(Advice { remedy: Remedy::SplitSun, before, after });
            before = after;
        }
        // Light whose mean is negative cannot be deringed.
        if before.rings()
            && let Ok(after) = self.trials.fit(degree, splits, true)
        {
            advice.push(Advice { remedy: Remedy::Dering, before, after });
        }
        Ok(advice)
    }
}

/// What is needed to try any degree, with or without more shaping.
#[derive(Clone)]
struct Trials {
    truth: Truth,
    saved: Saved,
    without_sun: Saved,
    shaping: Shaping,
}

impl Trials {
    fn fit(&self, degree: usize, also_split: bool, also_dering: bool) -> Result<Fit> {
        let light = if also_split { &self.without_sun } else { &self.saved };
        let shaping =
            Shaping { dering: self.shaping.dering || also_dering, ..self.shaping.in_place(degree) };
        self.truth.fit(&shaping.apply(light.clone())?)
    }
}

impl fmt::Debug for Trials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Trials").finish_non_exhaustive()
    }
}
