//! The source map is true of the running code, in the way that stack traces and coverage tools
//! read it.

use std::collections::BTreeSet;
use std::ops::Range;

use ferrosol_chain::{Address, Chain, TraceStep};
use ferrosol_target::{EvmVersion, Instruction, Opcode, U256, instructions};
use serde_json::json;

use crate::{BYTECODE, calldata, count_occurrences};

/// Each function fails in its own way, and a comment marks the line at which it does.
const FAILING_CONTRACT: &str = include_str!("../../tools/fixtures/Faults.sol");
const CONSOLE: &str = "library console { function log(string memory, uint) internal pure {} }";

/// An instruction of the deployed code, with its entry in the source map.
struct MappedInstruction {
    offset: usize,
    instruction: Instruction,
    /// The source range, if it lies in the main source.
    range: Option<Range<usize>>,
    /// `i` for a jump into a function, `o` for a return, and `-` otherwise.
    jump: char,
}

/// A deployed contract with its source map.
struct MappedContract {
    chain: Chain,
    address: Address,
    code: Vec<u8>,
    instructions: Vec<MappedInstruction>,
}

fn deploy(source: &str, name: &str, optimize: bool, via_ir: bool) -> MappedContract {
    let outputs = [BYTECODE, "evm.deployedBytecode.sourceMap"];
    let settings = json!({ "viaIR": via_ir, "optimizer": { "enabled": optimize } });
    let mut request = crate::request("Solidity", source, settings, &outputs);
    request["sources"]["hardhat/console.sol"] = json!({ "content": CONSOLE });
    let output = crate::compile(&request);

    let mut chain = Chain::new(EvmVersion::Osaka);
    let address = crate::deploy(&mut chain, &output, name);
    let code = chain.code(address);
    let map = &output["contracts"]["main"][name]["evm"]["deployedBytecode"]["sourceMap"];
    let main_id = output["sources"]["main"]["id"].as_u64().unwrap();
    let instructions = decode_source_map(map.as_str().unwrap(), &code, &main_id.to_string());
    MappedContract {
        chain,
        address,
        code,
        instructions,
    }
}

/// An entry is `start:length:source:jump`, and an empty field repeats that of the previous entry.
fn decode_source_map(map: &str, code: &[u8], main_id: &str) -> Vec<MappedInstruction> {
    let mut fields = [""; 4];
    let mut mapped = Vec::new();
    for (entry, (offset, instruction)) in map.split(';').zip(instructions(code)) {
        for (field, given) in fields.iter_mut().zip(entry.split(':')) {
            if !given.is_empty() {
                *field = given;
            }
        }
        let [start, length, source, jump] = fields;
        let range = (source == main_id).then(|| {
            let start: usize = start.parse().unwrap();
            let length: usize = length.parse().unwrap();
            start..start + length
        });
        let jump = jump.chars().next().unwrap();
        mapped.push(MappedInstruction {
            offset,
            instruction,
            range,
            jump,
        });
    }
    mapped
}

impl MappedContract {
    /// The steps of a call, without those inside other contracts.
    fn trace(&mut self, signature: &str, argument: u64) -> Vec<TraceStep<'static>> {
        let data = calldata(signature, &[U256::from(argument)]);
        let mut steps = self.chain.trace(self.address, data);
        steps.retain(|step| step.depth == 1);
        steps
    }

    fn executed_offsets(&mut self, signature: &str, argument: u64) -> BTreeSet<usize> {
        let steps = self.trace(signature, argument);
        steps.iter().map(|step| step.offset).collect()
    }

    fn at(&self, offset: usize) -> &MappedInstruction {
        let index = self
            .instructions
            .binary_search_by_key(&offset, |mapped| mapped.offset);
        &self.instructions[index.unwrap()]
    }

    /// The indexes of the instructions whose ranges start within `text`, as forge finds them.
    fn indexes_within(&self, source: &str, text: &str) -> Vec<usize> {
        let start = source.find(text).unwrap();
        let mut indexes = Vec::new();
        for (index, mapped) in self.instructions.iter().enumerate() {
            if let Some(range) = &mapped.range
                && (start..=start + text.len()).contains(&range.start)
            {
                indexes.push(index);
            }
        }
        indexes
    }

    /// The offset of the instruction that forge counts for a statement or a function.
    fn counted_offset(&self, source: &str, text: &str) -> usize {
        let first = self.indexes_within(source, text)[0];
        self.instructions[first].offset
    }

    /// The offsets that forge counts for the two paths of a branch: the instruction after the
    /// jump, and the jump's target.
    fn branch_offsets(&self, source: &str, text: &str) -> [usize; 2] {
        let precedes_jump = |&index: &usize| {
            let next = self.instructions.get(index + 1);
            next.is_some_and(|next| next.instruction == Instruction::Op(Opcode::JumpI))
        };
        let push = self
            .indexes_within(source, text)
            .into_iter()
            .rfind(precedes_jump)
            .unwrap();
        let target = self.instructions[push].instruction.pushed_value().unwrap();
        [self.instructions[push + 2].offset, target.to()]
    }
}

