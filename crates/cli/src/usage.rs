//! Rejects each flag that would have no effect, and says why.
//!
//! Some of solc's flags ask for a feature that ferrosol does not have. Others make no sense in the
//! selected mode. solc rejects most of the latter and silently ignores the rest; ferrosol ignores
//! none.

use anyhow::{Result, bail};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use ferrosol::{Language, Machine};

use crate::arguments::CommandLine;
use crate::loader::PathArguments;
use crate::outputs;
use crate::request::RequestArguments;
use crate::settings::{OwnSettings, SolcSettings};
use crate::unsupported::UNSUPPORTED;

/// The flags that are allowed with `--standard-json`, besides [`PathArguments`] and
/// [`OwnSettings`]. `--error-codes` and `--no-color` ask for what the answer always does.
const WITH_STANDARD_JSON: [&str; 9] = [
    "standard-json",
    "pretty-json",
    "json-indent",
    "error-codes",
    "no-color",
    "verify",
    "jobs",
    "cache-dir",
    "timings",
];

/// The flags that have an effect with `--link`.
const WITH_LINK: [&str; 4] = ["link", "libraries", "ignore-missing", "no-color"];

/// The settings that mean nothing for Yul or SSA text. For the output flags, see
/// [`outputs::flag_named`].
const SOLIDITY_ONLY: [&str; 7] = [
    "via-ir",
    "revert-strings",
    "metadata-hash",
    "metadata-literal",
    "no-cbor-metadata",
    "stop-after",
    "profile",
];

const YUL_ONLY: [&str; 2] = ["machine", "yul-dialect"];

/// The flags of a tool that say how a build tool is asked.
const PROJECT_ONLY: [&str; 2] = ["project", "build-profile"];

/// Checks that every given flag has an effect in the selected mode.
pub(crate) fn check(
    command: &Command,
    matches: &ArgMatches,
    arguments: &CommandLine,
) -> Result<()> {
    if let Some((name, tool_matches)) = matches.subcommand() {
        // forge checks its own arguments.
        if name == "forge" {
            return Ok(());
        }
        let tool = command.find_subcommand(name).expect("clap has matched it");
        return check_tool(tool, tool_matches);
    }
    // forge passes all of a project's `extra_args` when it asks for the version.
    if arguments.version || arguments.license {
        return Ok(());
    }

    let given = GivenFlags::new(command, matches);
    check_supported(&given, matches)?;
    if arguments.completions.is_some() {
        given.reject(
            |flag| flag != "completions",
            "has no effect beside `--completions`",
        )
    } else if arguments.export_std.is_some() {
        given.reject(
            |flag| !matches!(flag, "export-std" | "overwrite"),
            "has no effect beside `--export-std`",
        )
    } else if arguments.link {
        given.reject(
            |flag| !WITH_LINK.contains(&flag),
            "has no effect beside `--link`",
        )
    } else if arguments.request.standard_json {
        check_standard_json(&given)
    } else {
        check_compilation(&given, &arguments.request)
    }
}

fn check_supported(given: &GivenFlags, matches: &ArgMatches) -> Result<()> {
    // `--model-checker-engine none` turns the SMT checker off, which needs no support.
    let engine = matches.get_one::<String>("model-checker-engine");
    let is_checker_off = engine.is_some_and(|engine| engine == "none");
    let is_harmless = |flag: &str| is_checker_off && flag == "model-checker-engine";
    for group in UNSUPPORTED {
        given.reject(
            |flag| group.names.contains(&flag) && !is_harmless(flag),
            &format!("is not supported: {}", group.reason),
        )?;
    }
    Ok(())
}

fn check_standard_json(given: &GivenFlags) -> Result<()> {
    given.reject(
        belongs_to::<SolcSettings>,
        "cannot be used with `--standard-json`; put it in the request's `settings`",
    )?;
    let is_allowed = |flag: &str| {
        WITH_STANDARD_JSON.contains(&flag)
            || belongs_to::<PathArguments>(flag)
            || belongs_to::<OwnSettings>(flag)
    };
    given.reject(
        |flag| !is_allowed(flag),
        "cannot be used with `--standard-json`, where the request alone says what is compiled and \
         printed",
    )
}

