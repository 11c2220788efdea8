#!/usr/bin/env python3
"""Plants faults in a copy of the compiler, and counts those that generated programs and the checkers find.

    faults.py            all of them
    faults.py 3 17       only these

The copy is built once. A variable in the environment turns one fault on at a time.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import NODE_MODULES, ROOT

LEAST_FOUND = 0.95
SWITCH = """
pub fn planted(number: usize) -> bool {
    static CHOSEN: std::sync::LazyLock<Option<usize>> = std::sync::LazyLock::new(|| std::env::var("FAULT").ok()?.parse().ok());
    *CHOSEN == Some(number)
}
"""


class Fault(NamedTuple):
    title: str
    file: str
    old: str
    # `FAULT` holds if this one is on, and `OLD` stands for the text that is replaced.
    new: str

    @property
    def needs_solc(self) -> bool:
        """Lowering is the same in all of ferrosol's builds, so only another compiler can tell."""
        return self.file.startswith("lower")


FAULTS = [
    Fault("a store is dropped before a call that may `return` from assembly", "opt/src/passes/dead_storage_stores.rs",
          "_ if effects.writes.intersects(Spaces::EXIT | Spaces::METER) => self.overwritten.clear(),",
          "Op::Call(_) if FAULT => self.overwritten.retain(|(space, _)| !effects.reads.contains(*space)), OLD"),
    Fault("a write to memory is dropped that only a later assembly block reads", "lower/src/yul.rs",
          "Callee::Opcode(Opcode::Pop) => Values::new(),",
          'Callee::Opcode(Opcode::MStore) if FAULT && { let text = format!("{:?}", self.code); '
          '!["MLoad", "Keccak", "MCopy", "Return", "Revert", "Log", "Call)"].iter().any(|it| text.contains(it)) } => Values::new(), OLD'),
    Fault("two entries of a mapping are taken to differ", "opt/src/analysis/storage.rs",
          "offset_a != offset_b\n                || x.op != y.op", "FAULT || OLD"),
    Fault("words of memory that overlap in part are taken to be apart", "opt/src/analysis/memory.rs",
          "start + i64::from(n) <= limit", "start + i64::from(if FAULT { 1 } else { n }) <= limit"),
    Fault("a load from storage is forwarded across a call", "opt/src/passes/simplify/state.rs",
          "if spaces.intersects(Spaces::OUTSIDE) {", "if spaces.intersects(Spaces::OUTSIDE) && !(FAULT && spaces.contains(Spaces::WORLD)) {"),
    Fault("what is in memory on one way is taken to be there after a join", "opt/src/passes/simplify/state.rs",
          "other.words.contains(entry)", "FAULT || OLD"),
    Fault("a load is hoisted past a store in the loop", "opt/src/passes/loops/hoist.rs",
          "!writers.iter().any(|&writer| may_change(body, inst, &function.insts[writer], context))", "(FAULT || OLD)"),
    Fault("a loop is unrolled one round short", "opt/src/passes/loops/unroll.rs",
          "return Some(round);", "return Some(if FAULT && round > 1 { round - 1 } else { round });"),
    Fault("checks that fail differently are joined", "opt/src/passes/guards.rs",
          "function.insts[kept[index]].op == op", "OLD || FAULT && matches!(op, Op::Guard(_))"),
    Fault("a narrow signed sum is not checked for overflow", "opt/src/passes/expand.rs",
          "IntType { bits: 256, .. } => {}", "IntType { signed: true, .. } if FAULT && arithmetic == Arithmetic::Add => {} OLD"),
    Fault("a failed comparison is taken for a strict one the other way", "opt/src/analysis/knowledge.rs",
          "(b, a, U256::ZERO)", "(b, a, U256::from(FAULT))"),
    Fault("a loop frees memory that a callee keeps", "opt/src/analysis/escape.rs",
          "self.escapes.escaped |= escaped;", "if !FAULT { OLD }"),
    Fault("the peephole takes subtraction to commute", "evm/src/polish/peephole.rs",
          "(_, _, Dup(1), Swap(1)) => (2, &[Dup(1)]),", "(_, _, Swap(1), Op(Sub)) if FAULT => (2, &[Op(Sub)]), OLD"),
    Fault("a callee's spill slots overlay its caller's", "evm/src/frames.rs",
          "frames.starts[callee].max(end)", "frames.starts[callee].max(if FAULT { start } else { end })"),
    Fault("spilled values are not saved around a recursive call", "evm/src/stack/calls.rs",
          "plan.callees[callee].returns && plan.graph", "!FAULT && OLD"),
    Fault("memory is not shifted beside assembly that writes anywhere", "evm/src/lib.rs",
          "frames.are_exposed(&module, &graph)", "OLD && !FAULT"),
    Fault("a signed value keeps its high bits when it is packed", "lower/src/routines/words.rs",
          "Scalar::Int(_) => self.and(low_mask(bits), value[0]),", "Scalar::Int(IntType { signed: true, .. }) if FAULT => value[0], OLD"),
    Fault("`pop` leaves the element in storage", "lower/src/routines/arrays.rs",
          "self.delete(&self.element_from(ty, self.data_slot(slot), last));", "if !FAULT { OLD }"),
    Fault("a shorter array is copied over a longer one without clearing the rest", "lower/src/routines/storage.rs",
          "self.lt(new_slots, old_slots)", "if FAULT { self.value(0) } else { OLD }"),
    Fault("a shift to the left is not cut to its type", "lower/src/routines/arithmetic.rs",
          "BinaryOp::Shl => self.clean(ty, self.shl(b, a)),", "BinaryOp::Shl if FAULT => self.shl(b, a), OLD"),
]


