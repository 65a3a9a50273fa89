//! The modes: runs of plaintext to ciphertext and back.

use shoal_ciphers::{BlockCipher, Chain, Kernel, Rc4};
use zeroize::Zeroizing;

use super::PayloadKey;
use super::cipher::Mode;
use crate::{BadChunk, Codec, Direction, Key};

const MAX_BLOCK_LEN: usize = 16;

/// Keystream made at a time: a whole batch of any kernel, and still in the L1 cache.
const KEYSTREAM_LEN: usize = 8192;

/// Why the last run cannot be converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("truncated, or made with another cipher: not a whole number of {0}-byte blocks")]
    PartialBlock(usize),
    #[error("not a whole number of {0}-byte blocks, which this mode needs with --padding none")]
    PartialPlainBlock(usize),
    #[error(
        "no valid padding at the end: it is truncated or damaged, the key or a setting is wrong, \
         or it needs --padding none or zero"
    )]
    BadPadding,
}

/// Converts the runs of one file: in any order, unless its mode is serial.
pub(super) struct ModeCodec {
    key: PayloadKey,
    direction: Direction,
    core: Core,
    fault: Option<Fault>,
}

enum Core {
    /// The cipher, and what a serial mode carries from run to run.
    Blocks(Box<dyn BlockCipher>, Zeroizing<Vec<u8>>),
    Rc4(Rc4),
}

impl ModeCodec {
    pub(super) fn new(key: &PayloadKey, direction: Direction, cap: Kernel) -> ModeCodec {
        let (secret, iv) = key.key_and_iv();
        let core = match key.cipher.expand(secret, cap) {
            Some(cipher) => Core::Blocks(cipher, Zeroizing::new(iv.to_vec())),
            None => Core::Rc4(Rc4::new(secret).expect("the key's length was checked")),
        };
        ModeCodec { key: key.clone(), direction, core, fault: None }
    }

    /// Converts the run at byte `position` of the payload, and returns the bytes written.
    fn convert_run(
        &mut self,
        position: u64,
        is_last: bool,
        context: &[u8],
        input: &[u8],
        output: &mut [u8],
    ) -> Result<usize, Fault> {
        let block_len = self.key.cipher.block_len();
        let partial_len = input.len() % block_len;
        match self.direction {
            Direction::Encrypt if is_last => {
                let (whole, partial) = input.split_at(input.len() - partial_len);
                let mut last = Zeroizing::new([0; MAX_BLOCK_LEN]);
                let last = &mut last[..self.key.padding.padded_len(partial_len, block_len)];
                if self.key.has_whole_blocks() && !last.len().is_multiple_of(block_len) {
                    return Err(Fault::PartialPlainBlock(block_len));
                }
                last[..partial_len].copy_from_slice(partial);
                self.key.padding.fill(&mut last[partial_len..]);
                self.apply(position, context, whole, output);
                self.apply(position + whole.len() as u64, &[], last, &mut output[whole.len()..]);
                Ok(whole.len() + last.len())
            }
            Direction::Decrypt if is_last => {
                if self.key.has_whole_blocks() && partial_len != 0 {
                    return Err(Fault::PartialBlock(block_len));
                }
                self.apply(position, context, input, output);
                let padding = self.key.padding.len_in(&output[..input.len()], block_len);
                Ok(input.len() - padding.ok_or(Fault::BadPadding)?)
            }
            _ => {
                self.apply(position, context, input, output);
                Ok(input.len())
            }
        }
    }

    /// The mode alone, with no padding, into the start of `output`.
    pub(super) fn apply(&mut self, position: u64, context: &[u8], input: &[u8], output: &mut [u8]) {
        let output = &mut output[..input.len()];
        let (cipher, register) = match &mut self.core {
            Core::Blocks(cipher, register) => (&**cipher, register),
            Core::Rc4(stream) => return stream.xor(input, output),
        };
        let iv = self.key.key_and_iv().1;
        let previous = if position == 0 { iv } else { context };
        let chain = match (self.key.cipher.mode, self.direction) {
            (Mode::Ecb, Direction::Encrypt) => return cipher.encrypt(input, output),
            (Mode::Ecb, Direction::Decrypt) => return cipher.decrypt(input, output),
            (Mode::Ctr, _) => {
                let first = iv.iter().fold(0, |counter, &byte| counter << 8 | u128::from(byte));
                let blocks = position / iv.len() as u64;
                return cipher.ctr(first.wrapping_add(blocks.into()), input, output);
            }
            (Mode::Cbc, Direction::Decrypt) => return decrypt_cbc(cipher, previous, input, output),
            (Mode::Cfb, Direction::Decrypt) => {
                return decrypt_cfb(cipher, previous, input, output);
            }
            (Mode::Cfb8, Direction::Decrypt) if iv.len() == 8 => {
                return decrypt_cfb8::<8>(cipher, previous, input, output);
            }
            (Mode::Cfb8, Direction::Decrypt) => {
                return decrypt_cfb8::<16>(cipher, previous, input, output);
            }
            (Mode::Cbc, Direction::Encrypt) => Chain::Cbc,
            (Mode::Cfb, Direction::Encrypt) => Chain::Cfb,
            (Mode::Cfb8, Direction::Encrypt) => Chain::Cfb8,
            (Mode::Ofb, _) => Chain::Ofb,
            (Mode::Ofb8, _) => Chain::Ofb8,
            (Mode::Stream, _) => unreachable!("only RC4 has this mode"),
        };
        cipher.encrypt_chained(chain, register, input, output);
    }
}

