//! Prints the IR. Invalid code is printed too, so that the verifier can quote it.

use std::fmt::{self, Display};

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mnemonic::{attribute_words, is_word_character};
use crate::{
    Block, Cfg, Edge, FuncId, Function, InstData, Module, Op, Origin, Program, Terminator, U256,
    Value,
};

/// Prints a function alone. Its callees are shown by their ids.
pub fn print_function(function: &Function) -> String {
    Listing::new(function, &FunctionNames::default())
        .function(&identifier(&function.name))
        .to_string()
}

/// Prints all the functions of a module, with the entry first.
pub fn print_module(module: &Module) -> String {
    print_functions(&module.functions, &FunctionNames::new(&module.functions))
}

/// Prints a program's objects, blobs and symbols, and then its functions.
pub fn print_program(program: &Program) -> String {
    let names = FunctionNames::new(&program.functions);
    let mut text = String::new();
    for (id, object) in program.objects.iter_enumerated() {
        text += &format!(
            "object {} {} @{}",
            id.index(),
            quoted(&object.name),
            names.get(object.entry)
        );
        if object.is_creation {
            text += " creation";
        }
        if let Some(base) = object.heap_base {
            text += &format!(" heap {base}");
        }
        for data in &object.pinned {
            text += &format!(" {data}");
        }
        text += "\n";
    }
    for (index, blob) in program.blobs.iter().enumerate() {
        text += &format!("blob {index} 0x{}\n", const_hex::encode(blob));
    }
    for (index, name) in program.symbols.iter().enumerate() {
        text += &format!("symbol {index} {}\n", quoted(name));
    }
    text + "\n" + &print_functions(&program.functions, &names)
}

fn print_functions(functions: &IndexVec<FuncId, Function>, names: &FunctionNames) -> String {
    let mut texts = Vec::with_capacity(functions.len());
    for (id, function) in functions.iter_enumerated() {
        let listing = Listing::new(function, names);
        texts.push(listing.function(&names.get(id)).to_string());
    }
    texts.join("\n")
}

/// A string in quotes. Each byte that could confuse the parser becomes `%` and two hex digits.
fn quoted(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"\"%".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    format!("\"{}\"", name.bytes().map(escape).collect::<String>())
}

/// Makes one word of a function's name, by joining its valid parts with underscores.
fn identifier(name: &str) -> String {
    let words: Vec<_> = name
        .split(|character| !is_word_character(character))
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() {
        "_".to_owned()
    } else {
        words.join("_")
    }
}

/// A distinct identifier for each function. The default has none, and shows functions by their ids.
#[derive(Default)]
pub struct FunctionNames(IndexVec<FuncId, String>);

impl FunctionNames {
    /// Derives the identifiers from the functions' names. A repeated one gets a number as a suffix.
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

    /// The identifier of a function, or its id if it has none.
    pub fn get(&self, function: FuncId) -> String {
        self.0
            .get(function)
            .cloned()
            .unwrap_or_else(|| format!("{function:?}"))
    }
}

/// Prints the parts of one function, with its blocks and values numbered in the order of printing.
pub struct Listing<'a> {
    function: &'a Function,
    callees: &'a FunctionNames,
    /// The function's graph. Blocks are printed in its reverse postorder.
    pub cfg: Cfg,
    /// Whether a block is shown by its id and not by its position.
    shows_ids: bool,
    /// The number that is shown for each value that a reachable block defines.
    numbers: IndexVec<Value, Option<u32>>,
}

impl<'a> Listing<'a> {
    /// A listing in which equal graphs give equal text, whatever their ids are.
    pub fn new(function: &'a Function, callees: &'a FunctionNames) -> Listing<'a> {
        let cfg = Cfg::new(function);
        let mut numbers = index_vec![None; function.values.len()];
        let defined = cfg
            .reverse_postorder
            .iter()
            .flat_map(|&block| function.block_definitions(block));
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

    /// A listing that shows the ids of blocks and values. A pass keeps those, so its changes are
    /// easy to see.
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
            let parameters = self.values(self.function.parameters().iter().copied());
            write!(f, "fn @{name}({parameters})")?;
            if self.function.result_count > 0 {
                write!(f, " -> {}", self.function.result_count)?;
            }
            for word in attribute_words(self.function.attributes) {
                write!(f, " {word}")?;
            }
            writeln!(f, " {{\n{}}}", self.body())
        })
    }

    /// All reachable blocks, without the function's signature and braces.
    pub fn body(&self) -> impl Display {
        fmt::from_fn(move |f| {
            for &block in &self.cfg.reverse_postorder {
                if block != Block::ENTRY {
                    let label = self.label(block, &self.function.blocks[block].params);
                    writeln!(f, "{label}:")?;
                }
                for (line, _) in self.lines(block) {
                    writeln!(f, "  {line}")?;
                }
            }
            Ok(())
        })
    }

    /// The text and the origin of each line of a block, without its label. An `unreachable` after
    /// an operation that halts is left out.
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

    /// An instruction with its results, as in `v2 = add v0, 1`.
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

    /// A terminator with its edges, as in `branch v0, b1(v2), b2`.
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

    /// A block with its parameters or with the arguments of an edge, as in `b1(v2)`.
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

    /// A list of values with commas between them.
    pub fn values(&self, values: impl Iterator<Item = Value> + Clone) -> impl Display {
        fmt::from_fn(move |f| {
            for (index, value) in values.clone().enumerate() {
                let separator = if index == 0 { "" } else { ", " };
                write!(f, "{separator}{}", self.value(value))?;
            }
            Ok(())
        })
    }

    /// The name of a value, or the number of a constant.
    pub fn value(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| match self.numbers.get(value) {
            Some(Some(position)) => write!(f, "v{position}"),
            Some(None) if let Some(&word) = self.function.as_constant(value) => number(word).fmt(f),
            _ => write!(f, "undefined_{value:?}"),
        })
    }
}

/// A constant as it is printed: in decimal if its magnitude is small, and otherwise in hexadecimal.
fn number(word: U256) -> impl Display {
    const MAX_DECIMAL: u32 = 1000;
    fmt::from_fn(move |f| {
        if word <= MAX_DECIMAL {
            write!(f, "{word}")
        } else if word.wrapping_neg() <= MAX_DECIMAL {
            write!(f, "-{}", word.wrapping_neg())
        } else {
            write!(f, "{word:#x}")
        }
    })
}
