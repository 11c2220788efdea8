//! Holds builds for the Wasm hosts to the EVM's, and measures them.

mod uups;

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::{ACCOUNTS, Transaction};
use ferrosol_hosts::{CallScript, HostVerdict, compare_with_evm};
use ferrosol_target::{U256, keccak256};

use serde_json::json;

use crate::cases;
use crate::scenario::with_imports;

const HOSTS: [&str; 2] = ["ewasm", "stylus"];

#[derive(clap::Args)]
pub(crate) struct Wasm {
    /// Print the size and the cost of OpenZeppelin's tokens and of some loops under each pipeline. Otherwise execution cases are
    /// read from standard input
    #[arg(long)]
    tokens: bool,
    /// Upgrade OpenZeppelin's UUPS proxy on both hosts
    #[arg(long, conflicts_with = "tokens")]
    uups: bool,
    /// Run this build of `tools/stylus-sdk` on the Stylus host
    #[arg(long, value_name = "FILE")]
    sdk: Option<std::path::PathBuf>,
    /// Take only one case in so many
    #[arg(long, default_value_t = 1)]
    every: usize,
    #[arg(long, default_value_t = 200)]
    runs: u64,
    #[arg(long)]
    no_optimize: bool,
}

impl Wasm {
    pub(crate) fn run(&self) -> Result<()> {
        match &self.sdk {
            Some(module) => sdk_contract(&std::fs::read(module)?),
            None if self.tokens => tokens(),
            None if self.uups => HOSTS.into_iter().try_for_each(uups::upgrade),
            None => self.cases(),
        }
    }

    fn cases(&self) -> Result<()> {
        let mut cases = cases::from_standard_input()?;
        cases.retain(|case| !case.layout_dependent);
        let cases = Vec::from_iter(cases.iter().step_by(self.every));
        let mut different = 0;
        for host in HOSTS {
            let judge = |case: &&cases::Case| {
                let script = CallScript {
                    contract: case.contract(),
                    deployment: case.deployment(),
                    calls: case.calls().collect(),
                };
                let mut request = case.request(!self.no_optimize, &[]);
                request["settings"]["optimizer"]["runs"] = self.runs.into();
                match compare_with_evm(request, host, &script) {
                    HostVerdict::Same(..) => "the same as on the EVM".to_owned(),
                    HostVerdict::DependsOnCode => {
                        "two builds for the EVM differ as well".to_owned()
                    }
                    HostVerdict::DependsOnGas => {
                        "a call with a fixed amount of gas runs out".to_owned()
                    }
                    HostVerdict::Rejected(message) => message.replace(
                        |c: char| c.is_ascii_digit() && message.contains("accepts"),
                        "",
                    ),
                    HostVerdict::Different(what) => {
                        println!("FAIL {host} {}: {what}", case.name);
                        String::new()
                    }
                }
            };
            let mut counts: BTreeMap<String, usize> = BTreeMap::new();
            let threads = std::thread::available_parallelism()?.get();
            let verdicts: Vec<String> = std::thread::scope(|scope| {
                let share = |first: usize| {
                    let own = cases.iter().skip(first).step_by(threads);
                    scope.spawn(|| own.map(judge).collect::<Vec<_>>())
                };
                Vec::from_iter((0..threads).map(share))
                    .into_iter()
                    .flat_map(|share| share.join().expect("no case panics"))
                    .collect()
            });
            for it in verdicts {
                *counts.entry(it).or_default() += 1;
            }
            different += counts.remove("").unwrap_or(0);
            for (verdict, count) in counts.iter() {
                println!("{host} {count:>5}  {verdict}");
            }
        }
        ensure!(
            different == 0 && !cases.is_empty(),
            "{different} of {} cases differ",
            2 * cases.len()
        );
        Ok(())
    }
}

