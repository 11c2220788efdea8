//! The kinds of request that tools make, each derived from the request of a build.

use clap::ValueEnum;
use serde_json::{Value, json};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Workload {
    /// The request as it is
    Build,
    /// The same with the optimizer off, which is Foundry's default
    Unoptimized,
    /// Only the ABI
    Abi,
    /// The ABI and the AST. The peers are asked only for the ABI
    Ast,
    /// The outputs that Hardhat selects
    Hardhat,
    /// The outputs that Slither selects
    Slither,
    /// A whole `forge build`, for `--projects`. Each compiler must answer `--version` as solc does
    Forge,
}

impl Workload {
    pub(super) fn name(self) -> String {
        let value = self.to_possible_value().expect("no workload is hidden");
        value.get_name().to_owned()
    }

    /// The workload of the compilers that this one is compared with.
    pub(super) fn for_peers(self) -> Workload {
        match self {
            Workload::Ast => Workload::Abi,
            _ => self,
        }
    }

    /// The request for this workload, with the sources and the other settings of `build`.
    pub(super) fn request(self, build: &Value) -> Value {
        let mut request = build.clone();
        let settings = &mut request["settings"];
        let with_ast = |outputs: Value| json!({ "*": { "*": outputs, "": ["ast"] } });
        match self {
            Workload::Build | Workload::Forge => {}
            Workload::Unoptimized => settings["optimizer"] = json!({ "enabled": false }),
            Workload::Abi => settings["outputSelection"] = json!({ "*": { "*": ["abi"] } }),
            Workload::Ast => settings["outputSelection"] = with_ast(json!(["abi"])),
            Workload::Hardhat => {
                settings["outputSelection"] = with_ast(json!([
                    "abi",
                    "evm.bytecode",
                    "evm.deployedBytecode",
                    "evm.methodIdentifiers",
                    "metadata",
                ]));
            }
            Workload::Slither => {
                settings["outputSelection"] = with_ast(json!([
                    "abi",
                    "devdoc",
                    "evm.bytecode",
                    "evm.deployedBytecode",
                    "metadata",
                    "userdoc",
                ]));
            }
        }
        request
    }
}
