//! The Feistel rounds on planes.

use super::gates::Registers;
use super::keys::{Keys, Mask, RoundMasks};
use super::{Planes, plane};
use crate::des::tables::P;
use crate::sliced::each;

/// The plane that P sends each output of the S-boxes to.
const DESTINATIONS: [usize; 32] = {
    let (mut destinations, mut bit) = ([0; 32], 0);
    while bit < 32 {
        destinations[P[bit] as usize - 1] = plane(bit);
        bit += 1;
    }
    destinations
};

/// Runs an odd number of passes, but leaves out the final swap of the halves.
#[inline(always)]
pub(super) fn run<R: Registers>(cpu: R, keys: &Keys, [left, right]: &mut Planes<R>) {
    let (mut left, mut right) = (Half::hold(cpu, left), Half::hold(cpu, right));
    for (pass, rounds) in keys.rounds.as_chunks::<16>().0.iter().enumerate() {
        if pass > 0 {
            (left, right) = (right, left);
            right.change_key(&keys.between_passes[pass - 1]);
        }
        for [first, second] in rounds.as_chunks().0 {
            left.round(&right, first);
            right.round(&left, second);
        }
    }
    left.release();
    right.release();
}

/// A half with its first planes held in registers. With all of them in memory, the L1 cache would
/// set the pace and not the gates.
struct Half<'a, R: Registers> {
    cpu: R,
    /// Only the first `R::HELD_PLANES` count. Their copies in `stored` are stale.
    held: [R::Word; 8],
    stored: &'a mut [R::Word; 32],
}

impl<'a, R: Registers> Half<'a, R> {
    #[inline(always)]
    fn hold(cpu: R, stored: &'a mut [R::Word; 32]) -> Self {
        Half { cpu, held: each!(i in 0..8 => stored[i]), stored }
    }

    #[inline(always)]
    fn release(self) {
        for plane in 0..R::HELD_PLANES {
            self.stored[plane] = self.held[plane];
        }
    }

    #[inline(always)]
    fn get(&self, plane: usize) -> R::Word {
        if plane < R::HELD_PLANES { self.held[plane] } else { self.stored[plane] }
    }

    #[inline(always)]
    fn set(&mut self, plane: usize, word: R::Word) {
        if plane < R::HELD_PLANES { self.held[plane] = word } else { self.stored[plane] = word }
    }

    #[inline(always)]
    fn change_key(&mut self, masks: &[Mask; 32]) {
        each!(row in 0..4 => each!(column in 0..8 => {
            let plane = 8 * row + column;
            self.set(plane, self.cpu.xor(self.get(plane), self.cpu.splat_mask(masks[plane])));
        }));
    }

    /// XORs in the cipher function of `other`.
    #[inline(always)]
    fn round(&mut self, other: &Self, masks: &RoundMasks) {
        let mut overlap = [other.get(plane(31)), other.get(plane(0))];
        self.s_box::<0>(other, &mut overlap, masks);
        self.s_box::<1>(other, &mut overlap, masks);
        self.s_box::<2>(other, &mut overlap, masks);
        self.s_box::<3>(other, &mut overlap, masks);
        self.s_box::<4>(other, &mut overlap, masks);
        self.s_box::<5>(other, &mut overlap, masks);
        self.s_box::<6>(other, &mut overlap, masks);
        self.s_box::<7>(other, &mut overlap, masks);
    }

    /// E gives an S-box the last two inputs of the one before. `overlap` saves loading them again.
    #[inline(always)]
    fn s_box<const S_BOX: usize>(
        &mut self,
        other: &Self,
        overlap: &mut [R::Word; 2],
        masks: &RoundMasks,
    ) {
        let cpu = self.cpu;
        let [a, b] = *overlap;
        let [c, d, e, f] = each!(i in 0..4 => other.get(plane((4 * S_BOX + 1 + i) % 32)));
        *overlap = [e, f];
        let [for_a, for_f] = masks.outer_inputs[S_BOX];
        let (a, f) = (cpu.xor(a, cpu.splat_mask(for_a)), cpu.xor(f, cpu.splat_mask(for_f)));
        let outputs = cpu.substitute::<S_BOX>([a, b, c, d, e, f]);
        each!(i in 0..4 => {
            let plane = DESTINATIONS[4 * S_BOX + i];
            let key_change = cpu.splat_mask(masks.outputs[plane]);
            self.set(plane, cpu.xor3(outputs[i], self.get(plane), key_change));
        });
    }
}
