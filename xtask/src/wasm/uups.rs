//! Upgrades OpenZeppelin's UUPS proxy, with the proxy and both implementations built for one target.
//!
//! An implementation compares `address(this)` with an immutable to tell whether it runs behind a proxy.

use anyhow::{Context, Result, ensure};
use ferrosol_chain::{ACCOUNTS, Address, Status, Transaction};
use ferrosol_compare::Build;
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::json;

use crate::scenario::with_imports;

const FILE: &str = "Upgradeable.sol";
const PROXY_FILE: &str = "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";

pub(super) fn upgrade(target: &str) -> Result<()> {
    let outputs = json!(["evm.bytecode.object"]);
    let settings = json!({
        "target": target,
        "optimizer": { "enabled": true },
        "outputSelection": { FILE: { "Counter": outputs }, PROXY_FILE: { "ERC1967Proxy": outputs } },
    });
    let request =
        json!({ "language": "Solidity", "sources": with_imports(FILE)?, "settings": settings });
    let answer = crate::compile(&request, Default::default())?;

    let mut chain = ferrosol_hosts::chain(EvmVersion::Osaka);
    let mut deploy = |file: &str, name: &str, arguments: &[u8]| {
        let build = Build::from_output(&answer, file, name).context("there is no code")?;
        let address = chain
            .deploy(ferrosol_hosts::deployment(&build.creation, arguments))
            .created;
        let address =
            address.with_context(|| format!("`{name}` cannot be deployed on {target}"))?;
        ensure!(
            ferrosol_hosts::is_module(&chain.code(address)),
            "`{name}` is not Wasm"
        );
        Ok(address)
    };
    let first = deploy(FILE, "Counter", &word(1))?;
    let second = deploy(FILE, "Counter", &word(100))?;
    let proxy = deploy(PROXY_FILE, "ERC1967Proxy", &and_advance(first))?;

    let upgrade = [
        selector("upgradeToAndCall(address,bytes)"),
        and_advance(second),
    ]
    .concat();
    let [admin, stranger, _] = ACCOUNTS;
    let steps = [
        (
            "a call through the proxy",
            admin,
            proxy,
            selector("advance()"),
            Status::Success,
            2,
        ),
        (
            "an upgrade by a stranger",
            stranger,
            proxy,
            upgrade.clone(),
            Status::Revert,
            2,
        ),
        (
            "an upgrade of the implementation itself",
            admin,
            first,
            upgrade.clone(),
            Status::Revert,
            2,
        ),
        ("the upgrade", admin, proxy, upgrade, Status::Success, 102),
        (
            "a call after the upgrade",
            admin,
            proxy,
            selector("advance()"),
            Status::Success,
            202,
        ),
    ];
    for (step, sender, to, data, status, count) in steps {
        let outcome = chain
            .run(&Transaction {
                sender,
                to: Some(to),
                data,
                value: U256::ZERO,
            })
            .outcome;
        ensure!(
            outcome.status == status,
            "on {target}, {step} gives {outcome:x?}"
        );
        let found = chain.call(proxy, selector("count()")).outcome.output;
        ensure!(
            found == word(count),
            "on {target}, {step} leaves the count at {found:x?}"
        );
    }
    println!("{target}: the UUPS proxy is upgraded");
    Ok(())
}

/// The ABI encoding of an implementation and of a call to its `advance`.
fn and_advance(implementation: Address) -> Vec<u8> {
    [
        implementation.into_word().to_vec(),
        word(64),
        word(4),
        selector("advance()"),
        vec![0; 28],
    ]
    .concat()
}

fn selector(signature: &str) -> Vec<u8> {
    keccak256(signature)[..4].to_vec()
}

fn word(number: u64) -> Vec<u8> {
    U256::from(number).to_be_bytes_vec()
}
