//! Coefficients in numpy's `.npy` format.

use std::io::Write;

use crate::environment::array::npy_header::NpyHeader;
use crate::environment::array::scalar::Scalar;
use crate::error::fault::Fault;
use crate::error::invalid::Invalid;
use crate::error::limits::MAX_DEGREE;
use crate::error::{Error, Result};
use crate::sh::Sh;
use crate::sh::quantity::Quantity;
use crate::sphere::basis::{check_degree, count};

/// Writes many sets of coefficients, one at a time, as a numpy array of shape (length, (degree+1)²,
/// 3).
///
/// ```
/// use shproj::{NpyStack, Sh};
///
/// let mut stack = NpyStack::new(Vec::new(), 2, 1)?;
/// stack.push(&Sh::ambient([1.0; 3], 1)?)?;
/// stack.push(&Sh::directional([0.0, 1.0, 0.0], [1.0; 3], 1)?)?;
/// assert_eq!(stack.finish()?.len(), 128 + 2 * 4 * 3 * 4);
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// Its errors are the writer's, or else wrap an [`Error`].
#[derive(Debug)]
pub struct NpyStack<W> {
    writer: W,
    length: usize,
    degree: usize,
    written: usize,
    /// That of the first.
    quantity: Option<Quantity>,
}

impl<W: Write> NpyStack<W> {
    /// Writes the header.
    pub fn new(mut writer: W, length: usize, degree: usize) -> std::io::Result<Self> {
        check_degree(degree)?;
        writer.write_all(&NpyHeader::for_floats(&[length, count(degree), 3]))?;
        Ok(Self { writer, length, degree, written: 0, quantity: None })
    }

    /// Writes the next. Fails if it has another degree or quantity, or the stack is full.
    pub fn push(&mut self, sh: &Sh) -> std::io::Result<()> {
        if sh.degree() != self.degree || self.written == self.length {
            return Err(self.misshapen().into());
        }
        let first = *self.quantity.get_or_insert(sh.quantity());
        if first != sh.quantity() {
            return Err(Error::from(Invalid::Quantities(first.into(), sh.quantity().into())).into());
        }
        check_range(sh)?;
        self.written += 1;
        self.writer.write_all(bytemuck::cast_slice(&sh.to_f32()))
    }

    /// Gives the writer back. Fails unless the stack is full.
    pub fn finish(self) -> std::io::Result<W> {
        if self.written < self.length {
            return Err(self.misshapen().into());
        }
        Ok(self.writer)
    }

    fn misshapen(&self) -> Error {
        Invalid::StackShape { length: self.length, degree: self.degree }.into()
    }
}

impl Sh {
    /// Reads a numpy array of floats with the shape ((degree+1)², 3), which does not record its
    /// quantity. `None` for any other bytes.
    pub fn from_npy(bytes: &[u8], quantity: Quantity) -> Option<Self> {
        parse(bytes, quantity).ok()
    }
}

pub(super) fn parse(bytes: &[u8], quantity: Quantity) -> Result<Sh, Fault> {
    let header = NpyHeader::parse(bytes)?;
    if !header.has_rows_of_colours() || !matches!(header.scalar, Scalar::F32 | Scalar::F64) {
        return Err(Fault::Unsupported {
            what: format!("taking {} of shape {:?} for coefficients", header.scalar, header.shape),
            remedy: "save one set of them as float32 or float64, with the shape ((degree+1)², 3)",
        });
    }
    let numbers = header.plain_numbers(bytes)?;
    let sh = match header.scalar {
        Scalar::F32 => Sh::from_f32(&bytemuck::pod_collect_to_vec(&numbers), quantity),
        _ => Sh::new(&bytemuck::pod_collect_to_vec(&numbers), quantity),
    };
    sh.map_err(|error| Fault::Damaged(error.to_string()))
}

/// Refuses coefficients that a sum of a few of them could take past the end of f32.
pub(super) fn check_range(sh: &Sh) -> Result<()> {
    let fits = sh.coefficients().as_flattened().iter().all(|value| value.abs() <= 1e35);
    if fits { Ok(()) } else { Err(Error::Overflow) }
}

pub(super) fn array(sh: &Sh) -> Vec<u8> {
    [&NpyHeader::for_floats(&[sh.coefficients().len(), 3]), bytemuck::cast_slice(&sh.to_f32())]
        .concat()
}

/// The length of the stack that starts with these bytes.
pub(super) fn stack_length(start: &[u8]) -> Option<usize> {
    let header = NpyHeader::parse(start).ok().filter(|header| header.is_own)?;
    let [length, rows, 3] = header.shape[..] else { return None };
    (0..=MAX_DEGREE).any(|degree| count(degree) == rows).then_some(length)
}

/// Whether these bytes are one whole array, just as we write it.
pub(super) fn is_own_array(bytes: &[u8]) -> bool {
    Sh::from_npy(bytes, Quantity::Radiance).is_some_and(|sh| array(&sh) == bytes)
}
