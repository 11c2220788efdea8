//! The text form: what it prints, what it rejects, and that any graph survives the round trip.

use expect_test::expect;
use fastrand::Rng;
use ferrosol_ir::text::{parse_module, parse_program, print_module, print_program};
use ferrosol_ir::{
    Arithmetic, Arity, Builder, Data, Failure, Function, IntType, Level, Module, Op, Opcode, U256,
    Variable,
};
use ferrosol_ir::{interpret, verify};
use ferrosol_source::Span;

#[test]
fn names_are_renumbered_and_dead_blocks_dropped() {
    let module = parse_module(
        "fn @sum(n) -> 1 inline_never {
           jump head(0, 0)
         done:
           ret total          ; defined further down
         dead:
           ret 0x10000
         head(i, total):
           more = lt i, n
           branch more, body, done
         body:
           next = sub i, -1
           sum = checked_add.u256 total, 4096
           jump head(next, sum)
         }",
    );
    expect![[r#"
        fn @sum(v0) -> 1 inline_never {
          jump b1(0, 0)
        b1(v1, v2):
          v3 = lt v1, v0
          branch v3, b2, b3
        b2:
          v4 = sub v1, -1
          v5 = checked_add.u256 v2, 0x1000
          jump b1(v4, v5)
        b3:
          ret v2
        }
    "#]]
    .assert_eq(&print_module(&module.unwrap()));
}

#[test]
fn a_program_keeps_its_objects_and_data() {
    let text = "object 0 \"a;%22%c3%a9\" @init creation heap 128 object1 blob0\nobject 1 \"b\" @init\nblob 0 0x00ff\n\
                symbol 0 \"x.sol:L\"\n\nfn @init() {\n  v0 = link_symbol.0\n  @init()\n  fail.panic51\n}\n";
    let program = parse_program(text).unwrap();
    assert_eq!(program.objects.raw[0].name, "a;\"é");
    assert_eq!(print_program(&program), text);
}

#[test]
fn errors_name_their_line() {
    let error = |body: &str| {
        parse_module(&format!("fn @f(x) {{\n{body}\n}}"))
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error("y = add x, z"),
        "line 2: expected a value that is defined, found `z`"
    );
    assert_eq!(error("x = caller"), "line 2: `x` is defined twice");
    assert_eq!(
        error("frob x"),
        "line 2: expected an operation, found `frob x`"
    );
    assert_eq!(
        error("ret\nstop"),
        "line 3: expected a label after the terminator, found `stop`"
    );
    assert_eq!(
        error("@g()"),
        "line 2: expected a function that is defined, found `g()`"
    );
}

fn random_op(rng: &mut Rng) -> Op {
    let failure = [
        Failure::Empty,
        Failure::Bare,
        Failure::Bubble,
        Failure::Panic(rng.u8(..)),
    ][rng.usize(..4)];
    let data = if rng.bool() {
        Data::Blob(rng.usize(..3).into())
    } else {
        Data::Object(rng.usize(..3).into())
    };
    let ty = IntType {
        signed: rng.bool(),
        bits: 8 * rng.u16(1..=32),
    };
    let arithmetic = [Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul][rng.usize(..3)];
    let symbol = rng.usize(..3).into();
    let own = [
        Op::Guard(failure),
        Op::Fail(failure),
        Op::Checked(arithmetic, ty),
        Op::Alloc,
        Op::FreePointer,
        Op::MappingSlot,
        Op::DataSlot,
        Op::HeapStart(rng.u32(..)),
        Op::DataOffset(data),
        Op::DataSize(data),
        Op::LoadImmutable(symbol),
        Op::SetImmutable(symbol),
        Op::LinkSymbol(symbol),
        Op::Verbatim(rng.usize(..3).into()),
        Op::Call(rng.usize(..3).into()),
    ];
    match Opcode::ALL[rng.usize(..Opcode::ALL.len())] {
        Opcode::Jump | Opcode::JumpI | Opcode::JumpDest | Opcode::Pop => Op::Alloc,
        _ if rng.u8(..4) == 0 => own[rng.usize(..own.len())],
        opcode => opcode.into(),
    }
}

fn random_code(b: &mut Builder, rng: &mut Rng, variables: &[Variable], depth: u8) {
    for _ in 0..rng.u8(..5) {
        let operand = |b: &mut Builder, rng: &mut Rng| match rng.u8(..4) {
            0 => b.value(U256::from(rng.u16(..2000)).wrapping_sub(U256::from(500))),
            _ => b.read(variables[rng.usize(..variables.len())]),
        };
        if depth == 0 || rng.u8(..4) > 0 {
            let op = random_op(rng);
            let Arity {
                operands: operand_count,
                results: result_count,
            } = op.arity().unwrap_or(Arity::new(2, 2));
            let operands: Vec<_> = (0..operand_count).map(|_| operand(b, rng)).collect();
            for result in b.emit(op, &operands, result_count) {
                b.assign(variables[rng.usize(..variables.len())], result);
            }
            continue;
        }
        let header = rng.bool().then(|| b.enter_loop());
        let value = operand(b, rng);
        let body = b.new_block();
        let end = b.new_block();
        if rng.bool() {
            b.branch(value, body, end);
        } else {
            b.switch(value, &[(U256::MAX, body), (U256::ONE, body)], end);
        }
        b.enter(body);
        random_code(b, rng, variables, depth - 1);
        b.jump(header.unwrap_or(end), &[]);
        b.enter(end);
    }
}

fn random_module(rng: &mut Rng) -> Module {
    let function = |_| {
        let mut b = Builder::new(Function::new("same name", Span::NONE, 2, 2));
        b.function.attributes.unsafe_memory = rng.bool();
        let variables: Vec<_> = b
            .function
            .parameters()
            .to_vec()
            .into_iter()
            .map(|value| b.declare(value))
            .collect();
        random_code(&mut b, rng, &variables, 3);
        let results: Vec<_> = variables.iter().map(|&variable| b.read(variable)).collect();
        b.ret(&results);
        b.finish()
    };
    Module {
        functions: (0..3).map(function).collect(),
    }
}

#[test]
fn any_module_survives_the_round_trip() {
    for seed in 0..300 {
        let module = random_module(&mut Rng::with_seed(seed));
        let text = print_module(&module);
        let parsed = parse_module(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        verify(&parsed.functions, Level::Semantic)
            .unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(print_module(&parsed), text);
        interpret::compare(&module, &parsed, 2)
            .unwrap_or_else(|difference| panic!("{difference}\n{text}"));
    }
}