/// A function and its words.
type Call = (&'static str, [u64; 3]);

/// Each with its file and its name.
const MEASURED: [(&str, &str, [Call; 4]); 3] = [
    (
        "Token.sol",
        "Token",
        [
            ("mint(address,uint256)", [1, 900, 0]),
            ("transfer(address,uint256)", [2, 5, 0]),
            ("balanceOf(address)", [2, 0, 0]),
            ("name()", [0; 3]),
        ],
    ),
    (
        "erc721.sol",
        "Collection",
        [
            ("mint(address,uint256)", [1, 77, 0]),
            ("transferFrom(address,address,uint256)", [1, 2, 77]),
            ("ownerOf(uint256)", [77, 0, 0]),
            ("tokenURI(uint256)", [77, 0, 0]),
        ],
    ),
    (
        "Loops.sol",
        "Loops",
        [
            ("sum(uint256)", [500, 0, 0]),
            ("mix(uint256)", [2000, 0, 0]),
            ("sort(uint256)", [150, 0, 0]),
            ("gcd(uint256)", [500, 0, 0]),
        ],
    ),
];

/// The numbers 1 and 2 stand for accounts.
fn transaction((signature, numbers): &Call) -> Transaction {
    let word = |&number: &u64| match number {
        1 | 2 => ACCOUNTS[number as usize - 1].into_word().into(),
        _ => U256::from(number),
    };
    let data = keccak256(signature)
        .into_iter()
        .take(4)
        .chain(numbers.iter().flat_map(|it| word(it).to_be_bytes::<32>()));
    Transaction {
        sender: ACCOUNTS[0],
        data: data.collect(),
        ..Transaction::default()
    }
}

/// The bytes of a module and of the deployed code, and the cost of each call: its gas on Stylus, and its instructions
/// on Ewasm.
struct Figures {
    module: usize,
    deployed: usize,
    calls: Vec<u64>,
}

fn tokens() -> Result<()> {
    println!(
        "{:<20}{:<8}{:>8}{:>10}  each call: instructions on Ewasm, gas on Stylus",
        "contract", "", "module", "deployed"
    );
    for (file, name, calls) in &MEASURED {
        let sources = with_imports(file)?;
        let script = CallScript {
            contract: (file, name),
            deployment: Some(Transaction::default()),
            calls: calls.iter().map(transaction).collect(),
        };
        for host in HOSTS {
            let mut rows = Vec::new();
            for pipeline in ["size", "speed", "Oz", "O3"] {
                let settings = json!({ "evmVersion": "cancun", "optimizer": { "enabled": true, "llvm": pipeline } });
                let request =
                    json!({ "language": "Solidity", "sources": sources, "settings": settings });
                let row = measure(request, host, &script)
                    .with_context(|| format!("{name} on {host} with {pipeline}"))?;
                let costs: String = row.calls.iter().map(|cost| format!("{cost:>10}")).collect();
                println!(
                    "{:<20}{pipeline:<8}{:>8}{:>10}{costs}",
                    format!("{name} {host}"),
                    row.module,
                    row.deployed
                );
                rows.push(row);
            }
            let [size, speed, stock @ ..] = &rows[..] else {
                unreachable!("there are four pipelines")
            };
            ensure!(size.deployed <= 24_576, "`{name}` is too large");
            for other in stock {
                ensure!(
                    size.module < other.module && size.deployed < other.deployed,
                    "a stock pipeline gives less code"
                );
                let is_close = speed
                    .calls
                    .iter()
                    .zip(&other.calls)
                    .all(|(own, other)| *own <= other + other / 10);
                ensure!(
                    host != "stylus" || is_close,
                    "a stock pipeline takes much less gas than the default"
                );
            }
        }
    }
    Ok(())
}

fn measure(request: serde_json::Value, host: &str, script: &CallScript) -> Result<Figures> {
    let (receipts, answer) = match compare_with_evm(request, host, script) {
        HostVerdict::Same(receipts, answer) => (receipts, answer),
        other => bail!("{other:?}"),
    };
    ensure!(
        receipts
            .iter()
            .all(|receipt| receipt.outcome.status == ferrosol_chain::Status::Success),
        "a call fails"
    );
    let outputs = &answer["contracts"][script.contract.0][script.contract.1];
    let size = |code: &serde_json::Value| {
        code.as_str()
            .map(|digits| digits.len() / 2)
            .context("there is no code")
    };
    let cost = |receipt: &ferrosol_chain::Receipt| {
        if host == "stylus" {
            receipt.gas.total
        } else {
            receipt.guest_work
        }
    };
    Ok(Figures {
        module: size(&outputs["wasm"])?,
        deployed: size(&outputs["evm"]["deployedBytecode"]["object"])?,
        calls: receipts[1..].iter().map(cost).collect(),
    })
}

/// The contract in `tools/stylus-sdk`, written in Solidity.
const TWIN: &str = "contract C {
    mapping(address => uint256) totals;
    event Added(address indexed sender, uint256 total);
    function add(uint256 amount) external payable returns (uint256 total) {
        total = totals[msg.sender] += amount + msg.value;
        emit Added(msg.sender, total);
    }
    function facts(address other) external view returns (uint256, uint256, uint256, bytes32) {
        return (address(this).balance, block.timestamp, block.chainid, other.codehash);
    }
    function relay(address to, uint256 word) external returns (bytes32) {
        (bool succeeded, bytes memory data) = to.call(abi.encode(word));
        require(succeeded);
        return keccak256(data);
    }
}";

/// Checks the host by a program that ferrosol has not made: it must do what its twin does on the EVM.
fn sdk_contract(module: &[u8]) -> Result<()> {
    let selection = json!({ "*": { "*": ["evm.deployedBytecode.object"] } });
    let request = json!({ "language": "Solidity", "sources": { "C": { "content": TWIN } }, "settings": { "outputSelection": selection } });
    let answer = crate::compile(&request, Default::default())?;
    let twin = const_hex::decode(
        answer["contracts"]["C"]["C"]["evm"]["deployedBytecode"]["object"]
            .as_str()
            .unwrap_or_default(),
    )?;
    let calls = [
        ("add(uint256)", [7, 0, 0], 5),
        ("add(uint256)", [9, 0, 0], 0),
        ("facts(address)", [2, 0, 0], 0),
        ("relay(address,uint256)", [3, 99, 0], 0),
        ("unknown()", [0; 3], 0),
    ];
    let [expected, found] = [twin, ferrosol::stylus_program(module)].map(|code| {
        let mut chain = ferrosol_hosts::chain(ferrosol_target::EvmVersion::Osaka);
        let to = ferrosol_chain::Address::repeat_byte(0xc0);
        chain.install(to, &code);
        let run = |&(signature, numbers, value): &(_, _, u8)| {
            chain
                .run(&Transaction {
                    to: Some(to),
                    value: U256::from(value),
                    ..transaction(&(signature, numbers))
                })
                .outcome
        };
        (calls.iter().map(run).collect::<Vec<_>>(), chain.storage())
    });
    ensure!(
        expected == found,
        "the EVM gives {expected:x?}\nand the host {found:x?}"
    );
    println!(
        "{} calls give the same results, logs and storage",
        calls.len()
    );
    Ok(())
}
