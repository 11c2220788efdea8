//! Tests of the Wasm targets that need several contracts or a host's gas meter. They are skipped
//! if LLVM is missing, unless `FERROSOL_TEST_NEEDS_LLVM` is set.

use ferrosol::Options;
use ferrosol_chain::{Address, Chain, Receipt, Status};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

use crate::{BYTECODE, calldata, encode_words, join};

const HOSTS: [&str; 2] = ["ewasm", "stylus"];

pub(crate) fn has_llvm() -> bool {
    ferrosol::Llvm::find().is_ok() || std::env::var_os("FERROSOL_TEST_NEEDS_LLVM").is_some()
}

/// The contracts of one source, and a chain for them.
struct HostedBuild {
    output: Value,
    chain: Chain,
}

impl HostedBuild {
    fn new(source: &str, target: &str) -> HostedBuild {
        HostedBuild::with_optimizer(source, target, json!({ "enabled": true }))
    }

    fn with_optimizer(source: &str, target: &str, optimizer: Value) -> HostedBuild {
        let request = request(source, target, optimizer);
        HostedBuild {
            output: crate::compile(&request),
            chain: ferrosol_hosts::chain(EvmVersion::Osaka),
        }
    }

    fn try_deploy(&mut self, name: &str, arguments: &[U256]) -> Option<Address> {
        let creation = crate::bytecode(&self.output, name);
        let deployment = ferrosol_hosts::deployment(&creation, &encode_words(arguments));
        self.chain.deploy(deployment).created
    }

    fn deploy(&mut self, name: &str, arguments: &[U256]) -> Address {
        self.try_deploy(name, arguments)
            .expect("the constructor succeeds")
    }

    fn call(&mut self, to: Address, signature: &str, arguments: &[U256]) -> Receipt {
        self.chain.call(to, calldata(signature, arguments))
    }

    /// The gas of a successful call.
    fn gas(&mut self, to: Address, signature: &str, arguments: &[U256]) -> u64 {
        let receipt = self.call(to, signature, arguments);
        assert_eq!(receipt.outcome.status, Status::Success, "{signature}");
        receipt.gas.total
    }

    /// The words that a successful call returns.
    fn read(&mut self, to: Address, signature: &str, arguments: &[U256]) -> Vec<U256> {
        let outcome = self.call(to, signature, arguments).outcome;
        assert_eq!(outcome.status, Status::Success, "{signature}");
        outcome.output.chunks(32).map(U256::from_be_slice).collect()
    }
}

fn request(source: &str, target: &str, optimizer: Value) -> Value {
    let settings = json!({ "target": target, "optimizer": optimizer });
    let outputs = [BYTECODE, "evm.deployedBytecode", "evm.gasFormulas"];
    crate::request("Solidity", source, settings, &outputs)
}

fn number(value: usize) -> U256 {
    U256::from(value)
}

fn word(address: Address) -> U256 {
    address.into_word().into()
}

const PROXY: &str = "
contract Proxy {
    address immutable target;
    uint256 immutable rate = 999;
    constructor(address implementation) { target = implementation; }
    function ownRate() external view returns (uint256) { return rate; }
    fallback(bytes calldata input) external returns (bytes memory) {
        (bool succeeded, bytes memory output) = target.delegatecall(input);
        require(succeeded);
        return output;
    }
}";

#[test]
fn proxies_and_clones_read_the_immutables_of_their_implementation() {
    if !has_llvm() {
        return;
    }
    let source = format!(
        "contract Rates {{
            uint256 immutable rate;
            address immutable self = address(this);
            constructor(uint256 given) {{ rate = given; }}
            function facts() external view returns (uint256, address, address) {{
                return (rate, self, address(this));
            }}
        }}{PROXY}"
    );
    for host in HOSTS {
        let mut build = HostedBuild::new(&source, host);
        let rate = U256::MAX - number(0x1234);
        let rates = build.deploy("Rates", &[rate]);
        let proxy = build.deploy("Proxy", &[word(rates)]);
        // The minimal proxy of ERC-1167, which is EVM bytecode.
        let clone = Address::repeat_byte(0xc1);
        let code = format!("363d3d373d3d3d363d73{rates:x}5af43d82803e903d91602b57fd5bf3");
        build
            .chain
            .install(clone, &const_hex::decode(code).unwrap());

        for account in [rates, proxy, clone] {
            assert_eq!(
                build.read(account, "facts()", &[]),
                [rate, word(rates), word(account)],
                "{host}"
            );
        }
        assert_eq!(build.read(proxy, "ownRate()", &[]), [number(999)]);
        assert_eq!(build.chain.storage(), []);

        // The deployed code differs from the compiler's output only at `immutableReferences`.
        let outputs = &build.output["contracts"]["main"]["Rates"]["evm"]["deployedBytecode"];
        let mut code = build.chain.code(rates);
        for references in outputs["immutableReferences"].as_object().unwrap().values() {
            let start = references[0]["start"].as_u64().unwrap() as usize;
            code[start..start + 32].fill(0);
        }
        assert_eq!(const_hex::encode(code), outputs["object"].as_str().unwrap());
    }
}

