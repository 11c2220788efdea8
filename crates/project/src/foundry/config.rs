//! Asks forge for the settings of the selected profile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::plan::Query;
use crate::process;

/// The settings of a Foundry project that its requests to the compiler do not show.
#[derive(Clone, Debug, Deserialize)]
pub struct FoundryConfig {
    /// The name of the profile.
    #[serde(skip)]
    pub profile: String,
    /// The setting of that name.
    #[serde(default)]
    pub additional_compiler_profiles: Vec<toml::Table>,
    /// The setting of that name.
    #[serde(default)]
    pub compilation_restrictions: Vec<toml::Table>,
    /// A version, or the path of a compiler. Without it, forge goes by the pragmas.
    pub(super) solc: Option<String>,
    src: PathBuf,
    test: PathBuf,
    script: PathBuf,
    libs: Vec<PathBuf>,
}

impl FoundryConfig {
    /// Runs `forge config` in a project's root. Unlike its JSON, its TOML names the profile.
    pub fn load(root: &Path, query: &Query) -> Result<FoundryConfig> {
        #[derive(Deserialize)]
        struct Answer {
            profile: BTreeMap<String, FoundryConfig>,
        }

        const UNKNOWN_ANSWER: &str = "cannot understand the answer of `forge config`";
        let text = process::output(forge(root, query)?.arg("config"), "forge")?;
        let mut answer: Answer = toml::from_str(&text).context(UNKNOWN_ANSWER)?;
        let (profile, config) = answer.profile.pop_first().context(UNKNOWN_ANSWER)?;
        Ok(FoundryConfig { profile, ..config })
    }

    /// Whether a file is one of the project's sources, and not a test, a script or a dependency.
    pub(super) fn is_own(&self, root: &Path, file: &Path) -> bool {
        let sources = root.join(&self.src);
        // Those folders may be within `src`. If one of them contains `src`, it excludes nothing.
        let others = [&self.test, &self.script].into_iter().chain(&self.libs);
        let is_elsewhere = others
            .map(|folder| root.join(folder))
            .any(|folder| file.starts_with(&folder) && !sources.starts_with(&folder));
        let name = file.to_string_lossy();
        let is_for_development = name.ends_with(".t.sol") || name.ends_with(".s.sol");
        file.starts_with(sources) && !is_elsewhere && !is_for_development
    }
}

/// forge in a project's root, with the profile and the overrides of a query.
pub(super) fn forge(root: &Path, query: &Query) -> Result<Command> {
    let mut command = Command::new(ferrosol_forge::program()?);
    command.current_dir(root);
    if let Some(profile) = &query.profile {
        command.env("FOUNDRY_PROFILE", profile);
    }
    for (key, value) in &query.foundry_overrides {
        command.env(format!("FOUNDRY_{}", key.to_uppercase()), value.to_string());
    }
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_scripts_and_dependencies_are_not_the_projects_own() {
        let own = |src: &str, test: &str, file: &str| {
            let text = format!("src = '{src}'\ntest = '{test}'\nscript = 'script'\nlibs = ['lib']");
            let config: FoundryConfig = toml::from_str(&text).unwrap();
            let root = Path::new("/project");
            config.is_own(root, &root.join(file))
        };
        assert!(own("src", "test", "src/lib/A.sol"));
        assert!(own("src", "src", "src/A.sol"));
        assert!(own(".", "test", "A.sol"));
        assert!(!own(".", "test", "lib/A.sol"));
        assert!(!own("src", "src", "src/A.t.sol"));
        assert!(!own("src", "src/test", "src/test/Mock.sol"));
        assert!(!own("src", "test", "srcs/A.sol"));
    }
}
