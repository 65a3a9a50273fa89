//! What the fuzz targets share.

pub mod reference;

use std::io::{self, Read};

/// The key of the frozen files, which seed the targets.
pub const IDENTITY: &[u8] = include_bytes!("../../tests/frozen/shoal-v1/test-identity.txt");

/// A reader that gives a few bytes at a time, as a pipe may.
pub struct Trickle<'a> {
    pub data: &'a [u8],
    pub most: usize,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.most);
        self.data.read(&mut buffer[..len])
    }
}

/// `len` bytes made from `seed`, in which no two blocks of a run are alike unless it is empty.
pub fn stretched(seed: &[u8], len: usize) -> Vec<u8> {
    let mut data = vec![0; len];
    for (turn, part) in data.chunks_mut(seed.len().max(1)).enumerate() {
        part.iter_mut().zip(seed).for_each(|(byte, seed)| *byte = seed ^ (turn % 251) as u8);
    }
    data
}
