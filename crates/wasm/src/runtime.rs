//! The routines that compiled code calls: those in `runtime/`, and the ones that are regular enough to generate.
//!
//! A line `import TYPE @name(…)` in those files declares a function of the host. A routine in attribute group 1 is kept out
//! of line. So is one in group 2, but it has a twin `hot.NAME` for hot code, which is always inlined. The twin is a copy
//! that calls the twins of its callees, unless the files define it. They may also define one for another routine.

use std::fmt::Write;

use indexmap::IndexMap;

use crate::Host;

const COMMON: [&str; 4] = [
    include_str!("../runtime/words.ll"),
    include_str!("../runtime/memory.ll"),
    include_str!("../runtime/frames.ll"),
    include_str!("../runtime/accounts.ll"),
];
const EWASM: [&str; 2] = [
    include_str!("../runtime/ewasm.ll"),
    include_str!("../runtime/standalone.ll"),
];
const STYLUS: [&str; 1] = [include_str!("../runtime/stylus.ll")];

/// How a host gives a fact of the call or the block.
#[derive(Clone, Copy)]
enum Form {
    Address,
    Number,
    /// With the most significant byte first on Stylus, and last on Ewasm.
    Word,
}

/// The opcode, and its function on Ewasm and on Stylus. Without one, the host's own file may have the routine.
const CONTEXT: [(&str, Form, [&str; 2]); 13] = [
    ("address", Form::Address, ["getAddress", "contract_address"]),
    ("caller", Form::Address, ["getCaller", "msg_sender"]),
    ("origin", Form::Address, ["getTxOrigin", "tx_origin"]),
    (
        "coinbase",
        Form::Address,
        ["getBlockCoinbase", "block_coinbase"],
    ),
    ("callvalue", Form::Word, ["getCallValue", "msg_value"]),
    ("gasprice", Form::Word, ["getTxGasPrice", "tx_gas_price"]),
    ("prevrandao", Form::Word, ["getBlockDifficulty", ""]),
    ("basefee", Form::Word, ["", "block_basefee"]),
    ("gas", Form::Number, ["getGasLeft", ""]),
    ("number", Form::Number, ["getBlockNumber", "block_number"]),
    (
        "timestamp",
        Form::Number,
        ["getBlockTimestamp", "block_timestamp"],
    ),
    (
        "gaslimit",
        Form::Number,
        ["getBlockGasLimit", "block_gas_limit"],
    ),
    ("chainid", Form::Number, ["", "chainid"]),
];

pub(crate) struct Runtime {
    pub text: String,
    /// The first line of each routine, by its name.
    headers: IndexMap<String, String>,
}

impl Runtime {
    pub(crate) fn new(host: Host) -> Runtime {
        let (own, module): (&[&str], _) = if host == Host::Ewasm {
            (&EWASM, "ethereum")
        } else {
            (&STYLUS, "vm_hooks")
        };
        let line = |line: &str| match line.strip_prefix("import ").zip(name_in(line)) {
            Some((declaration, name)) => format!(
                "declare {declaration} \"wasm-import-module\"=\"{module}\" \"wasm-import-name\"=\"{}\"\n",
                name.trim_start_matches("eei.")
            ),
            // A function called `main` would get a wrapper.
            None if line.starts_with("define void @run()") => {
                line.replace(" {", " \"wasm-export-name\"=\"main\" {\n")
            }
            None => format!("{line}\n"),
        };
        let mut text: String = COMMON
            .iter()
            .chain(own)
            .flat_map(|file| file.lines().chain([""]))
            .map(line)
            .collect();
        for (opcode, form, functions) in CONTEXT
            .into_iter()
            .filter(|entry| !entry.2[host as usize].is_empty())
        {
            text += &context(opcode, form, functions[host as usize], host);
        }
        text.extend((host == Host::Ewasm).then(permutation));
        text += &hot_twins(&text);
        let headers = text.lines().filter(|line| line.starts_with("define"));
        let headers = headers
            .filter_map(|line| Some((name_in(line)?.to_owned(), line.to_owned())))
            .collect();
        Runtime {
            text: text + "\nattributes #1 = { nounwind }\nattributes #2 = { nounwind }\n",
            headers,
        }
    }

    /// The first line of the routine with this name.
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|header| &**header)
    }

    pub(crate) fn has_hot_twin(&self, name: &str) -> bool {
        self.headers.contains_key(&format!("hot.{name}"))
    }

    pub(crate) fn out_of_line(&self) -> impl Iterator<Item = &str> {
        let is_marked = |header: &str| header.ends_with("#1 {") || header.ends_with("#2 {");
        self.headers
            .iter()
            .filter(move |(_, header)| is_marked(header))
            .map(|(name, _)| name.as_str())
    }
}

