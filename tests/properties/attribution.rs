//! The source map tells the truth about running code, as stack traces and coverage tools read it.

use std::collections::BTreeSet;
use std::ops::Range;

use ferrosol::Options;
use ferrosol_chain::{Address, Chain, TraceStep};
use ferrosol_target::{EvmVersion, Opcode, U256, keccak256};
use serde_json::json;

const FAULTS: &str = include_str!("../../tools/fixtures/Faults.sol");
const CONSOLE: &str = "library console { function log(string memory, uint) internal pure {} }";

/// An instruction of the deployed code, with its entry in the source map.
struct Instruction {
    offset: usize,
    opcode: u8,
    /// Only ranges of the main source count.
    range: Option<Range<usize>>,
    jump: char,
}

struct Deployed {
    chain: Chain,
    address: Address,
    code: Vec<u8>,
    instructions: Vec<Instruction>,
}

fn deploy(source: &str, name: &str, optimize: bool, via_ir: bool) -> Deployed {
    let outputs = ["evm.bytecode.object", "evm.deployedBytecode.sourceMap"];
    let request = json!({
        "language": "Solidity",
        "sources": { "a": { "content": source }, "hardhat/console.sol": { "content": CONSOLE } },
        "settings": { "viaIR": via_ir, "optimizer": { "enabled": optimize }, "outputSelection": { "*": { "*": outputs } } },
    });
    let output = crate::compile(&request, Options::default());
    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = chain
        .deploy(crate::code(&output, "a", name))
        .created
        .unwrap();
    let code = chain.code(address);
    let map = output["contracts"]["a"][name]["evm"]["deployedBytecode"]["sourceMap"]
        .as_str()
        .unwrap();
    let mut fields = [""; 4];
    let mut instructions = Vec::new();
    for (entry, offset) in map.split(';').zip(Opcode::offsets(&code)) {
        for (field, given) in fields
            .iter_mut()
            .zip(entry.split(':'))
            .filter(|(_, given)| !given.is_empty())
        {
            *field = given;
        }
        let number = |index: usize| fields[index].parse::<usize>().unwrap();
        let range = (fields[2] == "0").then(|| number(0)..number(0) + number(1));
        instructions.push(Instruction {
            offset,
            opcode: code[offset],
            range,
            jump: fields[3].chars().next().unwrap(),
        });
    }
    Deployed {
        chain,
        address,
        code,
        instructions,
    }
}

impl Deployed {
    fn trace(&mut self, signature: &str, argument: u64) -> Vec<TraceStep<'static>> {
        let data = [
            &keccak256(signature)[..4],
            &U256::from(argument).to_be_bytes::<32>(),
        ]
        .concat();
        self.chain
            .trace(self.address, data)
            .into_iter()
            .filter(|step| step.depth == 1)
            .collect()
    }

    fn at(&self, offset: usize) -> &Instruction {
        &self.instructions[self
            .instructions
            .binary_search_by_key(&offset, |it| it.offset)
            .unwrap()]
    }

    /// The instructions whose ranges start within a text of the source, as forge finds them.
    fn within(&self, source: &str, text: &str) -> Vec<usize> {
        let start = source.find(text).unwrap();
        let is_within = |range: &Range<usize>| (start..=start + text.len()).contains(&range.start);
        (0..self.instructions.len())
            .filter(|&index| {
                self.instructions[index]
                    .range
                    .as_ref()
                    .is_some_and(is_within)
            })
            .collect()
    }

    /// The offsets that forge counts for the two ways of a branch: after the jump, and at its target.
    fn ways(&self, source: &str, text: &str) -> [usize; 2] {
        let is_jump = |&index: &usize| {
            self.instructions
                .get(index + 1)
                .is_some_and(|it| it.opcode == Opcode::JumpI as u8)
        };
        let push = self
            .within(source, text)
            .into_iter()
            .rfind(is_jump)
            .unwrap();
        let target =
            U256::from_be_slice(Opcode::operand(&self.code, self.instructions[push].offset));
        [self.instructions[push + 2].offset, target.to()]
    }
}

fn line_of(source: &str, offset: usize) -> &str {
    source
        .lines()
        .nth(source[..offset].matches('\n').count())
        .unwrap()
}

/// The functions that a comment at the end of a line names.
fn marked(line: &str) -> Vec<&str> {
    let comment = line
        .split_once("; // ")
        .or(line.split_once(") // "))
        .map_or("", |parts| parts.1);
    comment.split_whitespace().skip(1).collect()
}

