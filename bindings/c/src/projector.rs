//! Projecting and baking, on a backend and some threads.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::JoinHandle;

use rayon::{ThreadPool, ThreadPoolBuilder};
use shproj::MapSet;

use crate::arguments::{create, parsed, refusal, required};
use crate::files::Files;
use crate::image::Image;
use crate::sh::Sh;
use crate::status::{Failure, Result, Status, guard, guard_with_warnings};

const MAX_THREADS: usize = 1024;

/// A backend and its threads. Keep it between calls. Threads may share it.
pub struct Projector {
    backend: shproj::Projector,
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

/// What to bake, as the command's options say. Zeros, or null for all of it, are the defaults.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Maps {
    /// "ktx2", "dds", "exr", "bevy", "three", "filament", "babylon", "gltf" or "panorama".
    to: *const c_char,
    size: usize,
    levels: usize,
    skybox: usize,
    split_sun: bool,
    rotate: *const c_char,
    axes: *const c_char,
}

impl Projector {
    fn start_threads(&mut self, threads: usize) -> Result {
        if threads > MAX_THREADS {
            return Err(refusal(format!("`threads` must be at most {MAX_THREADS}, not {threads}")));
        }
        let spawn = |thread: rayon::ThreadBuilder| {
            self.threads.push(std::thread::Builder::new().spawn(|| thread.run())?);
            Ok(())
        };
        let pool = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(spawn).build();
        let refused =
            |error| Failure(Status::Internal, format!("cannot start {threads} threads: {error}"));
        self.pool = Some(pool.map_err(refused)?);
        Ok(())
    }

    fn run<T: Send>(&self, work: impl FnOnce(&shproj::Projector) -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(|| work(&self.backend)),
            None => work(&self.backend),
        }
    }
}

/// Its threads have ended when it is gone.
impl Drop for Projector {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}

/// `backend` is "auto" or null, "cpu", "gpu" or "reference". It gets so many `threads` of its own. With 0, it uses the
/// caller's and a pool for the whole process, with a thread for each core.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_projector_new(
    backend: *const c_char,
    threads: usize,
    out: Option<&mut MaybeUninit<*mut Projector>>,
) -> Status {
    let make = || {
        let backend = shproj::Projector::new(unsafe { parsed(backend) }?.unwrap_or_default())?;
        let mut projector = Projector { backend, pool: None, threads: Vec::new() };
        if threads > 0 {
            projector.start_threads(threads)?;
        }
        Ok(projector)
    };
    guard(|| create(out, make))
}

#[unsafe(no_mangle)]
pub extern "C" fn shproj_projector_free(projector: Option<Box<Projector>>) {
    // A driver that has failed can make wgpu panic as it closes.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(projector)));
}

/// The image's radiance in bands 0 to `degree`, at most 128. `split_sun` takes out the dominant compact source.
#[unsafe(no_mangle)]
pub extern "C" fn shproj_project(
    projector: Option<&Projector>,
    image: Option<&Image>,
    degree: usize,
    split_sun: bool,
    out: Option<&mut MaybeUninit<*mut Sh>>,
) -> Status {
    let make = |warnings: &mut Vec<_>| {
        let (projector, Image(image)) =
            (required(projector, "projector")?, required(image, "image")?);
        let shaping = shproj::Shaping { split_sun, ..Default::default() };
        let shaped = projector.run(|backend| backend.project_shaped(image, degree, &shaping))?;
        warnings.extend(image.chart().aliasing(degree));
        warnings.extend(shaped.remarks.warnings(shaped.gpu_failure.as_deref()));
        Ok(Sh(shaped.saved))
    };
    guard_with_warnings(|warnings| create(out, || make(warnings)))
}

/// The files of `shproj bake`, in memory. The last, ".json", holds the coefficients and the sun.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn shproj_bake(
    projector: Option<&Projector>,
    image: Option<&Image>,
    maps: Option<&Maps>,
    out: Option<&mut MaybeUninit<*mut Files>>,
) -> Status {
    let make = |warnings: &mut Vec<_>| {
        let (projector, Image(image)) =
            (required(projector, "projector")?, required(image, "image")?);
        let set = unsafe { maps.copied().unwrap_or_default().set() }?;
        let baked = projector.run(|backend| set.bake(backend, image))?;
        warnings.extend(baked.remarks.warnings(baked.gpu_failure.as_deref()));
        let mut files = Files::default();
        for file in baked.files {
            warnings.extend(file.loss().map(|loss| format!("{}: {loss}", file.suffix)));
            files.push(file.suffix, file.data);
        }
        files.push(".json", baked.saved.to_json().into());
        Ok(files)
    };
    guard_with_warnings(|warnings| create(out, || make(warnings)))
}

impl Maps {
    unsafe fn set(self) -> Result<MapSet> {
        let [size, levels, skybox] =
            [self.size, self.levels, self.skybox].map(|given| (given > 0).then_some(given));
        let (target, turn, axes) =
            unsafe { (parsed(self.to)?, parsed(self.rotate)?, parsed(self.axes)?) };
        let (target, turns) = (target.unwrap_or_default(), Vec::from_iter(turn));
        Ok(MapSet { target, size, levels, skybox, split_sun: self.split_sun, turns, axes })
    }
}
