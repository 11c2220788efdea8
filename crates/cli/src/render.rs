//! The standard streams, and what goes to standard error: diagnostics, progress and timings.
//!
//! A reader such as `head` may close either stream early. The work then goes on, so that every file is written and the
//! exit status is true.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cpu_time::ProcessTime;
use ferrosol::{Output, Progress, Style, Timings};

use crate::arguments::Arguments;

/// Standard output, which drops what nobody reads any more.
pub(crate) struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(io::stdout().write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(io::stdout().flush())
    }
}

fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes to standard error. If that fails, there is nowhere to say so.
pub(crate) fn note(text: impl Display) {
    _ = io::stderr().write_all(text.to_string().as_bytes());
}

pub(crate) fn messages(output: &Output, arguments: &Arguments) {
    let suits_color = io::stderr().is_terminal() && crate::variable("NO_COLOR").is_none();
    let color = arguments.color || (suits_color && !arguments.no_color);
    let style = Style {
        color,
        error_codes: arguments.error_codes,
        by_severity: true,
    };
    for message in &output.errors {
        note(message.display(style));
    }
}

/// Runs `work`, and on a terminal shows how far it is once it has taken a while.
pub(crate) fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (finished, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while waiting.recv_timeout(Duration::from_millis(500))
                == Err(mpsc::RecvTimeoutError::Timeout)
            {
                note(format_args!(
                    "\r\x1b[KCompiling: {} of {}",
                    progress.done(),
                    progress.total()
                ));
            }
            note("\r\x1b[K");
        });
        let result = work();
        drop(finished);
        result
    })
}

pub(crate) fn timings(Timings { steps, spread }: &Timings) {
    let row = |name: &str, time: Duration, total: Duration| {
        let share = 100.0 * time.div_duration_f64(total);
        note(format_args!(
            "{name:<16} {:>9.2} ms {share:>5.1}%\n",
            1e3 * time.as_secs_f64()
        ));
    };
    let in_steps = steps.values().sum();
    let in_all = ProcessTime::now().as_duration();
    for (step, &time) in steps.iter() {
        row(step, time, in_steps);
    }
    row("CPU time", in_all, in_all);
    row("on one thread", in_all.saturating_sub(*spread), in_all);
}
