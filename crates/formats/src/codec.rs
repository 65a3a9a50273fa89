//! What the engine needs to know about any format: where chunks lie, and how to convert a run.

/// Which way data is converted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Plaintext to chunks.
    Encrypt,
    /// Chunks to plaintext.
    Decrypt,
}

/// The sizes of a payload: whole chunks, then one last chunk that is shorter and may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Geometry {
    /// Which side of the conversion is plaintext.
    pub direction: Direction,
    /// Plaintext bytes in a whole chunk.
    pub plain_chunk: usize,
    /// Bytes that encryption adds to each chunk.
    pub tag: usize,
    /// The most chunks that one payload may have.
    pub max_chunks: u64,
    /// The length of run that converts fastest, in chunks.
    pub step_chunks: u64,
}

impl Geometry {
    /// Input bytes in a whole chunk.
    pub fn input_chunk(&self) -> u64 {
        match self.direction {
            Direction::Encrypt => self.plain_chunk as u64,
            Direction::Decrypt => (self.plain_chunk + self.tag) as u64,
        }
    }

    /// Output bytes in a whole chunk.
    pub fn output_chunk(&self) -> u64 {
        match self.direction {
            Direction::Encrypt => (self.plain_chunk + self.tag) as u64,
            Direction::Decrypt => self.plain_chunk as u64,
        }
    }

    /// Chunks in a run of `input_len` bytes, which ends the payload if `is_last`.
    pub fn chunks(&self, input_len: u64, is_last: bool) -> u64 {
        input_len / self.input_chunk() + u64::from(is_last)
    }

    /// Plaintext bytes in such a run. A last chunk too short for its tag counts as empty.
    pub fn plain_len(&self, input_len: u64) -> u64 {
        let (whole, rest) = (input_len / self.input_chunk(), input_len % self.input_chunk());
        let overhead = self.input_chunk() - self.plain_chunk as u64;
        whole * self.plain_chunk as u64 + rest.saturating_sub(overhead)
    }

    /// Output bytes of such a run.
    pub fn output_len(&self, input_len: u64, is_last: bool) -> u64 {
        match self.direction {
            Direction::Encrypt => input_len + self.chunks(input_len, is_last) * self.tag as u64,
            Direction::Decrypt => self.plain_len(input_len),
        }
    }
}

/// Converts runs of chunks, in any order. One thread owns a codec, which may cache keys.
pub trait Codec: Send + Sync {
    /// Converts the run that starts at chunk `first`.
    ///
    /// The run is whole chunks and, if `is_last`, the short one that ends the payload. `output` has
    /// [`Geometry::output_len`] bytes. After an error it holds the chunks before the bad one, and
    /// no plaintext from that one on.
    fn convert(
        &mut self,
        first: u64,
        is_last: bool,
        input: &[u8],
        output: &mut [u8],
    ) -> Result<(), BadChunk>;

    /// The kernel that runs, or the library that chooses one.
    fn kernel_name(&self) -> &'static str;
}

/// The index of the first chunk of a run that is cut short or fails authentication.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadChunk(pub u64);
