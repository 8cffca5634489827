//! From paths or inputs to an environment.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::face_names;
use super::formats::{looks_like_image, open_elements, packing_by_name};
use super::input::Input;
use super::walk::is_passed_over;
use crate::environment::Environment;
use crate::environment::meaning::{Decoding, Transfer};
use crate::environment::non_finite::NonFinite;
use crate::environment::packing::Packing;
use crate::environment::seams::Rearrangement;
use crate::environment::source::Source;
use crate::environment::stripes::Striped;
use crate::error::fault::Fault;
use crate::error::misfit::Misfit;
use crate::error::{Error, Result};
use crate::sphere::chart::FACE_NAMES;
use crate::sphere::layout::Layout;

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
    srgb: bool,
    keep_primaries: bool,
    packing: Option<Packing>,
    non_finite: NonFinite,
}

impl Environment<'static> {
    /// Opens one image, or a folder that holds six faces. Only headers are read for now.
    ///
    /// [`OpenOptions`] takes a list of faces, or a layout that the shape does not give away.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        OpenOptions::new().open(&[path])
    }
}

impl<'a> Environment<'a> {
    /// Opens an image file that is in memory, borrowed or owned.
    ///
    /// ```
    /// let file = std::fs::read("assets/sunrise.hdr").unwrap();
    /// assert_eq!(shproj::Environment::from_bytes(&file)?.chart().height(), 512);
    /// # Ok::<(), shproj::Error>(())
    /// ```
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Result<Self> {
        OpenOptions::new().read([Input::bytes(bytes)])
    }

    /// Opens an image file that is all of `reader`. It streams from there as from a file on disk.
    pub fn from_reader(reader: impl Read + Seek + Send + 'a) -> Result<Self> {
        OpenOptions::new().read([Input::reader(reader)])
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

    /// Takes the texels as linear, as in an occlusion map, whatever the file declares. By default
    /// integers are sRGB where it declares nothing.
    #[must_use]
    pub fn linear(self, linear: bool) -> Self {
        Self { linear, ..self }
    }

    /// Takes integer texels, and floats that declare a curve, as sRGB.
    /// [`linear`](Self::linear) overrides it.
    #[must_use]
    pub fn srgb(self, srgb: bool) -> Self {
        Self { srgb, ..self }
    }

    /// Leaves colours in the primaries that they are stored in. By default they become Rec. 709.
    #[must_use]
    pub fn keep_primaries(self, keep_primaries: bool) -> Self {
        Self { keep_primaries, ..self }
    }

    /// Says how integer texels hold HDR. With none, an alpha that varies is an error. Images
    /// with no alpha, and cmgen's and Babylon.js's own files, take no notice of it.
    #[must_use]
    pub fn packing(self, packing: impl Into<Option<Packing>>) -> Self {
        Self { packing: packing.into(), ..self }
    }

    /// See [`Environment::non_finite`].
    #[must_use]
    pub fn non_finite(self, non_finite: NonFinite) -> Self {
        Self { non_finite, ..self }
    }

    /// Opens one image, six faces in any order, or a folder that holds six faces.
    pub fn open(&self, paths: &[impl AsRef<Path>]) -> Result<Environment<'static>> {
        let environments = self.open_all(paths)?;
        only(environments).map_err(|error| error.about(Some(paths[0].as_ref())))
    }

