//! The bytes of an image file, wherever they are.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::fault::{Fault, ReaderFailure};
use crate::exec::parallel::lock;

/// An image file: on disk, in memory, or behind any reader. It is read again for each projection.
///
/// ```
/// use shproj::{Input, OpenOptions};
///
/// let download = std::fs::read("assets/sunrise.hdr").unwrap();
/// let sky = OpenOptions::new().read([Input::bytes(download).named("sunrise.hdr")])?;
/// assert_eq!(sky.chart().width(), 1024);
/// # Ok::<(), shproj::Error>(())
/// ```
#[derive(Clone)]
pub struct Input<'a> {
    name: Option<PathBuf>,
    is_file: bool,
    content: Arc<dyn Content + 'a>,
}

/// Bytes that any number of threads can read, each at a position of its own.
trait Content: Send + Sync {
    fn open(&self) -> io::Result<Reader<'_>>;

    fn is_special_file(&self) -> io::Result<bool> {
        Ok(false)
    }
}

pub(crate) trait ReadAndSeek: Read + Seek + Send {}

impl<T: Read + Seek + Send> ReadAndSeek for T {}

pub(crate) type Reader<'a> = Box<dyn ReadAndSeek + 'a>;

impl<'a> Input<'a> {
    /// A file on disk. It is not kept open.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { name: Some(path.clone()), is_file: true, content: Arc::new(path) }
    }

    /// A file's bytes, borrowed or owned. They are not copied.
    pub fn bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'a) -> Self {
        Self { name: None, is_file: false, content: Arc::new(InMemory(bytes)) }
    }

    /// A file that is all of `reader`, from its start. Threads take turns with it.
    pub fn reader(reader: impl Read + Seek + Send + 'a) -> Self {
        Self { name: None, is_file: false, content: Arc::new(Mutex::new(reader)) }
    }

    /// Gives it a file's name, for messages and to say which face it is.
    #[must_use]
    pub fn named(self, name: impl Into<PathBuf>) -> Self {
        Self { name: Some(name.into()), is_file: false, ..self }
    }

    pub(crate) fn name(&self) -> Option<&Path> {
        self.name.as_deref()
    }

    /// Whether its name is its path.
    pub(crate) fn is_file(&self) -> bool {
        self.is_file
    }

    /// Whether it is a pipe or the like, which opening could wait on for ever.
    pub(crate) fn is_special_file(&self) -> io::Result<bool> {
        self.content.is_special_file()
    }

    pub(crate) fn open_at(&self, offset: u64) -> Result<Reader<'_>, Fault> {
        let mut reader = self.content.open()?;
        if offset > 0 {
            reader.seek(SeekFrom::Start(offset))?;
        }
        Ok(reader)
    }

    pub(crate) fn length(&self) -> Result<u64, Fault> {
        Ok(self.content.open()?.seek(SeekFrom::End(0))?)
    }

    /// A file within this one.
    pub(crate) fn part(&self, start: u64, length: u64) -> Result<Self, Fault> {
        if start.saturating_add(length) > self.length()? {
            return Err(Fault::Truncated);
        }
        let content = Arc::new(Part { whole: self.content.clone(), start, length });
        Ok(Self { name: None, is_file: false, content })
    }

    /// The first places at which `bytes` occur, up to `most` of them.
    pub(crate) fn find_all(&self, bytes: &[u8], most: usize) -> Result<Vec<u64>, Fault> {
        const STEP: usize = 1 << 20;
        let mut places = Vec::new();
        for start in (0..self.length()?).step_by(STEP) {
            let mut window = Vec::with_capacity(STEP + bytes.len());
            self.open_at(start)?.take((STEP + bytes.len() - 1) as u64).read_to_end(&mut window)?;
            let found = memchr::memmem::find_iter(&window, bytes).take(most - places.len());
            places.extend(found.map(|place| start + place as u64));
        }
        Ok(places)
    }

    /// Its first bytes, up to `length` of them.
    pub(crate) fn start(&self, length: u64) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::with_capacity(length as usize);
        self.open_at(0)?.take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl std::fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Input").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Content for PathBuf {
    fn open(&self) -> io::Result<Reader<'_>> {
        Ok(Box::new(File::open(self)?))
    }

    fn is_special_file(&self) -> io::Result<bool> {
        Ok(!self.metadata()?.is_file())
    }
}

struct Part<'a> {
    whole: Arc<dyn Content + 'a>,
    start: u64,
    length: u64,
}

impl Content for Part<'_> {
    fn open(&self) -> io::Result<Reader<'_>> {
        let mut whole = self.whole.open()?;
        whole.seek(SeekFrom::Start(self.start))?;
        // A `Take` seeks within its own bytes.
        Ok(Box::new(whole.take(self.length)))
    }
}

struct InMemory<B>(B);

impl<B: AsRef<[u8]> + Send + Sync> Content for InMemory<B> {
    fn open(&self) -> io::Result<Reader<'_>> {
        Ok(Box::new(Cursor::new(self.0.as_ref())))
    }
}

impl<R: Read + Seek + Send> Content for Mutex<R> {
    fn open(&self) -> io::Result<Reader<'_>> {
        Ok(Box::new(Bookmark { shared: self, position: 0 }))
    }
}

/// One position in a reader that others move.
struct Bookmark<'a, R> {
    shared: &'a Mutex<R>,
    position: u64,
}

/// Stands for a panic in the caller's reader, which the panic hook has already been given.
pub(super) struct ReaderPanic;

/// Marks what goes wrong in the caller's reader, so that it is not taken for the file's fault.
fn call_reader<T>(call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(result) => result.map_err(|error| io::Error::new(error.kind(), ReaderFailure(error))),
        Err(_) => resume_unwind(Box::new(ReaderPanic)),
    }
}

impl<R: Read + Seek> Read for Bookmark<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut reader = lock(self.shared);
        call_reader(|| reader.seek(SeekFrom::Start(self.position)))?;
        let length = call_reader(|| reader.read(buffer))?;
        self.position += length as u64;
        Ok(length)
    }
}

impl<R: Seek> Seek for Bookmark<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => {
                self.position.checked_add_signed(step).ok_or(io::ErrorKind::InvalidInput)?
            }
            SeekFrom::End(_) => call_reader(|| lock(self.shared).seek(to))?,
        };
        Ok(self.position)
    }
}
