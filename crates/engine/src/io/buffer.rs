//! Memory for data in flight.

use zeroize::Zeroizing;

const PAGE_LEN: usize = 4096;

/// A reusable buffer that starts on a page, grows on demand, and is wiped when it is given up.
#[derive(Default)]
pub(crate) struct Buffer(Zeroizing<Vec<u8>>);

impl Buffer {
    /// The first `len` bytes. They keep their content unless the buffer has to grow.
    pub(crate) fn first(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() < len + PAGE_LEN {
            self.0 = Zeroizing::new(vec![0; len + PAGE_LEN]);
        }
        let to_page = self.0.as_ptr().addr().wrapping_neg() % PAGE_LEN;
        &mut self.0[to_page..][..len]
    }
}
