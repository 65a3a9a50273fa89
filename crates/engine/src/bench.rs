//! This machine's speed for a suite, on one thread and in memory.

use std::hint::black_box;
use std::time::{Duration, Instant};

use shoal_ciphers::Kernel;
use shoal_formats::shoal::{PayloadKey, Suite, bare_cipher};
use shoal_formats::{Direction, Key};

use crate::Result;
use crate::error::bad_kernel;
use crate::io::Buffer;

/// One default unit: long enough to include its share of rekeying.
const SAMPLE_LEN: usize = 4 << 20;
const MIN_SAMPLES: u32 = 2;
const MIN_TIME: Duration = Duration::from_millis(250);

/// The speed of one suite on one kernel, in bytes a second.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Speed {
    /// The kernel that ran, as in [`Report::kernel`](crate::Report::kernel).
    pub kernel: &'static str,
    /// The bare keystream. AES-GCM makes its tags in the same pass, so for it this is `suite`.
    pub cipher: f64,
    /// With rekeying and tags.
    pub suite: f64,
}

/// Times `suite` on each kernel that the CPU and `SHOAL_KERNEL` allow, the one in use first.
///
/// Each figure is the best of several samples. A kernel takes about a quarter of a second.
pub fn measure_speed(suite: Suite) -> Result<Vec<Speed>> {
    let best = Kernel::from_env().map_err(bad_kernel)?;
    let key = PayloadKey::random(suite);
    let mut caps: Vec<_> = Kernel::ALL.iter().copied().rev().filter(|&cap| cap <= best).collect();
    caps.dedup_by_key(|cap| key.codec(Direction::Encrypt, *cap).kernel_name());
    Ok(caps.into_iter().map(|cap| measure_kernel(&key, cap)).collect())
}

fn measure_kernel(key: &PayloadKey, cap: Kernel) -> Speed {
    let geometry = key.geometry(Direction::Encrypt);
    let mut codec = key.codec(Direction::Encrypt, cap);
    let mut bare = bare_cipher(key.suite(), cap);
    let step_len = geometry.step_len;
    let (mut input, mut output) = (Buffer::default(), Buffer::default());
    let input = input.first(step_len as usize);
    let output = output.first(geometry.sealed_len(step_len, false) as usize);
    // Untouched pages would all map to one, and flatter the cache.
    input.fill(1);

    let mut first_chunks = (0..).step_by((step_len / geometry.plain_chunk) as usize);
    let (mut suite_speed, mut bare_speed) = (0.0_f64, None);
    let (start, mut samples) = (Instant::now(), 0);
    while samples < MIN_SAMPLES || start.elapsed() < MIN_TIME {
        suite_speed = suite_speed.max(sample(input.len(), || {
            let first = first_chunks.next().unwrap_or_default();
            codec.convert(first, false, input, black_box(output)).expect("sealing cannot fail");
        }));
        if let Some(bare) = &mut bare {
            let speed = sample(input.len(), || bare(input, black_box(&mut output[..input.len()])));
            bare_speed = Some(speed.max(bare_speed.unwrap_or_default()));
        }
        samples += 1;
    }
    let cipher = bare_speed.unwrap_or(suite_speed);
    Speed { kernel: codec.kernel_name(), cipher, suite: suite_speed }
}

fn sample(step_len: usize, mut step: impl FnMut()) -> f64 {
    let steps = SAMPLE_LEN.div_ceil(step_len);
    let start = Instant::now();
    (0..steps).for_each(|_| step());
    (steps * step_len) as f64 / start.elapsed().as_secs_f64()
}