#[test]
fn the_last_span_before_a_failure_is_its_line() {
    let names: BTreeSet<&str> = FAULTS.lines().flat_map(marked).collect();
    assert!(names.len() > 50);
    for (optimize, via_ir) in [(false, false), (true, false), (true, true)] {
        let mut deployed = deploy(FAULTS, "Faults", optimize, via_ir);
        for name in &names {
            let trace = deployed.trace(&format!("{name}(uint256)"), 0);
            let ranges = trace
                .iter()
                .filter_map(|step| deployed.at(step.offset).range.clone());
            let lines: Vec<&str> = ranges
                .map(|range| line_of(FAULTS, range.start))
                .filter(|line| !line.starts_with("contract"))
                .collect();
            let last = lines.last().unwrap();
            assert!(
                marked(last).contains(name),
                "{name} ends at `{last}`, optimizer {optimize}"
            );
            let stranger = lines
                .iter()
                .find(|line| !marked(line).is_empty() && !marked(line).contains(name));
            assert_eq!(
                stranger, None,
                "{name} runs a line of another function, optimizer {optimize}"
            );
        }
    }
}

const COVERED: &str = "contract C {
    uint s;
    modifier checked(uint x) { s += 1; require(x != 9, 'nine'); _; }
    function early(uint x) external checked(x) {}
    function late(uint x) external checked(x) { inner(x); }
    function inner(uint x) public {
        if (x > 0) {
            if (x > 2 + 3) { s = 5; } else { s = 6; }
        } else {
            require(s > 100, 'never');
        }
        s += sum(x, 22, 33);
    }
    function sum(uint a, uint b, uint c) internal pure returns (uint) { return a + b + c; }
    function tagged(uint x) external { abi.encode(0x1234567890abcdef); tag(0xfedcba0987654320); }
    function tag(bytes8) internal pure {}
}";

#[test]
fn the_instructions_that_forge_counts_run_when_their_items_do() {
    let mut deployed = deploy(COVERED, "C", false, false);
    let run: BTreeSet<usize> = deployed
        .trace("late(uint256)", 1)
        .iter()
        .map(|step| step.offset)
        .collect();
    for (statement, has_run) in [
        ("s += 1", true),
        ("function early(uint x) external checked(x) {}", false),
        ("function inner(uint x) public", true),
        ("s = 5", false),
        ("s = 6", true),
        ("2 + 3", true),
        ("require(s > 100, 'never')", false),
    ] {
        let first = deployed.within(COVERED, statement)[0];
        assert_eq!(
            run.contains(&deployed.instructions[first].offset),
            has_run,
            "{statement}"
        );
    }
    let outer =
        &COVERED[COVERED.find("if (x > 0)").unwrap()..COVERED.find("\n        s += sum").unwrap()];
    for (branch, have_run) in [
        ("require(x != 9, 'nine')", [false, true]),
        (outer, [true, false]),
        ("if (x > 2 + 3) { s = 5; } else { s = 6; }", [false, true]),
        ("require(s > 100, 'never')", [false, false]),
    ] {
        assert_eq!(
            deployed
                .ways(COVERED, branch)
                .map(|offset| run.contains(&offset)),
            have_run,
            "{branch}"
        );
    }
}

#[test]
fn a_call_that_lands_on_a_declaration_has_its_arguments_on_top() {
    for optimize in [false, true] {
        let source = COVERED.replace(
            "    function sum",
            "    /// @custom:inline never\n    function sum",
        );
        let mut deployed = deploy(&source, "C", optimize, false);
        let trace = deployed.trace("inner(uint256)", 11);
        let mut decoded = Vec::new();
        for pair in trace
            .windows(2)
            .filter(|pair| deployed.at(pair[0].offset).jump == 'i')
        {
            if deployed
                .at(pair[1].offset)
                .range
                .clone()
                .is_some_and(|range| source[range].starts_with("function sum"))
            {
                decoded.extend(
                    pair[1].stack[pair[1].stack.len() - 3..]
                        .iter()
                        .map(|word| word.to::<u64>()),
                );
            }
        }
        assert_eq!(decoded, if optimize { &[][..] } else { &[11, 22, 33] });
    }
}

#[test]
fn the_tags_of_solidity_coverage_come_to_the_top_of_the_stack() {
    let is_seen = |optimize: bool, tag: u64, opcodes: Range<u8>| {
        let trace = deploy(COVERED, "C", optimize, optimize).trace("tagged(uint256)", 0);
        trace.windows(2).any(|pair| {
            pair[0].stack.last() == Some(&U256::from(tag)) && opcodes.contains(&pair[1].opcode)
        })
    };
    assert!(is_seen(false, 0xfedc_ba09_8765_4320, 0x60..0x61));
    assert!(is_seen(true, 0x1234_5678_90ab_cdef, 0x60..0xa0));
    assert!(!is_seen(true, 0xfedc_ba09_8765_4320, 0x60..0xa0));
}

