//! Functions and modifiers: their headers, and how their bodies begin and end.

use super::types::{Location, Ty, WORD};
use super::{Generator, Place};

/// What a caller needs to know of a function.
#[derive(Clone)]
pub(super) struct Function {
    /// The name with its qualifier, such as `L.f1` or `this.f2`.
    pub path: String,
    /// The parameters after the first. The first is always a `uint256`, which bounds recursion.
    pub parameters: Vec<Parameter>,
    pub results: Vec<Ty>,
    pub is_external: bool,
}

#[derive(Clone)]
pub(super) struct Parameter {
    pub ty: Ty,
    pub location: Location,
}

impl Function {
    /// The same function, called as `qualifier.name`.
    pub(super) fn qualified(&self, qualifier: &str) -> Function {
        Function {
            path: format!("{qualifier}.{}", self.path),
            ..self.clone()
        }
    }
}

impl Generator {
    /// Writes a function that only assigns, and calls nothing. `words` are the variables that the
    /// header declares, all of type `uint256`.
    pub(super) fn leaf_function(&mut self, header: &str, words: &[&str]) {
        self.open_leaf(header, words);
        for _ in 0..=self.out.below(2) {
            self.assignment();
        }
        self.close_body();
    }

    pub(super) fn modifier(&mut self) {
        let name = self.out.fresh_name("m");
        self.open_leaf(&format!("modifier {name}(uint256 x)"), &["x"]);
        self.statement(0);
        let placeholder = self.out.pick(&[
            "_;",
            "_;",
            "_;",
            "_; _;",
            "if (x % 5 != 4) _;",
            "for (uint256 n; n < 2; n++) _;",
        ]);
        self.out.line(placeholder);
        self.statement(0);
        self.close_body();
        self.modifiers.push(name);
    }

    /// Opens a body that makes no calls and has no `return` statement.
    fn open_leaf(&mut self, header: &str, words: &[&str]) {
        self.out.line(format!("{header} {{"));
        self.results = None;
        self.context.calls_left = 0;
        for name in words {
            self.add_local(name, WORD, Location::Stack);
        }
    }

    /// Writes a function with a random signature and body. An internal one may call itself.
    pub(super) fn function(&mut self, visibility: &str, attributes: &str) -> Function {
        let is_public = visibility != "internal";
        let function = self.signature(is_public);
        let max_calls = if is_public { 4 } else { 2 };
        self.open_function(&function, &format!("{visibility}{attributes}"), max_calls);
        self.statements(2, if is_public { 8 } else { 4 });
        if !is_public && self.out.one_in(4) {
            self.out.line("if (depth % 3 != 0) {");
            self.scoped(|generator| generator.call_statement(&function, Some("depth % 3 - 1")));
            self.out.line("}");
        }
        self.finish_function(&function);
        function
    }

    /// Overrides the function that was written last, with a body that calls `super`.
    pub(super) fn override_last_function(&mut self, specifier: &str) {
        // The body must not call the function itself, since that would never end.
        let function = self.functions.pop().expect("the base has a function");
        self.open_function(&function, &format!("internal virtual {specifier}"), 1);
        self.statements(1, 2);
        self.call_statement(&function.qualified("super"), Some("0"));
        self.finish_function(&function);
        self.functions.push(function);
    }

    fn signature(&mut self, is_public: bool) -> Function {
        let is_long = self.dialect.is_wide && self.out.one_in(3);
        let limit = if is_long { 20 } else { 4 };
        let mut parameters: Vec<_> = (0..limit).map(|_| self.parameter(is_public)).collect();
        parameters.truncate(self.out.below(limit));
        // A caller needs a state variable to pass for a parameter in storage.
        parameters.retain(|parameter| {
            parameter.location != Location::Storage
                || !self.context.in_contract
                || self.scope.iter().any(|place| place.ty == parameter.ty)
        });

        let min_results = usize::from(is_public);
        let result_count = self.out.below(limit.min(12) - 1).max(min_results);
        let results = (0..result_count).map(|_| self.any_type()).collect();
        Function {
            path: self.out.fresh_name("f"),
            parameters,
            results,
            is_external: false,
        }
    }

    fn parameter(&mut self, is_public: bool) -> Parameter {
        let reference_type = self.out.pick(&self.reference_types);
        let allows_storage = !is_public || !self.context.in_contract;
        if allows_storage && self.out.one_in(5) {
            return Parameter {
                ty: reference_type,
                location: Location::Storage,
            };
        }
        let ty = self.any_type();
        let location = if is_public && self.out.one_in(2) {
            Location::Calldata
        } else {
            Location::Memory
        };
        Parameter { ty, location }
    }

    /// Writes the header of a function, and brings its parameters and named results into scope.
    fn open_function(&mut self, function: &Function, attributes: &str, max_calls: usize) {
        let parameters = self.declare_parameters(function);
        self.context.calls_left = 0;
        let modifiers = self.modifier_invocations();

        let has_named_results = self.out.one_in(2);
        let mut names = Vec::new();
        let mut results = Vec::new();
        for ty in &function.results {
            let mut declaration = format!("{} ", ty.declared(Location::Memory));
            if has_named_results {
                let name = self.out.fresh_name("r");
                declaration += &name;
                names.push(name);
            }
            results.push(declaration);
        }

        let mut header = format!("function {}({parameters}) {attributes}", function.path);
        header += &modifiers;
        if !results.is_empty() {
            header += &format!(" returns ({})", results.join(", "));
        }
        self.out.line(header + " {");

        for (ty, name) in function.results.iter().zip(&names) {
            // An array starts out empty, and most indices into it would fail.
            if !ty.is_value() && !self.out.one_in(6) {
                let value = self.value(ty, 1);
                self.out.line(format!("{name} = {value};"));
            }
            self.add_local(name, ty.clone(), Location::Memory);
        }
        self.results = Some(function.results.clone());
        self.context.calls_left = max_calls;
    }

    /// Brings the parameters into scope, and returns the parameter list.
    fn declare_parameters(&mut self, function: &Function) -> String {
        let mut list = "uint256 depth".to_owned();
        self.scope.push(Place::read_only("depth".to_owned(), WORD));
        for Parameter { ty, location } in &function.parameters {
            let name = self.out.fresh_name("a");
            list += &format!(", {} {name}", ty.declared(*location));
            self.add_local(&name, ty.clone(), *location);
        }
        list
    }

    fn modifier_invocations(&mut self) -> String {
        let mut invocations = String::new();
        while !self.modifiers.is_empty() && self.out.one_in(4) {
            let name = self.out.pick(&self.modifiers);
            let argument = self.value(&WORD, 1);
            invocations += &format!(" {name}({argument})");
        }
        invocations
    }

    /// Mixes some of the local variables into `sum`, and usually returns new values.
    fn finish_function(&mut self, function: &Function) {
        for local in &self.scope[self.first_local..] {
            if self.context.in_contract && !local.ty.has_mapping() && self.out.one_in(2) {
                let word = local.ty.to_word(&local.text);
                self.out.line(format!("sum = mix(sum, {word});"));
            }
        }
        if !function.results.is_empty() && !self.out.one_in(5) {
            let values = self.values(&function.results);
            self.out.line(format!("return ({values});"));
        }
        self.close_body();
    }

    fn close_body(&mut self) {
        self.scope.truncate(self.first_local);
        self.out.line("}");
    }
}