def build(folder: Path) -> Path:
    for name in ("crates", "tests", "xtask"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    for name in ("Cargo.toml", "Cargo.lock"):
        shutil.copy(ROOT / name, folder)
    (folder / "tools").symlink_to(ROOT / "tools")
    with (folder / "crates/ir/src/lib.rs").open("a") as library:
        library.write(SWITCH)
    for number, fault in enumerate(FAULTS):
        path = folder / "crates" / fault.file
        assert path.read_text().count(fault.old) == 1, f"fault {number} no longer fits {fault.file}"
        path.write_text(path.read_text().replace(fault.old, fault.new.replace("FAULT", f"ferrosol_ir::planted({number})").replace("OLD", fault.old)))
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target/faults"))
    environment = os.environ | {"CARGO_PROFILE_RELEASE_LTO": "off"}
    subprocess.run(["cargo", "build", "--quiet", "--release", "--package", "xtask", "--target-dir", target], cwd=folder, env=environment, check=True)
    return target / "release/xtask"


def first_failure(xtask: Path, folder: Path, number: int) -> str | None:
    more = ["--count", "500", "--solc", str(NODE_MODULES / "solc")] if FAULTS[number].needs_solc else ["--count", "3000", "--quick"]
    done = subprocess.run([xtask, "fuzz", "--no-reduce", "--kind", "solidity,solidity,yul,memory", *more], cwd=folder, env=os.environ | {"FAULT": str(number)}, capture_output=True, text=True, check=False)
    found = re.search(r"^seed (\d+) .*: (.*)", done.stdout, re.MULTILINE)
    return f"program {int(found[1]) + 1}: {found[2].strip()}" if found else None


def main() -> int:
    numbers = [int(number) for number in sys.argv[1:]] or list(range(len(FAULTS)))
    found = 0
    with tempfile.TemporaryDirectory() as folder:
        xtask = build(Path(folder))
        for number in numbers:
            failure = first_failure(xtask, Path(folder), number)
            found += failure is not None
            print(f"{number:2} {FAULTS[number].title}: {failure or 'NOT FOUND'}", flush=True)
    print(f"{found} of {len(numbers)} faults are found")
    return int(found < LEAST_FOUND * len(numbers))


if __name__ == "__main__":
    sys.exit(main())
