//! Twofish's constants, and the tables that follow from them at compile time.

/// The 4-bit permutations that q0 and q1 are built from.
const Q_NIBBLES: [[[u8; 16]; 4]; 2] = [
    [
        [8, 1, 7, 13, 6, 15, 3, 2, 0, 11, 5, 9, 14, 12, 10, 4],
        [14, 12, 11, 8, 1, 2, 3, 5, 15, 4, 10, 6, 7, 0, 9, 13],
        [11, 10, 5, 14, 6, 13, 9, 0, 12, 8, 15, 3, 2, 4, 7, 1],
        [13, 7, 15, 4, 1, 2, 6, 14, 9, 11, 3, 0, 8, 5, 12, 10],
    ],
    [
        [2, 8, 11, 13, 15, 7, 6, 14, 3, 1, 9, 4, 0, 10, 12, 5],
        [1, 14, 2, 11, 4, 12, 3, 7, 6, 13, 10, 5, 15, 9, 0, 8],
        [4, 12, 7, 5, 1, 6, 9, 10, 0, 14, 13, 8, 2, 11, 3, 15],
        [11, 9, 5, 1, 12, 3, 13, 14, 6, 4, 7, 15, 2, 0, 8, 10],
    ],
];

/// The permutations q0 and q1.
pub(super) static Q: [[u8; 256]; 2] = [q_table(&Q_NIBBLES[0]), q_table(&Q_NIBBLES[1])];

/// For each byte of h's input, the q that it passes before meeting key word 0, 1, 2 and 3.
pub(super) const Q_BEFORE_KEY: [[usize; 4]; 4] =
    [[0, 0, 1, 1], [0, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 1]];

/// For each byte of h's input, the q that it passes last.
pub(super) const Q_LAST: [usize; 4] = [1, 0, 1, 0];

pub(super) const MDS_POLYNOMIAL: u16 = 0x169;
const MDS: [[u8; 4]; 4] = [
    [0x01, 0xef, 0x5b, 0x5b],
    [0x5b, 0xef, 0xef, 0x01],
    [0xef, 0x5b, 0x01, 0xef],
    [0xef, 0x01, 0xef, 0x5b],
];

pub(super) static MDS_COLUMNS: [[u32; 256]; 4] = mds_columns(1);

pub(super) const RS_POLYNOMIAL: u16 = 0x14d;
pub(super) const RS: [[u8; 8]; 4] = [
    [0x01, 0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e],
    [0xa4, 0x56, 0x82, 0xf3, 0x1e, 0xc6, 0x68, 0xe5],
    [0x02, 0xa1, 0xfc, 0xc1, 0x47, 0xae, 0x3d, 0x19],
    [0xa4, 0x55, 0x87, 0x5a, 0x58, 0xdb, 0x9e, 0x03],
];

/// Multiplies in GF(2^8), without a branch on either factor.
pub(super) const fn multiply(a: u8, b: u8, polynomial: u16) -> u8 {
    let (mut product, mut bit) = (0u8, 8);
    while bit > 0 {
        bit -= 1;
        product = (product << 1) ^ ((product >> 7).wrapping_neg() & polynomial as u8);
        product ^= (b >> bit & 1).wrapping_neg() & a;
    }
    product
}

/// The linear step before each layer of 4-bit permutations.
const fn mix_nibbles(a: u8, b: u8) -> (usize, usize) {
    ((a ^ b) as usize, ((a ^ (b >> 1) ^ (b << 3) ^ (a << 3)) & 15) as usize)
}

const fn q_table(nibbles: &[[u8; 16]; 4]) -> [u8; 256] {
    let (mut table, mut x) = ([0; 256], 0);
    while x < 256 {
        let (a, b) = mix_nibbles(x as u8 >> 4, x as u8 & 15);
        let (a, b) = mix_nibbles(nibbles[0][a], nibbles[1][b]);
        table[x] = nibbles[3][b] << 4 | nibbles[2][a];
        x += 1;
    }
    table
}

/// Each column of the MDS matrix times each byte, times `factor`.
pub(super) const fn mds_columns(factor: u8) -> [[u32; 256]; 4] {
    let (mut tables, mut i) = ([[0; 256]; 4], 0);
    while i < 4 * 256 * 4 {
        let (column, x, row) = (i / 1024, i / 4 % 256, i % 4);
        let entry = multiply(MDS[row][column], factor, MDS_POLYNOMIAL);
        tables[column][x] |= (multiply(entry, x as u8, MDS_POLYNOMIAL) as u32) << (8 * row);
        i += 1;
    }
    tables
}
