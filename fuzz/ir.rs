//! The IR parser and the verifier end on any text, and what they accept survives being printed and read again.

#![no_main]

use ferrosol_ir::text::{parse_program, print_program};
use ferrosol_ir::{Level, verify};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(program) = parse_program(text)
        && verify(&program.functions, Level::Semantic).is_ok()
    {
        let printed = print_program(&program);
        assert_eq!(
            print_program(&parse_program(&printed).expect("what is printed can be read")),
            printed
        );
    }
});