#[test]
fn code_variables_of_any_length_are_read_through_a_proxy() {
    if !has_llvm() {
        return;
    }
    let source = format!(
        "pragma experimental next;
        contract Table {{
            bytes code data;
            constructor(uint256 length) {{
                data = new bytes(length);
                if (length > 0) data[length - 1] = 0x77;
            }}
            function hash() external view returns (bytes32) {{ return keccak256(data); }}
        }}
        contract Unread {{
            bytes code data = 'never copied';
            function length() external view returns (uint256) {{ return data.length; }}
        }}
        contract Replaced {{
            bytes code data = 'never deployed';
            constructor(uint256 length) {{ if (length > 0) assembly {{ return(0x10000, length) }} }}
            function first() external view returns (bytes1) {{ return data[0]; }}
        }}{PROXY}"
    );
    for host in HOSTS {
        let mut build = HostedBuild::new(&source, host);
        for length in [0, 1, 126, 127, 128, 8191, 16_384, 32_767] {
            let mut data = vec![0; length];
            if let Some(last) = data.last_mut() {
                *last = 0x77;
            }
            let table = build.deploy("Table", &[number(length)]);
            let proxy = build.deploy("Proxy", &[word(table)]);
            assert_eq!(
                build.read(proxy, "hash()", &[]),
                [U256::from_be_bytes(keccak256(data))],
                "{host} {length}"
            );
        }
        assert_eq!(build.try_deploy("Table", &[number(32_769)]), None);

        let unread = build.deploy("Unread", &[]);
        assert_eq!(build.read(unread, "length()", &[]), [number(12)]);
        let replaced = build.deploy("Replaced", &[number(9000)]);
        assert_eq!(build.chain.code(replaced), [0; 9000]);
        assert_eq!(build.chain.storage(), []);
    }
}

#[test]
fn recursion_costs_no_memory_until_it_goes_deep() {
    if !has_llvm() {
        return;
    }
    let source = "contract C {
        function mix(uint256 n, uint256 a, uint256 b) internal pure returns (uint256) {
            unchecked { return n == 0 ? a : mix(n - 1, a * b + n, b ^ a) * a - b; }
        }
        function f(uint256 n) external pure returns (uint256) { return mix(n, 3, 5); }
    }";
    let mut on_evm = HostedBuild::new(source, "evm");
    let mut on_stylus = HostedBuild::new(source, "stylus");
    let contract = on_evm.deploy("C", &[]);
    assert_eq!(on_stylus.deploy("C", &[]), contract);
    // Entering the program takes more than 9,184 gas, and a third page of memory would add 1,000.
    assert!(on_stylus.gas(contract, "f(uint256)", &[number(1)]) < 10_184);
    let deep = [number(250)];
    assert_eq!(
        on_stylus.read(contract, "f(uint256)", &deep),
        on_evm.read(contract, "f(uint256)", &deep)
    );
    let endless = on_stylus.call(contract, "f(uint256)", &[U256::MAX]);
    assert_eq!(endless.outcome.status, Status::Invalid);
}

#[test]
fn a_stipend_does_not_pay_for_entering_a_stylus_program() {
    if !has_llvm() {
        return;
    }
    let source = "contract C {
        receive() external payable {}
        function pay() external returns (bool sent, bool called) {
            sent = payable(this).send(0);
            (called,) = address(this).call('');
        }
    }";
    let mut build = HostedBuild::new(source, "stylus");
    let contract = build.deploy("C", &[]);
    assert_eq!(build.read(contract, "pay()", &[]), [number(0), number(1)]);
}

