//! Generates the permutation Keccak-f\[1600\], as FIPS 202 defines it, for hosts that cannot hash.
//!
//! The state is 25 lanes of 64 bits, and the lane at `(x, y)` has the index `x + 5 * y`. The
//! routine is a loop over the 24 rounds, whose body is written out for every lane.

use std::fmt::Write;

const ROUNDS: usize = 24;
const LANES: usize = 25;
/// The index of the first lane of the last row.
const LAST_ROW: usize = 20;

/// Defines `@permute`, which permutes the state at an address in place.
pub(super) fn permutation_routine() -> String {
    let constants = round_constants().map(|constant| format!("i64 {}", constant as i64));
    let constants = constants.join(", ");

    let mut round = String::new();
    write_column_parities(&mut round);
    write_theta_rho_pi(&mut round);
    write_chi(&mut round);

    // The last step of a round, iota, adds the round's constant to the first lane.
    format!(
        "@round_constants = internal constant [{ROUNDS} x i64] [{constants}]
define internal void @permute(ptr %state) #1 {{
  br label %round
round:
  %index = phi i32 [ 0, %0 ], [ %next, %round ]
{round}  %constant.place = getelementptr i64, ptr @round_constants, i32 %index
  %constant = load i64, ptr %constant.place
  %first = xor i64 %new0, %constant
  store i64 %first, ptr %state
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, {ROUNDS}
  br i1 %is_done, label %done, label %round
done:
  ret void
}}
"
    )
}

/// Loads the lanes as `%aN`. `%columnN` is the XOR of lane N and the earlier lanes of its column,
/// so the last row holds the parities of the whole columns.
fn write_column_parities(text: &mut String) {
    for lane in 0..LANES {
        let earlier = match lane.checked_sub(5) {
            Some(above) => format!("%column{above}"),
            None => "0".to_owned(),
        };
        _ = writeln!(
            text,
            "  %place{lane} = getelementptr inbounds i64, ptr %state, i32 {lane}"
        );
        _ = writeln!(text, "  %a{lane} = load i64, ptr %place{lane}");
        _ = writeln!(text, "  %column{lane} = xor i64 %a{lane}, {earlier}");
    }
}

/// Mixes each lane with the parities of the columns beside it (theta), rotates it (rho), and moves
/// it to its new position as `%bN` (pi).
fn write_theta_rho_pi(text: &mut String) {
    for x in 0..5 {
        let right = rotate_left(&format!("%column{}", LAST_ROW + (x + 1) % 5), 1);
        let left = LAST_ROW + (x + 4) % 5;
        _ = writeln!(text, "  %right{x} = {right}");
        _ = writeln!(text, "  %d{x} = xor i64 %right{x}, %column{left}");
    }
    for (lane, amount) in rotation_amounts().into_iter().enumerate() {
        let x = lane % 5;
        let rotated = rotate_left(&format!("%mixed{lane}"), amount);
        _ = writeln!(text, "  %mixed{lane} = xor i64 %a{lane}, %d{x}");
        _ = writeln!(text, "  %b{} = {rotated}", pi(lane));
    }
}

/// Combines each lane with the next two of its row (chi), and stores it.
fn write_chi(text: &mut String) {
    for lane in 0..LANES {
        let in_row = |distance: usize| lane - lane % 5 + (lane + distance) % 5;
        _ = writeln!(text, "  %not{lane} = xor i64 %b{}, -1", in_row(1));
        _ = writeln!(text, "  %and{lane} = and i64 %not{lane}, %b{}", in_row(2));
        _ = writeln!(text, "  %new{lane} = xor i64 %b{lane}, %and{lane}");
        _ = writeln!(text, "  store i64 %new{lane}, ptr %place{lane}");
    }
}

fn rotate_left(register: &str, amount: usize) -> String {
    format!("call i64 @llvm.fshl.i64(i64 {register}, i64 {register}, i64 {amount})")
}

/// Where pi moves a lane: from `(x, y)` to `(y, 2x + 3y)`.
fn pi(lane: usize) -> usize {
    let x = lane % 5;
    let y = lane / 5;
    y + 5 * ((2 * x + 3 * y) % 5)
}

/// The amounts of rho are the triangular numbers, along the path that pi takes from lane one.
fn rotation_amounts() -> [usize; LANES] {
    let mut amounts = [0; LANES];
    let mut lane = 1;
    for step in 1..LANES {
        amounts[lane] = step * (step + 1) / 2 % 64;
        lane = pi(lane);
    }
    amounts
}

/// A constant has seven bits that can be set, at the positions `2^n - 1`. They come from a
/// linear-feedback shift register with the polynomial `x^8 + x^6 + x^5 + x^4 + 1`.
fn round_constants() -> [u64; ROUNDS] {
    const FEEDBACK: u8 = 0x71;
    let mut register: u8 = 1;
    let mut constants = [0; ROUNDS];
    for constant in &mut constants {
        for n in 0..7 {
            *constant |= u64::from(register & 1) << ((1 << n) - 1);
            register = (register << 1) ^ ((register >> 7) * FEEDBACK);
        }
    }
    constants
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tables_are_those_of_the_standard() {
        let constants = round_constants();
        assert_eq!(constants[..3], [1, 0x8082, 0x8000_0000_0000_808a]);
        assert_eq!(constants[23], 0x8000_0000_8000_8008);
        assert_eq!(
            rotation_amounts()[..10],
            [0, 1, 62, 28, 27, 36, 44, 6, 55, 20]
        );
    }
}
