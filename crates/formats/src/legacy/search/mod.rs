//! Finding the settings of an `openssl enc` file from its passphrase.
//!
//! Every candidate decrypts a sample, and the [`judge`] weighs the result in bits of evidence.

mod candidates;
mod duel;
mod judge;
mod sample;
mod signatures;
mod text;

use shoal_ciphers::Kernel;

use super::header::{MAGIC, SALT_LEN, identify_stranger};
use super::{Match, OpenError, Opened, PayloadKey, Settings, Spellings};
use crate::Format;
pub use sample::Sample;
use sample::{SMALLEST_BLOCK_LEN, Trial};

/// A search with a wrong passphrase accepts something about once in 2^24 times, at most.
const SAFETY_BITS: f32 = 24.0;

/// What the content must show without the padding: this, or a bit for each byte of a short one.
const CONTENT_BITS: f32 = 20.0;
const MIN_CONTENT_BITS: f32 = 6.0;

/// How far the best candidate must be ahead of one that gives other data.
const LEAD_BITS: f32 = 16.0;

/// Evidence that ends the search. Other derivations give unrelated keys, so cannot come close.
const DECISIVE_BITS: f32 = 80.0;

const MAX_LISTED: usize = 8;

/// Longer odds than this are not worth printing.
const MAX_DIGITS: u32 = 30;

const NOISE_WARNING: &str = "the result looks like noise: unless the data is compressed or random, \
                             the key, the passphrase or a setting is wrong";

struct Candidate {
    key: PayloadKey,
    header_len: usize,
    flags: String,
    /// Its place in the search, if it is just what the flags say and the passphrase is no guess.
    told_rank: Option<usize>,
    trial: Trial,
}

impl Trial {
    fn bits(&self) -> f32 {
        self.content.bits + 8.0 * self.checked_len as f32
    }

    fn looks_like_data(&self) -> bool {
        self.content.bits >= (self.judged_len as f32).clamp(MIN_CONTENT_BITS, CONTENT_BITS)
    }

    fn describe(&self) -> String {
        let content = if self.looks_like_data() { self.content.kind } else { "noise" };
        match self.checked_len {
            0 => format!("looks like {content}"),
            1 => format!("looks like {content}, with 1 byte of valid padding"),
            len => format!("looks like {content}, with {len} bytes of valid padding"),
        }
    }
}

/// Checks a key that was given against the sample.
pub(super) fn check(key: &PayloadKey, sample: &Sample, cap: Kernel) -> Result<Opened, OpenError> {
    let trial = sample.payload(0).try_key(key, cap);
    let flags = format!("--cipher {}", key.cipher);
    Candidate { key: key.clone(), header_len: 0, flags, told_rank: None, trial }.open(sample, None)
}

/// Tries all that `settings` leave open.
pub(super) fn find(
    settings: &Settings,
    spellings: &Spellings,
    sample: &Sample,
    cap: Kernel,
    go_on: &dyn Fn() -> bool,
) -> Result<Opened, OpenError> {
    check_header(settings, sample)?;
    let mut candidates = try_all(settings, spellings, sample, cap, go_on)?;
    // The sort is stable, so the likelier of two equals stays first.
    candidates.sort_by(|a, b| b.trial.bits().total_cmp(&a.trial.bits()));
    let mut opened = choose(candidates, settings, sample, cap)?;
    let stored_salt = sample.start[..opened.header_len].strip_prefix(MAGIC);
    if settings.filled_salt().zip(stored_salt).is_some_and(|(given, stored)| given != stored) {
        opened.warnings.push("the file stores another salt than --salt, which is used".into());
    }
    Ok(opened)
}

fn lacks_salt(settings: &Settings, sample: &Sample) -> bool {
    settings.salt.is_none() && !settings.no_salt && !sample.start.starts_with(MAGIC)
}

fn check_header(settings: &Settings, sample: &Sample) -> Result<(), OpenError> {
    let start = &sample.start;
    let header_len = MAGIC.len() + settings.known_salt_len().unwrap_or(SALT_LEN);
    let is_cut = if lacks_salt(settings, sample) {
        MAGIC.starts_with(start)
    } else {
        start.starts_with(MAGIC) && start.len() < header_len && !settings.no_salt
    };
    match start.len() {
        0 if is_cut => Err(OpenError::Empty),
        len if is_cut => Err(OpenError::TruncatedHeader(len as u64)),
        _ => Ok(()),
    }
}

fn try_all(
    settings: &Settings,
    spellings: &Spellings,
    sample: &Sample,
    cap: Kernel,
    go_on: &dyn Fn() -> bool,
) -> Result<Vec<Candidate>, OpenError> {
    let is_told =
        settings.cipher.is_some() && settings.digest.is_some() && !lacks_salt(settings, sample);
    let told_salt_len = settings.known_salt_len().unwrap_or(SALT_LEN);
    let mut tried: Vec<Candidate> = Vec::new();
    for source in candidates::sources(settings, spellings, &sample.start) {
        if !go_on() {
            return Err(OpenError::Cancelled);
        }
        let ciphers = candidates::ciphers(settings, source.derivation);
        let lens = ciphers.iter().map(|(cipher, key_len)| key_len + cipher.iv_len());
        let passphrase = &source.spelling.bytes;
        let secret = source.derivation.derive(passphrase, &source.salt, lens.max().unwrap_or(0));
        let payload = sample.payload(source.header_len);
        let is_source_told = is_told
            && !source.spelling.is_guess
            && [0, told_salt_len].contains(&source.salt.len())
            && (source.derivation == settings.derivation() || told_salt_len != SALT_LEN);
        for (cipher, key_len) in ciphers {
            let secret = &secret[..key_len + cipher.iv_len()];
            let key =
                PayloadKey::new(Format::Openssl, cipher, settings.padding_for(cipher), secret);
            let is_told = is_source_told && key_len == settings.key_len.unwrap_or(cipher.key_len());
            tried.push(Candidate {
                trial: payload.try_key(&key, cap),
                key,
                header_len: source.header_len,
                flags: source.flags(settings, cipher, key_len),
                told_rank: is_told.then_some(tried.len()),
            });
        }
        if tried.iter().any(|candidate| candidate.trial.content.bits >= DECISIVE_BITS) {
            break;
        }
    }
    Ok(tried)
}

