//! Four streams a step at a time, so that each works while the others wait.

use std::mem;

use zeroize::Zeroize;

use super::state::LAP;
use super::{Rc4, apply};

pub(super) const LANES: usize = 4;

/// With fewer laps, copying the states in and out costs more than interleaving saves.
const FEWEST_LAPS: usize = 2;

/// Does the laps that all the streams need in full, and returns how many bytes of each are done.
pub(super) fn xor_prefixes(streams: &mut [(&mut Rc4, &[u8], &mut [u8]); LANES]) -> [usize; LANES] {
    let whole_laps = streams
        .iter()
        .map(|(Rc4(state), input, _)| input.len().saturating_sub(state.unused()) / LAP);
    let laps = whole_laps.min().unwrap_or(0);
    let mut done = [0; LANES];
    if laps < FEWEST_LAPS {
        return done;
    }

    let mut lanes =
        Lanes { tables: [[0; LAP]; LANES], keystreams: [[[0; 8]; LAP / 8]; LANES], j: [0; LANES] };
    for (lane, (stream, input, output)) in streams.iter_mut().enumerate() {
        done[lane] = stream.0.unused();
        stream.xor(&input[..done[lane]], &mut output[..done[lane]]);
        lanes.tables[lane]
            .iter_mut()
            .zip(&stream.0.table)
            .for_each(|(to, &from)| *to = from.into());
        lanes.j[lane] = stream.0.j;
    }
    for _ in 0..laps {
        lanes.lap();
        for (lane, (_, input, output)) in streams.iter_mut().enumerate() {
            let lap = done[lane]..done[lane] + LAP;
            apply(lanes.keystreams[lane].as_flattened(), &input[lap.clone()], &mut output[lap]);
            done[lane] += LAP;
        }
    }
    for (lane, (Rc4(state), ..)) in streams.iter_mut().enumerate() {
        state.table.iter_mut().zip(&lanes.tables[lane]).for_each(|(to, &from)| *to = from as u8);
        state.j = lanes.j[lane];
    }
    done
}

/// The streams' states side by side, so that one register addresses them all.
#[repr(align(64))]
struct Lanes {
    /// A word to an entry, because x86 CPUs run the steps faster on words than on bytes.
    tables: [[u32; LAP]; LANES],
    keystreams: [[[u8; 8]; LAP / 8]; LANES],
    j: [u8; LANES],
}

/// A loop that is written out. Left to unroll these itself, the compiler spills every byte.
macro_rules! unrolled {
    ($i:ident in [$($n:literal),+] $body:block) => { $({ let $i: usize = $n; $body })+ };
}

impl Lanes {
    #[inline(never)]
    fn lap(&mut self) {
        let mut j = self.j;
        for group in 0..LAP / 8 {
            let mut words = [0u64; LANES];
            unrolled!(n in [0, 1, 2, 3, 4, 5, 6, 7] {
                let i = 8 * group + n;
                // These loads come before the swaps, whose addresses they would wait for.
                let mut at_i = [0; LANES];
                unrolled!(lane in [0, 1, 2, 3] { at_i[lane] = self.tables[lane][i] });
                unrolled!(lane in [0, 1, 2, 3] {
                    let table = &mut self.tables[lane];
                    j[lane] = j[lane].wrapping_add(at_i[lane] as u8);
                    let at_j = mem::replace(&mut table[usize::from(j[lane])], at_i[lane]);
                    table[i] = at_j;
                    let byte = table[usize::from((at_i[lane] + at_j) as u8)];
                    words[lane] = (words[lane] | u64::from(byte)).rotate_right(8);
                });
            });
            unrolled!(lane in [0, 1, 2, 3] {
                self.keystreams[lane][group] = words[lane].to_le_bytes();
            });
        }
        self.j = j;
    }
}

impl Drop for Lanes {
    fn drop(&mut self) {
        self.tables.zeroize();
        self.keystreams.zeroize();
        self.j.zeroize();
    }
}
