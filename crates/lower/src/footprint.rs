//! What inline assembly may do to memory, inferred from where its addresses come from.
//!
//! Each word is given a provenance, without regard to the order of statements. An address that is the free
//! memory pointer or a Solidity object, plus an offset that is not written as negative, lies in the heap.
//! Whatever cannot be traced so may be any address.

use std::ops::BitOr;

use ferrosol_ir::{Op, Opcode, U256};
use ferrosol_sema::hir::yul::{Assembly, Callee, Code, Expr, ExprKind, Place, SolidityRef, Stmt, StmtKind, VarId};
use ferrosol_sema::hir::{self, Body, LocalId};
use ferrosol_sema::ty::{Location, Ty, TyKind};
use ferrosol_target::word::is_negative;
use oxc_index::{IndexVec, index_vec};

use crate::routines::HEAP_BASE;

/// What a contract's own code may not assume of memory, given all its assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Discipline {
    /// Objects may hold words that their types do not allow, and references may point to no object.
    pub is_untyped: bool,
    /// An object may be reached from its neighbour, so each must lie where solc would put it.
    pub keeps_places: bool,
    /// Any address may be used.
    pub is_unknown: bool,
    /// Whether what is declared `code` lies in memory, as it does during construction.
    pub code_is_in_memory: bool,
}

impl Discipline {
    const TYPED: Discipline =
        Discipline { is_untyped: false, keeps_places: false, is_unknown: false, code_is_in_memory: false };
    const UNTYPED: Discipline = Discipline { is_untyped: true, ..Discipline::TYPED };
    const UNKNOWN: Discipline =
        Discipline { is_untyped: true, keeps_places: true, is_unknown: true, ..Discipline::TYPED };
}

impl BitOr for Discipline {
    type Output = Discipline;

