//! Type names and paths.

use ferrosol_sema::ty::mutability_keyword;
use ferrosol_syntax::ast::{
    Elementary, FunctionTypeName, MappingTypeName, Path, TypeName, TypeNameKind, Visibility,
};
use ferrosol_target::Release;

use super::{
    AstWriter, TypePosition, TypeText, VariableNodeKind, span_or_none, text_or_empty,
    visibility_keyword,
};

impl<'a> AstWriter<'_, 'a> {
    pub(super) fn path(&mut self, path: &Path<'a>) {
        let segments: Vec<&str> = path.segments.iter().map(|segment| segment.text).collect();
        let name = segments.join(".");
        self.open("IdentifierPath", path.id, path.span);
        self.word("name", &name);
        self.name_locations(path.segments);
        self.reference("referencedDeclaration", path.id, &name);
        self.close();
    }

    pub(super) fn type_name(&mut self, name: &TypeName<'a>) {
        self.type_name_at(name, TypePosition::Declaration);
    }

    pub(super) fn type_name_at(&mut self, name: &TypeName<'a>, position: TypePosition) {
        let TypeName { id, span, .. } = *name;
        match name.kind {
            TypeNameKind::Elementary(Elementary::Address { payable }) => {
                self.open("ElementaryTypeName", id, span);
                self.word("name", "address");
                if payable {
                    self.word("stateMutability", "payable");
                } else if position == TypePosition::Declaration {
                    self.word("stateMutability", "nonpayable");
                }
            }
            TypeNameKind::Elementary(_) => {
                self.open("ElementaryTypeName", id, span);
                self.text("name", self.source_text(span));
            }
            TypeNameKind::Named(ref path) => self.open_user_defined_type(name, path),
            TypeNameKind::Instance { generic, arguments } => {
                self.open_user_defined_type(name, generic);
                self.list("typeArguments", arguments, Self::type_name);
            }
            TypeNameKind::Located { ty, location } => {
                self.open("LocatedTypeName", id, span);
                self.word("storageLocation", location.keyword());
                self.key("baseType").type_name(ty);
            }
            TypeNameKind::Implied => {
                self.open("ImpliedTypeName", id, span);
            }
            TypeNameKind::Array { element, length } => {
                self.open("ArrayTypeName", id, span);
                self.key("baseType").type_name_at(element, position);
                self.optional("length", length, Self::expr);
            }
            TypeNameKind::Mapping(mapping) => self.open_mapping(name, mapping),
            TypeNameKind::Function(function) => self.open_function_type(name, function),
        }
        if position == TypePosition::Expression {
            self.key("typeDescriptions").raw("{}");
        } else {
            self.type_of(id, TypeText::WithoutLocation);
        }
        self.close();
    }

    fn open_user_defined_type(&mut self, name: &TypeName<'a>, path: &Path<'a>) {
        self.open("UserDefinedTypeName", name.id, name.span);
        self.reference("referencedDeclaration", path.id, "");
        self.key("pathNode").path(path);
    }

    fn open_mapping(&mut self, name: &TypeName<'a>, mapping: &MappingTypeName<'a>) {
        let has_names = self.is_at_least(Release(18));
        self.open("Mapping", name.id, name.span);
        self.key("keyType")
            .type_name_at(&mapping.key, TypePosition::KeyOrAmbiguous);
        if has_names {
            self.word("keyName", text_or_empty(mapping.key_name));
            self.key("keyNameLocation")
                .location(span_or_none(mapping.key_name));
        }
        self.key("valueType").type_name(&mapping.value);
        if has_names {
            self.word("valueName", text_or_empty(mapping.value_name));
            self.key("valueNameLocation")
                .location(span_or_none(mapping.value_name));
        }
    }

    fn open_function_type(&mut self, name: &TypeName<'a>, function: &FunctionTypeName<'a>) {
        let visibility = function.visibility.unwrap_or(Visibility::Internal);
        self.open("FunctionTypeName", name.id, name.span);
        self.word("stateMutability", mutability_keyword(function.mutability));
        self.word("visibility", visibility_keyword(visibility));
        self.in_scope(name.id, |writer| {
            writer.parameters(
                "parameterTypes",
                &function.parameters,
                VariableNodeKind::Other,
            );
            writer.parameters(
                "returnParameterTypes",
                &function.returns,
                VariableNodeKind::Other,
            );
        });
    }
}