#[test]
fn by_default_only_loops_that_compute_are_inlined_on_stylus() {
    if !has_llvm() {
        return;
    }
    let source = "contract Computing {
        function f(uint256 n) external pure returns (uint256 s) {
            for (uint256 i; i < n; ++i) s += i ^ (n >> 3) ^ (s >> 30);
        }
    }
    contract Storing {
        mapping(uint256 => uint256) totals;
        function f(uint256 n) external { for (uint256 i; i < n; ++i) totals[i] += i ^ (n >> 3); }
    }";
    let mut default = HostedBuild::new(source, "stylus");
    let for_size = json!({ "enabled": true, "llvm": "size" });
    let mut small = HostedBuild::with_optimizer(source, "stylus", for_size);
    let gas = |build: &mut HostedBuild, name: &str, iterations: usize| {
        let contract = build.deploy(name, &[]);
        build.gas(contract, "f(uint256)", &[number(iterations)])
    };

    let inlined = gas(&mut default, "Computing", 10_000);
    let outlined = gas(&mut small, "Computing", 10_000);
    assert!(3 * inlined < outlined, "{inlined} against {outlined}");
    assert_eq!(
        gas(&mut default, "Storing", 10),
        gas(&mut small, "Storing", 10)
    );
}

#[test]
fn formulas_for_stylus_are_near_the_metered_gas() {
    if !has_llvm() {
        return;
    }
    let source = "contract C {
        function f(uint256 n) external pure returns (uint256 s) {
            for (uint256 i; i < n; ++i) s += i ^ (n >> 3) ^ (s >> 30);
        }
    }";
    for pipeline in ["size", "speed", "Oz"] {
        let mut build = HostedBuild::with_optimizer(
            source,
            "stylus",
            json!({ "enabled": true, "llvm": pipeline }),
        );
        let formulas = build.output["contracts"]["main"]["C"]["evm"]["gasFormulas"].clone();
        let formulas: ferrosol::GasFormulas = serde_json::from_value(formulas).unwrap();
        let contract = build.deploy("C", &[]);
        for iterations in [0, 10_000] {
            let measured = build.gas(contract, "f(uint256)", &[number(iterations)]) as f64;
            let estimated = formulas.external["f(uint256)"]
                .formula()
                .unwrap()
                .at(|_| iterations as f64);
            let tolerance = if iterations == 0 { 0.01 } else { 0.4 };
            assert!(
                (estimated / measured - 1.0).abs() < tolerance,
                "{pipeline} {iterations}: {estimated} and {measured}"
            );
        }
    }
}

#[test]
fn a_function_that_is_too_long_once_metered_is_rejected_until_it_is_split() {
    if !has_llvm() {
        return;
    }
    let optimizer = json!({ "enabled": true, "llvm": "size" });
    let request = request(&long_computation(""), "stylus", optimizer.clone());
    let rejected = crate::try_compile(&request, Options::default()).to_json();
    assert!(rejected.contains("with those that meter it, and Stylus accepts 65536"));

    // LLVM inlines the parts again, so the module has to be built a second time.
    let split = long_computation("/// @custom:inline never");
    let run = |mut build: HostedBuild| {
        let contract = build.deploy("C", &[]);
        build.read(contract, "f(uint256,uint256)", &[number(3), number(4)])
    };
    let on_evm = run(HostedBuild::new(&split, "evm"));
    let on_stylus = run(HostedBuild::with_optimizer(&split, "stylus", optimizer));
    assert_eq!(on_stylus, on_evm);
}

/// A contract whose `f` calls many long functions, each with `tag` above it. Each operation in them
/// becomes a call to a routine, and Nitro's metering adds 12 instructions for each call.
fn long_computation(tag: &str) -> String {
    const PARTS: usize = 48;
    const STEPS: usize = 20;
    let parts = join(PARTS, "\n", |part| {
        let steps = join(STEPS, "", |step| {
            format!("a = (a ^ b) * b + {}; b -= a;", STEPS * part + step)
        });
        format!(
            "{tag}
            function f{part}(uint256 a, uint256 b) pure returns (uint256) {{
                unchecked {{ {steps} }}
                return b;
            }}"
        )
    });
    let calls = crate::repeat_numbered("b = f#(a, b);", PARTS);
    format!(
        "{parts}
        contract C {{
            function f(uint256 a, uint256 b) external pure returns (uint256) {{ {calls} return b; }}
        }}"
    )
}
