//! Tests several checks with one jump, since an `or` is cheaper than a jump. Users know the pass as
//! `join-guards`.
//!
//! A *check* is a guard, or a branch to code that always reverts. The pass works on one
//! [`Superblock`] at a time, in two steps:
//!
//! 1. Neighbouring checks that fail alike become one. That saves both gas and bytes.
//! 2. Where the cost model gains, checks that fail differently share a jump to cold code, which
//!    repeats the tests in their order ([`retest`]).
//!
//! ```text
//! before                  after
//!   a = shr 160, x          both = or x, y
//!   guard.empty a           wide = shr 160, both
//!   b = shr 160, y          any = or z, wide
//!   guard.empty b           branch any, cold, next
//!   guard.panic01 z       cold:
//!                           ... computes `wide` again
//!                           guard.empty wide
//!                           fail.panic01
//! ```
//!
//! The earlier checks move down to the last one. The instructions between them then run even when
//! an earlier check fails, and [`speculation`] lists those that may. Other passes take a check's
//! condition as a fact about the code after it, so this pass runs after them all.
//!
//! Needs: the function is at the word level. It leaves dead instructions behind.

mod conditions;
mod retest;
mod speculation;
mod superblock;

use ferrosol_ir::{Cfg, Function, Opcode};

use self::conditions::{Member, combine};
use self::speculation::Speculation;
use self::superblock::{Check, Edits, Exit, FunctionUses, Superblock};
use crate::body::{AnalyzedBody, PassContext};

/// Joins the checks of a function.
pub(crate) fn run(body: &mut AnalyzedBody, context: &PassContext) {
    let function = &mut body.function;
    let cfg = Cfg::new(function);
    let reverting = context.reverting_blocks(function, &cfg);
    let superblocks = superblock::find_with_checks(function, &cfg, &reverting);
    if superblocks.is_empty() {
        return;
    }
    let uses = FunctionUses::new(function, &cfg, &reverting);
    let shares = context.block_frequencies(function);

    for mut superblock in superblocks {
        let mut has_changed = join_alike(function, &mut superblock, &uses, context);
        if superblock.checks().nth(1).is_some() && !context.settings.conserves_stack {
            let frequency = function.frequency * shares[superblock.first_block()];
            has_changed |= retest::join(function, &mut superblock, &uses, frequency, context);
        }
        if has_changed {
            superblock.write(function);
        }
    }
}

/// Replaces each run of checks that fail alike by one check. Returns whether anything has changed.
fn join_alike(
    function: &mut Function,
    superblock: &mut Superblock,
    uses: &FunctionUses,
    context: &PassContext,
) -> bool {
    let speculation = Speculation::new(function, superblock, context);
    let lifetimes = superblock.lifetimes(function, uses);
    let has_shifts = context.settings.evm_version.has(Opcode::Shr);
    let mut edits = Edits::default();

    let mut end = superblock.steps.len();
    while let Some((position, last)) = superblock.last_check_before(end) {
        let mut members: Vec<Member> = speculation
            .movable_to(function, superblock, position)
            .take_while(|(_, check)| fails_alike(check, last))
            .map(|(position, check)| Member::new(position, check))
            .collect();
        members.reverse();
        members.push(Member::new(position, last));
        end = members[0].position;

        if let Some(test) = combine(function, &members, &lifetimes, has_shifts, &mut edits) {
            let joined = Check {
                test,
                ..last.clone()
            };
            edits.replace_checks(members.iter().map(|member| member.position), joined);
        }
    }
    superblock.apply(edits)
}

/// Whether `last` may fail in place of `earlier`: it gives the same data, and a stack trace, which
/// names the line on which a span starts, stays right.
fn fails_alike(earlier: &Check, last: &Check) -> bool {
    // The trace of a branch comes from the code at its target.
    earlier.exit == last.exit && (matches!(last.exit, Exit::Edge(_)) || earlier.starts_with(last))
}
