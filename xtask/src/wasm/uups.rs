//! Upgrades OpenZeppelin's UUPS proxy, with the proxy and both implementations built for one host.
//!
//! This tests immutables together with `delegatecall`: an implementation compares `address(this)`
//! with an immutable to tell whether it runs behind a proxy.

use anyhow::{Context, Result, ensure};
use ferrosol::Options;
use ferrosol_chain::{ACCOUNTS, Address, Chain, Status, Transaction};
use ferrosol_compare::Build;
use ferrosol_target::EvmVersion;
use serde_json::{Value, json};

use super::{selector, word};
use crate::scenario::with_imports;

const FILE: &str = "Upgradeable.sol";
const PROXY_FILE: &str = "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";

/// A chain with a Wasm host, and the compiler's answer for that host.
struct Fixture<'a> {
    host: &'a str,
    answer: Value,
    chain: Chain,
}

/// A transaction, and what must hold after it.
struct Step {
    title: &'static str,
    transaction: Transaction,
    status: Status,
    /// The value of the counter behind the proxy.
    count: u64,
}

pub(super) fn upgrade(host: &str) -> Result<()> {
    let mut fixture = Fixture {
        host,
        answer: compile(host)?,
        chain: ferrosol_hosts::chain(EvmVersion::Osaka),
    };
    // The argument is the amount by which `advance` increases the counter.
    let first = fixture.deploy(FILE, "Counter", &word(1))?;
    let second = fixture.deploy(FILE, "Counter", &word(100))?;
    let proxy = fixture.deploy(PROXY_FILE, "ERC1967Proxy", &address_and_advance(first))?;

    for step in steps(proxy, first, second) {
        fixture.check(&step, proxy)?;
    }
    println!("{host}: the UUPS proxy is upgraded");
    Ok(())
}

fn compile(host: &str) -> Result<Value> {
    let outputs = ["evm.bytecode.object"];
    let request = json!({
        "language": "Solidity",
        "sources": with_imports(FILE)?,
        "settings": {
            "target": host,
            "optimizer": { "enabled": true },
            "outputSelection": {
                FILE: { "Counter": outputs },
                PROXY_FILE: { "ERC1967Proxy": outputs },
            },
        },
    });
    crate::compile(&request, Options::default())
}

/// The steps that move `proxy` from the `first` implementation to the `second`.
fn steps(proxy: Address, first: Address, second: Address) -> [Step; 5] {
    let [admin, stranger, _] = ACCOUNTS;
    let advance = selector("advance()");
    let mut upgrade = selector("upgradeToAndCall(address,bytes)");
    upgrade.extend(address_and_advance(second));
    let call = |sender, to, data: &[u8]| Transaction {
        sender,
        to: Some(to),
        data: data.to_vec(),
        ..Transaction::default()
    };
    [
        Step {
            title: "a call through the proxy",
            transaction: call(admin, proxy, &advance),
            status: Status::Success,
            count: 2,
        },
        Step {
            title: "an upgrade by a stranger",
            transaction: call(stranger, proxy, &upgrade),
            status: Status::Revert,
            count: 2,
        },
        Step {
            title: "an upgrade of the implementation itself",
            transaction: call(admin, first, &upgrade),
            status: Status::Revert,
            count: 2,
        },
        Step {
            title: "the upgrade",
            transaction: call(admin, proxy, &upgrade),
            status: Status::Success,
            count: 102,
        },
        Step {
            title: "a call after the upgrade",
            transaction: call(admin, proxy, &advance),
            status: Status::Success,
            count: 202,
        },
    ]
}

impl Fixture<'_> {
    fn deploy(&mut self, file: &str, name: &str, arguments: &[u8]) -> Result<Address> {
        let build = Build::from_output(&self.answer, file, name).context("there is no code")?;
        let data = ferrosol_hosts::deployment(&build.creation, arguments);
        let created = self.chain.deploy(data).created;
        let address =
            created.with_context(|| format!("`{name}` cannot be deployed on {}", self.host))?;
        let code = self.chain.code(address);
        ensure!(ferrosol_hosts::is_module(&code), "`{name}` is not Wasm");
        Ok(address)
    }

    fn check(&mut self, step: &Step, proxy: Address) -> Result<()> {
        let host = self.host;
        let title = step.title;
        let outcome = self.chain.run(&step.transaction).outcome;
        ensure!(
            outcome.status == step.status,
            "on {host}, {title} gives {outcome:x?}"
        );
        let count = self.chain.call(proxy, selector("count()")).outcome.output;
        ensure!(
            count == word(step.count),
            "on {host}, {title} leaves the count at {count:x?}"
        );
        Ok(())
    }
}

/// The ABI encoding of an implementation's address and of the calldata for its `advance`.
fn address_and_advance(implementation: Address) -> Vec<u8> {
    let address = implementation.into_word().to_vec();
    let offset = word(64);
    let length = word(4);
    let padding = vec![0; 28];
    [address, offset, length, selector("advance()"), padding].concat()
}
