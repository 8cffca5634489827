//! An image, and where it comes from.

use std::path::PathBuf;
use std::sync::Arc;

use glam::DMat3;

use super::meaning::Decoding;
use super::stripes::Striped;
use super::texels::Image;
use crate::sphere::chart::FACE_NAMES;

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub image: Arc<dyn Striped + 'a>,
    /// The file, or the name of the bytes that stand for one.
    pub path: Option<PathBuf>,
    pub is_file: bool,
    /// The caller gave its texels, and not a file's bytes.
    pub is_in_memory: bool,
    pub decoding: Decoding,
    /// The matrix from its primaries to Rec. 709, if they are others.
    pub to_rec_709: Option<DMat3>,
}

impl<'a> From<Image<'a>> for Source<'a> {
    fn from(image: Image<'a>) -> Self {
        Self::in_memory(image)
    }
}

impl<'a> Source<'a> {
    pub fn in_memory(image: impl Striped + 'a) -> Self {
        Self {
            image: Arc::new(image),
            path: None,
            is_file: false,
            is_in_memory: true,
            decoding: Decoding::default(),
            to_rec_709: None,
        }
    }

    /// The file's path, or else which face this is.
    pub fn name(&self, face: Option<usize>) -> String {
        match (&self.path, face) {
            (Some(path), _) => path.display().to_string(),
            (None, Some(face)) => format!("face {}", FACE_NAMES[face]),
            (None, None) => "the image".into(),
        }
    }
}
