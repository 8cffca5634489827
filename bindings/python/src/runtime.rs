//! Where work runs: without the GIL, within reach of Ctrl-C, and on threads that a fork renews.
//!
//! rayon's global pool is never used. A forked child has none of its threads, and would wait for
//! them for ever.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use shproj::{Backend, Cancel, Projector};

use crate::errors::Result;

/// A job of fewer steps, of about a nanosecond each, is over before other threads could wake.
const BRIEF: usize = 300_000;
/// For work whose size is not known.
pub const LONG: usize = usize::MAX;
const SIGNAL_CHECKS: Duration = Duration::from_millis(20);

/// What one process has started. It is only locked under the GIL, so no fork finds it locked.
#[derive(Default)]
struct Runtime {
    process: u32,
    /// Zero stands for all cores.
    threads: usize,
    /// The first has those threads. Calls that come while it is busy get one thread each.
    pools: Vec<Arc<ThreadPool>>,
    auto: Option<Arc<Projector>>,
    gpu: Option<Arc<Projector>>,
    /// Drivers do not survive a fork.
    parent_opened_gpu: bool,
}

impl Runtime {
    fn get(_holding_the_gil: Python) -> MutexGuard<'static, Self> {
        static RUNTIME: LazyLock<Mutex<Runtime>> = LazyLock::new(Mutex::default);
        let mut runtime = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
        let process = std::process::id();
        if runtime.process != process {
            let has_gpu = runtime.auto.iter().chain(&runtime.gpu).any(|own| own.gpu().is_some());
            let parent_opened_gpu = runtime.parent_opened_gpu || has_gpu;
            let fresh =
                Self { process, threads: runtime.threads, parent_opened_gpu, ..Self::default() };
            // Dropping the parent's would wait for its threads.
            std::mem::forget(std::mem::replace(&mut *runtime, fresh));
        }
        runtime
    }

    /// One that no other call is using. Sharing would make a short call, and its Ctrl-C, wait for a
    /// long one.
    fn idle_pool(&mut self) -> PyResult<Arc<ThreadPool>> {
        if let Some(pool) = self.pools.iter().find(|pool| Arc::strong_count(pool) == 1) {
            return Ok(pool.clone());
        }
        let threads = if self.pools.is_empty() { self.threads } else { 1 };
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new).map_err(
            |error| {
                PyRuntimeError::new_err(format!(
                    "cannot start threads: {error}; see shproj.set_threads"
                ))
            },
        )?;
        self.pools.push(pool.clone());
        Ok(pool)
    }
}

#[pyfunction]
pub fn set_threads(py: Python, threads: usize) {
    let mut runtime = Runtime::get(py);
    (runtime.threads, runtime.pools) = (threads, Vec::new());
}

/// A GPU stays open between calls.
pub fn projector(py: Python, backend: Backend) -> Result<Arc<Projector>> {
    let mut runtime = Runtime::get(py);
    let kept = match (backend, runtime.parent_opened_gpu) {
        (Backend::Auto, false) => &mut runtime.auto,
        (Backend::Gpu, false) => &mut runtime.gpu,
        (Backend::Auto, true) => return Ok(Projector::new(Backend::Cpu)?.into()),
        (Backend::Gpu, true) => {
            let message = "the GPU was opened before this process was forked; start workers with \
                           the 'spawn' method, or use the CPU";
            return Err(PyRuntimeError::new_err(message).into());
        }
        _ => return Ok(Projector::new(backend)?.into()),
    };
    match kept {
        Some(projector) => Ok(projector.clone()),
        None => Ok(kept.insert(Projector::new(backend)?.into()).clone()),
    }
}

/// Does `work` of about so many `steps`. A signal's exception cancels it.
pub fn run<T: Send>(
    py: Python,
    steps: usize,
    work: impl FnOnce(&Cancel) -> Result<T> + Send,
) -> Result<T> {
    let cancel = Cancel::new();
    if steps < BRIEF && is_own_pool() {
        return py.detach(|| work(&cancel));
    }
    let pool = Runtime::get(py).idle_pool()?;
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((sender, receiver), cancel) = (channel(), &cancel);
            scope.spawn(move |_| drop(sender.send(work(cancel))));
            loop {
                match receiver.recv_timeout(SIGNAL_CHECKS) {
                    Ok(result) => return Some(result),
                    Err(RecvTimeoutError::Disconnected) => return None,
                    Err(RecvTimeoutError::Timeout) => {}
                }
                if let Err(raised) = Python::attach(|py| py.check_signals()) {
                    cancel.cancel();
                    return Some(Err(raised.into()));
                }
            }
        })
    });
    outcome.expect("work that gives nothing has panicked, which its scope passes on")
}

/// Makes the first thread that asks the only worker of a pool, so that parallel work which starts
/// on it stays on it. rayon never frees such a pool, so no other thread gets one.
fn is_own_pool() -> bool {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    });
    rayon::current_thread_index().is_some()
}
