//! Functions, modifiers and variables.

use ferrosol_sema::hir::Referent;
use ferrosol_sema::ty::mutability_keyword;
use ferrosol_syntax::ast::{
    Function, FunctionKind, Invocation, LocationKeyword, NodeId, Override, ParameterList,
    TypeNameKind, Variable, VariableMutability, Visibility,
};
use ferrosol_target::Release;

use super::{
    AstWriter, TypePosition, TypeText, VariableNodeKind, text_or_empty, visibility_keyword,
};

impl<'a> AstWriter<'_, 'a> {
    /// Writes a function of any kind, or a modifier.
    pub(super) fn function(&mut self, function: &Function<'a>) {
        let kind = match function.kind {
            FunctionKind::Modifier => return self.modifier(function),
            _ if self.is_at_file_level() => "freeFunction",
            FunctionKind::Function => "function",
            FunctionKind::Constructor => "constructor",
            FunctionKind::Fallback => "fallback",
            FunctionKind::Receive => "receive",
        };
        self.open_callable("FunctionDefinition", "baseFunctions", function);
        self.scope();
        self.word("kind", kind);
        self.word("stateMutability", mutability_keyword(function.mutability));
        self.flag("implemented", function.body.is_some());
        self.selector("functionSelector", self.function_selector(function));

        self.return_parameters = Some(function.returns.id);
        self.in_scope(function.id, |writer| {
            writer.parameters_and_body(function);
            writer.parameters(
                "returnParameters",
                &function.returns,
                VariableNodeKind::Other,
            );
            writer.list("modifiers", function.modifiers, Self::modifier_invocation);
        });
        self.close();
    }

    fn modifier(&mut self, modifier: &Function<'a>) {
        self.open_callable("ModifierDefinition", "baseModifiers", modifier);
        self.return_parameters = None;
        self.in_scope(modifier.id, |writer| writer.parameters_and_body(modifier));
        self.close();
    }

    /// Starts a node with the members that functions and modifiers share.
    fn open_callable(&mut self, node_type: &str, bases_key: &str, function: &Function<'a>) {
        self.open(node_type, function.id, function.span);
        self.name(function.name);
        self.documentation(function.doc);
        self.generics(&function.generics);
        self.flag_if_set("suffix", function.is_suffix);
        self.flag("virtual", function.is_virtual);
        self.overrides(bases_key, function.id, function.overrides);
        // As in solc, a constructor has no visibility until its contract has been analyzed.
        if function.kind == FunctionKind::Constructor && self.analyzed.is_none() {
            return;
        }
        let visibility = function
            .visibility
            .unwrap_or_else(|| self.default_visibility(function));
        self.word("visibility", visibility_keyword(visibility));
    }

    fn parameters_and_body(&mut self, function: &Function<'a>) {
        self.parameters("parameters", &function.parameters, VariableNodeKind::Other);
        self.optional("body", function.body.as_ref(), Self::block);
    }

    fn default_visibility(&self, function: &Function<'a>) -> Visibility {
        let is_internal = match function.kind {
            FunctionKind::Modifier => true,
            // A function without a name is a lambda.
            FunctionKind::Function => function.name.is_none(),
            FunctionKind::Constructor => self.is_in_abstract_contract(),
            FunctionKind::Fallback | FunctionKind::Receive => false,
        };
        if is_internal || self.is_at_file_level() {
            Visibility::Internal
        } else {
            Visibility::Public
        }
    }

    fn is_in_abstract_contract(&self) -> bool {
        match (self.declarations(), self.contract) {
            (Some(declarations), Some(id)) => declarations.contracts[id].syntax.is_abstract,
            _ => false,
        }
    }

    fn function_selector(&self, function: &Function<'a>) -> Option<u32> {
        let declarations = self.declarations()?;
        let contract = &declarations.contracts[self.contract?];
        let overloads = contract
            .functions_by_name
            .get(text_or_empty(function.name))?;
        let declared = overloads
            .iter()
            .map(|&id| &declarations.functions[id])
            .find(|declared| declared.syntax.id == function.id)?;
        Some(declared.external?.selector)
    }

    fn getter_selector(&self, variable: &Variable<'a>) -> Option<u32> {
        let declarations = self.declarations()?;
        let declared = declarations.contracts[self.contract?]
            .variables
            .iter()
            .map(|&id| &declarations.variables[id])
            .find(|declared| declared.syntax.id == variable.id)?;
        Some(declared.getter?.selector)
    }

    fn modifier_invocation(&mut self, invocation: &Invocation<'a>) {
        self.open_invocation("ModifierInvocation", "modifierName", invocation);
        if self.analyzed.is_some() && self.is_at_least(Release(3)) {
            // Analysis gives a type only to the invocation of a base constructor.
            let kind = match self.annotation(invocation.id).ty {
                Some(_) => "baseConstructorSpecifier",
                None => "modifierInvocation",
            };
            self.word("kind", kind);
        }
        self.close();
    }

    /// Writes what the declaration `id` overrides, and its `override` specifier.
    fn overrides(&mut self, bases_key: &str, id: NodeId, specifier: Option<Override<'a>>) {
        let mut bases = Vec::new();
        for &base in self.annotation(id).related {
            if let Referent::Node(file, node) = base {
                bases.push(self.numbering.node_id(file, node));
            }
        }
        bases.sort_unstable();
        if !bases.is_empty() {
            self.list(bases_key, bases, Self::integer);
        }

        if let Some(specifier) = specifier {
            self.key("overrides")
                .open("OverrideSpecifier", specifier.id, specifier.span);
            self.list("overrides", specifier.bases, Self::path);
            self.close();
        }
    }

    pub(super) fn parameters(
        &mut self,
        key: &str,
        list: &ParameterList<'a>,
        role: VariableNodeKind,
    ) {
        self.key(key).open("ParameterList", list.id, list.span);
        self.list("parameters", list.variables, |writer, variable| {
            writer.variable(variable, role)
        });
        self.close();
    }

    pub(super) fn variable(&mut self, variable: &Variable<'a>, role: VariableNodeKind) {
        let mutability = match variable.mutability {
            VariableMutability::Mutable => "mutable",
            VariableMutability::Immutable => "immutable",
            VariableMutability::Constant => "constant",
        };
        let location = variable
            .location
            .map_or("default", LocationKeyword::keyword);
        let visibility = variable.visibility.unwrap_or(Visibility::Internal);
        let type_position = match (role, &variable.ty.kind) {
            (VariableNodeKind::FirstInStatement, TypeNameKind::Array { .. }) => {
                TypePosition::KeyOrAmbiguous
            }
            _ => TypePosition::Declaration,
        };

        self.open("VariableDeclaration", variable.id, variable.span);
        self.name(variable.name);
        if role == VariableNodeKind::State {
            self.documentation(variable.doc);
        }
        self.scope();
        self.type_of(variable.id, TypeText::WithoutLocation);
        self.flag(
            "constant",
            variable.mutability == VariableMutability::Constant,
        );
        self.word("mutability", mutability);
        self.flag("stateVariable", role == VariableNodeKind::State);
        self.word("storageLocation", location);
        self.word("visibility", visibility_keyword(visibility));
        self.flag_if_set("comptime", variable.is_comptime);
        self.optional("value", variable.value, Self::expr);
        self.key("typeName")
            .type_name_at(variable.ty, type_position);
        match role {
            VariableNodeKind::EventParameter => self.flag("indexed", variable.is_indexed),
            VariableNodeKind::State => {
                self.selector("functionSelector", self.getter_selector(variable));
                self.overrides("baseFunctions", variable.id, variable.overrides);
            }
            VariableNodeKind::FirstInStatement | VariableNodeKind::Other => {}
        }
        self.close();
    }
}
