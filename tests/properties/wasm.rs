//! What takes several Wasm contracts, or the gas of a host, to see. Without LLVM it is left out.

use ferrosol::Options;
use ferrosol_chain::{Address, Chain, Receipt, Status};
use ferrosol_target::{EvmVersion, U256, keccak256};
use serde_json::{Value, json};

const HOSTS: [&str; 2] = ["ewasm", "stylus"];

fn has_llvm() -> bool {
    ferrosol::Llvm::find().is_ok() || std::env::var_os("FERROSOL_TEST_NEEDS_LLVM").is_some()
}

/// The contracts of one source, and a chain for them.
struct Project {
    output: Value,
    chain: Chain,
}

impl Project {
    fn new(source: &str, target: &str) -> Project {
        Project::with_optimizer(source, target, json!({ "enabled": true }))
    }

    fn with_optimizer(source: &str, target: &str, optimizer: Value) -> Project {
        let request = request(source, target, optimizer);
        Project {
            output: crate::compile(&request, Options::default()),
            chain: ferrosol_hosts::chain(EvmVersion::Osaka),
        }
    }

    fn try_deploy(&mut self, name: &str, arguments: &[U256]) -> Option<Address> {
        let creation = crate::code(&self.output, "A", name);
        self.chain
            .deploy(ferrosol_hosts::deployment(&creation, &encode(arguments)))
            .created
    }

    fn deploy(&mut self, name: &str, arguments: &[U256]) -> Address {
        self.try_deploy(name, arguments)
            .expect("the constructor succeeds")
    }

    fn call(&mut self, to: Address, signature: &str, arguments: &[U256]) -> Receipt {
        self.chain.call(
            to,
            [&keccak256(signature)[..4], &encode(arguments)].concat(),
        )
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
    let selection =
        json!({ "*": { "*": ["evm.bytecode.object", "evm.deployedBytecode", "evm.gasFormulas"] } });
    let settings =
        json!({ "target": target, "optimizer": optimizer, "outputSelection": selection });
    json!({ "language": "Solidity", "sources": { "A": { "content": source } }, "settings": settings })
}

fn encode(words: &[U256]) -> Vec<u8> {
    words.iter().flat_map(U256::to_be_bytes::<32>).collect()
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
            function facts() external view returns (uint256, address, address) {{ return (rate, self, address(this)); }}
        }}{PROXY}"
    );
    for host in HOSTS {
        let mut project = Project::new(&source, host);
        let rate = U256::MAX - number(0x1234);
        let rates = project.deploy("Rates", &[rate]);
        let proxy = project.deploy("Proxy", &[word(rates)]);
        // The minimal proxy of ERC-1167, which is the EVM's code.
        let clone = Address::repeat_byte(0xc1);
        let code = format!("363d3d373d3d3d363d73{rates:x}5af43d82803e903d91602b57fd5bf3");
        project
            .chain
            .install(clone, &const_hex::decode(code).unwrap());

        for account in [rates, proxy, clone] {
            assert_eq!(
                project.read(account, "facts()", &[]),
                [rate, word(rates), word(account)],
                "{host}"
            );
        }
        assert_eq!(project.read(proxy, "ownRate()", &[]), [number(999)]);
        assert_eq!(project.chain.storage(), []);

        // The deployed code differs from the compiler's output just where `immutableReferences` says.
        let outputs = &project.output["contracts"]["A"]["Rates"]["evm"]["deployedBytecode"];
        let mut code = project.chain.code(rates);
        for places in outputs["immutableReferences"].as_object().unwrap().values() {
            code[places[0]["start"].as_u64().unwrap() as usize..][..32].fill(0);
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
        let mut project = Project::new(&source, host);
        for length in [0, 1, 126, 127, 128, 8191, 16_384, 32_767] {
            let mut data = vec![0; length];
            if let Some(last) = data.last_mut() {
                *last = 0x77;
            }
            let table = project.deploy("Table", &[number(length)]);
            let proxy = project.deploy("Proxy", &[word(table)]);
            assert_eq!(
                project.read(proxy, "hash()", &[]),
                [U256::from_be_bytes(keccak256(data))],
                "{host} {length}"
            );
        }
        assert_eq!(project.try_deploy("Table", &[number(32_769)]), None);

        let unread = project.deploy("Unread", &[]);
        assert_eq!(project.read(unread, "length()", &[]), [number(12)]);
        let replaced = project.deploy("Replaced", &[number(9000)]);
        assert_eq!(project.chain.code(replaced), [0; 9000]);
        assert_eq!(project.chain.storage(), []);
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
    let [mut on_evm, mut on_stylus] = ["evm", "stylus"].map(|target| Project::new(source, target));
    let contract = on_evm.deploy("C", &[]);
    assert_eq!(on_stylus.deploy("C", &[]), contract);
    // Entering takes more than 9,184 gas, and a third page would take 1,000.
    assert!(on_stylus.gas(contract, "f(uint256)", &[number(1)]) < 10_184);
    let deep = [number(250)];
    assert_eq!(
        on_stylus.read(contract, "f(uint256)", &deep),
        on_evm.read(contract, "f(uint256)", &deep)
    );
    assert_eq!(
        on_stylus
            .call(contract, "f(uint256)", &[U256::MAX])
            .outcome
            .status,
        Status::Invalid
    );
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
    let mut project = Project::new(source, "stylus");
    let contract = project.deploy("C", &[]);
    assert_eq!(project.read(contract, "pay()", &[]), [number(0), number(1)]);
}

#[test]
fn by_default_only_loops_that_compute_are_inlined_on_stylus() {
    if !has_llvm() {
        return;
    }
    let source = "contract Computing {
        function f(uint256 n) external pure returns (uint256 s) { for (uint256 i; i < n; ++i) s += i ^ (n >> 3) ^ (s >> 30); }
    }
    contract Storing {
        mapping(uint256 => uint256) totals;
        function f(uint256 n) external { for (uint256 i; i < n; ++i) totals[i] += i ^ (n >> 3); }
    }";
    let [default, size] = [
        json!({ "enabled": true }),
        json!({ "enabled": true, "llvm": "size" }),
    ]
    .map(|optimizer| {
        let mut project = Project::with_optimizer(source, "stylus", optimizer);
        [("Computing", 10_000), ("Storing", 10)].map(|(name, rounds)| {
            let contract = project.deploy(name, &[]);
            project.gas(contract, "f(uint256)", &[number(rounds)])
        })
    });
    assert!(3 * default[0] < size[0], "{default:?} {size:?}");
    assert_eq!(default[1], size[1]);
}