/// Checks the flags against the language, the target and `--stop-after`.
fn check_compilation(given: &GivenFlags, request: &RequestArguments) -> Result<()> {
    if request.language() == Language::Solidity {
        given.reject(|flag| YUL_ONLY.contains(&flag), "needs `--strict-assembly`")?;
    } else {
        let needs_solidity = |flag: &str| {
            SOLIDITY_ONLY.contains(&flag)
                || outputs::flag_named(flag).is_some_and(|output| output.is_solidity_only())
        };
        given.reject(needs_solidity, "is only for Solidity input")?;
    }

    let target = request.own_settings.target.unwrap_or(Machine::Evm);
    if target != Machine::Evm {
        given.reject(
            |flag| outputs::flag_named(flag).is_some_and(|output| output.is_evm_only()),
            "describes code for the EVM, and the target is Wasm",
        )?;
    }

    if request.solc_settings.stop_after.is_some() {
        given.reject(
            |flag| flag != "ast-compact-json" && outputs::flag_named(flag).is_some(),
            "cannot be used with `--stop-after`, which leaves only the syntax tree",
        )?;
    }
    Ok(())
}

/// Checks the flags of a subcommand.
fn check_tool(tool: &Command, matches: &ArgMatches) -> Result<()> {
    let given = GivenFlags::new(tool, matches);
    let request = RequestArguments::from_arg_matches(matches)?;
    given.reject(
        |flag| matches!(flag, "timings" | "stop-after"),
        "has no effect in a tool",
    )?;

    if tool.get_name() == "compare" && given.names.contains(&"bytecode") {
        // `compare --bytecode` compiles nothing, but runs the code on the given EVM version.
        let needs_sources = |flag: &str| {
            belongs_to::<RequestArguments>(flag)
                || PROJECT_ONLY.contains(&flag)
                || matches!(flag, "contract" | "no-optimize")
        };
        let proves = given.names.contains(&"prove");
        let applies =
            |flag: &str| flag == "evm-version" || (proves && matches!(flag, "jobs" | "cache-dir"));
        given.reject(
            |flag| !applies(flag) && needs_sources(flag),
            "has no effect beside `--bytecode`",
        )?;
    } else if request.is_json() {
        given.reject(
            |flag| flag == "no-optimize" || belongs_to::<SolcSettings>(flag),
            "cannot be used with a request in JSON; put it in the request's `settings`",
        )?;
        given.reject(
            |flag| PROJECT_ONLY.contains(&flag) || matches!(flag, "strict-assembly" | "ssa"),
            "cannot be used with a request in JSON",
        )?;
    }
    Ok(())
}

/// The flags that the user has typed, as opposed to defaults and environment variables.
struct GivenFlags<'c> {
    /// The long names, in the order of their declaration.
    names: Vec<&'c str>,
}

impl<'c> GivenFlags<'c> {
    fn new(command: &'c Command, matches: &ArgMatches) -> GivenFlags<'c> {
        let is_given = |arg: &&Arg| {
            matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let given = command.get_arguments().filter(is_given);
        GivenFlags {
            names: given.filter_map(Arg::get_long).collect(),
        }
    }

    /// Fails on the first flag that `is_rejected` accepts. The message is that flag and `reason`.
    fn reject(&self, is_rejected: impl Fn(&str) -> bool, reason: &str) -> Result<()> {
        match self.names.iter().find(|flag| is_rejected(flag)) {
            Some(flag) => bail!("`--{flag}` {reason}"),
            None => Ok(()),
        }
    }
}

/// Whether the struct `Group` declares a flag with this long name.
fn belongs_to<Group: Args>(flag: &str) -> bool {
    let group = Group::augment_args(Command::new("group"));
    group
        .get_arguments()
        .any(|arg| arg.get_long() == Some(flag))
}
