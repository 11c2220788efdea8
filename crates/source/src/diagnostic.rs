//! Errors and warnings, with the codes and types that tools filter on.

use crate::{ErrorCode, Span};

/// How serious a diagnostic is. The variants are ordered from the least serious.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// A remark that calls for no change.
    Info,
    /// A likely mistake, which does not stop the compilation.
    Warning,
    /// A mistake that makes the compilation fail.
    Error,
}

/// The `type` of a diagnostic in Standard JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorType {
    /// The request is not valid Standard JSON.
    Json,
    /// A source could not be read.
    Io,
    /// The text does not match the grammar, or an import was not found.
    Parser,
    /// A NatSpec comment is invalid.
    DocstringParsing,
    /// A construct parses, but is not allowed where it stands.
    Syntax,
    /// A name is unknown, ambiguous or declared wrongly.
    Declaration,
    /// A rule about types, inheritance or mutability is broken.
    Type,
    /// Valid source could not be turned into bytecode.
    CodeGeneration,
    /// The program or the settings exceed what the compiler can do.
    Compiler,
    /// The language has the feature, but the compiler does not implement it.
    UnimplementedFeature,
    /// The compiler has a bug.
    Internal,
    /// The compilation could not run at all.
    Fatal,
    /// Any diagnostic of [`Severity::Warning`].
    Warning,
    /// Any diagnostic of [`Severity::Info`].
    Info,
}

impl ErrorType {
    /// The string that Standard JSON has in `type`.
    pub fn name(self) -> &'static str {
        match self {
            ErrorType::Json => "JSONError",
            ErrorType::Io => "IOError",
            ErrorType::Parser => "ParserError",
            ErrorType::DocstringParsing => "DocstringParsingError",
            ErrorType::Syntax => "SyntaxError",
            ErrorType::Declaration => "DeclarationError",
            ErrorType::Type => "TypeError",
            ErrorType::CodeGeneration => "CodeGenerationError",
            ErrorType::Compiler => "CompilerError",
            ErrorType::UnimplementedFeature => "UnimplementedFeatureError",
            ErrorType::Internal => "InternalCompilerError",
            ErrorType::Fatal => "FatalError",
            ErrorType::Warning => "Warning",
            ErrorType::Info => "Info",
        }
    }

    /// The severity that every diagnostic of this type has.
    pub fn severity(self) -> Severity {
        match self {
            ErrorType::Warning => Severity::Warning,
            ErrorType::Info => Severity::Info,
            _ => Severity::Error,
        }
    }
}

/// The step of solc that would report a diagnostic, in the order in which solc runs them.
///
/// solc stops after some steps if they fail. The phase thus decides which diagnostics it would have
/// reached, in whatever order ferrosol finds them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Reading the request and its sources.
    Input,
    /// Parsing each file.
    Parse,
    /// Checks that need no names or types, such as those of pragmas.
    SyntaxCheck,
    /// Entering each declaration in its scope.
    RegisterDeclarations,
    /// Copying names from one file to another.
    Imports,
    /// Parsing NatSpec, and checking which tags a declaration may have.
    DocstringTags,
    /// Linearizing bases, and finding the declaration for each name.
    ResolveNames,
    /// Computing the type of each declaration.
    DeclarationTypes,
    /// Matching `@return` tags with return variables.
    DocstringReturns,
    /// Checks of a contract's members as a whole, such as those of overrides.
    ContractLevel,
    /// Type checking of statements and expressions.
    TypeCheck,
    /// Resolving `@inheritdoc`.
    DocstringInheritance,
    /// Checks that need all types, such as that for cyclic constants.
    PostTypeCheck,
    /// Checks of whole contracts that need all types.
    PostTypeContractLevel,
    /// Checking where immutable variables are assigned.
    Immutables,
    /// Checks on the control-flow graph, such as that for unreachable code.
    ControlFlow,
    /// Lints, such as that for unused variables.
    StaticAnalysis,
    /// Checking that `view` and `pure` functions keep their promise.
    Mutability,
    /// Producing bytecode.
    CodeGeneration,
}

/// A second place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The place that the note points at.
    pub span: Span,
    /// How that place is involved.
    pub message: String,
}

/// An error, a warning or a remark about the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The category, which also decides the severity.
    pub kind: ErrorType,
    /// solc's code for the same problem, if it has one.
    pub code: Option<ErrorCode>,
    /// What is wrong and how to correct it.
    pub message: String,
    /// The place, or [`Span::NONE`] if the diagnostic is not about one.
    pub span: Span,
    /// Other places that are involved.
    pub notes: Vec<Note>,
    /// When solc would report it.
    pub phase: Phase,
    /// Whether solc abandons its phase at this diagnostic.
    pub is_fatal: bool,
}

impl Diagnostic {
    /// A diagnostic that has a code, has no notes, and is not fatal.
    pub fn new(
        phase: Phase,
        kind: ErrorType,
        code: ErrorCode,
        span: Span,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            code: Some(code),
            ..Diagnostic::uncoded(phase, kind, span, message)
        }
    }

    /// Like [`Diagnostic::new`], for a problem that has no code.
    pub fn uncoded(
        phase: Phase,
        kind: ErrorType,
        span: Span,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic {
            kind,
            code: None,
            message: message.into(),
            span,
            notes: Vec::new(),
            phase,
            is_fatal: false,
        }
    }

    /// Marks the diagnostic as one at which solc abandons its phase.
    #[must_use]
    pub fn fatal(self) -> Diagnostic {
        Diagnostic {
            is_fatal: true,
            ..self
        }
    }

    /// Adds a second place that explains the diagnostic.
    #[must_use]
    pub fn with_note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note {
            span,
            message: message.into(),
        });
        self
    }

    /// Whether the diagnostic makes the compilation fail.
    pub fn is_error(&self) -> bool {
        self.kind.severity() == Severity::Error
    }
}