/// The twins that `text` does not define.
fn hot_twins(text: &str) -> String {
    let names: Vec<&str> = text
        .lines()
        .filter(|line| line.ends_with("#2 {"))
        .filter_map(name_in)
        .collect();
    let defined: Vec<&str> = text
        .lines()
        .filter(|line| line.starts_with("define"))
        .filter_map(name_in)
        .collect();
    let mut twins = String::new();
    for definition in text.split("\ndefine ").skip(1) {
        let name = name_in(definition).expect("a routine has a name");
        if names.contains(&name) && !defined.contains(&format!("hot.{name}").as_str()) {
            let (body, _) = definition.split_once("\n}").expect("a routine has an end");
            twins += &format!("define {}\n}}\n", body.replace("#2 {", "alwaysinline {"));
        }
    }
    names.iter().fold(twins, |twins, name| {
        twins.replace(&format!("@{name}("), &format!("@hot.{name}("))
    })
}

fn name_in(header: &str) -> Option<&str> {
    Some(header.split_once('@')?.1.split_once('(')?.0)
}

fn context(opcode: &str, form: Form, function: &str, host: Host) -> String {
    let body = match (form, host) {
        (Form::Number, _) => {
            return format!(
                "define internal i64 @evm.{opcode}() {{\n  %it = call i64 @{function}()\n  ret i64 %it\n}}\n"
            );
        }
        (Form::Address, _) => format!(
            "call void @{function}(ptr @buffer.address)\n  call void @take_address(ptr %to)"
        ),
        (Form::Word, Host::Ewasm) => {
            format!("call void @widen(ptr %to, i64 0)\n  call void @{function}(ptr %to)")
        }
        (Form::Word, Host::Stylus) => {
            format!("call void @{function}(ptr %to)\n  call void @swap(ptr %to, ptr %to)")
        }
    };
    format!("define internal void @evm.{opcode}(ptr %to) #1 {{\n  {body}\n  ret void\n}}\n")
}

/// Keccak-f[1600] as FIPS 202 defines it: a loop of 24 rounds, each written out.
fn permutation() -> String {
    let mut register: u8 = 1;
    let mut next_bit = || {
        let bit = u64::from(register & 1);
        register = (register << 1) ^ ((register >> 7) * 0x71);
        bit
    };
    let constant = |_| {
        format!(
            "i64 {}",
            (0..7).fold(0, |all, bit| all | next_bit() << ((1 << bit) - 1)) as i64
        )
    };
    let constants: Vec<String> = (0..24).map(constant).collect();
    let mut rotations = [0; 25];
    let mut walk = (1, 0);
    for step in 0..24 {
        (rotations[walk.0 + 5 * walk.1], walk) = (
            (step + 1) * (step + 2) / 2 % 64,
            (walk.1, (2 * walk.0 + 3 * walk.1) % 5),
        );
    }

    let mut round = String::new();
    let mut define = |name: String, value: String| {
        writeln!(round, "  %{name} = {value}").expect("a string takes any text")
    };
    let rotated = |lane: String, by: usize| {
        format!("call i64 @llvm.fshl.i64(i64 %{lane}, i64 %{lane}, i64 {by})")
    };
    for lane in 0..25 {
        define(
            format!("place{lane}"),
            format!("getelementptr inbounds i64, ptr %state, i32 {lane}"),
        );
        define(format!("a{lane}"), format!("load i64, ptr %place{lane}"));
        let above = if lane < 5 {
            "0".to_owned()
        } else {
            format!("%column{}", lane - 5)
        };
        define(
            format!("column{lane}"),
            format!("xor i64 %a{lane}, {above}"),
        );
    }
    for x in 0..5 {
        define(
            format!("right{x}"),
            rotated(format!("column{}", 20 + (x + 1) % 5), 1),
        );
        define(
            format!("d{x}"),
            format!("xor i64 %right{x}, %column{}", 20 + (x + 4) % 5),
        );
    }
    for (lane, by) in rotations.into_iter().enumerate() {
        let x = lane % 5;
        let y = lane / 5;
        define(format!("mixed{lane}"), format!("xor i64 %a{lane}, %d{x}"));
        define(
            format!("b{}", y + 5 * ((2 * x + 3 * y) % 5)),
            rotated(format!("mixed{lane}"), by),
        );
    }
    for lane in 0..25 {
        let beside = |steps: usize| lane - lane % 5 + (lane + steps) % 5;
        define(format!("not{lane}"), format!("xor i64 %b{}, -1", beside(1)));
        define(
            format!("and{lane}"),
            format!("and i64 %not{lane}, %b{}", beside(2)),
        );
        let store = format!("\n  store i64 %new{lane}, ptr %place{lane}");
        define(
            format!("new{lane}"),
            format!("xor i64 %b{lane}, %and{lane}{store}"),
        );
    }
    format!(
        "@round_constants = internal constant [24 x i64] [{}]
define internal void @permute(ptr %state) #1 {{
  br label %round
round:
  %index = phi i32 [ 0, %0 ], [ %next, %round ]
{round}  %constant.place = getelementptr i64, ptr @round_constants, i32 %index
  %constant = load i64, ptr %constant.place
  %first = xor i64 %new0, %constant
  store i64 %first, ptr %state
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, 24
  br i1 %is_done, label %done, label %round
done:
  ret void
}}
",
        constants.join(", ")
    )
}
