//! `--link`: replaces the placeholders of libraries in hex code.

use std::io::{self, Write};

use anyhow::{Context, Result};

use crate::files;
use crate::request::Request;

pub(crate) fn run(request: &Request, out: &mut impl Write) -> Result<()> {
    let libraries = request.libraries()?;
    for path in &request.inputs {
        let text = if path == "-" { io::read_to_string(io::stdin()) } else { std::fs::read_to_string(path) };
        let linked = libraries.iter().fold(
            text.with_context(|| format!("cannot read `{path}`"))?,
            |text, (file, name, address)| {
                let qualified = if file.is_empty() { name.clone() } else { format!("{file}:{name}") };
                text.replace(&ferrosol::placeholder(&qualified), &const_hex::encode(address.0))
            },
        );
        if linked.contains("__$") {
            eprintln!("Warning: `{path}` still needs the address of a library.");
        }
        if path == "-" { write!(out, "{linked}")? } else { files::write(path.as_ref(), &linked)? }
    }
    Ok(())
}
