//! The section `settings.optimizer.profile`: the input of profile-guided optimization.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The only version of the format that this compiler reads.
const SUPPORTED_VERSION: u64 = 1;

/// How often each function and each piece of source text ran in a workload.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a profile, as `ferrosol profile` writes it"
)]
pub struct Profile {
    /// The version of the file's format.
    pub version: ProfileVersion,
    /// The profile of each contract, by `file:Name`.
    pub contracts: BTreeMap<String, ContractProfile>,
}

/// A version of the format that this compiler reads. Any other fails to deserialize.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "u64")]
pub struct ProfileVersion(u64);

/// The counts for one contract's runtime code.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ContractProfile {
    /// The number of calls by signature. The calls that match no selector are under `fallback`.
    pub calls: BTreeMap<String, u64>,
    /// The counts in each file that the contract reaches, by the file's name.
    pub sources: BTreeMap<String, FileProfile>,
}

/// The counts within one source file.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct FileProfile {
    /// The hash of the text that the counts refer to, as `0x` and hex digits.
    pub keccak256: String,
    /// For each piece of text: its start and its end in bytes, and how often it ran.
    pub counts: Vec<(u32, u32, u64)>,
}

impl TryFrom<u64> for ProfileVersion {
    type Error = String;

    fn try_from(version: u64) -> Result<ProfileVersion, String> {
        if version != SUPPORTED_VERSION {
            return Err(format!(
                "the profile has version {version}, and this ferrosol reads version \
                 {SUPPORTED_VERSION}"
            ));
        }
        Ok(ProfileVersion(version))
    }
}
