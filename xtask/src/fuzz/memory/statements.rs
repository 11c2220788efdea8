//! Solidity statements that use memory, and the control flow around them.

use super::Generator;
use super::variables::{Shape, Variable};

/// How many blocks and calls may be nested.
const MAX_DEPTH: usize = 2;
/// About as many arguments as solc can encode without running out of stack.
const DIRTY_WORDS: usize = 10;

/// Writes one statement.
type Statement = fn(&mut Generator);

impl Generator {
    pub(super) fn statements(&mut self, count: usize) {
        for _ in 0..count {
            self.statement();
        }
    }

    fn statement(&mut self) {
        // Assembly and library calls are the purpose of the program, so they bypass `choose`,
        // which could leave them out.
        if self.has_assembly() && self.out.one_in(3) {
            self.maybe_dirty_memory();
            return self.assembly();
        }
        if self.may_call_library() && self.out.one_in(2) {
            return self.library_statement();
        }
        let assembly = usize::from(self.has_assembly());
        let nesting = usize::from(self.frame.depth < MAX_DEPTH && self.frame.has_room());
        let choices: [(usize, Statement); _] = [
            (6, Self::declare),
            (3, Self::assign),
            (3, Self::write_element),
            (2, Self::observe_any),
            (5, Self::hash),
            (3, Self::log),
            (3, Self::external_call),
            (1, Self::try_statement),
            (1, Self::create),
            (1, Self::use_storage),
            (1, Self::require),
            (2 * assembly * nesting, Self::temporary_allocations),
            (6 * nesting, Self::for_loop),
            (2 * nesting, Self::if_statement),
            (4 * nesting, Self::call_new_function),
        ];
        self.choose("statement", &choices)(self);
    }

    /// Sometimes leaves an encoding past the free pointer, where the next object or assembly block
    /// will find it.
    pub(super) fn maybe_dirty_memory(&mut self) {
        if self.choose("dirties memory", &[(1, true), (2, false)]) {
            let choices: [(usize, Statement); _] = [
                (3, Self::hash),
                (2, Self::log),
                (1, Self::external_call),
                (3, Self::dirty_many_words),
            ];
            self.choose("dirtying statement", &choices)(self);
        }
    }

    /// Logs so many words that the next few objects are all placed on bytes that are not zero.
    fn dirty_many_words(&mut self) {
        let types = ["uint256"; DIRTY_WORDS].join(", ");
        let words = ["x"; DIRTY_WORDS].join(", ");
        self.member(format!("event Soiled({types});"));
        self.member(format!(
            "function soil(uint256 x) internal {{ emit Soiled({words}); }}"
        ));
        self.line(format!("soil(0x{});", "5a".repeat(32)));
    }

    /// Returns a statement that adds a word to the checksum.
    pub(super) fn mix(&mut self, word: &str) -> String {
        self.global(
            "function mix(uint256 h, uint256 x) pure returns (uint256) \
             { unchecked { return h * 31 + x; } }",
        );
        format!("h = mix(h, {word});")
    }

    /// Reads most of the objects of the variables from `first` on, before they go out of scope.
    pub(super) fn observe_from(&mut self, first: usize) {
        for variable in self.frame.variables.clone().iter().skip(first) {
            if !self.out.one_in(5) {
                self.observe(variable);
            }
        }
    }

    fn observe_any(&mut self) {
        if let Some(variable) = self.pick_variable(|_| true) {
            self.observe(&variable);
        }
    }

