//! Shortens runs of a few instructions.

use ferrosol_ir::Opcode;

use crate::asm::{Block, Exit, Instr, Item};

pub(super) fn run(block: &mut Block) {
    let items = &mut block.items;
    let mut length = 0;
    for index in 0..items.len() {
        items[length] = items[index];
        length += 1;
        while let Some(shorter) = shorten(&mut items[..length]) {
            length = shorter;
        }
    }
    items.truncate(length);
}

/// Branches the other way round in place of negating the condition.
pub(super) fn drop_negation(block: &mut Block) {
    if let Exit::Branch { then, otherwise } = &mut block.exit {
        while block
            .items
            .pop_if(|item| item.instr == Instr::Op(Opcode::IsZero))
            .is_some()
        {
            std::mem::swap(then, otherwise);
        }
    }
}

/// Rewrites the end of `items`, and gives the new length.
fn shorten(items: &mut [Item]) -> Option<usize> {
    use Instr::{Dup, Op, Push, PushLabel, PushWord, Swap};
    use Opcode::{Eq, IsZero, JumpI, Pop, Sub};
    let length = items.len();
    let at = |back: usize| length.checked_sub(back).map(|index| items[index].instr);
    let (removed, replacement): (usize, &[Instr]) = match (at(4), at(3), at(2)?, at(1)?) {
        // Two shifts clear the same bits as a mask that is itself made by one.
        (
            Some(Op(Opcode::Not)),
            Some(bits @ Push(_)),
            Op(shift @ (Opcode::Shl | Opcode::Shr)),
            Op(Opcode::And),
        ) if at(5) == Some(Push(0)) => (
            5,
            &[
                bits,
                Op(if shift == Opcode::Shl {
                    Opcode::Shr
                } else {
                    Opcode::Shl
                }),
                bits,
                Op(shift),
            ],
        ),
        (_, Some(Push(a)), Push(b), Op(Opcode::Add)) => (3, &[Push(a.checked_add(b)?)]),
        (
            _,
            Some(a @ (Push(_) | PushWord(_) | PushLabel(_))),
            b @ (Push(_) | PushWord(_) | PushLabel(_)),
            Swap(1),
        ) => (3, &[b, a]),
        (_, _, Swap(a), Swap(b)) if a == b => (2, &[]),
        (_, _, Dup(_) | Push(_) | PushWord(_), Op(Pop)) => (2, &[]),
        (_, _, Dup(1), Swap(1)) => (2, &[Dup(1)]),
        (_, _, Swap(1), Op(opcode)) => (2, &[Op(opcode.commuted()?)]),
        (_, Some(Swap(1)), Op(Pop), Op(Pop)) => (3, &[Op(Pop), Op(Pop)]),
        (_, Some(Dup(a)), Swap(b), Op(Pop)) if a == b => (3, &[]),
        (Some(Op(IsZero)), Some(Op(IsZero)), label @ PushLabel(_), Op(JumpI)) => {
            (4, &[label, Op(JumpI)])
        }
        (Some(Op(Eq)), Some(Op(IsZero)), label @ PushLabel(_), Op(JumpI)) => {
            (4, &[Op(Sub), label, Op(JumpI)])
        }
        _ => return None,
    };
    let start = length - removed;
    let origin = items[length - 1].origin;
    for (index, &instr) in replacement.iter().enumerate() {
        items[start + index] = Item { instr, origin };
    }
    Some(start + replacement.len())
}

/// Makes a block's branch go the other way round, so that `then` can follow it.
pub(super) fn negate(block: &mut Block) {
    let Exit::Branch { then, otherwise } = block.exit else {
        return;
    };
    block.exit = Exit::Branch {
        then: otherwise,
        otherwise: then,
    };
    match block.items.last_mut().map(|item| &mut item.instr) {
        Some(last @ Instr::Op(Opcode::Eq)) => *last = Instr::Op(Opcode::Sub),
        Some(last @ Instr::Op(Opcode::Sub | Opcode::Xor)) => *last = Instr::Op(Opcode::Eq),
        _ => block.items.push(Item {
            instr: Instr::Op(Opcode::IsZero),
            origin: block.origin,
        }),
    }
}

/// Whether [`negate`] adds no instruction.
pub(super) fn negates_freely(block: &Block) -> bool {
    block.items.last().is_some_and(|item| {
        matches!(
            item.instr,
            Instr::Op(Opcode::Eq | Opcode::Sub | Opcode::Xor)
        )
    })
}