#[test]
fn a_reason_is_shared_while_each_site_keeps_its_frame() {
    let text = "a reason that fills one word up";
    let function = |name: &str, text: &str| {
        format!("function {name}(uint x) external {{ require(x > 0, '{text}'); }}\n")
    };
    let source = format!(
        "contract C {{ {}{}{} }}",
        function("f", text),
        function("g", text),
        function("h", "other")
    );
    let mut deployed = deploy(&source, "C", true, false);
    assert_eq!(
        deployed
            .code
            .windows(text.len())
            .filter(|bytes| *bytes == text.as_bytes())
            .count(),
        1
    );
    for name in ["f", "g", "h"] {
        let trace = deployed.trace(&format!("{name}(uint256)"), 0);
        let frame = trace
            .iter()
            .map(|step| deployed.at(step.offset))
            .rfind(|it| it.jump == 'i')
            .unwrap();
        assert!(
            line_of(&source, frame.range.clone().unwrap().start)
                .contains(&format!("function {name}("))
        );
    }
}

#[test]
fn creation_code_that_deploys_nothing_still_ends_in_invalid() {
    for body in ["revert('never');", "assembly { return(0, 32) }"] {
        let source = format!("contract C {{ constructor() {{ {body} }} }}");
        for optimize in [false, true] {
            let request = json!({
                "language": "Solidity",
                "sources": { "a": { "content": source } },
                "settings": { "optimizer": { "enabled": optimize }, "outputSelection": { "*": { "*": ["evm.bytecode.object"] } } },
            });
            let code = crate::code(&crate::compile(&request, Options::default()), "a", "C");
            assert_eq!(code.last(), Some(&(Opcode::Invalid as u8)), "{body}");
        }
    }
}

#[test]
fn a_case_in_a_body_that_is_copied_counts_in_each_copy() {
    let source = "contract C {
        modifier either(uint x) { if (x == 0) { _; } else { _; } }
        function f(uint x) external either(x) { assembly { switch x case 7 { sstore(0, 1) } default { sstore(0, 2) } } }
    }";
    let mut deployed = deploy(source, "C", false, false);
    let counted =
        deployed.instructions[deployed.within(source, "case 7 { sstore(0, 1) }")[0]].offset;
    for argument in [0, 7] {
        assert!(
            deployed
                .trace("f(uint256)", argument)
                .iter()
                .any(|step| step.offset == counted),
            "{argument}"
        );
    }
}

#[test]
fn an_empty_function_in_assembly_counts_when_it_is_called() {
    let source =
        "contract C { function f(uint) external { assembly { function idle() {}  idle() } } }";
    let mut deployed = deploy(source, "C", false, false);
    let counted = deployed.instructions[deployed.within(source, "function idle() {}")[0]].offset;
    assert!(
        deployed
            .trace("f(uint256)", 0)
            .iter()
            .any(|step| step.offset == counted)
    );
}

const PROXY: &str = "contract Target {}
contract C {
    address target = address(new Target());
    fallback() external payable { forward(target); }
    receive() external payable { forward(target); }
    function forward(address to) internal {
        assembly {
            calldatacopy(0, 0, calldatasize())
            let success := delegatecall(gas(), to, 0, calldatasize(), 0, 0)
            returndatacopy(0, 0, returndatasize())
            switch success
            case 0 { revert(0, returndatasize()) }
            default { return(0, returndatasize()) }
        }
    }
}";

/// Hardhat asks this of a proxy before it blames the implementation for a failure without data.
#[test]
fn a_proxy_has_spans_and_opens_no_frame_after_its_call() {
    for optimize in [false, true] {
        let mut deployed = deploy(PROXY, "C", optimize, false);
        let trace = deployed.trace("missing(uint256)", 0);
        let run: Vec<&Instruction> = trace.iter().map(|step| deployed.at(step.offset)).collect();
        let call = run
            .iter()
            .position(|it| it.opcode == Opcode::DelegateCall as u8)
            .unwrap();
        assert!(
            run[call..]
                .iter()
                .all(|it| it.range.is_some() && it.jump == '-'),
            "optimizer {optimize}"
        );
        assert!(
            run[..call]
                .windows(2)
                .any(|pair| pair[0].jump == 'i' && pair[1].range.is_some())
        );
    }
}
