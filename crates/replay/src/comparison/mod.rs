//! Replays each test on every build, and compares what the builds have done.
//!
//! The builds are compared with each other before they are held to the recording. A build that
//! departs from the recording while another follows it is a difference, whichever of them forge has
//! run. Only if all depart in the same way is the test one that cannot be replayed.

mod judge;

use ferrosol_chain::{Instruments, Message, Observer};
use ferrosol_compare::{Call, Contract, Coverage, Seed, Step, World};
use ferrosol_target::EvmVersion;

use crate::player::Playback;
use crate::player::cast::function_called;
use crate::recording::artifacts::KnownCode;
use crate::recording::trace::Frame;
use crate::recording::{Fixture, Recording};
use crate::report::{Replayed, TestReport, TestReports, TestVerdict};
use crate::stage::Stage;

/// What watches the builds. It counts only transactions that have been compared to their end.
enum Audience<'a, 'c> {
    Coverage(&'a mut Coverage<'c>),
    Observer(&'a mut dyn Observer),
}

impl Audience<'_, '_> {
    /// Runs a transaction whose verdict is still open.
    fn play<'r>(&mut self, stage: &mut Stage<'r>, root: &'r Frame) -> Playback<'r> {
        let Audience::Coverage(coverage) = self else {
            return stage.play(root, usize::MAX, Instruments::default());
        };
        let instruments = Instruments {
            probe: Some(&mut coverage.probe(stage.session.cast.build)),
            ..Instruments::default()
        };
        stage.play(root, usize::MAX, instruments)
    }

    /// The builds have agreed on the transactions, which the first has run from `start`.
    fn accept<'r>(&mut self, start: &Stage<'r>, transactions: &[&'r Frame]) {
        match self {
            Audience::Coverage(coverage) => coverage.commit(),
            // An observer cannot forget, so it sees a second run.
            Audience::Observer(observer) => {
                let mut stage = start.clone();
                for root in transactions {
                    let instruments = Instruments {
                        observer: Some(*observer),
                        ..Instruments::default()
                    };
                    stage.play(root, usize::MAX, instruments);
                }
            }
        }
    }

    fn reject(&mut self) {
        if let Audience::Coverage(coverage) = self {
            coverage.discard();
        }
    }
}

/// Transactions on which all builds agree.
struct Agreement<'r> {
    /// The world of each build afterwards.
    stages: Vec<Stage<'r>>,
    /// How many frames have run code of the contracts.
    frames: usize,
    calls: Vec<Message>,
}

struct Comparison<'a, 'c> {
    recording: &'a Recording,
    contracts: &'c [Contract],
    replayed: Replayed<'c>,
}

impl Recording {
    /// Replays the tests on each build of the contracts, and compares the builds. Other contracts
    /// run with the code that forge has run.
    pub fn replay<'c>(
        &self,
        contracts: &'c [Contract],
        evm_version: EvmVersion,
        coverage: &mut Coverage<'c>,
    ) -> Replayed<'c> {
        self.replay_for(contracts, evm_version, Audience::Coverage(coverage))
    }

    /// Replays the tests on contracts that have one build, and shows `observer` all code that runs.
    pub fn observe(
        &self,
        contracts: &[Contract],
        evm_version: EvmVersion,
        observer: &mut dyn Observer,
    ) -> TestReports {
        self.replay_for(contracts, evm_version, Audience::Observer(observer))
            .tests
    }

    fn replay_for<'c>(
        &self,
        contracts: &'c [Contract],
        evm_version: EvmVersion,
        mut audience: Audience,
    ) -> Replayed<'c> {
        let tests = self.tests.iter().map(|test| TestReport {
            name: test.name.clone(),
            fails_in_forge: test.fails,
            verdict: match test.obstacle.clone() {
                Some(reason) => TestVerdict::NotReplayed { reason },
                None => TestVerdict::Unrelated,
            },
        });
        let mut comparison = Comparison {
            recording: self,
            contracts,
            replayed: Replayed {
                tests: TestReports(tests.collect()),
                seeds: Vec::new(),
            },
        };
        let Some(first) = contracts.first() else {
            return comparison.replayed;
        };

        // forge runs all code under one version, even if an old release has compiled for an earlier.
        let evm_version = self
            .evm_version
            .map_or(evm_version, |own| own.max(evm_version));
        let known = KnownCode::new(&self.artifacts, contracts);
        let new_stage = |build| Stage::new(self, contracts, &known, build, evm_version);
        let empty: Vec<Stage> = (0..first.builds.len()).map(new_stage).collect();
        for fixture in &self.fixtures {
            comparison.run_fixture(fixture, empty.clone(), &mut audience);
        }
        comparison.replayed
    }
}

