//! Files in memory, which the caller writes or loads.

use std::ffi::c_char;

/// Some files, in memory.
#[derive(Default)]
pub struct Files {
    views: Vec<File>,
    /// What they point into.
    buffers: Vec<Vec<u8>>,
}

#[repr(C)]
pub struct File {
    /// What follows the environment's name, such as "_specular.ktx2".
    suffix: *const c_char,
    /// A zero follows the last byte, so that text is a string.
    data: *const c_char,
    size: usize,
}

impl Files {
    pub fn push(&mut self, suffix: &str, data: Vec<u8>) {
        let size = data.len();
        let [suffix, data] = [suffix.into(), data].map(|mut bytes: Vec<u8>| {
            bytes.reserve_exact(1);
            bytes.push(0);
            let start = bytes.as_ptr().cast();
            self.buffers.push(bytes);
            start
        });
        self.views.push(File { suffix, data, size });
    }
}

/// The file with this number, from 0, or null past the last. It lasts as long as `files`.
#[unsafe(no_mangle)]
pub extern "C" fn shproj_files_get(files: Option<&Files>, number: usize) -> Option<&File> {
    files?.views.get(number)
}

#[unsafe(no_mangle)]
pub extern "C" fn shproj_files_free(files: Option<Box<Files>>) {
    drop(files);
}
