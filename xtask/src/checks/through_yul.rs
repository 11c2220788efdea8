//! Runs solc's execution cases on code that ferrosol has compiled from Yul text.
//!
//! The outside suites have a judge, which runs the cases on any compiler. Here its compiler is
//! xtask itself: [`serve`] answers each request by getting Yul for it, and compiling that with
//! ferrosol.

use std::env;
use std::io::{self, BufRead};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use ferrosol_reference::Solc;
use serde_json::{Value, json};

use crate::answers::{ensure_compiled, members, messages};
use crate::workspace::{self, LATEST_RELEASE};
use crate::{process, test_bed};

/// When this is set, xtask is the judge's compiler. The value names the compiler that writes the
/// Yul.
pub(crate) const AUTHOR_VARIABLE: &str = "XTASK_YUL_AUTHOR";

/// The errors with which solc rejects a text. Any other comes from code generation, where solc may
/// run out of stack, and that is not the text's fault.
const REJECTIONS: [&str; 5] = [
    "ParserError",
    "SyntaxError",
    "DeclarationError",
    "TypeError",
    "JSONError",
];

/// The Yul is solc's `ir`.
pub(super) fn from_solc(_: &Path) -> Result<()> {
    judge("solc")
}

/// The Yul is ferrosol's own `irOptimized`, which solc must accept too.
pub(super) fn from_ferrosol(_: &Path) -> Result<()> {
    judge("ferrosol")
}

fn judge(author: &str) -> Result<()> {
    let mut command = Command::new(test_bed::path("judge/run"));
    command
        .args(["execute", "--line-mode", "--solc"])
        .arg(env::current_exe()?);
    process::run(command.env(AUTHOR_VARIABLE, author))
}

/// Answers one request for each line of standard input.
pub(crate) fn serve(author: &str) -> Result<()> {
    let mut compiler = YulRoundTrip {
        solc: workspace::start_solc()?,
        is_from_solc: author == "solc",
    };
    for line in io::stdin().lock().lines() {
        println!("{}", compiler.compile(serde_json::from_str(&line?)?)?);
    }
    Ok(())
}

struct YulRoundTrip {
    solc: Solc,
    is_from_solc: bool,
}

impl YulRoundTrip {
    fn compile(&mut self, mut request: Value) -> Result<Value> {
        let settings = request["settings"].clone();
        if self.is_from_solc && settings["viaIR"] != true {
            // The case expects the legacy semantics, which solc's Yul does not have.
            return workspace::ask_ferrosol(&request, LATEST_RELEASE);
        }

        let output = if self.is_from_solc {
            "ir"
        } else {
            "irOptimized"
        };
        request["settings"]["outputSelection"] = json!({ "*": { "*": [output] } });
        let with_yul = if self.is_from_solc {
            self.solc.compile(&request)?
        } else {
            workspace::ask_ferrosol(&request, LATEST_RELEASE)?
        };

        // In the answer, each contract's Yul is replaced by the code that it compiles to.
        let mut answer = with_yul.clone();
        for (file, contracts) in members(&with_yul["contracts"]) {
            for (name, contract) in members(contracts) {
                let text = contract[output].as_str().unwrap_or_default();
                if text.is_empty() {
                    continue;
                }
                let compiled = self.compile_yul(text, &settings)?;
                if ensure_compiled(&compiled).is_err() {
                    return Ok(compiled);
                }
                let object = members(&compiled["contracts"]["code.yul"]).next();
                answer["contracts"][file][name] =
                    object.context("the Yul has no object")?.1.clone();
            }
        }
        Ok(answer)
    }

    /// Returns ferrosol's answer, or solc's if that rejects Yul which ferrosol wrote.
    fn compile_yul(&mut self, text: &str, settings: &Value) -> Result<Value> {
        let mut request = json!({
            "language": "Yul",
            "sources": { "code.yul": { "content": text } },
            "settings": { "evmVersion": settings["evmVersion"] },
        });
        if !self.is_from_solc {
            let verdict = self.solc.compile(&request)?;
            if messages(&verdict)
                .any(|message| REJECTIONS.iter().any(|&kind| message["type"] == kind))
            {
                return Ok(verdict);
            }
        }
        request["settings"]["optimizer"] = settings["optimizer"].clone();
        request["settings"]["outputSelection"] = json!({ "*": { "*": ["evm.bytecode"] } });
        workspace::ask_ferrosol(&request, LATEST_RELEASE)
    }
}
