//! Runs the steps of a compilation: times them on request, and names the step that panicked.

use std::any::Any;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};
// WebAssembly has no clock of CPU time, and the driver refuses to record times there.
#[cfg(target_family = "wasm")]
use std::time::Instant as ProcessTime;
use std::time::{Duration, Instant};

#[cfg(not(target_family = "wasm"))]
use cpu_time::ProcessTime;
use indexmap::IndexMap;

/// The runner of steps, which all threads share. The default one records no times.
#[derive(Debug, Default)]
pub struct Monitor {
    timings: Option<Mutex<Timings>>,
}

/// Where the time of a compilation went.
#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// The time of each step, summed over threads, in the order in which steps first ended.
    pub steps: IndexMap<&'static str, Duration>,
    /// The CPU time of the process while it ran parallel sections.
    pub spread: Duration,
}

/// A bug in the compiler itself: a panic that was caught.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InternalError {
    /// The innermost step that was running.
    pub step: &'static str,
    /// The function, contract or file that the step was working on.
    pub subject: String,
    /// The message of the panic.
    pub message: String,
}

impl Monitor {
    /// A monitor that records [`Timings`].
    pub fn timed() -> Monitor {
        Monitor {
            timings: Some(Mutex::default()),
        }
    }

    /// Runs one step on `subject`. A panic continues to unwind, labelled with both for
    /// [`InternalError::catch`].
    pub fn run<T>(&self, step: &'static str, subject: &str, work: impl FnOnce() -> T) -> T {
        let start = self.timings.as_ref().map(|_| Instant::now());
        let result = InternalError::catch(step, subject, work)
            .unwrap_or_else(|error| panic::resume_unwind(Box::new(error)));
        if let Some(start) = start {
            let elapsed = start.elapsed();
            self.record(|timings| *timings.steps.entry(step).or_default() += elapsed);
        }
        result
    }

    /// Runs a section that is spread over all threads. The time outside such sections is the serial
    /// share of the compilation.
    pub fn run_parallel<T>(&self, work: impl FnOnce() -> T) -> T {
        let start = self.timings.as_ref().map(|_| ProcessTime::now());
        let result = work();
        if let Some(start) = start {
            self.record(|timings| timings.spread += start.elapsed());
        }
        result
    }

    fn record(&self, change: impl FnOnce(&mut Timings)) {
        if let Some(timings) = &self.timings {
            change(&mut timings.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    /// The recorded times. They are empty unless the monitor is [timed](Self::timed).
    pub fn into_timings(self) -> Timings {
        self.timings
            .map(|timings| timings.into_inner().unwrap_or_else(PoisonError::into_inner))
            .unwrap_or_default()
    }
}

impl InternalError {
    /// Turns a panic in `work` into an error that names the innermost step.
    pub fn catch<T>(
        step: &'static str,
        subject: &str,
        work: impl FnOnce() -> T,
    ) -> Result<T, InternalError> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            match payload.downcast::<InternalError>() {
                Ok(labelled) => *labelled,
                Err(payload) => InternalError {
                    step,
                    subject: subject.to_owned(),
                    message: panic_message(&*payload),
                },
            }
        })
    }
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    if let Some(&literal) = payload.downcast_ref::<&str>() {
        literal.to_owned()
    } else if let Some(formatted) = payload.downcast_ref::<String>() {
        formatted.clone()
    } else {
        "no message".to_owned()
    }
}

impl fmt::Display for InternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "ferrosol failed in `{}` on `{}`: {}",
            self.step, self.subject, self.message
        )
    }
}

impl std::error::Error for InternalError {}
