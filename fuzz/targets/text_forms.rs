//! Age's armor and OpenSSL's base64: how a pipe cuts the text must not change what it means.

#![no_main]

use std::io::Read;

use base64::prelude::{BASE64_STANDARD, Engine};
use shoal_formats::armor::{self, Encoder};
use shoal_formats::legacy::base64::{Decoder, looks_like};
use shoal_fuzz::Trickle;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let most = 1 + text.len() % 7;
    let trickle = || Trickle { data: text, most };
    looks_like(text);

    let decoded = all_of(Decoder::new(text));
    assert_eq!(decoded, all_of(Decoder::new(trickle())));
    if let Ok(strictly) = BASE64_STANDARD.decode(text) {
        assert_eq!(decoded, Some(strictly));
    }
    assert_eq!(all_of(armor::decode_age(text)), all_of(armor::decode_age(trickle())));

    let data = Some(text.to_vec());
    assert_eq!(all_of(Decoder::new(&encode(Encoder::bare(), text, most)[..])), data);
    if !text.is_empty() {
        assert_eq!(all_of(armor::decode_age(&encode(Encoder::for_age(), text, most)[..])), data);
    }
});

fn all_of(mut reader: impl Read) -> Option<Vec<u8>> {
    let mut data = Vec::new();
    reader.read_to_end(&mut data).ok().map(|_| data)
}

fn encode(mut encoder: Encoder, data: &[u8], piece_len: usize) -> Vec<u8> {
    let mut text = Vec::new();
    data.chunks(piece_len).for_each(|piece| encoder.push(piece, |done| text.extend(done)));
    [text, encoder.finish()].concat()
}
