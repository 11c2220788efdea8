//! Errors and warnings, with the codes and types that tools filter on.

use crate::{ErrorCode, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Info,
    Warning,
    Error,
}

/// The `type` of a diagnostic in Standard JSON.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorType {
    Json,
    Io,
    Parser,
    DocstringParsing,
    Syntax,
    Declaration,
    Type,
    CodeGeneration,
    Compiler,
    UnimplementedFeature,
    Internal,
    Fatal,
    Warning,
    Info,
}

impl ErrorType {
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

    pub fn severity(self) -> Severity {
        match self {
            ErrorType::Warning => Severity::Warning,
            ErrorType::Info => Severity::Info,
            _ => Severity::Error,
        }
    }
}

/// The step of solc that would give a diagnostic. solc stops early after some of them, so the
/// phase decides which diagnostics it would have reached, whatever order ferrosol finds them in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Input,
    Parse,
    SyntaxCheck,
    RegisterDeclarations,
    Imports,
    DocstringTags,
    ResolveNames,
    DeclarationTypes,
    DocstringReturns,
    ContractLevel,
    TypeCheck,
    DocstringInheritance,
    PostTypeCheck,
    PostTypeContractLevel,
    Immutables,
    ControlFlow,
    StaticAnalysis,
    Mutability,
    CodeGeneration,
}

/// A second place that explains a diagnostic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: ErrorType,
    /// solc's code for the same fault.
    pub code: Option<ErrorCode>,
    pub message: String,
    /// [`Span::NONE`] if the diagnostic is about no place.
    pub span: Span,
    pub notes: Vec<Note>,
    pub phase: Phase,
    /// Whether solc abandons its phase at this diagnostic.
    pub fatal: bool,
}

impl Diagnostic {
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
            fatal: false,
        }
    }

    #[must_use]
    pub fn fatal(self) -> Diagnostic {
        Diagnostic {
            fatal: true,
            ..self
        }
    }

    #[must_use]
    pub fn note(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.notes.push(Note {
            span,
            message: message.into(),
        });
        self
    }

    pub fn is_error(&self) -> bool {
        self.kind.severity() == Severity::Error
    }
}
