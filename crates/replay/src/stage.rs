//! The world of a test in one build: a chain that starts as forge's does, and what the cheatcodes
//! have done to it.

use ferrosol_chain::{Address, Chain, Instruments, Transaction, hex};
use ferrosol_compare::{Contract, Library};
use ferrosol_target::EvmVersion;

use crate::player::cast::Cast;
use crate::player::cheatcodes::{Cheatcodes, STUB_CODE, VM};
use crate::player::{Playback, Player, Session};
use crate::recording::artifacts::KnownCode;
use crate::recording::trace::Frame;
use crate::recording::{Fixture, Recording};

/// The factory for `CREATE2` that most chains have, and that forge provides.
const CREATE2_FACTORY: Address = Address::new(hex!("4e59b44847b379578588920ca78fbf26c0b4956c"));
const CREATE2_FACTORY_CODE: &[u8] = &hex!(
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
);
/// What `GAS` gives. Each frame that the test starts gets the gas that it had in forge.
const SHOWN_GAS: u64 = 1 << 30;

/// A clone is a snapshot.
#[derive(Clone)]
pub(crate) struct Stage<'r> {
    pub chain: Chain,
    pub session: Session<'r>,
}

impl<'r> Stage<'r> {
    /// The world before forge deploys anything.
    pub(crate) fn new(
        recording: &Recording,
        contracts: &'r [Contract],
        known: &'r KnownCode<'r>,
        build: usize,
        evm_version: EvmVersion,
    ) -> Stage<'r> {
        let mut chain = Chain::new(evm_version);
        Library::install_all(contracts, build, &mut chain);
        chain.install(VM, &STUB_CODE);
        chain.install(CREATE2_FACTORY, CREATE2_FACTORY_CODE);
        chain.environment = recording.environment.clone();
        chain.gas_limit = SHOWN_GAS;
        chain.hides_gas = true;
        chain.counts_instructions = false;
        let session = Session {
            cast: Cast::new(contracts, known, build, &chain),
            cheatcodes: Cheatcodes::default(),
            test_contract: Address::ZERO,
            is_isolated: false,
        };
        Stage { chain, session }
    }

    /// Funds the accounts that forge funds for a test contract.
    pub(crate) fn prepare(&mut self, recording: &Recording, fixture: &Fixture) {
        for deployment in &fixture.deployments {
            self.chain
                .set_balance(deployment.caller, recording.initial_balance);
            self.session.test_contract = deployment.address;
        }
        self.chain
            .set_balance(self.session.test_contract, recording.initial_balance);
    }

    /// Runs a recorded transaction, for at most `max_events` events.
    pub(crate) fn play(
        &mut self,
        root: &'r Frame,
        max_events: usize,
        instruments: Instruments,
    ) -> Playback<'r> {
        let transaction = Transaction {
            sender: root.caller,
            to: (!root.kind.is_creation()).then_some(root.address),
            value: root.value,
            data: root.data.to_vec(),
        };
        let mut player = Player::new(&mut self.session, root, max_events);
        // The casts shorten the lifetimes of the trait objects to that of the player.
        let instruments = Instruments {
            hook: Some(&mut player),
            probe: instruments.probe.map(|probe| probe as _),
            observer: instruments.observer.map(|observer| observer as _),
        };
        self.chain.run_with(&transaction, instruments);
        player.finish()
    }
}