    /// Reads an object, without writing to memory.
    fn observe(&mut self, variable: &Variable) {
        if self.has_assembly() && self.choose("observer", &[(1, true), (2, false)]) {
            return self.observe_in_assembly(variable);
        }
        let object = self.reference(variable);
        let words = match variable.shape {
            Shape::Bytes => vec![format!("uint256(keccak256({object}))")],
            Shape::Words => {
                self.global(
                    "function sum(uint256[] memory x) pure returns (uint256 h) { \
                     h = x.length; for (uint256 i; i < x.length && i < 8; i++) h = mix(h, x[i]); }",
                );
                vec![format!("sum({object})")]
            }
            Shape::Triple if !self.out.one_in(3) => vec![format!("{object}[{} % 3]", self.input())],
            Shape::Triple => (0..3).map(|index| format!("{object}[{index}]")).collect(),
            Shape::Pair | Shape::Narrow => vec![format!("{object}.x"), format!("{object}.y")],
        };
        for word in words {
            let statement = self.mix(&word);
            self.line(statement);
        }
    }

    fn write_element(&mut self) {
        let Some(variable) = self.pick_variable(|_| true) else {
            return self.declare();
        };
        let object = self.reference(&variable);
        let index = self.index(3);
        let word = self.word();
        let guard = format!("if ({index} < {object}.length)");
        let statement = match variable.shape {
            Shape::Bytes => format!("{guard} {object}[{index}] = bytes1(uint8({word}));"),
            Shape::Words => format!("{guard} {object}[{index}] = {word};"),
            Shape::Triple => format!("{object}[{index}] = {word};"),
            Shape::Pair => format!("{object}.{} = {word};", self.out.pick(&["x", "y"])),
            Shape::Narrow => format!("{object}.x = uint8({word});"),
        };
        self.line(statement);
    }

    pub(super) fn hash(&mut self) {
        let encoding = match self.out.below(6) {
            0 => self.object(Shape::Bytes),
            1 => format!("abi.encodePacked({})", self.tuple().join(", ")),
            _ => format!("abi.encode({})", self.arguments().0.join(", ")),
        };
        let function = if self.out.one_in(8) {
            "sha256"
        } else {
            "keccak256"
        };
        let statement = self.mix(&format!("uint256({function}({encoding}))"));
        self.line(statement);
    }

    fn log(&mut self) {
        let name = self.out.fresh_name("Logged");
        let (values, types) = self.arguments();
        let mut types: Vec<String> = types
            .iter()
            .map(|name| name.replace(" memory", ""))
            .collect();
        if self.out.one_in(4) {
            let indexed = self.out.below(types.len());
            types[indexed] += " indexed";
        }
        self.member(format!("event {name}({});", types.join(", ")));
        self.line(format!("emit {name}({});", values.join(", ")));
    }

    fn external_call(&mut self) {
        let (values, types) = self.arguments();
        let values = values.join(", ");
        let statement = match self.out.below(6) {
            0 => {
                // The identity precompile returns its input.
                let read = self.mix("uint256(keccak256(r))");
                format!(
                    "{{ (, bytes memory r) = address(4).staticcall(abi.encode({values})); {read} }}"
                )
            }
            1 => {
                let signer = format!(
                    "uint160(ecrecover(bytes32(h), 29, bytes32({}), bytes32(b)))",
                    self.word()
                );
                self.mix(&signer)
            }
            2 => {
                let name = self.out.fresh_name("sink");
                self.member(format!(
                    "function {name}({}) external {{}}",
                    types.join(", ")
                ));
                format!("this.{name}({values});")
            }
            _ => {
                let call = format!("this.{}({values})", self.echo(&types));
                if types.iter().all(|name| name == "uint256") {
                    self.mix(&call)
                } else {
                    format!("{call};")
                }
            }
        };
        self.line(statement);
    }