impl<'c> Comparison<'_, 'c> {
    fn run_fixture<'r>(
        &mut self,
        fixture: &'r Fixture,
        mut stages: Vec<Stage<'r>>,
        audience: &mut Audience,
    ) {
        for stage in &mut stages {
            stage.prepare(self.recording, fixture);
        }
        let set_up: Vec<&Frame> = fixture.deployments.iter().chain(&fixture.set_up).collect();
        let start = match play_in_either_mode(&stages, &set_up, audience) {
            Ok(agreement) => agreement.stages,
            Err(mut verdict) => {
                if let TestVerdict::NotReplayed { reason } = &mut verdict {
                    reason.insert_str(0, "during its set-up ");
                }
                for case in &fixture.cases {
                    self.replayed.tests.0[case.test].add(verdict.clone());
                }
                return;
            }
        };

        for case in &fixture.cases {
            let transactions: Vec<&Frame> = case.transactions.iter().collect();
            let verdict = match play_in_either_mode(&start, &transactions, audience) {
                Ok(Agreement { frames: 0, .. }) => TestVerdict::Unrelated,
                Ok(agreement) => {
                    if matches!(
                        self.replayed.tests.0[case.test].verdict,
                        TestVerdict::Unrelated
                    ) {
                        self.add_seeds(case.test, &start, &agreement);
                    }
                    TestVerdict::Agrees {
                        calls: agreement.frames,
                    }
                }
                Err(verdict) => verdict,
            };
            self.replayed.tests.0[case.test].add(verdict);
        }
    }

    /// Lets fuzzing vary a test's calls, both from where the test starts and from where it ends.
    fn add_seeds(&mut self, test: usize, start: &[Stage], agreement: &Agreement) {
        let name = &self.recording.tests[test].name;
        let before = self.world(start, format!("the set-up of {name}"));
        let after = self.world(&agreement.stages, name.clone());
        let calls = agreement.calls.iter();
        let calls: Vec<Step> = calls.map(|message| self.step(message, &after)).collect();
        for world in [before, after] {
            let calls = calls.clone();
            self.replayed.seeds.push(Seed { world, calls });
        }
    }

    fn world(&self, stages: &[Stage], origin: String) -> World<'c> {
        let chains = stages.iter().map(|stage| stage.chain.clone()).collect();
        let instances = stages[0].session.cast.instances(&stages[0].chain);
        World::from_chains(self.contracts, chains, instances, Some(origin))
    }

    fn step(&self, message: &Message, world: &World) -> Step {
        let contract = world.contract_at(message.target);
        let function = function_called(contract.map(|index| &self.contracts[index]), &message.data);
        Step::Call {
            to: message.target,
            call: Call {
                function: function.to_owned(),
                sender: message.caller,
                value: message.value,
                data: message.data.to_vec(),
                ..Call::default()
            },
        }
    }
}

/// A comment in a test can make forge isolate its calls, and the recording does not show that. So
/// what cannot be replayed as one transaction gets a second try.
fn play_in_either_mode<'r>(
    start: &[Stage<'r>],
    transactions: &[&'r Frame],
    audience: &mut Audience,
) -> Result<Agreement<'r>, TestVerdict> {
    let mut attempt = |is_isolated| {
        let mut stages = start.to_vec();
        for stage in &mut stages {
            stage.session.is_isolated = is_isolated;
        }
        let result = play_all(stages.clone(), transactions, audience);
        match result {
            Ok(_) => audience.accept(&stages[0], transactions),
            Err(_) => audience.reject(),
        }
        result
    };
    match attempt(false) {
        Err(first) if matches!(first, TestVerdict::NotReplayed { .. }) => {
            attempt(true).map_err(|second| match second {
                TestVerdict::Different(_) => second,
                _ => first,
            })
        }
        result => result,
    }
}

/// Runs transactions on every build. The error is a difference, or why they cannot be replayed.
fn play_all<'r>(
    mut stages: Vec<Stage<'r>>,
    transactions: &[&'r Frame],
    audience: &mut Audience,
) -> Result<Agreement<'r>, TestVerdict> {
    let mut frames = 0;
    let mut calls = Vec::new();
    for &root in transactions {
        let before = stages.clone();
        let playbacks = stages.iter_mut().map(|stage| audience.play(stage, root));
        let mut playbacks: Vec<Playback> = playbacks.collect();
        if let Some(verdict) = judge::objection(root, &before, &playbacks) {
            return Err(verdict);
        }
        frames += playbacks[0].compared_frames();
        calls.append(&mut playbacks[0].calls);
    }
    Ok(Agreement {
        stages,
        frames,
        calls,
    })
}
