//! Runs the steps of a compilation: times them on request, and names the step in which one fails.

use std::any::Any;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use indexmap::IndexMap;

/// Shared by all threads.
#[derive(Debug, Default)]
pub struct Monitor {
    timings: Option<Mutex<Timings>>,
}

#[derive(Clone, Debug, Default)]
pub struct Timings {
    /// The time of each step, summed over threads, in the order in which steps first ended.
    pub steps: IndexMap<&'static str, Duration>,
    /// The process's CPU time while its work was spread over threads.
    pub spread: Duration,
}

/// A fault of the compiler itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InternalError {
    pub step: &'static str,
    /// The function, contract or file that the step was working on.
    pub subject: String,
    pub message: String,
}

impl Monitor {
    pub fn timed() -> Monitor {
        Monitor {
            timings: Some(Mutex::default()),
        }
    }

    /// Runs one step. A panic goes on unwinding, labelled for [`InternalError::catch`].
    pub fn run<T>(&self, step: &'static str, subject: &str, work: impl FnOnce() -> T) -> T {
        let start = self.timings.as_ref().map(|_| Instant::now());
        let result = InternalError::catch(step, subject, work)
            .unwrap_or_else(|error| panic::resume_unwind(Box::new(error)));
        if let Some(elapsed) = start.map(|start| start.elapsed()) {
            self.record(|timings| *timings.steps.entry(step).or_default() += elapsed);
        }
        result
    }

    /// Runs work that all threads share. Whatever runs outside such a call is the serial share.
    pub fn spread<T>(&self, work: impl FnOnce() -> T) -> T {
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
    let literal = payload.downcast_ref::<&str>().copied();
    literal
        .or(payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("no message")
        .to_owned()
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
