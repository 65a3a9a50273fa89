//! Whatever is done to a file's chunks, a job gives the true plaintext or says that it cannot.

#![no_main]

use std::sync::LazyLock;
use std::{fs, ops::Range};

use arbitrary::Arbitrary;
use shoal::{
    Format, Identities, Input, Job, KeyKind, Output, Recipients, Suite, Threads, UnitSize,
};
use shoal_fuzz::stretched;
use tempfile::TempDir;

#[derive(Arbitrary, Debug)]
struct Case {
    file: u8,
    is_stream: bool,
    salvages: bool,
    range: Option<(Place, Place)>,
    edits: Vec<Edit>,
}

/// A position near a chunk's edge, in either format.
#[derive(Arbitrary, Clone, Copy, Debug)]
struct Place(u8, i16);

impl Place {
    fn within(self, len: usize) -> usize {
        (usize::from(self.0 % 9) << 14).saturating_add_signed(self.1.into()).min(len)
    }
}

#[derive(Arbitrary, Debug)]
enum Edit {
    Flip(Place, u8),
    Truncate(Place),
    Append(u8),
    Remove(Place, Place),
    Repeat(Place, Place),
    SwapChunks(u8),
}

struct Sample {
    plain: Vec<u8>,
    header: Vec<u8>,
    chunks: Vec<u8>,
    chunk_len: usize,
}

struct World {
    folder: TempDir,
    identities: Identities,
    samples: Vec<Sample>,
}

static WORLD: LazyLock<World> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let (mut recipients, mut identities) = (Recipients::new(), Identities::new());
    let key = folder.path().join("key");
    let recipient = shoal::generate_identity(KeyKind::Classic, Output::file(&key)).unwrap();
    recipients.add(&recipient).unwrap();
    identities.add_file(&key).unwrap();
    let mut samples = Vec::new();
    for suite in [None, Some(Suite::Aes256Gcm), Some(Suite::Blowfish)] {
        for len in [0, 1, 16 << 10, 64 << 10, (64 << 10) + 1, 128 << 10, 140_000] {
            let (plain, mut file) = (stretched(b"not zero", len), Vec::new());
            let job =
                Job::encrypt(Input::reader(&plain[..]), Output::writer(&mut file), &recipients);
            let (job, chunk_len) = match suite {
                Some(suite) => (job.suite(suite), (16 << 10) + 16),
                None => (job.format(Format::Age), (64 << 10) + 16),
            };
            job.run(&Threads::default()).unwrap();
            let header_len = shoal::inspect(Input::reader(&file[..])).unwrap().header_bytes;
            let chunks = file.split_off(header_len.unwrap() as usize);
            samples.push(Sample { plain, header: file, chunks, chunk_len });
        }
    }
    World { folder, identities, samples }
});

libfuzzer_sys::fuzz_target!(|case: Case| {
    let sample = &WORLD.samples[usize::from(case.file) % WORLD.samples.len()];
    let mut chunks = sample.chunks.clone();
    case.edits.iter().take(4).for_each(|edit| edit.apply(&mut chunks, sample.chunk_len));
    let file = [&sample.header[..], &chunks].concat();
    let input = if case.is_stream {
        Input::reader(&file[..])
    } else {
        let path = WORLD.folder.path().join("file");
        let _ = fs::remove_file(&path);
        fs::write(&path, &file).unwrap();
        Input::open(path).unwrap()
    };

    let mut output = Vec::new();
    let job = Job::decrypt(input, Output::writer(&mut output), &WORLD.identities);
    let mut job = job.salvage(case.salvages).unit_size(UnitSize::new(64 << 10).unwrap());
    let range = case.range.map(|(start, end)| between(start, end, usize::MAX));
    if let Some(range) = &range {
        job = job.range(range.start as u64..range.end as u64);
    }
    let outcome = job.run(&Threads::new(1).unwrap());

    let (Range { start, end }, len) = (range.clone().unwrap_or(0..usize::MAX), sample.plain.len());
    let mut wanted = sample.plain[start.min(len)..end.min(len)].to_vec();
    let is_intact = chunks == sample.chunks;
    match outcome.map(|report| report.loss) {
        Err(_) => assert!(!is_intact && wanted.starts_with(&output)),
        Ok(None) => assert!(output == wanted && (is_intact || range.is_some())),
        Ok(Some(loss)) => {
            assert!(!is_intact);
            let is_whole = output.len() >= wanted.len() || loss.is_end_lost;
            assert!(is_whole, "bytes are missing, and the report does not say so");
            // What was appended to the file comes out as zeros, and must be listed too.
            wanted.resize(output.len(), 0xff);
            for lost in loss.ranges {
                wanted[lost.start as usize - start..lost.end as usize - start].fill(0);
            }
            assert!(output == wanted);
        }
    }
});

fn between(a: Place, b: Place, len: usize) -> Range<usize> {
    let (a, b) = (a.within(len), b.within(len));
    a.min(b)..a.max(b)
}

impl Edit {
    fn apply(&self, data: &mut Vec<u8>, chunk_len: usize) {
        let len = data.len();
        match *self {
            Edit::Flip(at, bits) => data.iter_mut().skip(at.within(len)).take(1).for_each(|byte| {
                *byte ^= bits;
            }),
            Edit::Truncate(at) => data.truncate(at.within(len)),
            Edit::Append(count) => data.resize(len + usize::from(count), 0),
            Edit::Remove(a, b) => drop(data.drain(between(a, b, len))),
            Edit::Repeat(a, b) => data.extend_from_within(between(a, b, len)),
            Edit::SwapChunks(first) => {
                if let Some(pair) = data.chunks_exact_mut(2 * chunk_len).nth((first % 4).into()) {
                    pair.rotate_left(chunk_len);
                }
            }
        }
    }
}
