//! C's pointers, checked for all that can be checked.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::str::FromStr;

use crate::status::{Failure, Result, Status};

pub fn refusal(message: String) -> Failure {
    Failure(Status::Argument, message)
}

pub fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| refusal(format!("`{name}` is null")))
}

/// Sets `out` to a new object, or to null if making it fails.
pub fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result {
    let out = required(out, "out")?.write(std::ptr::null_mut());
    *out = Box::into_raw(Box::new(make()?));
    Ok(())
}

pub unsafe fn text<'a>(pointer: *const c_char) -> Result<Option<&'a str>> {
    if pointer.is_null() {
        return Ok(None);
    }
    let bytes = unsafe { CStr::from_ptr(pointer) };
    bytes.to_str().map(Some).map_err(|_| refusal(format!("{bytes:?} is not UTF-8")))
}

/// The choice that text names, or `None` for null.
pub unsafe fn parsed<T: FromStr<Err = shproj::Error>>(pointer: *const c_char) -> Result<Option<T>> {
    Ok(unsafe { text(pointer) }?.map(str::parse).transpose()?)
}

pub unsafe fn slice<'a, T>(pointer: *const T, length: usize, name: &str) -> Result<&'a [T]> {
    check(pointer, length, name)?;
    Ok(unsafe { std::slice::from_raw_parts(pointer, length) })
}

/// Copies `values` to where the caller has room for `length` of them.
pub unsafe fn write_out<T: Copy>(values: &[T], out: *mut T, length: usize) -> Result {
    check(out, length, "out")?;
    if length != values.len() {
        return Err(refusal(format!("`out` must hold {} numbers, not {length}", values.len())));
    }
    unsafe { out.copy_from_nonoverlapping(values.as_ptr(), length) };
    Ok(())
}

fn check<T>(pointer: *const T, length: usize, name: &str) -> Result {
    required((!pointer.is_null()).then_some(()), name)?;
    if !pointer.is_aligned() || std::alloc::Layout::array::<T>(length).is_err() {
        return Err(refusal(format!("`{name}` is not aligned, or its size is impossible")));
    }
    Ok(())
}

pub fn triples<'a>(numbers: &'a [f32], name: &str) -> Result<&'a [[f32; 3]]> {
    match numbers.as_chunks() {
        (triples, []) => Ok(triples),
        _ => Err(refusal(format!("`{name}` must hold threes, not {} numbers", numbers.len()))),
    }
}
