//! The members that come from semantic analysis: types, scopes and references.
//!
//! Without analysis, a type description is empty and the other members are left out.

use ferrosol_sema::hir::{Annotation, Declarations, Referent};
use ferrosol_sema::ty::{Callable, CallableKind, Magic, Ty, TyKind};
use ferrosol_syntax::ast::NodeId;
use ferrosol_target::Release;

use super::{AstWriter, TypeText};

impl<'w, 'a> AstWriter<'w, 'a> {
    pub(super) fn annotation(&self, id: NodeId) -> &'w Annotation<'a> {
        match self.analyzed {
            Some(analyzed) => analyzed.annotations.of(self.file, id),
            None => &Annotation::EMPTY,
        }
    }

    pub(super) fn declarations(&self) -> Option<&'w Declarations<'a>> {
        Some(&self.analyzed?.program.declarations)
    }

    /// Writes the member `scope` of a declaration.
    pub(super) fn scope(&mut self) {
        if self.analyzed.is_some() {
            let scope = self.scope;
            self.key("scope").node_id(scope);
        }
    }

    /// Writes the id of a declaration. `name` matters only for a built-in, which has no node.
    pub(super) fn referent(&mut self, referent: Referent, name: &str) {
        match referent {
            Referent::Node(file, id) => self.integer(self.numbering.node_id(file, id)),
            Referent::Builtin => self.integer(builtin_id(name)),
        }
    }

    /// Writes the declaration that the node `id` refers to, if it refers to one.
    pub(super) fn reference(&mut self, key: &str, id: NodeId, name: &str) {
        if let Some(referent) = self.annotation(id).referent {
            self.key(key).referent(referent, name);
        }
    }

    pub(super) fn selector(&mut self, key: &str, selector: Option<u32>) {
        if let Some(selector) = selector {
            self.word(key, &const_hex::encode(selector.to_be_bytes()));
        }
    }

    /// Writes the member `typeDescriptions` of the node `id`.
    pub(super) fn type_of(&mut self, id: NodeId, text: TypeText) {
        let ty = self.annotation(id).ty;
        self.key("typeDescriptions").type_description(ty, text);
    }

    pub(super) fn type_description(&mut self, ty: Option<Ty<'a>>, text: TypeText) {
        let (Some(ty), Some(declarations)) = (ty, self.declarations()) else {
            self.raw("{}");
            return;
        };
        let numbering = self.numbering;
        let description = self.type_descriptions.entry((ty, text)).or_insert_with(|| {
            let ty = type_in_release(declarations, ty);
            let identifier =
                declarations.type_identifier(ty, &|file, id| numbering.node_id(file, id));
            let string = crate::json(&declarations.type_string(ty, text == TypeText::WithLocation));
            format!(r#"{{"typeIdentifier":"{identifier}","typeString":{string}}}"#)
        });
        self.out.push_str(description);
    }
}

/// The type as the chosen release has it. Before 0.8.26, the call of an error has no result.
fn type_in_release<'a>(declarations: &Declarations<'a>, ty: Ty<'a>) -> Ty<'a> {
    if declarations.release >= Release(26) {
        return ty;
    }
    match *ty {
        TyKind::Magic(Magic::Error) => Ty::UNIT,
        TyKind::Special(callable) if matches!(callable.kind, CallableKind::Error(_)) => {
            declarations.types.callable(Callable {
                returns: &[],
                ..callable
            })
        }
        _ => ty,
    }
}

/// The fixed, negative id that solc gives a global built-in.
fn builtin_id(name: &str) -> i32 {
    match name {
        "abi" => -1,
        "addmod" => -2,
        "assert" => -3,
        "block" => -4,
        "blockhash" => -5,
        "ecrecover" => -6,
        "gasleft" => -7,
        "keccak256" => -8,
        "msg" => -15,
        "mulmod" => -16,
        "now" => -17,
        "require" => -18,
        "revert" => -19,
        "ripemd160" => -20,
        "selfdestruct" => -21,
        "sha256" => -22,
        "sha3" => -23,
        "suicide" => -24,
        "super" => -25,
        "tx" => -26,
        "type" => -27,
        "this" => -28,
        "blobhash" => -29,
        "erc7201" => -30,
        // solc has no id for the rest: a reference without a name, or a built-in of `next`.
        "" => -9,
        _ => -1,
    }
}
