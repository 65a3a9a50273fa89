//! Telling apart modes that have the same key and IV.
//!
//! A wrong one of these is not all noise. CFB, OFB and CTR share their first block. CBC and CFB
//! share every block of zeros, and CFB decrypts each block of an OFB file that follows zeros. CFB8
//! has the first byte of each block of CFB. So two of them are compared only where their
//! plaintexts differ.

use shoal_ciphers::Kernel;
use zeroize::Zeroizing;

use super::sample::{MAX_PIECE_LEN, SMALLEST_BLOCK_LEN};
use super::{Candidate, LEAD_BITS, Sample, judge, signatures};
use crate::legacy::cipher::{Cipher, Mode};

impl Candidate {
    /// Whether the two differ in at most their mode, and may share parts of their plaintext.
    pub(super) fn is_kin_of(&self, other: &Candidate) -> bool {
        let (ours, theirs) = (&self.key, &other.key);
        let can_share = |mode| !matches!(mode, Mode::Ecb | Mode::Stream);
        can_share(ours.cipher.mode)
            && can_share(theirs.cipher.mode)
            && ours.cipher.family() == theirs.cipher.family()
            && ours.key_and_iv() == theirs.key_and_iv()
            && self.header_len == other.header_len
    }
}

/// Those of `kin` that no other is clearly ahead of. There is at least one.
pub(super) fn unbeaten(kin: Vec<Candidate>, sample: &Sample, cap: Kernel) -> Vec<Candidate> {
    // The head nearly always settles it, in a twentieth of the time.
    let mut beaten = judge_all(&kin, &sample.head(), cap);
    if beaten.iter().filter(|&&is_beaten| !is_beaten).count() > 1 {
        beaten = judge_all(&kin, sample, cap);
    }
    kin.into_iter()
        .zip(beaten)
        .filter_map(|(each, is_beaten)| (!is_beaten).then_some(each))
        .collect()
}

/// For each, whether another beats it. If all are beaten, none counts as that.
fn judge_all(kin: &[Candidate], sample: &Sample, cap: Kernel) -> Vec<bool> {
    let readings: Vec<_> = kin.iter().map(|each| Reading::new(each, sample, cap)).collect();
    let is_beaten = |ours| readings.iter().any(|theirs| theirs.beats(ours));
    let beaten: Vec<bool> = readings.iter().map(is_beaten).collect();
    if beaten.contains(&false) { beaten } else { vec![false; kin.len()] }
}

/// All that one candidate makes of a sample.
struct Reading {
    /// The whole start, and then each piece beyond it.
    parts: Vec<Zeroizing<Vec<u8>>>,
    /// The evidence of its signature and its padding.
    end_bits: f32,
    has_fault: bool,
    cipher: Cipher,
}

impl Reading {
    fn new(candidate: &Candidate, sample: &Sample, cap: Kernel) -> Reading {
        let Candidate { key, header_len, trial, .. } = candidate;
        let start = sample.decrypt_start(key, *header_len, cap);
        let signature = signatures::recognise(&start[..start.len().min(MAX_PIECE_LEN)]);
        let signature_bits = signature.map_or(0.0, |(evidence, _)| evidence.bits.max(0.0));
        let far = sample.decrypt_beyond_start(key, *header_len, cap);
        // What the end says does not count against a head alone.
        let (checked_len, fault) =
            sample.len.map_or((0, None), |_| (trial.checked_len, trial.fault));
        Reading {
            parts: [start].into_iter().chain(far).collect(),
            end_bits: signature_bits + 8.0 * checked_len as f32,
            has_fault: fault.is_some(),
            cipher: key.cipher,
        }
    }

    fn beats(&self, other: &Reading) -> bool {
        let (ours, theirs) = (self.apart_from(other), other.apart_from(self));
        // A bad end may be a cut, so it counts only where there is no other difference.
        if ours.iter().all(|part| part.is_empty()) && other.has_fault && !self.has_fault {
            return true;
        }
        self.weigh(&ours, other) >= other.weigh(&theirs, self) + LEAD_BITS
    }

    fn weigh(&self, parts: &[Zeroizing<Vec<u8>>], other: &Reading) -> f32 {
        let block_len = self.cipher.block_len();
        let weigh_part = |(index, part): (usize, &Zeroizing<Vec<u8>>)| {
            let pieces = part.chunks(MAX_PIECE_LEN);
            let bits: f32 = pieces.map(|piece| judge::weigh(piece, false).bits.max(0.0)).sum();
            // After a block of noise, CBC shows the block of an OFB file that comes before zeros.
            // Past the start, OFB's own guess begins only after them.
            let may_be_ofbs = index > 0 && other.cipher.mode == Mode::Ofb && part.len() > block_len;
            if may_be_ofbs { (bits - 8.0 * block_len as f32).max(0.0) } else { bits }
        };
        self.end_bits + parts.iter().enumerate().map(weigh_part).sum::<f32>()
    }

    /// The parts without the blocks that `other` has too.
    fn apart_from(&self, other: &Reading) -> Vec<Zeroizing<Vec<u8>>> {
        let parts = self.parts.iter().zip(&other.parts).map(|(ours, theirs)| {
            let pairs = ours.chunks(SMALLEST_BLOCK_LEN).zip(theirs.chunks(SMALLEST_BLOCK_LEN));
            let mut apart = Zeroizing::new(Vec::with_capacity(ours.len()));
            apart.extend(pairs.filter(|(ours, theirs)| ours != theirs).flat_map(|(ours, _)| ours));
            apart
        });
        parts.collect()
    }
}
