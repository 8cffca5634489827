//! shproj for C and C++. `include/shproj.h` is generated from these files.
//!
//! # Safety
//!
//! The contract of every function is C's usual one, as docs/c.md gives it: a pointer is null, or
//! valid for the size that goes with it, and text ends in a zero.

#![allow(clippy::missing_safety_doc, reason = "all share the contract above")]

mod arguments;
mod files;
mod image;
mod projector;
mod sh;
mod status;
