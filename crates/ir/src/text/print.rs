//! Prints the IR. A use without a definition is shown, so that the verifier can quote broken code.

use std::fmt::{self, Display};

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mnemonic::attribute_words;
use crate::{
    Block, Cfg, Edge, FuncId, Function, InstData, Module, Op, Origin, Program, Terminator, U256,
    Value,
};

/// Prints a function alone, with its callees by number.
pub fn print_function(function: &Function) -> String {
    Listing::new(function, &FunctionNames::default())
        .function(&identifier(&function.name))
        .to_string()
}

pub fn print_module(module: &Module) -> String {
    print_functions(&module.functions, &FunctionNames::new(&module.functions))
}

pub fn print_program(program: &Program) -> String {
    let names = FunctionNames::new(&program.functions);
    let objects = program.objects.iter_enumerated().map(|(id, object)| {
        let mut line = format!(
            "object {} {} @{}",
            id.index(),
            quoted(&object.name),
            names.get(object.entry)
        );
        line.extend(object.is_creation.then_some(" creation"));
        line.extend(object.heap_base.map(|base| format!(" heap {base}")));
        line.extend(object.pinned.iter().map(|data| format!(" {data}")));
        line + "\n"
    });
    let blobs = program
        .blobs
        .iter()
        .enumerate()
        .map(|(id, blob)| format!("blob {id} 0x{}\n", const_hex::encode(blob)));
    let symbols = program
        .symbols
        .iter()
        .enumerate()
        .map(|(id, name)| format!("symbol {id} {}\n", quoted(name)));
    objects.chain(blobs).chain(symbols).collect::<String>()
        + "\n"
        + &print_functions(&program.functions, &names)
}

fn print_functions(functions: &IndexVec<FuncId, Function>, names: &FunctionNames) -> String {
    let print = |(id, function)| {
        Listing::new(function, names)
            .function(&names.get(id))
            .to_string()
    };
    functions
        .iter_enumerated()
        .map(print)
        .collect::<Vec<_>>()
        .join("\n")
}

/// In quotes, with `%` and two hex digits for each byte that could confuse the parser.
fn quoted(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"%".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.' | '$')
}

fn identifier(name: &str) -> String {
    let words: Vec<_> = name
        .split(|c| !is_word_character(c))
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        "_".to_owned()
    } else {
        words.join("_")
    }
}

/// A distinct word for each function.
#[derive(Default)]
pub struct FunctionNames(IndexVec<FuncId, String>);

impl FunctionNames {
    pub fn new(functions: &IndexVec<FuncId, Function>) -> FunctionNames {
        let mut taken = FxHashSet::default();
        let mut repeats = FxHashMap::default();
        let unique = |function: &Function| {
            let stem = identifier(&function.name);
            let mut name = stem.clone();
            while !taken.insert(name.clone()) {
                let count = repeats.entry(stem.clone()).or_insert(0);
                *count += 1;
                name = format!("{stem}_{count}");
            }
            name
        };
        FunctionNames(functions.iter().map(unique).collect())
    }

    pub fn get(&self, function: FuncId) -> String {
        self.0
            .get(function)
            .cloned()
            .unwrap_or_else(|| format!("{function:?}"))
    }
}

/// One function with its blocks and values numbered in the order of printing.
pub struct Listing<'a> {
    function: &'a Function,
    callees: &'a FunctionNames,
    pub cfg: Cfg,
    shows_ids: bool,
    numbers: IndexVec<Value, Option<u32>>,
}

