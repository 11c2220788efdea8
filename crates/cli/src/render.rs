//! What goes to standard error: diagnostics, progress and timings.

use std::io::{self, IsTerminal};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use cpu_time::ProcessTime;
use ferrosol::{Output, Progress, Style, Timings};

use crate::arguments::Arguments;

pub(crate) fn messages(output: &Output, arguments: &Arguments) {
    let color = !arguments.no_color && io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let style = Style { color, error_codes: arguments.error_codes, by_severity: true };
    output.errors.iter().for_each(|message| eprint!("{}", message.display(style)));
}

/// Runs `work`, and on a terminal shows how far it is once it has taken a while.
pub(crate) fn with_progress<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (finished, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            while waiting.recv_timeout(Duration::from_millis(500)) == Err(mpsc::RecvTimeoutError::Timeout) {
                eprint!("\r\x1b[KCompiling: {} of {}", progress.done(), progress.total());
            }
            eprint!("\r\x1b[K");
        });
        let result = work();
        drop(finished);
        result
    })
}

pub(crate) fn timings(Timings { steps, spread }: &Timings) {
    let row = |name: &str, time: Duration, total: Duration| {
        eprintln!("{name:<16} {:>9.2} ms {:>5.1}%", 1e3 * time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
    };
    let (in_steps, in_all) = (steps.values().sum(), ProcessTime::now().as_duration());
    steps.iter().for_each(|(step, &time)| row(step, time, in_steps));
    row("CPU time", in_all, in_all);
    row("on one thread", in_all.saturating_sub(*spread), in_all);
}
