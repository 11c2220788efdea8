//! One compiler's code for a contract, and a contract with the builds that are compared.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::{Context, Result};
use ferrosol_chain::{Address, Chain, Transaction};
use ferrosol_target::keccak256;
use serde_json::Value;

use crate::abi::{Interface, TypeNames};

/// All that is needed to deploy one contract.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// The contract's full name, as `file:Name`.
    pub name: String,
    /// The linked creation code.
    pub creation: Vec<u8>,
    /// What the compiler says of the creation code.
    pub creation_layout: CodeLayout,
    /// The linked runtime code, with zeros for its immutables, if the compiler has given it.
    pub runtime: Option<Vec<u8>>,
    /// What the compiler says of the runtime code.
    pub runtime_layout: CodeLayout,
    /// The libraries that the code calls, directly or through one another.
    pub libraries: Vec<Library>,
}

/// Where things are in a piece of code. What was not selected from the compiler is empty.
#[derive(Clone, Debug, Default)]
pub struct CodeLayout {
    /// The bytes that hold each immutable. The key is `file:Contract.name`, or the id of its
    /// declaration if the answer has no syntax tree.
    pub immutables: BTreeMap<String, Vec<Range<usize>>>,
    /// Those of the immutables whose word the syntax tree shows to be the same in any correct build.
    pub portable_immutables: BTreeSet<String>,
    /// The bytes that hold the addresses of libraries.
    pub links: Vec<Range<usize>>,
    /// The compressed source map.
    pub source_map: Option<String>,
}

/// A library that a [`Build`] is linked against.
#[derive(Clone, Debug, Default)]
pub struct Library {
    /// Where the code expects it. This depends only on its name, so all builds agree on it.
    pub address: Address,
    /// Its linked creation code.
    pub creation: Vec<u8>,
    /// Its linked runtime code, if the compiler has given it.
    pub runtime: Option<Vec<u8>>,
}

/// A contract, with its code from each compiler.
#[derive(Clone, Debug, Default)]
pub struct Contract {
    /// Its full name, as `file:Name`.
    pub name: String,
    /// The entry points that any of its builds has.
    pub interface: Interface,
    /// The first build is the reference, with which each other is compared.
    pub builds: Vec<Build>,
    /// Whether the syntax tree declares it as a library.
    pub is_library: bool,
}

impl Contract {
    /// Reads every contract that has code in all of these Standard JSON answers.
    ///
    /// Each answer should have [`Build::OUTPUTS`], and the `ast` of each file.
    pub fn all_from_outputs(outputs: &[&Value]) -> Result<Vec<Contract>> {
        let mut type_names = TypeNames::default();
        for output in outputs {
            type_names.add_syntax_trees(output);
        }
        let mut contracts = Vec::new();
        let (last, others) = outputs.split_last().context("there is no build")?;
        for (file, in_file) in last["contracts"].as_object().into_iter().flatten() {
            for name in in_file.as_object().into_iter().flat_map(|map| map.keys()) {
                let builds = outputs
                    .iter()
                    .map(|output| Build::from_output(output, file, name));
                let Some(builds) = builds.collect() else {
                    continue;
                };
                let read_interface = |output| {
                    Interface::from_output(output, file, name, &type_names)
                        .with_context(|| format!("cannot read the ABI of `{file}:{name}`"))
                };
                let mut interface = read_interface(last)?;
                for output in others {
                    interface.merge(read_interface(output)?);
                }
                contracts.push(Contract {
                    name: format!("{file}:{name}"),
                    interface,
                    builds,
                    is_library: outputs.iter().any(|output| is_library(output, file, name)),
                });
            }
        }
        Ok(contracts)
    }

    /// Whether it is a library with functions that are not internal.
    pub(crate) fn is_callable_library(&self) -> bool {
        self.is_library && !self.interface.functions.is_empty()
    }

    /// The name without its file.
    pub fn short_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }
}

fn is_library(output: &Value, file: &str, name: &str) -> bool {
    let mut nodes = children(&output["sources"][file]["ast"]);
    nodes.any(|node| node["name"] == name && node["contractKind"] == "library")
}

impl Build {
    /// The outputs of a contract that fill every field of a [`Contract`] and of its builds.
    pub const OUTPUTS: [&str; 9] = [
        "abi",
        "evm.bytecode.linkReferences",
        "evm.bytecode.object",
        "evm.bytecode.sourceMap",
        "evm.deployedBytecode.immutableReferences",
        "evm.deployedBytecode.linkReferences",
        "evm.deployedBytecode.object",
        "evm.deployedBytecode.sourceMap",
        "evm.methodIdentifiers",
    ];

    /// Reads a contract from a Standard JSON answer that has at least `evm.bytecode.object` and
    /// `evm.bytecode.linkReferences`. Returns `None` if the contract has no code.
    pub fn from_output(output: &Value, file: &str, name: &str) -> Option<Build> {
        let evm = &output["contracts"][file][name]["evm"];
        let mut build = Build {
            name: format!("{file}:{name}"),
            creation_layout: CodeLayout::read(output, &evm["bytecode"]),
            runtime_layout: CodeLayout::read(output, &evm["deployedBytecode"]),
            ..Build::default()
        };
        build.creation = build.link(output, &evm["bytecode"])?;
        build.runtime = build.link(output, &evm["deployedBytecode"]);
        Some(build)
    }

