//! The peephole optimizer, which shortens runs of a few instructions. It also inverts branches.

use ferrosol_ir::Opcode;

use crate::asm::{AsmBlock, AsmItem, Exit, Instr};

/// Applies the rules to a block until none fits.
pub(super) fn run(block: &mut AsmBlock) {
    // The items before `length` are the output so far. No rule lengthens it, so it never overtakes
    // the input.
    let items = &mut block.items;
    let mut length = 0;
    for index in 0..items.len() {
        items[length] = items[index];
        length += 1;
        while let Some(shorter) = rewrite_end(&mut items[..length]) {
            length = shorter;
        }
    }
    items.truncate(length);

    // A branch needs no `ISZERO`, since it can exchange its targets.
    if let Exit::Branch { then, otherwise } = &mut block.exit {
        let is_negation = |item: &mut AsmItem| item.instr == Instr::Op(Opcode::IsZero);
        while items.pop_if(is_negation).is_some() {
            std::mem::swap(then, otherwise);
        }
    }
}

/// Applies the first rule that fits the end of `items`, and returns their new length.
fn rewrite_end(items: &mut [AsmItem]) -> Option<usize> {
    use Instr::{Dup, Op, Push, PushLabel, PushWord, Swap};
    use Opcode::{Add, Eq, IsZero, JumpI, Pop, Sub};

    let length = items.len();
    let from_end = |count: usize| length.checked_sub(count).map(|index| items[index].instr);
    let window = (from_end(4), from_end(3), from_end(2)?, from_end(1)?);

    // Each rule gives the number of instructions that it replaces, and their replacement.
    let (replaced, replacement): (usize, &[Instr]) = match window {
        // Such sums arise when the start of the heap becomes a constant.
        (_, Some(Push(a)), Push(b), Op(Add)) => (3, &[Push(a.checked_add(b)?)]),

        // Moves that cancel, or that have no effect.
        (
            _,
            Some(first @ (Push(_) | PushWord(_) | PushLabel(_))),
            second @ (Push(_) | PushWord(_) | PushLabel(_)),
            Swap(1),
        ) => (3, &[second, first]),
        (_, _, Swap(a), Swap(b)) if a == b => (2, &[]),
        (_, _, Dup(_) | Push(_) | PushWord(_), Op(Pop)) => (2, &[]),
        (_, _, Dup(1), Swap(1)) => (2, &[Dup(1)]),
        // Every opcode after `SWAP1` ends here, whether it commutes or not.
        (_, _, Swap(1), Op(opcode)) => (2, &[Op(opcode.commuted()?)]),
        (_, Some(Swap(1)), Op(Pop), Op(Pop)) => (3, &[Op(Pop), Op(Pop)]),
        (_, Some(Dup(a)), Swap(b), Op(Pop)) if a == b => (3, &[]),

        // `JUMPI` asks only whether its condition is zero.
        (Some(Op(IsZero)), Some(Op(IsZero)), target @ PushLabel(_), Op(JumpI)) => {
            (4, &[target, Op(JumpI)])
        }
        (Some(Op(Eq)), Some(Op(IsZero)), target @ PushLabel(_), Op(JumpI)) => {
            (4, &[Op(Sub), target, Op(JumpI)])
        }
        _ => return None,
    };

    let start = length - replaced;
    let origin = items[length - 1].origin;
    for (item, &instr) in items[start..].iter_mut().zip(replacement) {
        *item = AsmItem::new(instr, origin);
    }
    Some(start + replacement.len())
}

/// Negates the condition of a block's branch, and exchanges its targets.
pub(super) fn invert_branch(block: &mut AsmBlock) {
    let Exit::Branch { then, otherwise } = &mut block.exit else {
        return;
    };
    std::mem::swap(then, otherwise);
    if let Some(last) = block.items.last_mut()
        && let Some(opposite) = opposite_condition(last.instr)
    {
        last.instr = opposite;
    } else {
        block.push(Instr::Op(Opcode::IsZero), block.origin);
    }
}

/// Whether [`invert_branch`] would add no instruction.
pub(super) fn inverts_for_free(block: &AsmBlock) -> bool {
    block.last_instr().and_then(opposite_condition).is_some()
}

