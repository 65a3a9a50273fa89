//! Computes the binary expansion of pi, which is Blowfish's initial state.

use std::{env, fs, io, path::PathBuf};

/// 18 subkeys and four S-boxes.
const WORDS: usize = 18 + 4 * 256;

/// A fixed-point number in base 2^32: the integer part, `WORDS` digits, and two more that absorb
/// the rounding errors. Digits may stray out of range until the carries are propagated.
type Digits = [i64; 1 + WORDS + 2];

fn main() -> io::Result<()> {
    // Machin's formula: pi = 16 arctan(1/5) - 4 arctan(1/239).
    let mut pi: Digits = [0; _];
    add_arctan(&mut pi, 16, 5);
    add_arctan(&mut pi, -4, 239);
    for i in (1..pi.len()).rev() {
        pi[i - 1] += pi[i] >> 32;
        pi[i] &= 0xffff_ffff;
    }

    println!("cargo::rerun-if-changed=build.rs");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(out_dir.join("pi_fraction.rs"), format!("{:?}", &pi[1..=WORDS]))
}

/// Adds `factor * arctan(1/x)` to `sum`, by the series `1/x - 1/3x^3 + 1/5x^5 - ...`.
fn add_arctan(sum: &mut Digits, factor: i64, x: i64) {
    // Each step divides by x^2, and all but the first change the sign as well.
    let mut power: Digits = [0; _];
    power[0] = factor * x;
    let (mut odd, mut step) = (1, x * x);
    while let Some(first) = power.iter().position(|&digit| digit != 0) {
        let (mut next_power, mut term) = (divide_by(step), divide_by(odd));
        for (power, sum) in power[first..].iter_mut().zip(&mut sum[first..]) {
            *power = next_power(*power);
            *sum += term(*power);
        }
        (odd, step) = (odd + 2, -x * x);
    }
}

/// Long division: takes the dividend's digits in order and returns the quotient's.
fn divide_by(divisor: i64) -> impl FnMut(i64) -> i64 {
    let mut remainder = 0;
    move |digit| {
        let dividend = (remainder << 32) + digit;
        remainder = dividend % divisor;
        dividend / divisor
    }
}
