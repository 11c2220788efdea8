//! Solidity expressions: words, and objects that are allocated in each of the ways that Solidity
//! has.

use super::Generator;
use super::variables::Shape;

/// Lengths in bytes, on both sides of a word boundary.
pub(super) const LENGTHS: [usize; 9] = [0, 1, 2, 5, 31, 32, 33, 40, 64];

impl Generator {
    /// A literal that is either small, or has no zero byte that could be confused with untouched
    /// memory.
    pub(super) fn literal(&mut self) -> String {
        if self.out.one_in(2) {
            return (1 + self.out.below(9)).to_string();
        }
        let byte = format!("{:02x}", 0x11 + self.out.below(0xe0));
        format!("0x{}", byte.repeat(32))
    }

    /// A word that has the same value throughout the function.
    fn stable_word(&mut self) -> String {
        if self.out.one_in(4) {
            format!("uint256({})", self.literal())
        } else {
            self.input()
        }
    }

    /// A word that may also be the checksum, and so may change.
    pub(super) fn word(&mut self) -> String {
        if self.out.one_in(4) {
            "h".to_owned()
        } else {
            self.stable_word()
        }
    }

    /// A number below `limit`, which the compiler may or may not know.
    pub(super) fn index(&mut self, limit: usize) -> String {
        if self.out.one_in(2) {
            return self.out.below(limit).to_string();
        }
        let source = match self.frame.counters.last() {
            Some(counter) => counter.clone(),
            None => self.input(),
        };
        format!("{source} % {limit}")
    }

    /// Words to encode. They often repeat an earlier encoding, so that memory may seem to hold them
    /// already.
    pub(super) fn tuple(&mut self) -> Vec<String> {
        if self.out.one_in(2)
            && let Some(mut words) = self.earlier_tuple()
        {
            if self.out.one_in(3) {
                let changed = self.out.below(words.len());
                words[changed] = self.word();
            }
            return words;
        }
        let length = self.out.pick(&[1, 2, 3, 3, 4, 4]);
        let words: Vec<String> = (0..length).map(|_| self.stable_word()).collect();
        self.frame.tuples.push(words.clone());
        words
    }

    /// Words that have been encoded before, most often the last ones.
    pub(super) fn earlier_tuple(&mut self) -> Option<Vec<String>> {
        if self.out.one_in(3) {
            return self.out.rng.choice(&self.frame.tuples).cloned();
        }
        self.frame.tuples.last().cloned()
    }

    /// Values to encode, and their types: a tuple of words, and sometimes an object.
    pub(super) fn arguments(&mut self) -> (Vec<String>, Vec<String>) {
        let mut values = self.tuple();
        let mut types = vec!["uint256".to_owned(); values.len()];
        if self.out.one_in(4)
            && let Some(variable) = self.pick_variable(|_| true)
        {
            values.truncate(2);
            types.truncate(2);
            values.push(self.reference(&variable));
            types.push(format!("{} memory", variable.shape.name()));
        }
        (values, types)
    }

    /// An object that exists, or a new one.
    pub(super) fn object(&mut self, shape: Shape) -> String {
        if self.out.one_in(6) {
            self.operand(shape)
        } else {
            self.new_object(shape)
        }
    }

    /// An object that exists if there is one, or else a simple new one.
    pub(super) fn operand(&mut self, shape: Shape) -> String {
        match self.pick_variable(|variable| variable.shape == shape) {
            Some(variable) => self.reference(&variable),
            None if shape == Shape::Bytes => self.bytes_literal(),
            None => self.construct(shape),
        }
    }