    fn try_statement(&mut self) {
        self.member(
            "function fail(uint256 x) external pure returns (uint256) { \
             require(x % 3 != 0, \"a reason that is longer than one word\"); \
             return 7 / (x % 3 - 1); }",
        );
        let mut statement = format!(
            "try this.fail({}) returns (uint256 r) {{ {} }}",
            self.word(),
            self.mix("r")
        );
        if self.out.one_in(2) {
            statement += &format!(
                " catch Error(string memory r) {{ {} }}",
                self.mix("uint256(keccak256(bytes(r)))")
            );
        }
        if self.out.one_in(3) {
            statement += &format!(" catch Panic(uint256 r) {{ {} }}", self.mix("r"));
        }
        if self.out.one_in(2) {
            statement += &format!(
                " catch (bytes memory r) {{ {} }}",
                self.mix("uint256(keccak256(r))")
            );
        } else {
            statement += " catch {}";
        }
        self.line(statement);
    }

    fn create(&mut self) {
        self.global("contract Child { uint256 x; constructor(uint256 y) { x = y; } }");
        let mut statement = format!("new Child({});", self.word());
        // The creation code stays behind past the free pointer, and it differs between compilers.
        let reads_leftovers =
            !self.libraries.is_empty() || (self.has_assembly() && !self.stores_addresses);
        if reads_leftovers {
            statement += &format!(
                " {} calldatacopy(mload(0x40), calldatasize(), 0x800) }}",
                self.assembly_opening()
            );
        }
        self.line(statement);
    }

    fn use_storage(&mut self) {
        let statement = if self.out.one_in(2) {
            let shape = self.shape();
            format!("{} = {};", self.state_variable(shape), self.operand(shape))
        } else {
            self.member("mapping(bytes => uint256) counts;");
            format!("counts[{}] += 1;", self.operand(Shape::Bytes))
        };
        self.line(statement);
    }

    fn require(&mut self) {
        let condition = format!("{} % 5 == 4", self.input());
        let words = self.tuple();
        let name = self.out.fresh_name("Failed");
        self.member(format!(
            "error {name}({}uint256);",
            "uint256, ".repeat(words.len())
        ));
        let statement = match self.out.below(3) {
            0 => format!(
                "require(!({condition}), string({}));",
                self.object(Shape::Bytes)
            ),
            1 => format!("require(!({condition}), {name}({}, h));", words.join(", ")),
            _ => format!("if ({condition}) revert {name}({}, h);", words.join(", ")),
        };
        self.line(statement);
    }

    /// Writes statements, and closes the block that they are in.
    fn block(&mut self) {
        let outer_variables = self.frame.variables.len();
        self.frame.depth += 1;
        let count = 1 + self.out.below(3);
        self.statements(count);
        self.observe_from(outer_variables);
        self.frame.depth -= 1;
        self.frame.variables.truncate(outer_variables);
        self.line("}");
    }

    fn for_loop(&mut self) {
        let counter = self.out.fresh_name("i");
        let limit = if self.out.one_in(3) {
            "2".to_owned()
        } else {
            format!("{} % 4", self.input())
        };
        self.line(format!(
            "for (uint256 {counter}; {counter} < {limit}; {counter}++) {{"
        ));
        self.frame.counters.push(counter);
        if self.out.one_in(2) {
            self.assign();
        }
        self.block();
        self.frame.counters.pop();
    }

    fn if_statement(&mut self) {
        let input = self.input();
        self.line(format!("if ({input} % 3 != 0) {{"));
        self.block();
    }

    /// Saves the free pointer, runs some statements, and frees what they have allocated.
    fn temporary_allocations(&mut self) {
        let name = self.out.fresh_name("saved");
        let save = format!(
            "{} {name} := {} }}",
            self.assembly_opening(),
            self.free_pointer()
        );
        self.line(format!("{{\nuint256 {name}; {save}\n{{"));
        let was_temporary = self.frame.is_temporary;
        self.frame.is_temporary |= !self.breaks_rule();
        self.frame.checkpoints.push(name.clone());
        self.block();
        self.frame.checkpoints.pop();
        self.frame.is_temporary = was_temporary;
        let restore = format!(
            "{} {} }}",
            self.assembly_opening(),
            self.set_free_pointer(&name)
        );
        self.line(format!("{restore}\n}}"));
    }
}
