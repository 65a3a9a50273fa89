//! Loops that are sure to be unrolled and inlined.

/// An array of `$len` values of `$value`. `array::from_fn` lacks the kernels' target features, so
/// the compiler does not reliably inline its closure.
macro_rules! each {
    ($i:ident in 0..2 => $value:expr) => { each!($i in [0, 1] => $value) };
    ($i:ident in 0..4 => $value:expr) => { each!($i in [0, 1, 2, 3] => $value) };
    ($i:ident in 0..8 => $value:expr) => { each!($i in [0, 1, 2, 3, 4, 5, 6, 7] => $value) };
    ($i:ident in [$($n:literal),+] => $value:expr) => { [$({ let $i: usize = $n; $value }),+] };
}
pub(crate) use each;