impl<'a> Listing<'a> {
    pub fn new(function: &'a Function, callees: &'a FunctionNames) -> Listing<'a> {
        let cfg = Cfg::new(function);
        let mut numbers = index_vec![None; function.values.len()];
        let defined = cfg.order.iter().flat_map(|&block| {
            let results = function
                .block_insts(block)
                .flat_map(|inst| inst.results.iter());
            function.blocks[block].params.iter().copied().chain(results)
        });
        for (value, number) in defined.zip(0..) {
            numbers[value] = Some(number);
        }
        Listing {
            function,
            callees,
            cfg,
            shows_ids: false,
            numbers,
        }
    }

    /// With the ids of blocks and values, which a pass keeps.
    pub fn with_ids(function: &'a Function, callees: &'a FunctionNames) -> Listing<'a> {
        let mut listing = Listing {
            shows_ids: true,
            ..Listing::new(function, callees)
        };
        for (value, number) in listing.numbers.iter_mut_enumerated() {
            *number = number.map(|_| value.raw());
        }
        listing
    }

    fn function(&self, name: &str) -> impl Display {
        fmt::from_fn(move |f| {
            write!(
                f,
                "fn @{name}({})",
                self.values(self.function.parameters().iter().copied())
            )?;
            if self.function.result_count > 0 {
                write!(f, " -> {}", self.function.result_count)?;
            }
            attribute_words(self.function.attributes).try_for_each(|word| write!(f, " {word}"))?;
            writeln!(f, " {{\n{}}}", self.body())
        })
    }

    pub fn body(&self) -> impl Display {
        fmt::from_fn(move |f| {
            self.cfg.order.iter().try_for_each(|&block| {
                if block != Block::ENTRY {
                    writeln!(
                        f,
                        "{}:",
                        self.label(block, &self.function.blocks[block].params)
                    )?;
                }
                self.lines(block)
                    .try_for_each(|(line, _)| writeln!(f, "  {line}"))
            })
        })
    }

    pub fn lines(&self, block: Block) -> impl Iterator<Item = (String, Origin)> {
        let data = &self.function.blocks[block];
        let insts = || self.function.block_insts(block);
        let is_implied = insts().next_back().is_some_and(|last| last.op.halts())
            && data.terminator == Terminator::Unreachable;
        let terminator = (!is_implied).then(|| (self.terminator(&data.terminator), data.origin));
        insts()
            .map(|inst| (self.inst(inst).to_string(), inst.origin))
            .chain(terminator)
    }

    pub fn inst(&self, inst: &InstData) -> impl Display {
        fmt::from_fn(move |f| {
            if !inst.results.is_empty() {
                write!(f, "{} = ", self.values(inst.results.iter()))?;
            }
            let args = self.values(inst.args.iter().copied());
            match inst.op {
                Op::Call(callee) => write!(f, "@{}({args})", self.callees.get(callee)),
                op if inst.args.is_empty() => write!(f, "{op}"),
                op => write!(f, "{op} {args}"),
            }
        })
    }

    pub fn terminator(&self, terminator: &Terminator) -> String {
        let edge = |edge: &Edge| self.label(edge.target, &edge.args);
        match terminator {
            Terminator::Jump(only) => format!("jump {}", edge(only)),
            Terminator::Branch {
                condition,
                edges: [then, otherwise],
            } => {
                format!(
                    "branch {}, {}, {}",
                    self.value(*condition),
                    edge(then),
                    edge(otherwise)
                )
            }
            Terminator::Switch {
                value,
                cases,
                edges,
            } => {
                let keys = cases
                    .iter()
                    .map(|&case| number(case).to_string())
                    .chain(["default".to_owned()]);
                let arms: String = keys
                    .zip(edges)
                    .map(|(key, arm)| format!(", {key}: {}", edge(arm)))
                    .collect();
                format!("switch {}{arms}", self.value(*value))
            }
            Terminator::Return(values) if values.is_empty() => "ret".to_owned(),
            Terminator::Return(values) => format!("ret {}", self.values(values.iter().copied())),
            Terminator::Unreachable => "unreachable".to_owned(),
        }
    }

    pub fn label(&self, block: Block, values: &[Value]) -> String {
        let position = if self.shows_ids {
            block.index()
        } else {
            self.cfg.position(block)
        };
        match values {
            [] => format!("b{position}"),
            _ => format!("b{position}({})", self.values(values.iter().copied())),
        }
    }

    pub fn values(&self, values: impl Iterator<Item = Value> + Clone) -> impl Display {
        fmt::from_fn(move |f| {
            let separators = std::iter::once("").chain(std::iter::repeat(", "));
            separators
                .zip(values.clone())
                .try_for_each(|(comma, value)| write!(f, "{comma}{}", self.value(value)))
        })
    }

    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.numbers.get(value) {
            Some(Some(position)) => write!(f, "v{position}"),
            Some(None) if let Some(&word) = self.function.as_constant(value) => number(word).fmt(f),
            _ => write!(f, "undefined_{value:?}"),
        })
    }
}

/// Small numbers are decimal, also those just below zero.
fn number(word: U256) -> impl Display {
    const SMALL: u32 = 1000;
    fmt::from_fn(move |f| match word {
        _ if word <= SMALL => write!(f, "{word}"),
        _ if word.wrapping_neg() <= SMALL => write!(f, "-{}", word.wrapping_neg()),
        _ => write!(f, "{word:#x}"),
    })
}
