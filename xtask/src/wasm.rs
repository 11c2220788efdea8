//! Holds builds for the Wasm hosts to the EVM's, and measures them.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::{ACCOUNTS, Transaction};
use ferrosol_hosts::{Script, Verdict, contest};
use ferrosol_target::{U256, keccak256};
use rayon::prelude::*;
use serde_json::json;

use crate::cases;
use crate::scenario::scenarios;

const HOSTS: [&str; 2] = ["ewasm", "stylus"];

#[derive(clap::Args)]
pub(crate) struct Wasm {
    /// Print the size and the instructions of OpenZeppelin's tokens under each pipeline. Otherwise execution cases are
    /// read from standard input
    #[arg(long)]
    tokens: bool,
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
        if self.tokens { tokens() } else { self.cases() }
    }

    fn cases(&self) -> Result<()> {
        let mut cases = cases::from_standard_input()?;
        cases.retain(|case| !case.layout_dependent);
        let (cases, mut different) = (Vec::from_iter(cases.iter().step_by(self.every)), 0);
        for host in HOSTS {
            let judge = |case: &&cases::Case| {
                let script =
                    Script { contract: case.contract(), deployment: case.deployment(), calls: case.calls().collect() };
                let mut request = case.request(!self.no_optimize, &[]);
                request["settings"]["optimizer"]["runs"] = self.runs.into();
                match contest(request, host, &script) {
                    Verdict::Same(..) => "the same as on the EVM".to_owned(),
                    Verdict::Refused(message) => {
                        message.replace(|c: char| c.is_ascii_digit() && message.contains("accepts"), "")
                    }
                    Verdict::Different(what) => {
                        println!("FAIL {host} {}: {what}", case.name);
                        String::new()
                    }
                }
            };
            let mut counts: BTreeMap<String, usize> = BTreeMap::new();
            cases
                .par_iter()
                .map(judge)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| *counts.entry(it).or_default() += 1);
            different += counts.remove("").unwrap_or(0);
            counts.iter().for_each(|(verdict, count)| println!("{host} {count:>5}  {verdict}"));
        }
        ensure!(different == 0 && !cases.is_empty(), "{different} of {} cases differ", 2 * cases.len());
        Ok(())
    }
}

/// A function and its words.
type Call = (&'static str, [u64; 3]);

const TOKENS: [(&str, &str, [Call; 4]); 2] = [
    (
        "erc20",
        "Token",
        [
            ("mint(address,uint256)", [1, 900, 0]),
            ("transfer(address,uint256)", [2, 5, 0]),
            ("balanceOf(address)", [2, 0, 0]),
            ("name()", [0; 3]),
        ],
    ),
    (
        "erc721",
        "Collection",
        [
            ("mint(address,uint256)", [1, 77, 0]),
            ("transferFrom(address,address,uint256)", [1, 2, 77]),
            ("ownerOf(uint256)", [77, 0, 0]),
            ("tokenURI(uint256)", [77, 0, 0]),
        ],
    ),
];

fn tokens() -> Result<()> {
    println!("{:<20}{:<8}{:>8}{:>10}  instructions of each call", "contract", "", "module", "deployed");
    for ((scenario, name, calls), host) in TOKENS.iter().flat_map(|token| HOSTS.map(|host| (token, host))) {
        let only = [(*scenario).to_owned()];
        let scenario = scenarios(&only)?.remove(0);
        let file = if *name == "Token" { "Token.sol" } else { &scenario.file };
        let call = |(signature, numbers): &Call| {
            // The numbers 1 and 2 stand for accounts.
            let word = |&number: &u64| match number {
                1 | 2 => ACCOUNTS[number as usize - 1].into_word().into(),
                _ => U256::from(number),
            };
            let data = keccak256(signature)
                .into_iter()
                .take(4)
                .chain(numbers.iter().flat_map(|it| word(it).to_be_bytes::<32>()));
            Transaction { sender: ACCOUNTS[0], data: data.collect(), ..Transaction::default() }
        };
        let script = Script {
            contract: (file, name),
            deployment: Some(Transaction::default()),
            calls: calls.iter().map(call).collect(),
        };
        let mut sizes = Vec::new();
        for pipeline in ["size", "speed", "Oz", "O3"] {
            let request = scenario.request(json!({ "enabled": true, "llvm": pipeline }), false, json!({}));
            let (receipts, answer) = match contest(request, host, &script) {
                Verdict::Same(receipts, answer) => (receipts, answer),
                Verdict::Refused(what) | Verdict::Different(what) => bail!("{name} on {host} with {pipeline}: {what}"),
            };
            ensure!(
                receipts.iter().all(|receipt| receipt.outcome.status == ferrosol_chain::Status::Success),
                "a call fails"
            );
            let outputs = &answer["contracts"][file][name];
            let size =
                |code: &serde_json::Value| code.as_str().map(|digits| digits.len() / 2).context("there is no code");
            let [module, deployed] =
                *sizes.push_mut([size(&outputs["wasm"])?, size(&outputs["evm"]["deployedBytecode"]["object"])?]);
            let work: String = receipts[1..].iter().map(|receipt| format!("{:>8}", receipt.guest_work)).collect();
            println!("{:<20}{pipeline:<8}{module:>8}{deployed:>10}  {work}", format!("{name} {host}"));
        }
        ensure!(sizes[0][1] <= 24_576, "`{name}` is too large");
        ensure!(
            sizes[2..].iter().all(|stock| (0..2).all(|kind| sizes[0][kind] < stock[kind])),
            "a stock pipeline gives less code"
        );
    }
    Ok(())
}
