//! From paths to an environment.

use std::path::{Path, PathBuf};

use super::face_names;
use super::formats::{looks_like_image, open_pictures};
use crate::environment::Source;
use crate::{Environment, Error, Fault, Layout, Result};

/// How to read an environment's files.
///
/// ```
/// use shproj::{Layout, OpenOptions};
///
/// let sky = OpenOptions::new().layout(Layout::Panorama).open(&["assets/sunrise.hdr"])?;
/// assert_eq!(sky.chart().width(), 1024);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct OpenOptions {
    layout: Option<Layout>,
    linear: bool,
}

impl Environment<'static> {
    /// Opens one image, or a folder that holds six faces. Only headers are read for now.
    ///
    /// [`OpenOptions`] takes a list of faces, or a layout that the shape does not give away.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(&[path])
    }
}

impl OpenOptions {
    /// The defaults: the image's shape decides the layout.
    pub fn new() -> Self {
        Self::default()
    }

    /// Insists on a layout.
    #[must_use]
    pub fn layout(self, layout: impl Into<Option<Layout>>) -> Self {
        Self { layout: layout.into(), ..self }
    }

    /// Takes integer texels as linear, as in an occlusion map. By default they are sRGB.
    #[must_use]
    pub fn linear(self, linear: bool) -> Self {
        Self { linear, ..self }
    }

    /// Opens one image, six faces in any order, or a folder that holds six faces.
    pub fn open(&self, paths: &[impl AsRef<Path>]) -> Result<Environment<'static>> {
        let mut environments = self.open_all(paths)?;
        if environments.len() > 1 {
            return Err(Error::Layout(format!(
                "{} is an array of {} environments; `shproj batch` and `OpenOptions::open_all` give each one",
                paths[0].as_ref().display(),
                environments.len()
            )));
        }
        Ok(environments.swap_remove(0))
    }

    /// As [`open`](Self::open), but gives every environment of a DDS or KTX array.
    pub fn open_all(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Environment<'static>>> {
        let paths: Vec<PathBuf> = paths.iter().map(|path| path.as_ref().into()).collect();
        let faces = match &paths[..] {
            [file] if !file.is_dir() => {
                return self
                    .sources(file)?
                    .into_iter()
                    .map(|source| Environment::from_source(source, self.layout))
                    .collect();
            }
            _ if self.layout.is_some_and(|layout| layout != Layout::Faces) => {
                return Err(Error::Layout(format!(
                    "{}: the layout given is for one image, and these are faces; give none",
                    paths.first().map_or(Path::new(""), PathBuf::as_path).display()
                )));
            }
            [folder] => face_names::arrange(&images_in(folder)?, None, &folder.display().to_string())?,
            _ => {
                for path in &paths {
                    path.metadata().map_err(|error| Fault::from(error).in_file(path))?;
                }
                let faces = face_names::arrange(&paths, self.layout, "the list of files")?;
                if let Some(extra) = paths.iter().find(|path| !faces.contains(path)) {
                    return Err(Error::Layout(format!(
                        "{} is not one of the six faces; leave it out",
                        extra.display()
                    )));
                }
                faces
            }
        };
        let [a, b, c, d, e, f] = faces.map(|face| match <[_; 1]>::try_from(self.sources(&face)?) {
            Ok([source]) => Ok(source),
            Err(_) => Err(Error::Layout(format!("{} is an array, not one face; save each face alone", face.display()))),
        });
        Ok(vec![Environment::from_faces([a?, b?, c?, d?, e?, f?])?])
    }

    fn sources(&self, path: &Path) -> Result<Vec<Source<'static>>> {
        let pictures = open_pictures(path).map_err(|fault| fault.in_file(path))?;
        Ok(pictures
            .into_iter()
            .map(|picture| Source { picture, path: Some(path.into()), linear: self.linear })
            .collect())
    }
}

/// The images directly in a folder, in sorted order.
fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| Fault::from(error).in_file(folder))?;
    let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    paths.retain(|path| path.is_file() && looks_like_image(path) && !is_hidden(path));
    paths.sort();
    Ok(paths)
}
