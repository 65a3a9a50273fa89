//! What the bitsliced code needs of an instruction set.
//!
//! The CPU tokens implement these traits, so holding `self` proves that the instructions exist.

use zeroize::Zeroize;

/// Operations on a register, seen as lanes of 64 bits.
pub(super) trait Registers: Copy {
    type Word: Copy + Zeroize;
    type Pattern: Copy;

    /// Lanes in a register.
    const LANES: usize;

    /// How many planes of each half fit in registers beside an S-box. At most 8.
    const HELD_PLANES: usize;

    /// Reads the `index`th register's worth of `bytes`.
    fn load(self, bytes: &[u8], index: usize) -> Self::Word;
    fn store(self, bytes: &mut [u8], index: usize, word: Self::Word);

    fn splat(self, lane: u64) -> Self::Word;
    fn splat_mask(self, mask: u32) -> Self::Word;

    fn and(self, a: Self::Word, b: Self::Word) -> Self::Word;
    fn xor(self, a: Self::Word, b: Self::Word) -> Self::Word;
    fn xor3(self, a: Self::Word, b: Self::Word, c: Self::Word) -> Self::Word;

    /// The constant that [`exchange`](Self::exchange) needs for `width`.
    fn exchange_pattern(self, width: usize) -> Self::Pattern;

    /// Swaps the odd fields of `width` bits in `a` with the even ones in `b`.
    fn exchange(
        self,
        width: usize,
        pattern: Self::Pattern,
        a: Self::Word,
        b: Self::Word,
    ) -> [Self::Word; 2];

    /// `S(x) ^ S(0)`, with the most significant bits first.
    fn substitute<const S_BOX: usize>(self, x: [Self::Word; 6]) -> [Self::Word; 4];
}

/// The even fields of `width` bits in a lane.
pub(super) const fn even_fields(width: usize) -> u64 {
    u64::MAX / ((1 << width) + 1)
}

pub(super) trait BinaryGates<W>: Copy {
    fn and(self, a: W, b: W) -> W;
    fn or(self, a: W, b: W) -> W;
    fn xor(self, a: W, b: W) -> W;
    /// `a & !b`.
    fn and_not(self, a: W, b: W) -> W;
}

pub(super) trait TernaryGates<W>: Copy {
    /// Bit `4a + 2b + c` of `TABLE`.
    fn lut<const TABLE: i32>(self, a: W, b: W, c: W) -> W;
}

/// Turns the generator's listing into a function, `substitute`.
macro_rules! circuits {
    ($gates:ident, $inputs:tt; $(
        $s_box:literal => {
            $($name:ident = $gate:ident $(<$table:literal>)? ($($input:ident),+);)+
        } [$($output:ident),+]
    )+) => {
        #[inline(always)]
        pub(super) fn substitute<const S_BOX: usize, W: Copy>(
            gates: impl super::gates::$gates<W>,
            $inputs: [W; 6],
        ) -> [W; 4] {
            match S_BOX {
                $($s_box => {
                    $(let $name = gates.$gate $(::<$table>)? ($($input),+);)+
                    [$($output),+]
                })+
                _ => unreachable!(),
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::super::{binary_circuits, ternary_circuits};
    use super::{BinaryGates, TernaryGates};
    use crate::des::tables::substitute;

    /// Gates on truth tables: bit `x` of a word is its value for the input `x`.
    #[derive(Clone, Copy)]
    struct TruthTables;

    fn tabulate(function: impl Fn(usize) -> u64) -> u64 {
        (0..64).map(|x| (function(x) & 1) << x).sum()
    }

    impl BinaryGates<u64> for TruthTables {
        fn and(self, a: u64, b: u64) -> u64 {
            a & b
        }

        fn or(self, a: u64, b: u64) -> u64 {
            a | b
        }

        fn xor(self, a: u64, b: u64) -> u64 {
            a ^ b
        }

        fn and_not(self, a: u64, b: u64) -> u64 {
            a & !b
        }
    }

    impl TernaryGates<u64> for TruthTables {
        fn lut<const TABLE: i32>(self, a: u64, b: u64, c: u64) -> u64 {
            tabulate(|x| TABLE as u64 >> (4 * (a >> x & 1) + 2 * (b >> x & 1) + (c >> x & 1)))
        }
    }

    fn check<const S_BOX: usize>() {
        let inputs = array::from_fn(|i| tabulate(|x| x as u64 >> (5 - i)));
        let entry = |x| u64::from(substitute(S_BOX, x) ^ substitute(S_BOX, 0));
        let expected = [3, 2, 1, 0].map(|bit| tabulate(|x| entry(x) >> bit));
        assert_eq!(binary_circuits::substitute::<S_BOX, _>(TruthTables, inputs), expected);
        assert_eq!(ternary_circuits::substitute::<S_BOX, _>(TruthTables, inputs), expected);
    }

    #[test]
    fn the_circuits_compute_the_s_boxes() {
        check::<0>();
        check::<1>();
        check::<2>();
        check::<3>();
        check::<4>();
        check::<5>();
        check::<6>();
        check::<7>();
    }
}
