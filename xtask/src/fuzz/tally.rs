//! Counts the programs and calls that a run of the fuzzer has compared.

use std::fmt;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::oracle::Verdict;

/// The totals of a run, or of one generator within it.
#[derive(Default)]
pub(super) struct Tally {
    pub programs: usize,
    pub failed: usize,
    /// The programs that ran, and on whose calls the builds agreed.
    agreed: usize,
    /// Of those, the ones for which solc was the reference.
    agreed_with_solc: usize,
    /// The programs that every compiler found invalid.
    rejected: usize,
    calls: usize,
    successful_calls: usize,
    time: Duration,
}

impl Tally {
    pub(super) fn add(&mut self, verdict: &Verdict, time: Duration) {
        self.programs += 1;
        self.time += time;
        match verdict {
            Verdict::Failed(_) => self.failed += 1,
            Verdict::Rejected => self.rejected += 1,
            Verdict::Agreed { counts, with_solc } if counts.calls > 0 => {
                self.agreed += 1;
                self.agreed_with_solc += usize::from(*with_solc);
                self.calls += counts.calls;
                self.successful_calls += counts.successful_calls;
            }
            Verdict::Agreed { .. } => {}
        }
    }

    /// Fails if the run has compared too little for its success to mean anything.
    pub(super) fn check_coverage(&self, with_solc: bool) -> Result<()> {
        let compared = if with_solc {
            self.agreed_with_solc + self.rejected
        } else {
            self.agreed
        };
        ensure!(compared > 0, "nothing was compared");
        ensure!(
            2 * (self.agreed + self.rejected) > self.programs,
            "most programs were not compared"
        );
        Ok(())
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally {
            programs,
            failed,
            agreed,
            agreed_with_solc,
            rejected,
            calls,
            successful_calls,
            time,
        } = self;
        let milliseconds = time.as_millis() / (*programs).max(1) as u128;
        write!(
            f,
            "{programs} programs: {agreed} ran and agreed, {agreed_with_solc} of them with solc \
             too, {rejected} were invalid, {failed} failed; {successful_calls} of {calls} calls \
             succeeded; {milliseconds} ms a program"
        )
    }
}

#[test]
fn a_run_that_compared_nothing_fails() {
    let mut tally = Tally::default();
    assert!(tally.check_coverage(false).is_err());
    tally.add(&Verdict::Rejected, Duration::ZERO);
    assert!(tally.check_coverage(false).is_err());
    assert!(tally.check_coverage(true).is_ok());
}
