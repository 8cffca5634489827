//! What is wrong with a file.

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The operating system refused.
    #[error("{0}; check the path and its permissions")]
    Io(std::io::Error),
    /// The file ends before its data does.
    #[error("the file is truncated; download or export it again")]
    Truncated,
    /// The file breaks its format's rules.
    #[error("the file is damaged ({0}); download or export it again")]
    Damaged(String),
    /// The file is valid, but uses something that `shproj` does not decode.
    #[error("{what} is not supported; {remedy}")]
    Unsupported {
        /// The format or feature.
        what: String,
        /// A way to convert the file.
        remedy: &'static str,
    },
    /// Its integer texels have an alpha that is not the same everywhere, and no
    /// [`Packing`](crate::Packing) was given.
    #[error(
        "its alpha varies, so it may hold packed HDR such as RGBM or RGBD, and nothing says how; \
         give its packing"
    )]
    VaryingAlpha,
    /// It declares this transfer curve, from which light cannot be told.
    #[error("it declares {0}; export it again as linear OpenEXR, or say which curve to take")]
    Curve(String),
    /// It declares these primaries, which cannot be converted.
    #[error("it declares {0}; export it again in Rec. 709, or keep its primaries")]
    Primaries(String),
    /// Saved coefficients were expected.
    #[error("it is not shproj's saved JSON")]
    NotSaved,
    /// An image was expected.
    #[error("it holds coefficients, and no image")]
    Coefficients,
    /// The saved file has this format, from a later release.
    #[error(
        "the format {0:?} is not supported; this version reads \"shproj/1\", so upgrade shproj"
    )]
    LaterFormat(String),
}

impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::UnexpectedEof => Self::Truncated,
            // Decompressors report bad data as errors of their own, not the system's.
            _ if error.raw_os_error().is_none() && !is_from_a_reader(&error) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::Io(error),
        }
    }
}

/// A failure of the caller's own reader, such as a network stream. It says nothing of the file.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
#[cfg_attr(not(feature = "read"), allow(dead_code))]
pub(crate) struct ReaderFailure(pub std::io::Error);

fn is_from_a_reader(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<ReaderFailure>())
}

#[cfg(feature = "read")]
impl Fault {
    pub(crate) fn unsupported(what: impl Into<String>, remedy: &'static str) -> Self {
        Self::Unsupported { what: what.into(), remedy }
    }

    pub(crate) fn damaged(cause: impl ToString) -> Self {
        Self::Damaged(cause.to_string())
    }
}
