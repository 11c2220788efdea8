//! Measures a few contracts under each LLVM pipeline, and checks that ferrosol's own pipelines,
//! `size` and `speed`, hold up against LLVM's stock pipelines `Oz` and `O3`.

use anyhow::{Context, Result, bail, ensure};
use ferrosol_chain::{Status, Transaction};
use ferrosol_hosts::{CallScript, HostVerdict, compare_with_evm};
use serde_json::{Value, json};

use super::{HOSTS, WordCall};
use crate::scenario::with_imports;

/// The limit on the size of deployed code (EIP-170).
const MAX_DEPLOYED_BYTES: usize = 24_576;

/// A contract in `xtask/contracts`, and the calls to measure.
struct Benchmark {
    file: &'static str,
    name: &'static str,
    calls: [WordCall; 4],
}

const BENCHMARKS: [Benchmark; 3] = [
    Benchmark {
        file: "Token.sol",
        name: "Token",
        calls: [
            WordCall("mint(address,uint256)", [1, 900, 0]),
            WordCall("transfer(address,uint256)", [2, 5, 0]),
            WordCall("balanceOf(address)", [2, 0, 0]),
            WordCall("name()", [0; 3]),
        ],
    },
    Benchmark {
        file: "tokens-erc721.sol",
        name: "Collection",
        calls: [
            WordCall("mint(address,uint256)", [1, 77, 0]),
            WordCall("transferFrom(address,address,uint256)", [1, 2, 77]),
            WordCall("ownerOf(uint256)", [77, 0, 0]),
            WordCall("tokenURI(uint256)", [77, 0, 0]),
        ],
    },
    Benchmark {
        file: "Loops.sol",
        name: "Loops",
        calls: [
            WordCall("sum(uint256)", [500, 0, 0]),
            WordCall("mix(uint256)", [2000, 0, 0]),
            WordCall("sort(uint256)", [150, 0, 0]),
            WordCall("gcd(uint256)", [500, 0, 0]),
        ],
    },
];

/// The figures of one build.
struct Figures {
    module_bytes: usize,
    deployed_bytes: usize,
    /// For each call, its gas on Stylus, or the number of its instructions on Ewasm.
    costs: Vec<u64>,
}

pub(super) fn compare() -> Result<()> {
    println!(
        "{:<20}{:<8}{:>8}{:>10}  each call: instructions on Ewasm, gas on Stylus",
        "contract", "", "module", "deployed"
    );
    for benchmark in &BENCHMARKS {
        let sources = json!(with_imports(benchmark.file)?);
        for host in HOSTS {
            benchmark.compare_on(host, &sources)?;
        }
    }
    Ok(())
}

impl Benchmark {
    fn compare_on(&self, host: &str, sources: &Value) -> Result<()> {
        let name = self.name;
        let run = |pipeline: &str| -> Result<Figures> {
            let figures = self
                .measure(host, pipeline, sources)
                .with_context(|| format!("{name} on {host} with {pipeline}"))?;
            figures.print(&format!("{name} {host}"), pipeline);
            Ok(figures)
        };
        let size = run("size")?;
        let speed = run("speed")?;
        let stock_builds = [run("Oz")?, run("O3")?];

        ensure!(
            size.deployed_bytes <= MAX_DEPLOYED_BYTES,
            "`{name}` is too large"
        );
        for stock in &stock_builds {
            ensure!(
                size.is_smaller_than(stock),
                "a stock pipeline gives less code"
            );
            ensure!(
                host != "stylus" || speed.is_about_as_cheap_as(stock),
                "a stock pipeline takes much less gas than the default"
            );
        }
        Ok(())
    }

    fn measure(&self, host: &str, pipeline: &str, sources: &Value) -> Result<Figures> {
        let request = json!({
            "language": "Solidity",
            "sources": sources,
            "settings": {
                "evmVersion": "cancun",
                "optimizer": { "enabled": true, "llvm": pipeline },
            },
        });
        let script = CallScript {
            contract: (self.file, self.name),
            deployment: Some(Transaction::default()),
            calls: self.calls.iter().map(WordCall::transaction).collect(),
        };
        let (receipts, answer) = match compare_with_evm(request, host, &script) {
            HostVerdict::Same(receipts, answer) => (receipts, answer),
            other => bail!("{other:?}"),
        };
        for receipt in &receipts {
            ensure!(receipt.outcome.status == Status::Success, "a call fails");
        }

        // The first receipt is that of the deployment.
        let costs = receipts[1..].iter().map(|receipt| match host {
            "stylus" => receipt.gas.total,
            _ => receipt.guest_work,
        });
        let outputs = &answer["contracts"][self.file][self.name];
        Ok(Figures {
            module_bytes: byte_length(&outputs["wasm"])?,
            deployed_bytes: byte_length(&outputs["evm"]["deployedBytecode"]["object"])?,
            costs: costs.collect(),
        })
    }
}

impl Figures {
    fn print(&self, title: &str, pipeline: &str) {
        let costs: String = self
            .costs
            .iter()
            .map(|cost| format!("{cost:>10}"))
            .collect();
        println!(
            "{title:<20}{pipeline:<8}{:>8}{:>10}{costs}",
            self.module_bytes, self.deployed_bytes
        );
    }

    fn is_smaller_than(&self, other: &Figures) -> bool {
        self.module_bytes < other.module_bytes && self.deployed_bytes < other.deployed_bytes
    }

    /// Whether no call costs over a tenth more than it does in `other`.
    fn is_about_as_cheap_as(&self, other: &Figures) -> bool {
        let mut pairs = self.costs.iter().zip(&other.costs);
        pairs.all(|(&own, &other)| own <= other + other / 10)
    }
}

/// The number of bytes in a string of hexadecimal digits.
fn byte_length(code: &Value) -> Result<usize> {
    Ok(code.as_str().context("there is no code")?.len() / 2)
}