/// An instruction whose result is zero exactly when that of `instr` is not.
fn opposite_condition(instr: Instr) -> Option<Instr> {
    match instr {
        Instr::Op(Opcode::Eq) => Some(Instr::Op(Opcode::Sub)),
        Instr::Op(Opcode::Sub | Opcode::Xor) => Some(Instr::Op(Opcode::Eq)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use Instr::{Dup, Op, Push, PushLabel, Swap};
    use Opcode::{Add, Eq, Gt, IsZero, JumpI, Lt, Pop, Sub, Xor};

    use super::*;
    use crate::asm::{Label, StackCode};
    use crate::bytecode::SourceMapEntry;

    fn block_of(instrs: &[Instr], exit: Exit) -> AsmBlock {
        let mut code = StackCode::default();
        code.new_cold_block(instrs, exit, SourceMapEntry::NONE);
        code.blocks.pop().unwrap()
    }

    fn branch(then: usize, otherwise: usize) -> Exit {
        Exit::Branch {
            then: Label::new(then),
            otherwise: Label::new(otherwise),
        }
    }

    #[track_caller]
    fn assert_becomes(before: &[Instr], after: &[Instr]) {
        let mut block = block_of(before, Exit::None);
        run(&mut block);
        assert_eq!(block.instrs().collect::<Vec<_>>(), after);
    }

    #[track_caller]
    fn assert_stays(instrs: &[Instr]) {
        assert_becomes(instrs, instrs);
    }

    #[test]
    fn a_sum_of_constants_is_folded_if_it_fits() {
        assert_becomes(&[Push(2), Push(3), Op(Add)], &[Push(5)]);
        assert_stays(&[Push(u32::MAX), Push(1), Op(Add)]);
    }

    #[test]
    fn moves_without_effect_are_removed() {
        assert_becomes(&[Push(1), Push(2), Swap(1)], &[Push(2), Push(1)]);
        assert_becomes(&[Swap(2), Dup(3), Op(Pop), Swap(2)], &[]);
        assert_becomes(&[Dup(1), Swap(1)], &[Dup(1)]);
        assert_becomes(&[Swap(1), Op(Pop), Op(Pop)], &[Op(Pop), Op(Pop)]);
        assert_becomes(&[Dup(3), Swap(3), Op(Pop)], &[]);

        assert_stays(&[Push(1), Push(2), Swap(2)]);
        assert_stays(&[Swap(2), Swap(3)]);
        assert_stays(&[Dup(2), Swap(1)]);
        assert_stays(&[Swap(2), Op(Pop), Op(Pop)]);
        assert_stays(&[Dup(2), Swap(3), Op(Pop)]);
    }

    #[test]
    fn a_swap_is_absorbed_only_by_an_opcode_that_commutes() {
        assert_becomes(&[Swap(1), Op(Add)], &[Op(Add)]);
        assert_becomes(&[Swap(1), Op(Lt)], &[Op(Gt)]);
        assert_stays(&[Swap(1), Op(Sub)]);
    }

    #[test]
    fn a_condition_need_not_be_a_boolean() {
        let target = PushLabel(Label::new(1));
        assert_becomes(
            &[Op(IsZero), Op(IsZero), target, Op(JumpI)],
            &[target, Op(JumpI)],
        );
        assert_becomes(
            &[Op(Eq), Op(IsZero), target, Op(JumpI)],
            &[Op(Sub), target, Op(JumpI)],
        );
        assert_stays(&[Op(IsZero), Op(IsZero)]);
        assert_stays(&[Op(Lt), Op(IsZero), target, Op(JumpI)]);
    }

    #[test]
    fn a_negated_branch_exchanges_its_targets() {
        let mut block = block_of(&[Op(Lt), Op(IsZero)], branch(1, 2));
        run(&mut block);
        assert_eq!(block.last_instr(), Some(Op(Lt)));
        assert_eq!(block.exit, branch(2, 1));
    }

    #[test]
    fn only_a_test_of_equality_is_inverted_for_free() {
        let cases: [(Opcode, &[Instr]); 4] = [
            (Eq, &[Op(Sub)]),
            (Sub, &[Op(Eq)]),
            (Xor, &[Op(Eq)]),
            (Lt, &[Op(Lt), Op(IsZero)]),
        ];
        for (condition, inverted) in cases {
            let mut block = block_of(&[Op(condition)], branch(1, 2));
            assert_eq!(inverts_for_free(&block), inverted.len() == 1);
            invert_branch(&mut block);
            assert_eq!(block.instrs().collect::<Vec<_>>(), inverted);
            assert_eq!(block.exit, branch(2, 1));
        }
    }
}
