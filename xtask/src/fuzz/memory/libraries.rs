//! Calls to real assembly libraries, from the packages in `xtask/contracts/package.json`.
//!
//! A call is a template in which `@` is the library, `$b` is bytes, `$s` a string, `$l` a list of
//! words, `$w` a word and `$n` a small number.

use super::Generator;
use super::variables::{Holder, Shape, Variable};
use crate::fuzz::text::expand;

/// A library, and the calls that can be made to it.
pub(super) struct Library {
    path: &'static str,
    name: &'static str,
    /// Expressions of type `bytes`.
    bytes: &'static [&'static str],
    /// Expressions of type `uint256[]`.
    lists: &'static [&'static str],
    /// Expressions of type `uint256`.
    words: &'static [&'static str],
    /// Calls that change their argument in place.
    effects: &'static [&'static str],
}

const EMPTY: Library = Library {
    path: "",
    name: "",
    bytes: &[],
    lists: &[],
    words: &[],
    effects: &[],
};

const LIBRARIES: &[Library] = &[
    Library {
        path: "solady/src/utils/LibString.sol",
        name: "LibString",
        bytes: &[
            "bytes(@.toString($w))",
            "bytes(@.toHexString($w))",
            "bytes(@.toHexString($b))",
            "bytes(@.toHexStringChecksummed(address(uint160($w))))",
            "bytes(@.replace($s, \"a\", $s))",
            "bytes(@.repeat($s, $n))",
            "bytes(@.concat($s, $s))",
            "bytes(@.upper($s))",
            "bytes(@.escapeJSON($s))",
            "bytes(@.escapeHTML($s))",
            "bytes(@.unpackOne(@.packOne($s)))",
            "abi.encode(@.split($s, \"a\"))",
        ],
        lists: &["@.indicesOf($s, \"b\")"],
        words: &[
            "@.runeCount($s)",
            "@.indexOf($s, $s)",
            "(@.eq($s, $s) ? 1 : 2)",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/LibBytes.sol",
        name: "LibBytes",
        bytes: &[
            "@.concat($b, $b)",
            "@.slice($b, $n, 40)",
            "@.repeat($b, $n)",
            "@.replace($b, $b, $b)",
            "@.truncate($b, $n)",
        ],
        lists: &["@.indicesOf($b, \"a\")"],
        words: &[
            "@.lastIndexOf($b, $b)",
            "uint256(@.cmp($b, $b) + 1)",
            "(@.startsWith($b, $b) ? 1 : 2)",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/Base64.sol",
        name: "Base64",
        bytes: &[
            "bytes(@.encode($b))",
            "bytes(@.encode($b, true, true))",
            "@.decode(@.encode($b))",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/DynamicArrayLib.sol",
        name: "DynamicArrayLib",
        lists: &[
            "@.p(@.p(@.p($w), $w), $w).data",
            "@.p(@.wrap($l), $w).data",
            "@.resize(@.wrap($l), $n).data",
            "@.p(@.reserve(@.p($w), 9), $w).data",
            "@.zeroize(@.malloc($n))",
            "@.slice($l, $n)",
            "@.truncate($l, $n)",
        ],
        words: &[
            "@.pop(@.wrap($l))",
            "uint256(@.hash($l))",
            "@.indexOf($l, $w)",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/DynamicBufferLib.sol",
        name: "DynamicBufferLib",
        bytes: &[
            "@.p(@.p($b), $b).data",
            "@.pUint8(@.p($b, $b), uint8($w)).data",
            "@.p(@.reserve(@.p(), 70), $b).data",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/LibSort.sol",
        name: "LibSort",
        lists: &[
            "@.copy($l)",
            "@.union($l, $l)",
            "@.difference($l, $l)",
            "@.intersection($l, $l)",
        ],
        words: &["(@.isSorted($l) ? 1 : 2)", "(@.hasDuplicate($l) ? 1 : 2)"],
        effects: &[
            "@.sort($l)",
            "@.insertionSort($l)",
            "@.reverse($l)",
            "@.uniquifySorted($l)",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/ECDSA.sol",
        name: "ECDSA",
        words: &[
            "uint160(@.tryRecover(bytes32($w), $b))",
            "uint160(@.tryRecover(bytes32($w), 27, bytes32($w), bytes32($w)))",
            "uint256(@.toEthSignedMessageHash($b))",
            "uint256(@.toEthSignedMessageHash(bytes32($w)))",
        ],
        ..EMPTY
    },
    Library {
        path: "solady/src/utils/EfficientHashLib.sol",
        name: "EfficientHashLib",
        words: &[
            "uint256(@.hash($w, $w))",
            "uint256(@.hash($w, $w, $w, $w))",
            "uint256(@.hash($b, $n, 40))",
            "uint256(@.sha2($b))",
            "uint256(@.hash(@.set(@.set(@.malloc(2), 0, $w), 1, $w)))",
        ],
        effects: &["@.free(@.set(@.malloc(1), 0, $w))"],
        ..EMPTY
    },
    Library {
        path: "solidity-bytes-utils/contracts/BytesLib.sol",
        name: "BytesLib",
        bytes: &[
            "@.concat($b, $b)",
            "@.slice(bytes.concat($b, bytes32($w), bytes32($w)), $n, 33)",
            "@.slice($b, 0, 0)",
        ],
        words: &[
            "@.toUint256(bytes.concat($b, bytes32($w)), 0)",
            "(@.equal($b, $b) ? 1 : 2)",
        ],
        ..EMPTY
    },
    Library {
        path: "base64-sol/base64.sol",
        name: "Base64",
        bytes: &["bytes(@.encode($b))"],
        ..EMPTY
    },
    Library {
        path: "@openzeppelin/contracts/utils/Strings.sol",
        name: "Strings",
        bytes: &[
            "bytes(@.toString($w))",
            "bytes(@.toHexString($w))",
            "bytes(@.toChecksumHexString(address(uint160($w))))",
            "bytes(@.escapeJSON($s))",
        ],
        words: &["@.parseUint(@.toString($w))", "(@.equal($s, $s) ? 1 : 2)"],
        ..EMPTY
    },
    Library {
        path: "@openzeppelin/contracts/utils/Arrays.sol",
        name: "Arrays",
        lists: &["@.sort($l)", "@.slice($l, $n)", "@.splice($l, $n)"],
        words: &["@.lowerBoundMemory($l, $w)"],
        ..EMPTY
    },
    Library {
        path: "@openzeppelin/contracts/utils/Base64.sol",
        name: "Base64",
        bytes: &[
            "bytes(@.encode($b))",
            "bytes(@.encodeURL($b))",
            "@.decode(@.encode($b))",
        ],
        ..EMPTY
    },
    Library {
        path: "@openzeppelin/contracts/utils/Bytes.sol",
        name: "Bytes",
        bytes: &["@.slice($b, $n, 40)", "@.splice($b, $n)"],
        words: &["@.indexOf($b, 0x61)"],
        ..EMPTY
    },
];

impl Generator {
    pub(super) fn choose_libraries(&mut self) {
        // Libraries keep addresses in memory without any restriction.
        self.stores_addresses = true;
        for _ in 0..2 {
            self.libraries
                .push(&LIBRARIES[self.out.below(LIBRARIES.len())]);
        }
    }

    /// A library may grow its argument in place, so none is called where that memory is about to be
    /// freed.
    pub(super) fn may_call_library(&self) -> bool {
        !self.libraries.is_empty() && !self.frame.is_temporary
    }

    /// Sometimes, a call to a library that returns an object of this shape.
    pub(super) fn library_object(&mut self, shape: Shape) -> Option<String> {
        match shape {
            _ if !self.may_call_library() || self.out.one_in(2) => None,
            Shape::Bytes => self.library_call(|library| library.bytes),
            Shape::Words => self.library_call(|library| library.lists),
            _ => None,
        }
    }

    pub(super) fn library_statement(&mut self) {
        // Every library has a call of one of these four kinds.
        loop {
            let statement = match self.out.below(4) {
                0 => self
                    .library_call(|library| library.bytes)
                    .map(|call| self.keep_result(Shape::Bytes, &call)),
                1 => self
                    .library_call(|library| library.lists)
                    .map(|call| self.keep_result(Shape::Words, &call)),
                2 => self
                    .library_call(|library| library.words)
                    .map(|call| self.mix(&call)),
                _ => self
                    .library_call(|library| library.effects)
                    .map(|call| format!("{call};")),
            };
            if let Some(statement) = statement {
                return self.line(statement);
            }
        }
    }

    /// The statement that puts an object in a variable, or in the checksum if there is no room for
    /// one.
    fn keep_result(&mut self, shape: Shape, call: &str) -> String {
        let existing = self.pick_variable(|variable| {
            variable.shape == shape && variable.holder == Holder::Reference
        });
        match existing {
            Some(variable) if self.out.one_in(2) => format!("{} = {call};", variable.name),
            _ if self.frame.has_room() => {
                let variable = Variable {
                    name: self.out.fresh_name("m"),
                    shape,
                    holder: Holder::Reference,
                };
                let statement = format!("{} {} = {call};", variable.type_name(), variable.name);
                self.frame.variables.push(variable);
                statement
            }
            _ => self.mix(&format!("uint256(keccak256(abi.encodePacked({call})))")),
        }
    }

    /// A call from one of the lists of some library. Returns `None` if that list is empty.
    fn library_call(
        &mut self,
        templates: fn(&Library) -> &'static [&'static str],
    ) -> Option<String> {
        let library = self.out.pick(&self.libraries);
        let template = self.out.rng.choice(templates(library))?;
        // Three packages have a `Base64`, so the alias includes the start of the package name.
        let package: String = library
            .path
            .chars()
            .filter(char::is_ascii_alphabetic)
            .take(4)
            .collect();
        let alias = format!("{}_{package}", library.name);
        self.global(format!(
            "import {{{} as {alias}}} from \"{}\";",
            library.name, library.path
        ));

        Some(expand(
            &template.replace('@', &alias),
            |placeholder| match placeholder {
                'b' => self.operand(Shape::Bytes),
                's' => format!("string({})", self.operand(Shape::Bytes)),
                'l' => self.operand(Shape::Words),
                'n' => format!("uint256({})", self.index(4)),
                _ => self.word(),
            },
        ))
    }
}
