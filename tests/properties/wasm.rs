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
        let selection = json!({ "*": { "*": ["evm.bytecode.object", "evm.deployedBytecode"] } });
        let settings = json!({ "target": target, "optimizer": optimizer, "outputSelection": selection });
        let request =
            json!({ "language": "Solidity", "sources": { "A": { "content": source } }, "settings": settings });
        Project {
            output: crate::compile(&request, Options::default()),
            chain: ferrosol_hosts::chain(EvmVersion::Osaka),
        }
    }

    fn try_deploy(&mut self, name: &str, arguments: &[U256]) -> Option<Address> {
        let creation = crate::code(&self.output, "A", name);
        self.chain.deploy(ferrosol_hosts::deployment(&creation, &encode(arguments))).created
    }

    fn deploy(&mut self, name: &str, arguments: &[U256]) -> Address {
        self.try_deploy(name, arguments).expect("the constructor succeeds")
    }

    fn call(&mut self, to: Address, signature: &str, arguments: &[U256]) -> Receipt {
        self.chain.call(to, [&keccak256(signature)[..4], &encode(arguments)].concat())
    }

    /// The words that a successful call returns.
    fn read(&mut self, to: Address, signature: &str, arguments: &[U256]) -> Vec<U256> {
        let outcome = self.call(to, signature, arguments).outcome;
        assert_eq!(outcome.status, Status::Success, "{signature}");
        outcome.output.chunks(32).map(U256::from_be_slice).collect()
    }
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
        project.chain.install(clone, &const_hex::decode(code).unwrap());

        for account in [rates, proxy, clone] {
            assert_eq!(project.read(account, "facts()", &[]), [rate, word(rates), word(account)], "{host}");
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
            assert_eq!(project.read(proxy, "hash()", &[]), [U256::from_be_bytes(keccak256(data))], "{host} {length}");
        }
        assert_eq!(project.try_deploy("Table", &[number(32_769)]), None);

        let unread = project.deploy("Unread", &[]);
        assert_eq!(project.read(unread, "length()", &[]), [number(12)]);
        let replaced = project.deploy("Replaced", &[number(9000)]);
        assert_eq!(project.chain.code(replaced), [0; 9000]);
        assert_eq!(project.chain.storage(), []);
    }
}
