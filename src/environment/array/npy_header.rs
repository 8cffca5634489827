//! The header of numpy's `.npy` format, as `numpy.lib.format` describes it: a Python dictionary.
//!
//! It is done here because the crates for it bring a parser generator that needs a C toolchain.

use super::scalar::Scalar;
use crate::error::fault::Fault;

pub(crate) const NPY_SIGNATURE: &[u8] = b"\x93NUMPY";

pub(crate) struct NpyHeader {
    pub scalar: Scalar,
    pub big_endian: bool,
    /// The first axis runs fastest.
    pub fortran_order: bool,
    pub shape: Vec<usize>,
    /// Where the numbers start.
    pub length: usize,
    /// It is just as we write it. numpy spaces its own otherwise.
    pub is_own: bool,
}

impl NpyHeader {
    /// The bytes of one for little-endian f32, with the last axis fastest.
    pub fn for_floats(shape: &[usize]) -> Vec<u8> {
        let shape: String = shape.iter().map(|length| format!("{length},")).collect();
        let fields = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({shape})}}");
        // With the 10 bytes before it and its newline, it is padded to a multiple of 64.
        let width = (fields.len() + 11).next_multiple_of(64) - 11;
        let (length, line) = ((width as u16 + 1).to_le_bytes(), format!("{fields:width$}\n"));
        [NPY_SIGNATURE, &[1, 0], &length, line.as_bytes()].concat()
    }

    /// The one that a file starts with.
    pub fn parse(start: &[u8]) -> Result<Self, Fault> {
        let (before, text_length) = match *start.strip_prefix(NPY_SIGNATURE).unwrap_or_default() {
            [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0]) as usize),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            _ => return Err(Fault::Damaged("it does not start as a numpy array does".into())),
        };
        let text = start[before..].get(..text_length).ok_or(Fault::Truncated)?;
        let text = String::from_utf8_lossy(text).replace([' ', '\'', '"'], "");
        let field = |key: &str, ends: &[char]| {
            let value = text.split_once(key).and_then(|(_, rest)| rest.split(ends).next());
            value.ok_or_else(|| Fault::Damaged(format!("its header has no `{key}`")))
        };
        let dtype = field("descr:", &[',', '}'])?;
        let lengths = field("shape:(", &[')'])?.split_terminator(',').map(str::parse);
        let shape: Result<Vec<_>, _> = lengths.collect();
        let shape = shape.map_err(|_| Fault::Damaged("its shape is not whole numbers".into()))?;
        Ok(Self {
            scalar: scalar_of(dtype)?,
            big_endian: dtype.starts_with('>'),
            fortran_order: field("fortran_order:", &[',', '}'])? == "True",
            length: before + text_length,
            is_own: start.starts_with(&Self::for_floats(&shape)),
            shape,
        })
    }

    /// Whether it has the shape of one set of coefficients.
    pub fn has_rows_of_colours(&self) -> bool {
        matches!(self.shape[..], [rows, 3] if rows.isqrt().pow(2) == rows)
    }

    /// The size of all the numbers.
    pub fn data_bytes(&self) -> u64 {
        let lengths = self.shape.iter().map(|&length| length as u64);
        lengths.fold(self.scalar.bytes() as u64, u64::saturating_mul)
    }

    /// All the numbers of the `file`, little-endian and with the last axis fastest.
    pub fn plain_numbers(&self, file: &[u8]) -> Result<Vec<u8>, Fault> {
        let bytes = self.scalar.bytes();
        if self.data_bytes() > (file.len() - self.length) as u64 {
            return Err(Fault::Truncated);
        }
        let mut plain = vec![0; self.data_bytes() as usize];
        for (i, number) in plain.chunks_mut(bytes).enumerate() {
            number.copy_from_slice(&file[self.length + self.stored_place(i) * bytes..][..bytes]);
            if self.big_endian {
                number.reverse();
            }
        }
        Ok(plain)
    }

    /// Where the file has number `i`, counting with the last axis fastest.
    fn stored_place(&self, mut i: usize) -> usize {
        if !self.fortran_order {
            return i;
        }
        let mut place = 0;
        for &length in self.shape.iter().rev() {
            (place, i) = (place * length + i % length, i / length);
        }
        place
    }
}

/// `dtype` is a byte order, a kind and a size, such as `<f4`.
fn scalar_of(dtype: &str) -> Result<Scalar, Fault> {
    let known = match *dtype.as_bytes() {
        [_, kind, size @ b'1'..=b'8'] => Scalar::of_numpy(kind, usize::from(size - b'0')),
        _ => None,
    };
    known.ok_or_else(|| Fault::Unsupported {
        what: format!("a numpy array of the type {dtype}"),
        remedy: "save it as float16, float32, float64, uint8 or uint16",
    })
}
