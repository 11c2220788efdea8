//! The identity of the compiler that has built a contract.

use std::fmt;

use serde::Serialize;

/// A compiler, as a trailer or a metadata file names it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "name", rename_all = "lowercase")]
pub enum Compiler {
    /// A version of ferrosol.
    Ferrosol {
        /// ferrosol's own version.
        version: String,
        /// The solc release that it stood in for. Trailers have it since version 0.3.0.
        release: Option<String>,
    },
    /// A release of solc.
    Solc {
        /// Trailers have it since solc 0.5.9.
        version: Option<String>,
    },
}

impl Compiler {
    /// Whether it is the version of ferrosol that is running.
    pub fn is_this_one(&self) -> bool {
        matches!(self, Compiler::Ferrosol { version, .. } if version == env!("CARGO_PKG_VERSION"))
    }
}

/// The versions come from untrusted input, so control characters are escaped.
impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Compiler::Ferrosol { version, release } => {
                write!(f, "ferrosol {}", version.escape_debug())?;
                match release {
                    Some(release) => write!(f, " as solc {}", release.escape_debug()),
                    None => Ok(()),
                }
            }
            Compiler::Solc { version } => match version {
                Some(version) => write!(f, "solc {}", version.escape_debug()),
                None => f.write_str("solc 0.5.8 or older"),
            },
        }
    }
}