/// Picks from `candidates`, which are sorted, or says why none can be picked.
fn choose(
    mut candidates: Vec<Candidate>,
    settings: &Settings,
    sample: &Sample,
    cap: Kernel,
) -> Result<Opened, OpenError> {
    let tried = candidates.len();
    let chance_bits = (tried as f32).log2();
    let stands_out =
        |trial: &Trial| trial.looks_like_data() && trial.bits() >= chance_bits + SAFETY_BITS;
    if let Some(best) = candidates.first().filter(|best| stands_out(&best.trial)) {
        let least_bits = best.trial.bits() - LEAD_BITS;
        let content = best.trial.content;
        let mut winner = break_tie(contenders(candidates, least_bits, sample, cap), sample, cap)?;
        // OFB can win by what lies past the head, the only piece on which it was tried.
        winner.trial.content = winner.trial.content.or(content);
        let sureness = winner.trial.bits() - chance_bits;
        return winner.open(sample, Some(sureness));
    }

    // Noise cannot choose among the forms of a passphrase. Padding can, and then their order.
    let told = candidates.iter().enumerate().filter(|(_, each)| each.told_rank.is_some());
    let told = told.min_by_key(|(_, told)| (told.trial.fault.is_some(), told.told_rank));
    if let Some((index, _)) = told {
        return candidates.swap_remove(index).open(sample, None);
    }
    if let Some(format) = identify_stranger(&sample.start) {
        return Err(OpenError::OtherFormat(format));
    }
    let has_merit = |trial: &Trial| trial.checked_len > 0 || trial.looks_like_data();
    let listed = list(candidates.iter().filter(|candidate| has_merit(&candidate.trial)));
    match sample.len {
        _ if lacks_salt(settings, sample) => Err(OpenError::MissingSalt),
        Some(len) if tried > 0 && candidates.iter().all(|each| each.header_len as u64 == len) => {
            Err(OpenError::TruncatedHeader(len))
        }
        len => {
            let has_partial_block = len.is_some_and(|len| len % SMALLEST_BLOCK_LEN as u64 != 0);
            Err(OpenError::NoMatch { tried, has_partial_block, candidates: listed })
        }
    }
}

/// The best of the sorted `candidates` or those of its kin that outdo it, and any other candidate
/// with more than `least_bits`.
fn contenders(
    mut candidates: Vec<Candidate>,
    least_bits: f32,
    sample: &Sample,
    cap: Kernel,
) -> Vec<Candidate> {
    let mut kin = vec![candidates.remove(0)];
    let others: Vec<_> = candidates.extract_if(.., |other| other.is_kin_of(&kin[0])).collect();
    kin.extend(others);
    candidates.retain(|other| other.trial.bits() > least_bits);
    duel::unbeaten(kin, sample, cap).into_iter().chain(candidates).collect()
}

/// The first of the contenders, if they all give the same data.
fn break_tie(
    mut close: Vec<Candidate>,
    sample: &Sample,
    cap: Kernel,
) -> Result<Candidate, OpenError> {
    let result = |each: &Candidate| {
        (sample.decrypt_start(&each.key, each.header_len, cap), each.trial.checked_len)
    };
    if close[1..].iter().all(|other| sample.is_whole() && result(other) == result(&close[0])) {
        return Ok(close.swap_remove(0));
    }
    Err(OpenError::Ambiguous(list(&close)))
}

fn list<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> Vec<String> {
    let describe = |each: &Candidate| format!("{} ({})", each.flags, each.trial.describe());
    candidates.into_iter().take(MAX_LISTED).map(describe).collect()
}

impl Candidate {
    /// Settles on this candidate, which a search chose if there are `sureness` bits.
    fn open(self, sample: &Sample, sureness: Option<f32>) -> Result<Opened, OpenError> {
        let Candidate { mut key, header_len, flags, trial, .. } = self;
        if let (Some(fault), Some(len)) = (trial.fault, sample.len) {
            return Err(if trial.looks_like_data() {
                OpenError::BadEnd { flags, fault, len }
            } else {
                OpenError::Fault(fault)
            });
        }
        let matched = sureness.map(|bits| {
            let digits = ((bits * 2f32.log10()) as u32).min(MAX_DIGITS);
            let odds = format!("the odds of a chance match are under 1 in 10^{digits}");
            Match { flags, evidence: format!("{}; {odds}", trial.describe()) }
        });
        key.padding_len = trial.padding_len.map(|len| len as u8);
        let is_noise = !trial.looks_like_data() && trial.judged_len >= SMALLEST_BLOCK_LEN;
        let warnings = is_noise.then(|| NOISE_WARNING.into()).into_iter().collect();
        Ok(Opened { key, header_len, matched, warnings })
    }
}