#[test]
fn formulas_for_stylus_are_near_the_metered_gas() {
    if !has_llvm() {
        return;
    }
    let source = "contract C { function f(uint256 n) external pure returns (uint256 s) { for (uint256 i; i < n; ++i) s += i ^ (n >> 3) ^ (s >> 30); } }";
    for pipeline in ["size", "speed", "Oz"] {
        let mut project = Project::with_optimizer(
            source,
            "stylus",
            json!({ "enabled": true, "llvm": pipeline }),
        );
        let formulas = project.output["contracts"]["A"]["C"]["evm"]["gasFormulas"].clone();
        let formulas: ferrosol::GasFormulas = serde_json::from_value(formulas).unwrap();
        let contract = project.deploy("C", &[]);
        for rounds in [0, 10_000] {
            let measured = project.gas(contract, "f(uint256)", &[number(rounds)]) as f64;
            let estimated = formulas.external["f(uint256)"]
                .formula()
                .unwrap()
                .at(|_| rounds as f64);
            let tolerance = if rounds == 0 { 0.01 } else { 0.4 };
            assert!(
                (estimated / measured - 1.0).abs() < tolerance,
                "{pipeline} {rounds}: {estimated} and {measured}"
            );
        }
    }
}

#[test]
fn a_function_that_is_too_long_once_metered_is_refused_until_it_is_split() {
    if !has_llvm() {
        return;
    }
    // Each operation is a call to a routine, and Nitro adds 12 instructions for each call.
    let source = |tag: &str| {
        let mut parts = String::new();
        let mut calls = String::new();
        for index in 0..48 {
            let steps: String = (0..20)
                .map(|step| format!("a = (a ^ b) * b + {}; b -= a;", 20 * index + step))
                .collect();
            parts += &format!(
                "{tag}\nfunction f{index}(uint256 a, uint256 b) pure returns (uint256) {{ unchecked {{ {steps} }} return b; }}\n"
            );
            calls += &format!("b = f{index}(a, b);");
        }
        format!(
            "{parts} contract C {{ function f(uint256 a, uint256 b) external pure returns (uint256) {{ {calls} return b; }} }}"
        )
    };
    let optimizer = json!({ "enabled": true, "llvm": "size" });
    let request = request(&source(""), "stylus", optimizer.clone()).to_string();
    let refusal =
        ferrosol::compile_json(request.as_bytes(), Options::default(), &ferrosol::NoFiles)
            .to_json();
    assert!(refusal.contains("with those that meter it, and Stylus accepts 65536"));

    // LLVM joins the parts again, and so the module is built a second time.
    let split = source("/// @custom:inline never");
    let [on_evm, on_stylus] = [
        Project::new(&split, "evm"),
        Project::with_optimizer(&split, "stylus", optimizer),
    ]
    .map(|mut project| {
        let contract = project.deploy("C", &[]);
        project.read(contract, "f(uint256,uint256)", &[number(3), number(4)])
    });
    assert_eq!(on_stylus, on_evm);
}
