//! `--cache-dir`: whatever the cache holds, the output is the same as without a cache.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use crate::{BINARY, Folder, Run};

const BUILD: &str = "--optimize \
    --combined-json bin,bin-runtime,srcmap,srcmap-runtime,function-debug-runtime,metadata \
    A.sol Maker.sol";

fn project() -> Folder {
    Folder::with(&[
        (
            "A.sol",
            "contract A { function f(uint x) external pure returns (uint) { return x + 1; } }",
        ),
        (
            "L.sol",
            "library L { function g(uint x) external pure returns (uint) { return 2 * x; } }",
        ),
        (
            "Made.sol",
            "import './L.sol'; contract Made { uint immutable n = block.number;
            function h() external view returns (uint) { return L.g(n); } }",
        ),
        (
            "Maker.sol",
            "import './Made.sol';
            contract Maker { function make() external returns (Made) { return new Made(); } }",
        ),
    ])
}

fn entries(folder: &Folder) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder.path().join("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.sort();
    paths
}

/// Builds with and without the cache, and asserts that the outputs are equal. Returns whether the
/// cached build had a miss, which shows as time spent in stack layout.
#[track_caller]
fn build_and_compare(folder: &Folder, flags: &str) -> bool {
    let cached = folder.run(&format!("--cache-dir cache --timings {flags}{BUILD}"));
    assert_eq!(
        cached.out,
        folder.ok(&format!("{flags}{BUILD}")),
        "{}",
        cached.err
    );
    cached
        .err
        .lines()
        .any(|line| line.starts_with("stack-layout "))
}

#[test]
fn only_what_a_change_reaches_is_built_again() {
    let folder = project();
    assert!(build_and_compare(&folder, ""));
    assert!(!build_and_compare(&folder, ""));
    // Each contract has creation code and runtime code.
    assert_eq!(entries(&folder).len(), 8);
    // A new file changes the numbers of all later files and declarations.
    folder.write("B.sol", "contract B { uint immutable k = 1; }");
    folder.write("A.sol", "import './B.sol'; contract A is B {}");
    assert!(build_and_compare(&folder, ""));
    assert_eq!(entries(&folder).len(), 12);
    folder.write(
        "Maker.sol",
        &folder.read("Maker.sol").replace("make", "create"),
    );
    assert!(build_and_compare(&folder, ""));
    assert_eq!(entries(&folder).len(), 13);
    folder.write("L.sol", &folder.read("L.sol").replace("2 *", "3 *"));
    assert!(build_and_compare(&folder, ""));
    assert_eq!(entries(&folder).len(), 14);
    folder.write("L.sol", &format!("// A comment.\n{}", folder.read("L.sol")));
    assert!(!build_and_compare(&folder, ""));
}

#[test]
fn a_setting_is_part_of_the_key_unless_only_the_linker_reads_it() {
    let folder = project();
    for flags in [
        "",
        "--optimize-runs 1 ",
        "--evm-version paris ",
        "--passes inline ",
        "--revert-strings debug ",
    ] {
        assert!(build_and_compare(&folder, flags), "{flags}");
    }
    let library = format!("--libraries L.sol:L=0x{} ", "1".repeat(40));
    for flags in ["--no-cbor-metadata ", &library] {
        assert!(!build_and_compare(&folder, flags), "{flags}");
    }
    // This setting reaches the key only where it changes the lowered code.
    build_and_compare(&folder, "--via-ir ");
}

#[test]
fn a_damaged_entry_is_a_miss() {
    let folder = project();
    build_and_compare(&folder, "");
    let paths = entries(&folder);
    let mut random = fastrand::Rng::with_seed(1);
    for iteration in 0..4 * paths.len() {
        let path = &paths[iteration % paths.len()];
        let other = &paths[(iteration + 1) % paths.len()];
        let mut bytes = fs::read(path).unwrap();
        let position = random.usize(..bytes.len());
        match iteration / paths.len() {
            0 => bytes.truncate(position),
            1 => bytes[position] ^= 1 << random.u8(..8),
            2 => bytes = fs::read(other).unwrap(),
            _ => bytes.clear(),
        }
        fs::write(path, bytes).unwrap();
        assert!(build_and_compare(&folder, ""));
    }
    assert!(!build_and_compare(&folder, ""));
}

#[test]
fn builds_that_run_together_or_are_killed_leave_nothing_wrong() {
    let folder = project();
    let start = || {
        folder
            .command(BINARY, BUILD)
            .env("FERROSOL_CACHE", "cache")
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let began = Instant::now();
    start().wait().unwrap();
    let duration = began.elapsed();
    let expected = folder.ok(BUILD);
    for tenths in 3..=10 {
        fs::remove_dir_all(folder.path().join("cache")).unwrap();
        let mut killed = start();
        let other = start();
        std::thread::sleep(duration * tenths / 10);
        killed.kill().unwrap();
        killed.wait().unwrap();
        assert_eq!(
            other.wait_with_output().unwrap().stdout,
            expected.as_bytes()
        );
        assert!(!build_and_compare(&folder, ""));
    }
}

#[test]
fn a_folder_that_cannot_be_written_is_no_failure() {
    let folder = project();
    assert_eq!(
        folder.ok(&format!("--cache-dir A.sol/cache {BUILD}")),
        folder.ok(BUILD)
    );
    // A file size limit of zero simulates a full disk.
    #[cfg(unix)]
    {
        folder.write(
            "full.sh",
            &format!("trap '' XFSZ; ulimit -f 0; exec \"$COMPILER\" --cache-dir cache {BUILD}"),
        );
        let run = Run::of(folder.command("sh", "full.sh").env("COMPILER", BINARY));
        run.assert_success();
        assert!(entries(&folder).is_empty());
        assert_eq!(run.out, folder.ok(BUILD));
    }
}
