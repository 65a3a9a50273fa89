//! The same plaintext comes back, whatever its length and however the jobs are run.

mod common;

use common::*;
use proptest::prelude::*;
use shoal::{Suite, Threads};

/// Lengths at and beside the edges of chunks, steps, segments and units, and anywhere else.
fn any_len() -> impl Strategy<Value = usize> {
    let edges = prop::sample::select(&[CHUNK, SMALL_UNIT, 256 << 10, 1 << 20][..]);
    prop_oneof![
        3 => (edges, 0..=5_usize, -1..=1_isize).prop_map(|(edge, n, off)| (edge * n).saturating_add_signed(off)),
        1 => 0..3_usize << 20,
    ]
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_job_opens_any_other(
        suite in any_suite(), len in any_len(), writer in any_setup(), reader in any_setup(),
    ) {
        let plain = pattern(len);
        let sealed = writer.encrypt(suite, &plain);
        prop_assert_eq!(sealed.result?.bytes, len as u64);
        prop_assert_eq!(sealed.output.len(), HEADER + len + 16 * (len / CHUNK + 1));
        let opened = reader.decrypt(&sealed.output);
        let report = opened.result?;
        prop_assert_eq!((report.bytes, report.cipher), (len as u64, suite.name()));
        prop_assert!(opened.output == plain);
    }
}

#[test]
fn each_file_has_its_own_salt_and_key() {
    let [one, other] = [(); 2].map(|()| PLAIN_SETUP.encrypt(Suite::default(), &[0; 64]).output);
    for part in [HEADER - 56..HEADER - 32, HEADER - 32..HEADER, HEADER..HEADER + 64] {
        assert_ne!(one[part.clone()], other[part]);
    }
}

/// Such a file is synced by another thread while it is written.
#[test]
fn a_large_durable_file_has_every_byte() {
    let (folder, plain) = (Folder::new(), pattern((70 << 20) + 1));
    folder.encrypt_job(&plain).run(&Threads::new(3).unwrap()).unwrap();
    assert!(PLAIN_SETUP.decrypt(&folder.read("out")).output == plain);
}