fn line_of(source: &str, offset: usize) -> &str {
    let index = source[..offset].matches('\n').count();
    source.lines().nth(index).unwrap()
}

/// The functions that the comment at the end of a line names, after its first word.
fn marked_functions(line: &str) -> Vec<&str> {
    let Some((_, comment)) = line.split_once("; // ").or(line.split_once(") // ")) else {
        return Vec::new();
    };
    comment.split_whitespace().skip(1).collect()
}

#[test]
fn the_last_span_before_a_failure_is_its_line() {
    let names: BTreeSet<&str> = FAILING_CONTRACT
        .lines()
        .flat_map(marked_functions)
        .collect();
    assert!(names.len() > 50);
    for (optimize, via_ir) in [(false, false), (true, false), (true, true)] {
        let mut deployed = deploy(FAILING_CONTRACT, "Faults", optimize, via_ir);
        for name in &names {
            let trace = deployed.trace(&format!("{name}(uint256)"), 0);
            let lines: Vec<&str> = trace
                .iter()
                .filter_map(|step| deployed.at(step.offset).range.clone())
                .map(|range| line_of(FAILING_CONTRACT, range.start))
                .filter(|line| !line.starts_with("contract"))
                .collect();
            let last = lines.last().unwrap();
            assert!(
                marked_functions(last).contains(name),
                "{name} ends at `{last}`, optimizer {optimize}"
            );
            for line in lines {
                let marked = marked_functions(line);
                assert!(
                    marked.is_empty() || marked.contains(name),
                    "{name} runs `{line}` of another function, optimizer {optimize}"
                );
            }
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
    let executed = deployed.executed_offsets("late(uint256)", 1);
    for (statement, has_run) in [
        ("s += 1", true),
        ("function early(uint x) external checked(x) {}", false),
        ("function inner(uint x) public", true),
        ("s = 5", false),
        ("s = 6", true),
        ("2 + 3", true),
        ("require(s > 100, 'never')", false),
    ] {
        let counted = deployed.counted_offset(COVERED, statement);
        assert_eq!(executed.contains(&counted), has_run, "{statement}");
    }

    let outer_start = COVERED.find("if (x > 0)").unwrap();
    let outer_end = COVERED.find("\n        s += sum").unwrap();
    let outer = &COVERED[outer_start..outer_end];
    for (branch, have_run) in [
        ("require(x != 9, 'nine')", [false, true]),
        (outer, [true, false]),
        ("if (x > 2 + 3) { s = 5; } else { s = 6; }", [false, true]),
        ("require(s > 100, 'never')", [false, false]),
    ] {
        let offsets = deployed.branch_offsets(COVERED, branch);
        assert_eq!(
            offsets.map(|offset| executed.contains(&offset)),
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
        for [jump, landing] in trace.array_windows() {
            if deployed.at(jump.offset).jump == 'i'
                && let Some(range) = deployed.at(landing.offset).range.clone()
                && source[range].starts_with("function sum")
            {
                let arguments = &landing.stack[landing.stack.len() - 3..];
                decoded.extend(arguments.iter().map(U256::to::<u64>));
            }
        }
        let expected: &[u64] = if optimize { &[] } else { &[11, 22, 33] };
        assert_eq!(decoded, expected);
    }
}

#[test]
fn the_tags_of_solidity_coverage_come_to_the_top_of_the_stack() {
    const PUSH1: Range<u8> = 0x60..0x61;
    const PUSH_DUP_OR_SWAP: Range<u8> = 0x60..0xa0;
    let is_seen = |optimize: bool, tag: u64, next_opcodes: Range<u8>| {
        let trace = deploy(COVERED, "C", optimize, optimize).trace("tagged(uint256)", 0);
        trace.array_windows().any(|[step, next]| {
            step.stack.last() == Some(&U256::from(tag)) && next_opcodes.contains(&next.opcode)
        })
    };
    assert!(is_seen(false, 0xfedc_ba09_8765_4320, PUSH1));
    assert!(is_seen(true, 0x1234_5678_90ab_cdef, PUSH_DUP_OR_SWAP));
    assert!(!is_seen(true, 0xfedc_ba09_8765_4320, PUSH_DUP_OR_SWAP));
}

#[test]
fn a_reason_is_shared_while_each_site_keeps_its_frame() {
    let reason = "a reason that fills one word up";
    let function = |name: &str, reason: &str| {
        format!("function {name}(uint x) external {{ require(x > 0, '{reason}'); }}\n")
    };
    let functions = [
        function("f", reason),
        function("g", reason),
        function("h", "other"),
    ];
    let source = crate::contract(&functions.concat());
    let mut deployed = deploy(&source, "C", true, false);
    assert_eq!(count_occurrences(&deployed.code, reason.as_bytes()), 1);

    for name in ["f", "g", "h"] {
        let trace = deployed.trace(&format!("{name}(uint256)"), 0);
        let mut executed = trace.iter().map(|step| deployed.at(step.offset));
        let last_call = executed.rfind(|mapped| mapped.jump == 'i').unwrap();
        let line = line_of(&source, last_call.range.as_ref().unwrap().start);
        assert!(line.contains(&format!("function {name}(")));
    }
}

#[test]
fn creation_code_that_deploys_nothing_still_ends_in_invalid() {
    for body in ["revert('never');", "assembly { return(0, 32) }"] {
        let source = format!("contract C {{ constructor() {{ {body} }} }}");
        for optimize in [false, true] {
            let settings = json!({ "optimizer": { "enabled": optimize } });
            let request = crate::request("Solidity", &source, settings, &[BYTECODE]);
            let code = crate::bytecode(&crate::compile(&request), "C");
            assert_eq!(code.last(), Some(&(Opcode::Invalid as u8)), "{body}");
        }
    }
}

#[test]
fn a_case_in_a_body_that_is_copied_counts_in_each_copy() {
    let source = "contract C {
        modifier either(uint x) { if (x == 0) { _; } else { _; } }
        function f(uint x) external either(x) {
            assembly { switch x case 7 { sstore(0, 1) } default { sstore(0, 2) } }
        }
    }";
    let mut deployed = deploy(source, "C", false, false);
    let counted = deployed.counted_offset(source, "case 7 { sstore(0, 1) }");
    for argument in [0, 7] {
        let executed = deployed.executed_offsets("f(uint256)", argument);
        assert!(executed.contains(&counted), "{argument}");
    }
}

#[test]
fn an_empty_function_in_assembly_counts_when_it_is_called() {
    let source =
        "contract C { function f(uint) external { assembly { function idle() {}  idle() } } }";
    let mut deployed = deploy(source, "C", false, false);
    let counted = deployed.counted_offset(source, "function idle() {}");
    assert!(
        deployed
            .executed_offsets("f(uint256)", 0)
            .contains(&counted)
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

/// Hardhat requires this of a proxy before it attributes a revert without data to the
/// implementation.
#[test]
fn a_proxy_has_spans_and_opens_no_frame_after_its_call() {
    for optimize in [false, true] {
        let mut deployed = deploy(PROXY, "C", optimize, false);
        let trace = deployed.trace("missing(uint256)", 0);
        let executed: Vec<_> = trace.iter().map(|step| deployed.at(step.offset)).collect();
        let call = executed
            .iter()
            .position(|mapped| mapped.instruction == Instruction::Op(Opcode::DelegateCall))
            .unwrap();
        let (before, after) = executed.split_at(call);
        assert!(
            after
                .iter()
                .all(|mapped| mapped.range.is_some() && mapped.jump == '-'),
            "optimizer {optimize}"
        );
        let opens_frame = before
            .array_windows()
            .any(|[jump, landing]| jump.jump == 'i' && landing.range.is_some());
        assert!(opens_frame, "optimizer {optimize}");
    }
}

#[test]
fn a_condition_in_assembly_counts_although_it_folds_into_its_branch() {
    let source = "contract C {
        function f(uint x) external { assembly { if iszero(x) { sstore(0, 1) } } }
    }";
    let mut deployed = deploy(source, "C", false, false);
    let counted = deployed.counted_offset(source, "iszero(x)");
    assert!(
        deployed
            .executed_offsets("f(uint256)", 1)
            .contains(&counted)
    );
}

/// forge drops the hits of deployed code that differs from its artifact in many bytes.
#[test]
fn an_immutable_is_pushed_in_one_place_if_its_copies_would_be_much_of_the_code() {
    let word = ferrosol_target::keccak256("key");
    let copies = |other_statements: usize| {
        let source = format!(
            "contract C {{
                bytes32 immutable key = keccak256('key');
                bool immutable open = true;
                mapping(bytes32 => uint) counts;
                function f(uint x) external {{ if (open) counts[key] += x; if (!open) counts[~key] += uint(key); {} }}
            }}",
            "counts[bytes32(x)] *= x + 3;".repeat(other_statements)
        );
        let mut deployed = deploy(&source, "C", false, false);
        assert!(!deployed.executed_offsets("f(uint256)", 0).is_empty());
        crate::count_occurrences(&deployed.code, &word)
    };
    assert_eq!([copies(0), copies(80)], [1, 3]);
}