    fn new_object(&mut self, shape: Shape) -> String {
        if let Some(call) = self.library_object(shape) {
            return call;
        }
        let type_name = shape.name();
        let allocators = 3 * usize::from(self.has_assembly());
        match self.choose_index("origin", &[allocators, 1, 1, 1, 20]) {
            0 => self.call_allocator(shape, &format!("{type_name} memory")),
            1 => {
                let stored = self.state_variable(shape);
                let name = format!("load{shape:?}");
                self.member(format!(
                    "function {name}() internal view returns ({type_name} memory) \
                     {{ return {stored}; }}"
                ));
                format!("{name}()")
            }
            2 => format!(
                "abi.decode(abi.encode({}), ({type_name}))",
                self.operand(shape)
            ),
            3 => {
                let echo = self.echo(&[format!("{type_name} memory")]);
                format!("this.{echo}({})", self.operand(shape))
            }
            _ => self.construct(shape),
        }
    }

    /// A new object from a literal, from `new` or from a built-in function.
    fn construct(&mut self, shape: Shape) -> String {
        match shape {
            Shape::Bytes => self.new_bytes(),
            Shape::Words if self.out.one_in(2) => format!("new uint256[]({})", self.index(4)),
            Shape::Words => {
                self.global(
                    "function list(uint256 n, uint256 x) pure returns (uint256[] memory r) { \
                     r = new uint256[](n); for (uint256 i; i < n; i++) r[i] = x ^ (5 * i % 7); }",
                );
                format!("list({}, {})", self.index(5), self.word())
            }
            Shape::Triple => format!("[{}, {}, {}]", self.word(), self.word(), self.word()),
            Shape::Pair => format!("Pair({}, {})", self.word(), self.word()),
            Shape::Narrow => format!("Narrow(uint8({}), uint64({}))", self.word(), self.word()),
        }
    }

    fn new_bytes(&mut self) -> String {
        match self.out.below(12) {
            0 => format!("new bytes({})", self.out.pick(&LENGTHS)),
            1 => format!("new bytes({})", self.index(70)),
            2 => self.bytes_literal(),
            3 | 4 => format!("abi.encode({})", self.tuple().join(", ")),
            5 => format!(
                "abi.encodeWithSelector(0x12345678, {})",
                self.tuple().join(", ")
            ),
            6 | 7 => format!(
                "abi.encodePacked({}, {})",
                self.packed_part(),
                self.packed_part()
            ),
            8 | 9 => format!(
                "bytes.concat({}, {})",
                self.packed_part(),
                self.packed_part()
            ),
            10 => format!(
                "bytes(string.concat(string({}), string({})))",
                self.operand(Shape::Bytes),
                self.bytes_literal()
            ),
            _ => {
                self.global(
                    "function copy(bytes calldata x) pure returns (bytes memory) { return x; }",
                );
                format!("copy(msg.data[4:{}])", 4 + self.out.pick(&LENGTHS))
            }
        }
    }

    fn packed_part(&mut self) -> String {
        if self.out.one_in(2) {
            return self.operand(Shape::Bytes);
        }
        format!(
            "bytes{}(bytes32({}))",
            self.out.pick(&[1, 3, 20, 32]),
            self.word()
        )
    }

    fn bytes_literal(&mut self) -> String {
        let length = self.out.pick(&LENGTHS);
        let letters: String = (0..length)
            .map(|_| self.out.pick(&['a', 'b', 'C', '1', ' ']))
            .collect();
        format!("bytes(\"{letters}\")")
    }

    /// The name of the state variable of this shape.
    pub(super) fn state_variable(&mut self, shape: Shape) -> String {
        let name = format!("stored{shape:?}");
        let value = match shape {
            Shape::Bytes => "\"stored\"",
            Shape::Words | Shape::Triple => "[21, 22, 23]",
            Shape::Pair => "Pair(24, 25)",
            Shape::Narrow => "Narrow(26, 27)",
        };
        self.member(format!("{} {name} = {value};", shape.name()));
        name
    }

    /// The name of a new external function that takes these types, and returns its last argument.
    pub(super) fn echo(&mut self, types: &[String]) -> String {
        let name = self.out.fresh_name("echo");
        let result = &types[types.len() - 1];
        self.member(format!(
            "function {name}({} x) external pure returns ({result}) {{ return x; }}",
            types.join(", ")
        ));
        name
    }
}
