//! `settings.optimizer.profile`: how often each function and each piece of source text ran.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a profile, as `ferrosol profile` writes it"
)]
pub struct Profile {
    pub version: ProfileVersion,
    /// By `file:Name`.
    pub contracts: BTreeMap<String, ContractProfile>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "u64")]
pub struct ProfileVersion(u64);

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct ContractProfile {
    /// By signature, or as `fallback` for the calls that match no selector.
    pub calls: BTreeMap<String, u64>,
    /// Every file that the contract reaches.
    pub sources: BTreeMap<String, FileProfile>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct FileProfile {
    pub keccak256: String,
    /// The start and the end of a piece of text in bytes, and how often it ran.
    pub counts: Vec<(u32, u32, u64)>,
}

impl TryFrom<u64> for ProfileVersion {
    type Error = String;

    fn try_from(version: u64) -> Result<ProfileVersion, String> {
        let refusal =
            || format!("the profile has version {version}, and this ferrosol reads version 1");
        (version == 1)
            .then_some(ProfileVersion(version))
            .ok_or_else(refusal)
    }
}

/// Metadata has a profile's hash in its place.
pub(super) fn as_hash<S: Serializer>(
    profile: &Option<Profile>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let hash = ferrosol_target::keccak256(ferrosol_artifacts::json(profile).get());
    serializer.serialize_str(&const_hex::encode_prefixed(hash))
}