    fn bitor(self, other: Discipline) -> Discipline {
        Discipline {
            is_untyped: self.is_untyped || other.is_untyped,
            keeps_places: self.keeps_places || other.keeps_places,
            is_unknown: self.is_unknown || other.is_unknown,
            code_is_in_memory: self.code_is_in_memory || other.code_is_in_memory,
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Footprint {
    pub discipline: Discipline,
    /// Whether an address may be kept where types do not show it, so that what it points to must stay.
    pub leaks: bool,
}

impl BitOr for Footprint {
    type Output = Footprint;

    fn bitor(self, other: Footprint) -> Footprint {
        Footprint { discipline: self.discipline | other.discipline, leaks: self.leaks || other.leaks }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Provenance {
    Number,
    /// At or past the free memory pointer.
    Fresh,
    /// Into an object in which any bits are valid.
    Bytes,
    /// Into an object with narrow values or references.
    Typed,
    /// Computed from an address in some other way.
    Mixed,
}

use Provenance::*;

struct Tracer<'t, 'a> {
    code: &'t Code<'a>,
    local_type: &'t dyn Fn(LocalId) -> Ty<'a>,
    is_trusted: bool,
    variables: IndexVec<VarId, Option<Provenance>>,
    changed: bool,
    /// Whether the free memory pointer serves as scratch at this point of the text.
    pointer_is_borrowed: bool,
    found: Footprint,
}

impl Footprint {
    /// A block that is marked `memory-safe` is taken at its word if `trusts_marks`.
    pub(crate) fn of<'a>(
        assembly: &Assembly<'a>,
        local_type: &dyn Fn(LocalId) -> Ty<'a>,
        trusts_marks: bool,
    ) -> Footprint {
        let (code, is_trusted) = (&assembly.code, trusts_marks && assembly.marked_memory_safe);
        let variables = index_vec![None; code.variable_count];
        let mut tracer = Tracer {
            code,
            local_type,
            is_trusted,
            variables,
            changed: true,
            pointer_is_borrowed: false,
            found: Footprint::default(),
        };
        code.functions
            .iter()
            .flat_map(|function| function.returns)
            .for_each(|&id| tracer.assign(Place::Yul(id), Number));
        while std::mem::take(&mut tracer.changed) {
            tracer.statements(code.statements);
            code.functions.iter().for_each(|function| tracer.statements(function.statements));
        }
        tracer.found
    }

    /// Of all the assembly in a function.
    pub(crate) fn of_body(body: &Body, trusts_marks: bool) -> Footprint {
        let mut pending: Vec<&hir::Stmt> = body.block.statements.iter().collect();
        let mut all = Footprint::default();
        while let Some(statement) = pending.pop() {
            match statement.kind {
                hir::StmtKind::Block(block) => pending.extend(block.statements),
                hir::StmtKind::If { then, otherwise, .. } => pending.extend([then].into_iter().chain(otherwise)),
                hir::StmtKind::Loop { body, .. } | hir::StmtKind::DoWhile { body, .. } => pending.push(body),
                hir::StmtKind::Match { arms, .. } => pending.extend(arms.iter().flat_map(|arm| arm.block.statements)),
                hir::StmtKind::Try { clauses, .. } => {
                    pending.extend(clauses.iter().flat_map(|clause| clause.block.statements))
                }
                hir::StmtKind::Assembly(assembly) => {
                    all = all | Footprint::of(assembly, &|id| body.locals[id].ty, trusts_marks)
                }
                _ => {}
            }
        }
        all
    }
}

impl Provenance {
    fn or(self, other: Provenance) -> Provenance {
        match (self, other) {
            _ if self == other => self,
            (Fresh | Bytes, Fresh | Bytes) => Bytes,
            (Fresh | Bytes | Typed, Fresh | Bytes | Typed) => Typed,
            _ => Mixed,
        }
    }

    fn is_in_heap(self) -> bool {
        matches!(self, Fresh | Bytes | Typed)
    }
}

fn constant(expr: &Expr) -> Option<U256> {
    match expr.kind {
        ExprKind::Word(&word) => Some(word),
        ExprKind::Call { callee: Callee::Opcode(Opcode::Not), arguments } => constant(&arguments[0]).map(|word| !word),
        _ => None,
    }
}

fn looks_negative(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Call { callee: Callee::Opcode(Opcode::Sub | Opcode::Not), .. })
        || constant(expr).is_some_and(is_negative)
}

impl<'a> Tracer<'_, 'a> {
    fn note(&mut self, discipline: Discipline, leaks: bool) {
        let discipline = if self.is_trusted {
            Discipline { is_untyped: discipline.is_untyped, ..Discipline::TYPED }
        } else {
            discipline
        };
        self.found = self.found | Footprint { discipline, leaks: leaks || discipline.is_unknown };
    }

    fn statements(&mut self, statements: &[Stmt<'a>]) {
        let was_borrowed = self.pointer_is_borrowed;
        statements.iter().for_each(|statement| self.statement(statement));
        let halts = |statement: &Stmt| matches!(statement.kind, StmtKind::Expr(Expr { kind: ExprKind::Call { callee: Callee::Opcode(opcode), .. }, .. }) if opcode.halts());
        if self.pointer_is_borrowed && !was_borrowed && !statements.last().is_some_and(halts) {
            self.note(Discipline::UNKNOWN, false);
        }
        self.pointer_is_borrowed = was_borrowed;
    }

    fn statement(&mut self, statement: &Stmt<'a>) {
        match statement.kind {
            StmtKind::Block(inner) => self.statements(inner),
            StmtKind::Let { variables, value } => {
                let provenance = value.map_or(Number, |value| self.expr(value));
                variables.iter().for_each(|&id| self.assign(Place::Yul(id), provenance));
            }
            StmtKind::Assign { targets, value } => {
                let provenance = self.expr(value);
                targets.iter().for_each(|&target| self.assign(target, provenance));
            }
            StmtKind::Expr(expr) => _ = self.expr(expr),
            StmtKind::If { condition, body } => {
                self.expr(condition);
                self.statements(body);
            }
            StmtKind::Switch { value, cases, default } => {
                self.expr(value);
                cases.iter().map(|case| case.body).chain(default).for_each(|body| self.statements(body));
            }
            StmtKind::For { init, condition, step, body } => {
                self.statements(init);
                self.expr(condition);
                [body, step].into_iter().for_each(|part| self.statements(part));
            }
            StmtKind::Break | StmtKind::Continue | StmtKind::Leave => {}
        }
    }

    fn of_solidity(&self, name: SolidityRef) -> Provenance {
        let SolidityRef::Local(id, _) = name else { return Number };
        let ty = (self.local_type)(id);
        match *ty {
            _ if ty.location() != Some(Location::Memory) => Number,
            TyKind::Array { element, .. }
                if matches!(*element, TyKind::Int { bits: 256, .. } | TyKind::FixedBytes(32)) =>
            {
                Bytes
            }
            TyKind::Bytes(_) | TyKind::String(_) => Bytes,
            _ => Typed,
        }
    }

    fn assign(&mut self, target: Place, provenance: Provenance) {
        match target {
            Place::Yul(id) => {
                let joined = self.variables[id].map_or(provenance, |known| known.or(provenance));
                self.changed |= self.variables[id].replace(joined) != Some(joined);
            }
            Place::Solidity(name) => match (self.of_solidity(name), provenance) {
                (Number, Number) | (Bytes, Fresh) => {}
                (Number, _) => self.note(Discipline::TYPED, true),
                (_, Fresh | Bytes | Typed) => self.note(Discipline::UNTYPED, false),
                _ => self.note(Discipline::UNKNOWN, true),
            },
        }
    }

    fn expr(&mut self, expr: &Expr<'a>) -> Provenance {
        let (callee, arguments) = match expr.kind {
            ExprKind::Word(_) => return Number,
            ExprKind::Read(Place::Yul(id)) => return self.variables[id].unwrap_or(Number),
            ExprKind::Read(Place::Solidity(name)) => return self.of_solidity(name),
            ExprKind::Call { callee, arguments } => (callee, arguments),
        };
        let operands: Vec<Provenance> = arguments.iter().map(|argument| self.expr(argument)).collect();
        match callee {
            Callee::Opcode(opcode) => {
                self.access(opcode, arguments, &operands);
                self.result(opcode, arguments, &operands)
            }
            Callee::Function(id) => {
                let function = &self.code.functions[id];
                function
                    .parameters
                    .iter()
                    .zip(operands)
                    .for_each(|(&id, operand)| self.assign(Place::Yul(id), operand));
                function.returns.iter().filter_map(|&id| self.variables[id]).fold(Number, Provenance::or)
            }
            _ => Mixed,
        }
    }

    fn result(&self, opcode: Opcode, arguments: &[Expr], operands: &[Provenance]) -> Provenance {
        let only_aligns = |mask: &Expr| constant(mask).is_some_and(|mask| !mask < U256::from(32));
        match (opcode, operands) {
            (Opcode::MLoad, _) if constant(&arguments[0]) == Some(U256::from(Op::FREE_POINTER)) => {
                if self.pointer_is_borrowed { Mixed } else { Fresh }
            }
            (Opcode::MLoad, [Typed | Mixed]) => Mixed,
            (Opcode::Add, &[pointer, Number]) if !looks_negative(&arguments[1]) => pointer,
            (Opcode::Add, &[Number, pointer]) if !looks_negative(&arguments[0]) => pointer,
            (Opcode::And, &[pointer, Number]) if only_aligns(&arguments[1]) => pointer,
            (Opcode::And, &[Number, pointer]) if only_aligns(&arguments[0]) => pointer,
            (Opcode::Sub, &[a, b]) if a.is_in_heap() && b.is_in_heap() => Number,
            (Opcode::Lt | Opcode::Gt | Opcode::Eq | Opcode::IsZero, _) => Number,
            _ if opcode.effects().is_pure() && operands.iter().any(|&operand| operand != Number) => Mixed,
            _ => Number,
        }
    }

    fn access(&mut self, opcode: Opcode, arguments: &[Expr], operands: &[Provenance]) {
        let pointer = U256::from(Op::FREE_POINTER);
        match opcode {
            Opcode::MSize => self.note(Discipline::UNKNOWN, true),
            Opcode::MStore if constant(&arguments[0]) == Some(pointer) => {
                self.pointer_is_borrowed = !operands[1].is_in_heap();
                if matches!(operands[1], Bytes | Typed) {
                    self.note(Discipline { is_unknown: false, ..Discipline::UNKNOWN }, false);
                }
                return;
            }
            Opcode::MStore | Opcode::SStore | Opcode::TStore if operands[1] != Number => {
                self.note(Discipline::TYPED, true)
            }
            _ => {}
        }
        for range in opcode.memory_ranges() {
            let length = range.length.map_or(Some(U256::from(32)), |index| constant(&arguments[index]));
            let fixed = constant(&arguments[range.start])
                .zip(length)
                .map(|(start, length)| start..start.saturating_add(length));
            match (operands[range.start], fixed) {
                _ if length == Some(U256::ZERO) => {}
                (_, Some(bytes)) if bytes.end <= U256::from(HEAP_BASE) => {
                    self.pointer_is_borrowed |=
                        range.is_written && bytes.end > pointer && bytes.start < pointer + U256::from(32);
                }
                (Fresh, _) => {}
                (Bytes, _) if self.is_trusted => {}
                // The first word is within any object.
                (Bytes | Typed, _)
                    if opcode == Opcode::MLoad && matches!(arguments[0].kind, ExprKind::Read(Place::Solidity(_))) => {}
                (Bytes | Typed, _) => self
                    .note(Discipline { is_untyped: range.is_written, keeps_places: true, ..Discipline::TYPED }, false),
                _ if self.is_trusted && !range.is_written => {}
                _ => self.note(Discipline::UNKNOWN, false),
            }
        }
    }
}
