//! Runs a child so that, seen from outside, this process is the child.

use std::process::{Command, ExitStatus};

use anyhow::{Context, Result};

/// Runs `command` to its end, and passes on the signals that would end this process.
#[cfg(unix)]
pub(crate) fn run(command: &mut Command) -> Result<ExitStatus> {
    use shared_child::SharedChild;
    use shared_child::unix::SharedChildExt;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    use signal_hook::iterator::Signals;

    // These are sent to this process alone, so they must be caught from the child's first moment.
    let mut signals = Signals::new([SIGTERM, SIGUSR1, SIGUSR2])?;
    let child = SharedChild::spawn(command).context("cannot run forge")?;
    // A terminal sends these to the child too. They get their handlers only now, so that the child
    // inherits one that is ignored, as under `nohup`.
    for signal in [SIGHUP, SIGINT, SIGQUIT] {
        signals.add_signal(signal)?;
    }
    let handle = signals.handle();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for signal in &mut signals {
                _ = child.send_signal(signal);
            }
        });
        let status = child.wait();
        handle.close();
        Ok(status?)
    })
}

/// Runs `command` to its end. The console sends Ctrl-C to the child itself.
#[cfg(not(unix))]
pub(crate) fn run(command: &mut Command) -> Result<ExitStatus> {
    command.status().context("cannot run forge")
}

/// Ends this process as a child has ended: with the same code, or by the same signal.
pub fn exit_like(status: ExitStatus) -> ! {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        _ = signal_hook::low_level::emulate_default_handler(signal);
    }
    std::process::exit(status.code().unwrap_or(1))
}
