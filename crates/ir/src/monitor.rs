//! Runs the steps of a compilation: times them on request, and names the step in which one fails.

use std::any::Any;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

/// Shared by all threads.
#[derive(Debug, Default)]
pub struct Monitor {
    times: Option<Mutex<IndexMap<&'static str, Duration>>>,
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
        Monitor { times: Some(Mutex::default()) }
    }

    /// Runs one step. A panic goes on unwinding, labelled for [`InternalError::catch`].
    pub fn run<T>(&self, step: &'static str, subject: &str, work: impl FnOnce() -> T) -> T {
        let start = self.times.as_ref().map(|times| (times, Instant::now()));
        let result =
            InternalError::catch(step, subject, work).unwrap_or_else(|error| panic::resume_unwind(Box::new(error)));
        if let Some((times, start)) = start {
            let elapsed = start.elapsed();
            *times.lock().unwrap_or_else(PoisonError::into_inner).entry(step).or_default() += elapsed;
        }
        result
    }

    /// The time of each step, summed over threads, in the order in which steps first ended.
    pub fn into_times(self) -> Vec<(&'static str, Duration)> {
        let times = self.times.map(|times| times.into_inner().unwrap_or_else(PoisonError::into_inner));
        times.into_iter().flatten().collect()
    }
}

impl InternalError {
    /// Turns a panic in `work` into an error that names the innermost step.
    pub fn catch<T>(step: &'static str, subject: &str, work: impl FnOnce() -> T) -> Result<T, InternalError> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| match payload.downcast::<InternalError>() {
            Ok(labelled) => *labelled,
            Err(payload) => InternalError { step, subject: subject.to_owned(), message: panic_message(&*payload) },
        })
    }
}

fn panic_message(payload: &(dyn Any + Send)) -> String {
    let literal = payload.downcast_ref::<&str>().copied();
    literal.or(payload.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message").to_owned()
}

impl fmt::Display for InternalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ferrosol failed in `{}` on `{}`: {}", self.step, self.subject, self.message)
    }
}

impl std::error::Error for InternalError {}
