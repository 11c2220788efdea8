//! Variables, each with its declaration, its type and a pointer to its data.
//!
//! The pointer of a local variable covers only the words that stand for it on the stack or in spill
//! slots. For a reference type, those hold the address of the data.

use ferrosol_evm::{VariableLocation, VariableLocations};
use ferrosol_ir::LocalWord;
use ferrosol_sema::hir::{Local, Program};
use ferrosol_sema::ty::Ty;
use ferrosol_source::{FileId, Span};
use ferrosol_syntax::ast;
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::Value;

use super::pointers::slot_pointer;
use super::{Naming, SLOT_LOCATIONS, SourceRangeJson, hex};
use crate::{Numbering, WORD_BYTES};

/// The variables of a Solidity program, indexed for debug output.
pub struct DebugSymbols<'s, 'a> {
    pub(super) naming: Naming<'s, 'a>,
    /// The local variables, by the file and the offset where their declarations start.
    locals: FxHashMap<(FileId, u32), Local<'a>>,
}

#[derive(Serialize)]
pub(super) struct VariableJson<'a, P> {
    declaration: SourceRangeJson,
    identifier: &'a str,
    pointer: P,
    r#type: TypeReference,
}

#[derive(Serialize)]
struct TypeReference {
    id: String,
}

/// Where the words of a local variable are.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum LocalPointer {
    Stack {
        location: &'static str,
        slot: usize,
    },
    Memory {
        length: usize,
        location: &'static str,
        offset: usize,
    },
    Group {
        group: Vec<LocalPointer>,
    },
}

impl LocalPointer {
    fn to_word(location: VariableLocation) -> LocalPointer {
        match location {
            VariableLocation::Stack(slot) => LocalPointer::Stack {
                location: "stack",
                slot,
            },
            VariableLocation::Memory(offset) => LocalPointer::Memory {
                length: WORD_BYTES,
                location: "memory",
                offset,
            },
        }
    }
}

impl<'s, 'a> DebugSymbols<'s, 'a> {
    /// Indexes the local variables of all functions that have no type parameters.
    pub fn new(program: &'s Program<'a>, numbering: &'s Numbering) -> Self {
        let declarations = &program.declarations;
        let mut locals = FxHashMap::default();
        for (body, function) in program.bodies.iter().zip(&declarations.functions) {
            if let Some(body) = body
                && function.type_parameters.is_empty()
            {
                for local in body.locals {
                    let span = local.syntax.span;
                    locals.insert((span.file, span.start), *local);
                }
            }
        }
        DebugSymbols {
            naming: Naming {
                declarations,
                numbering,
            },
            locals,
        }
    }

    /// The type of each variable, local or not, in no particular order.
    pub(super) fn variable_types(&self) -> impl Iterator<Item = Ty<'a>> {
        let of_locals = self.locals.values().map(|local| local.ty);
        let others = self.naming.declarations.variables.iter();
        of_locals.chain(others.map(|variable| variable.ty))
    }

    /// Describes the local variables at one point of the code.
    pub(super) fn local_variables(
        &self,
        locations: &VariableLocations,
    ) -> Vec<VariableJson<'a, LocalPointer>> {
        // The words of one variable have consecutive positions.
        let variables = locations.chunk_by(|(word, _), (next, _)| {
            word.file == next.file && word.position + 1 == next.position
        });
        variables
            .filter_map(|words| self.local_variable(words))
            .collect()
    }

    fn local_variable(
        &self,
        words: &[(LocalWord, VariableLocation)],
    ) -> Option<VariableJson<'a, LocalPointer>> {
        let (first, first_location) = words[0];
        let local = self.locals.get(&(first.file, first.position))?;
        let pointer = if words.len() == 1 {
            LocalPointer::to_word(first_location)
        } else {
            let group = words
                .iter()
                .map(|&(_, location)| LocalPointer::to_word(location))
                .collect();
            LocalPointer::Group { group }
        };
        Some(self.variable(local.syntax, local.ty, pointer))
    }

    /// Describes the storage and transient variables of the contract that is declared at `span`.
    pub(super) fn state_variables(&self, span: Span) -> Vec<VariableJson<'a, Value>> {
        let declarations = self.naming.declarations;
        let Some(contract) = declarations
            .contracts
            .position(|contract| contract.syntax.span == span)
        else {
            return Vec::new();
        };
        let mut variables = Vec::new();
        for (kind, location) in SLOT_LOCATIONS {
            for (id, position) in declarations.state_layout(contract, kind) {
                let variable = &declarations.variables[id];
                let slot = hex(position.slot).into();
                let offset = position.offset.into();
                let pointer = slot_pointer(self.naming, variable.ty, location, slot, offset);
                variables.push(self.variable(variable.syntax, variable.ty, pointer));
            }
        }
        variables
    }

    fn variable<P>(
        &self,
        syntax: &ast::Variable<'a>,
        ty: Ty<'a>,
        pointer: P,
    ) -> VariableJson<'a, P> {
        VariableJson {
            declaration: SourceRangeJson::new(syntax.span, self.naming.numbering),
            identifier: syntax.name_text(),
            pointer,
            r#type: TypeReference {
                id: self.naming.type_key(ty),
            },
        }
    }
}