    /// Runs each library's constructor, and puts the code that it returns at the library's address.
    pub fn install_libraries(&self, chain: &mut Chain) {
        for library in &self.libraries {
            Library::install(chain, library.address, &library.creation);
        }
    }

    /// Returns a piece of code with addresses in its placeholders, and adds the libraries.
    fn link(&mut self, output: &Value, bytecode: &Value) -> Option<Vec<u8>> {
        let mut digits = bytecode["object"].as_str()?.to_owned();
        if digits.is_empty() {
            return None;
        }
        for (file, in_file) in bytecode["linkReferences"].as_object().into_iter().flatten() {
            for (name, places) in in_file.as_object()? {
                let address = self.add_library(output, file, name)?;
                for place in byte_ranges(places) {
                    let placeholder = 2 * place.start..2 * place.end;
                    digits.get(placeholder.clone())?;
                    digits.replace_range(placeholder, &const_hex::encode(address));
                }
            }
        }
        const_hex::decode(digits).ok()
    }

    fn add_library(&mut self, output: &Value, file: &str, name: &str) -> Option<Address> {
        let address = Library::address_of(&format!("{file}:{name}"));
        if !self.libraries.iter().any(|known| known.address == address) {
            // The library is listed before it is linked, because libraries may call each other.
            let index = self.libraries.len();
            self.libraries.push(Library {
                address,
                ..Library::default()
            });
            let evm = &output["contracts"][file][name]["evm"];
            self.libraries[index].creation = self.link(output, &evm["bytecode"])?;
            self.libraries[index].runtime = self.link(output, &evm["deployedBytecode"]);
        }
        Some(address)
    }
}

impl Library {
    /// The address that the library with this full name is linked at.
    pub fn address_of(name: &str) -> Address {
        Address::from_word(keccak256(name).into())
    }

    /// Installs one build of the libraries that are among `contracts`, or that they call.
    pub fn install_all(contracts: &[Contract], build: usize, chain: &mut Chain) {
        let mut libraries = BTreeMap::new();
        for contract in contracts {
            let build = &contract.builds[build];
            for library in &build.libraries {
                libraries.insert(library.address, &library.creation);
            }
            if contract.is_callable_library() {
                libraries.insert(Library::address_of(&contract.name), &build.creation);
            }
        }
        for (address, creation) in libraries {
            Library::install(chain, address, creation);
        }
    }

    /// The constructor runs at another address, so the library takes any call for a delegate call.
    fn install(chain: &mut Chain, address: Address, creation: &[u8]) {
        let deployment = Transaction {
            data: creation.to_vec(),
            ..Transaction::default()
        };
        let created = chain.run(&deployment).created.unwrap_or_default();
        chain.install(address, &chain.code(created));
    }
}

impl CodeLayout {
    /// Reads the `evm.bytecode` or the `evm.deployedBytecode` output.
    fn read(output: &Value, bytecode: &Value) -> CodeLayout {
        let mut layout = CodeLayout {
            source_map: bytecode["sourceMap"].as_str().map(str::to_owned),
            ..CodeLayout::default()
        };
        for (id, places) in bytecode["immutableReferences"]
            .as_object()
            .into_iter()
            .flatten()
        {
            let mut key = id.clone();
            if let Some((name, declaration)) = state_variable(output, id) {
                if is_portable(declaration) {
                    layout.portable_immutables.insert(name.clone());
                }
                key = name;
            }
            layout.immutables.insert(key, byte_ranges(places).collect());
        }
        for (_, in_file) in bytecode["linkReferences"].as_object().into_iter().flatten() {
            for (_, places) in in_file.as_object().into_iter().flatten() {
                layout.links.extend(byte_ranges(places));
            }
        }
        layout
    }
}

/// Whether a variable is an immutable whose word is its value. Each compiler has its own numbers
/// for internal functions, and the word of a `code` variable is an offset.
fn is_portable(declaration: &Value) -> bool {
    let kind = declaration["typeName"]["nodeType"].as_str();
    declaration["mutability"] == "immutable"
        && matches!(kind, Some("ElementaryTypeName" | "UserDefinedTypeName"))
}

/// The full name and the declaration of the state variable with this id.
fn state_variable<'o>(output: &'o Value, id: &str) -> Option<(String, &'o Value)> {
    let id: u64 = id.parse().ok()?;
    for (file, source) in output["sources"].as_object()? {
        for contract in children(&source["ast"]) {
            if let Some(variable) = children(contract).find(|node| node["id"] == id) {
                let name = format!(
                    "{file}:{}.{}",
                    contract["name"].as_str()?,
                    variable["name"].as_str()?
                );
                return Some((name, variable));
            }
        }
    }
    None
}

/// The definitions in a source unit or in a contract.
fn children(node: &Value) -> impl Iterator<Item = &Value> {
    node["nodes"].as_array().into_iter().flatten()
}

/// Reads a list of places, each of which has a `start` and a `length`.
fn byte_ranges(places: &Value) -> impl Iterator<Item = Range<usize>> {
    places.as_array().into_iter().flatten().filter_map(|place| {
        let start = place["start"].as_u64()? as usize;
        Some(start..start + place["length"].as_u64()? as usize)
    })
}