impl Codec for ModeCodec {
    fn convert(
        &mut self,
        first: u64,
        is_last: bool,
        input: &[u8],
        output: &mut [u8],
    ) -> Result<usize, BadChunk> {
        let geometry = self.key.geometry(self.direction);
        let (context, input) =
            input.split_at(if first == 0 { 0 } else { geometry.context as usize });
        let result =
            self.convert_run(first * geometry.plain_chunk, is_last, context, input, output);
        self.fault = result.err();
        result.map_err(|_| BadChunk(first))
    }

    fn fault(&self) -> Option<Fault> {
        self.fault
    }

    fn kernel_name(&self) -> &'static str {
        self.key.cipher.algorithm.library.unwrap_or(match &self.core {
            Core::Blocks(cipher, _) if !self.key.is_serial(self.direction) => {
                cipher.kernel().name()
            }
            _ => Kernel::Portable.name(),
        })
    }
}

/// The first `len` bytes of `previous` followed by `input`.
fn joined(previous: &[u8], input: &[u8], len: usize) -> Zeroizing<Vec<u8>> {
    let from_previous = len.min(previous.len());
    Zeroizing::new([&previous[..from_previous], &input[..len - from_previous]].concat())
}

/// A whole batch is joined to `previous`, so that the rest stays aligned and in whole batches.
fn decrypt_cbc(cipher: &dyn BlockCipher, previous: &[u8], input: &[u8], output: &mut [u8]) {
    let head = input.len().min(KEYSTREAM_LEN);
    cipher.decrypt_masked(&input[..head], &joined(previous, input, head), &mut output[..head]);
    if head < input.len() {
        let mask = &input[head - previous.len()..input.len() - previous.len()];
        cipher.decrypt_masked(&input[head..], mask, &mut output[head..]);
    }
}

fn decrypt_cfb(cipher: &dyn BlockCipher, previous: &[u8], input: &[u8], output: &mut [u8]) {
    let block_len = previous.len();
    let mut keystream = Zeroizing::new([0; KEYSTREAM_LEN]);
    for (index, output) in output.chunks_mut(KEYSTREAM_LEN).enumerate() {
        let start = index * KEYSTREAM_LEN;
        let keystream = &mut keystream[..output.len().next_multiple_of(block_len)];
        match start.checked_sub(block_len) {
            None => cipher.encrypt(&joined(previous, input, keystream.len()), keystream),
            Some(earlier) => cipher.encrypt(&input[earlier..][..keystream.len()], keystream),
        }
        for ((output, input), pad) in output.iter_mut().zip(&input[start..]).zip(keystream) {
            *output = input ^ *pad;
        }
    }
}

/// Each byte is masked by the encryption of the `N` bytes of ciphertext before it.
fn decrypt_cfb8<const N: usize>(
    cipher: &dyn BlockCipher,
    previous: &[u8],
    input: &[u8],
    output: &mut [u8],
) {
    let head = joined(previous, input, N + input.len().min(N - 1));
    let mut windows = head.windows(N).chain(input.windows(N));
    let mut registers = [0; KEYSTREAM_LEN];
    let mut keystream = Zeroizing::new([0; KEYSTREAM_LEN]);
    let step = KEYSTREAM_LEN / N;
    for (input, output) in input.chunks(step).zip(output.chunks_mut(step)) {
        let len = N * input.len();
        for (register, window) in registers[..len].chunks_exact_mut(N).zip(&mut windows) {
            register.copy_from_slice(window);
        }
        cipher.encrypt(&registers[..len], &mut keystream[..len]);
        for ((output, input), pad) in output.iter_mut().zip(input).zip(keystream.chunks_exact(N)) {
            *output = input ^ pad[0];
        }
    }
}
