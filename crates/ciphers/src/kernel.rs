//! The kernel levels, and the user's cap on them.

use std::{env, fmt};

use crate::cpu::Cpu;

/// A level of CPU features that a cipher may use, slowest first.
///
/// Constructors take a level as a *cap*: a cipher runs the best kernel that it has at or below the
/// cap and that the CPU supports. Every kernel gives the same bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Kernel {
    /// Plain Rust, for any CPU.
    Portable,
    /// x86-64 with AVX2 and BMI2.
    Avx2,
    /// x86-64 with AVX-512 (F, BW, DQ, VL, VBMI, VBMI2) and GFNI.
    Avx512,
}

impl Kernel {
    /// Every level, slowest first.
    pub const ALL: &[Kernel] = &[Kernel::Portable, Kernel::Avx2, Kernel::Avx512];

    /// The best level that this CPU supports.
    pub fn best() -> Kernel {
        Cpu::detect(Kernel::Avx512).kernel()
    }

    /// The best level that this CPU supports and the `SHOAL_KERNEL` variable allows.
    pub fn from_env() -> Result<Kernel, UnknownKernel> {
        let value = env::var_os("SHOAL_KERNEL").unwrap_or_default();
        let value = value.to_string_lossy();
        let name = value.trim();
        if name.is_empty() {
            return Ok(Kernel::best());
        }
        match Kernel::ALL.iter().find(|kernel| kernel.name().eq_ignore_ascii_case(name)) {
            Some(&cap) => Ok(cap.min(Kernel::best())),
            None => Err(UnknownKernel(name.to_owned())),
        }
    }

    /// The name used in `SHOAL_KERNEL` and in reports.
    pub fn name(self) -> &'static str {
        match self {
            Kernel::Portable => "portable",
            Kernel::Avx2 => "avx2",
            Kernel::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// `SHOAL_KERNEL` names no kernel.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("SHOAL_KERNEL is {0:?}, but must be portable, avx2 or avx512")]
pub struct UnknownKernel(String);
