//! The standard streams, and the notes, progress and timings that go to standard error.
//!
//! A reader such as `head` may close either stream early. The work then continues, so that every
//! file is written and the exit status is correct.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use cpu_time::ProcessTime;
use ferrosol::{Progress, Timings};

/// Moves a terminal's cursor to the start of the line, and erases the line.
const CLEAR_LINE: &str = "\r\x1b[K";

/// The time before progress is first shown, and between its updates.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);

/// Standard output, which discards the text once its reader has closed the pipe.
pub(crate) struct Stdout(Box<dyn Write + Send>);

impl Stdout {
    /// Opens the stream. The standard library's handle searches all that it is given for the last
    /// line break, and an answer in JSON is one line of many megabytes. So where the system allows
    /// it, the text goes straight to the file descriptor.
    pub(crate) fn open() -> Stdout {
        #[cfg(unix)]
        if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
            return Stdout(Box::new(std::fs::File::from(descriptor)));
        }
        Stdout(Box::new(io::stdout()))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        ignore_broken_pipe(self.0.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        ignore_broken_pipe(self.0.flush())
    }
}

fn ignore_broken_pipe(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}

/// Writes to standard error. A failure is ignored, since there is nowhere to report it.
pub(crate) fn print_note(text: impl Display) {
    _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// Replaces the line of progress, if standard error is a terminal. Empty text removes the line.
pub(crate) fn show_status(text: &str) {
    if io::stderr().is_terminal() {
        print_note(format_args!("{CLEAR_LINE}{text}"));
    }
}

/// Runs `work`. If it takes a while, a terminal shows its progress.
pub(crate) fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    // Nothing is ever sent. Dropping the sender wakes the thread and ends its loop.
    let (sender, receiver) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while receiver.recv_timeout(PROGRESS_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                show_status(&format!(
                    "Compiling: {} of {}",
                    progress.done(),
                    progress.total()
                ));
            }
            show_status("");
        });
        let result = work();
        drop(sender);
        result
    })
}

/// Prints the table of `--timings`: each step, the process's CPU time, and its serial share.
pub(crate) fn print_timings(timings: &Timings) {
    let time_in_steps = timings.steps.values().sum();
    let cpu_time = ProcessTime::now().as_duration();
    for (step, &time) in &timings.steps {
        print_timing_row(step, time, time_in_steps);
    }
    print_timing_row("CPU time", cpu_time, cpu_time);
    let serial_time = cpu_time.saturating_sub(timings.spread);
    print_timing_row("on one thread", serial_time, cpu_time);
}

fn print_timing_row(name: &str, time: Duration, total: Duration) {
    let milliseconds = 1e3 * time.as_secs_f64();
    let percent = 100.0 * time.div_duration_f64(total);
    print_note(format_args!(
        "{name:<16} {milliseconds:>9.2} ms {percent:>5.1}%\n"
    ));
}
