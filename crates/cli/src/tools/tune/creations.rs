//! Groups the files whose contracts create each other.
//!
//! `new C()` embeds the code of `C`, built with the settings of the file that creates it. So a
//! report on `C` holds only if both files have the same settings.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use ferrosol::{Artifact, NoFiles, OutputSelection};
use serde::Deserialize;

use crate::tools::project::{CompilationUnit, compile_checked};

/// The part of a file's syntax tree that is needed.
#[derive(Deserialize)]
struct SourceUnit {
    nodes: Vec<Item>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: i64,
    /// The contracts whose code a contract embeds.
    #[serde(default)]
    contract_dependencies: Vec<i64>,
}

/// Divides the files of the units into groups, so that no file embeds code of another group.
pub(super) fn group_files(units: &[CompilationUnit]) -> Result<Vec<BTreeSet<String>>> {
    let mut groups: Vec<BTreeSet<String>> = Vec::new();
    for unit in units {
        for mut group in embedded_files(unit)? {
            let touched = Vec::from_iter(groups.extract_if(.., |other| !other.is_disjoint(&group)));
            group.extend(touched.into_iter().flatten());
            groups.push(group);
        }
    }
    Ok(groups)
}

/// Each file of a unit, together with those whose code it embeds.
fn embedded_files(unit: &CompilationUnit) -> Result<Vec<BTreeSet<String>>> {
    let mut input = unit.input.clone();
    input.settings.output_selection = OutputSelection::everywhere([Artifact::Ast]);
    let output = compile_checked(&input, &NoFiles)?;

    let mut trees = Vec::new();
    let mut file_by_item = BTreeMap::new();
    for (file, source) in &output.sources {
        if let Some(ast) = &source.ast {
            let tree: SourceUnit = serde_json::from_str(ast)?;
            file_by_item.extend(tree.nodes.iter().map(|item| (item.id, file)));
            trees.push((file, tree));
        }
    }
    let mut sets = Vec::new();
    for (file, tree) in trees {
        let embedded = tree
            .nodes
            .iter()
            .flat_map(|item| &item.contract_dependencies);
        let files = embedded.filter_map(|id| file_by_item.get(id).copied());
        sets.push(files.chain([file]).cloned().collect());
    }
    Ok(sets)
}
