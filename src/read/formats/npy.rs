//! numpy's `.npy`: an image, a cube or a batch of either, shaped as an [`Array`](crate::Array) is.

use super::storage::Storage;
use super::surfaces::Surfaces;
use super::{Elements, START_BYTES, check_decoded_size};
use crate::environment::array::Dimensions;
use crate::environment::array::npy_header::{NPY_SIGNATURE, NpyHeader};
use crate::environment::array::scalar::Scalar;
use crate::error::fault::Fault;
use crate::error::misfit::ARRAY_SHAPES;
use crate::read::input::Input;

/// Arrays of coefficients are no images.
pub(super) fn is_image(start: &[u8]) -> bool {
    let holds_coefficients = |header: NpyHeader| header.is_own || header.has_rows_of_colours();
    start.starts_with(NPY_SIGNATURE) && !NpyHeader::parse(start).is_ok_and(holds_coefficients)
}

pub(super) fn open<'a>(input: &Input<'a>) -> Result<Elements<'a>, Fault> {
    let header = NpyHeader::parse(&input.start(START_BYTES)?)?;
    let dimensions = Dimensions::of(&header.shape, None).map_err(|_| {
        Fault::unsupported(format!("an array of shape {:?}", header.shape), ARRAY_SHAPES)
    })?;
    let size = dimensions.size.map(|length| u32::try_from(length).unwrap_or(u32::MAX));
    let stored = match header.scalar {
        Scalar::F64 => Storage::Doubles(dimensions.channels),
        scalar => Storage::Plain(scalar.encoding(), dimensions.channels),
    };
    let surfaces = if header.fortran_order || header.big_endian {
        check_decoded_size(2_u64.saturating_mul(header.data_bytes()))?;
        let file = input.start(header.length as u64 + header.data_bytes())?;
        Surfaces::new(&Input::bytes(header.plain_numbers(&file)?), size, stored, 0)
    } else {
        Surfaces::new(input, size, stored, header.length as u64)
    };
    Surfaces { is_cube: dimensions.is_cube, elements: dimensions.environments() as u64, ..surfaces }
        .into_elements()
}