    /// As [`open`](Self::open), but gives every environment of a DDS, KTX or numpy array.
    pub fn open_all(&self, paths: &[impl AsRef<Path>]) -> Result<Vec<Environment<'static>>> {
        if let [folder] = paths
            && folder.as_ref().is_dir()
        {
            return Ok(vec![self.open_folder(folder.as_ref())?]);
        }
        // A mistyped path is that, whatever else is wrong with the names.
        for path in paths.iter().map(AsRef::as_ref) {
            path.metadata().map_err(|error| Fault::from(error).in_file(path))?;
        }
        self.read_all(paths.iter().map(|path| Input::file(path.as_ref())))
    }

    /// As [`open`](Self::open), for files anywhere. Six with no names are the faces +X -X +Y -Y +Z
    /// -Z.
    pub fn read<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<Environment<'a>> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        let name = inputs.first().and_then(Input::name).map(PathBuf::from);
        only(self.read_all(inputs)?).map_err(|error| error.about(name.as_deref()))
    }

    /// As [`read`](Self::read), but gives every environment of a DDS, KTX or numpy array.
    pub fn read_all<'a>(
        &self,
        inputs: impl IntoIterator<Item = Input<'a>>,
    ) -> Result<Vec<Environment<'a>>> {
        let inputs: Vec<_> = inputs.into_iter().collect();
        if let [input] = &inputs[..] {
            let place = |source| {
                Ok(Environment::from_source(source, self.layout)?.non_finite(self.non_finite))
            };
            return self.sources(input)?.into_iter().map(place).collect();
        }
        self.check_layout_of_faces(inputs.first().and_then(Input::name))?;
        Ok(vec![self.cube(self.in_order_of_faces(inputs)?)?])
    }

    fn open_folder(&self, folder: &Path) -> Result<Environment<'static>> {
        self.check_layout_of_faces(Some(folder))?;
        let faces = face_names::arrange(&images_in(folder)?, None)
            .map_err(|error| error.about(Some(folder)))?;
        self.cube(faces.map(Input::file))
    }

    fn check_layout_of_faces(&self, path: Option<&Path>) -> Result<()> {
        match self.layout {
            None | Some(Layout::Faces) => Ok(()),
            Some(_) => Err(Error::from(Misfit::FacesForOneImage).about(path)),
        }
    }

    fn in_order_of_faces<'a>(&self, inputs: Vec<Input<'a>>) -> Result<[Input<'a>; 6]> {
        let names: Vec<PathBuf> =
            inputs.iter().filter_map(Input::name).map(PathBuf::from).collect();
        if names.is_empty() && inputs.len() == 6 {
            return Ok(std::array::from_fn(|face| {
                inputs[face].clone().named(format!("face {}", FACE_NAMES[face]))
            }));
        }
        if names.len() < inputs.len() {
            return Err(Misfit::UnnamedFaces.into());
        }
        let faces = face_names::arrange(&names, self.layout)?;
        if let Some(extra) = names.iter().find(|name| !faces.contains(name)) {
            return Err(Misfit::ExtraFile.in_file(extra));
        }
        // Six that were taken in the order given may share a name.
        if faces[..] == names[..] {
            return Ok(std::array::from_fn(|face| inputs[face].clone()));
        }
        let position = |face: &PathBuf| {
            names.iter().position(|name| name == face).expect("each face is one of them")
        };
        Ok(faces.map(|face| inputs[position(&face)].clone()))
    }

    fn cube<'a>(&self, faces: [Input<'a>; 6]) -> Result<Environment<'a>> {
        let [a, b, c, d, e, f] = faces.map(|face| match <[_; 1]>::try_from(self.sources(&face)?) {
            Ok([source]) => Ok(source),
            Err(_) => Err(Error::from(Misfit::ArrayAsFace).about(face.name())),
        });
        let cube = Environment::from_faces([a?, b?, c?, d?, e?, f?])?.non_finite(self.non_finite);
        Ok(if self.layout.is_none() { cube.doubting(Rearrangement::OF_LISTS) } else { cube })
    }

    fn sources<'a>(&self, input: &Input<'a>) -> Result<Vec<Source<'a>>> {
        let sources = open_elements(input)
            .and_then(|images| images.into_iter().map(|image| self.source(input, image)).collect());
        sources.map_err(|fault| fault.in_file(input.name().unwrap_or("the image".as_ref())))
    }

    fn source<'a>(&self, input: &Input, image: Arc<dyn Striped + 'a>) -> Result<Source<'a>, Fault> {
        let mut meaning = image.meaning();
        meaning.packing = input.name().and_then(packing_by_name).or(meaning.packing);
        let insisted =
            self.linear.then_some(Transfer::Linear).or(self.srgb.then_some(Transfer::Srgb));
        let decoding = Decoding::new(&meaning, insisted, self.packing);
        Ok(Source {
            image,
            path: input.name().map(PathBuf::from),
            is_file: input.is_file(),
            is_in_memory: false,
            decoding,
            to_rec_709: if self.keep_primaries { None } else { meaning.primaries.matrix()? },
        })
    }
}

fn only(mut environments: Vec<Environment>) -> Result<Environment> {
    match environments.len() {
        1 => Ok(environments.swap_remove(0)),
        length => Err(Misfit::Array { length }.into()),
    }
}

/// The images directly in a folder, in sorted order.
fn images_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries =
        folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(|error| Fault::from(error).in_file(folder))?;
    paths.retain(|path| path.is_file() && looks_like_image(path) && !is_passed_over(path));
    paths.sort();
    Ok(paths)
}
