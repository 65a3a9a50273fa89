//! The S-boxes in gates of 3 inputs. Do not edit: this is the output of
//! `cargo run --release -p shoal-ciphers --example des_circuits -- 3`.

circuits! {
    TernaryGates, [x0, x1, x2, x3, x4, x5];

    // S1: 24 gates.
    0 => {
        g0 = lut<0x9c>(x2, x0, x4); g1 = lut<0xb0>(x5, g0, x1); g2 = lut<0x68>(x4, x2, g1);
        g3 = lut<0x96>(g2, x1, x0); g4 = lut<0xec>(x2, g3, x4); g5 = lut<0xb4>(x4, g4, x5);
        g6 = lut<0x58>(x1, g0, g5); g7 = lut<0x1e>(g3, x3, g6); g8 = lut<0x4e>(x4, x5, x1);
        g9 = lut<0xb4>(g5, g7, g8); g10 = lut<0xbc>(g9, g6, x3); g11 = lut<0x58>(x2, x0, g10);
        g12 = lut<0x56>(x5, x4, g11); g13 = lut<0x7a>(g12, x3, g2); g14 = lut<0x1e>(g13, g3, g6);
        g15 = lut<0x3a>(g5, g7, g12); g16 = lut<0x94>(x5, g15, x1); g17 = lut<0x7c>(g13, g7, g16);
        g18 = lut<0xe6>(x5, g17, x4); g19 = lut<0x38>(g18, g0, g5); g20 = lut<0x62>(g1, g6, g19);
        g21 = lut<0x96>(g20, g9, x3); g22 = lut<0x98>(g15, g9, g16); g23 = lut<0x96>(g18, g21, g22);
    } [g14, g23, g21, g7]

    // S2: 21 gates.
    1 => {
        g0 = lut<0x3e>(x5, x2, x1); g1 = lut<0x96>(x4, x3, x0); g2 = lut<0x9c>(x4, x0, x5);
        g3 = lut<0x1c>(x4, x5, g2); g4 = lut<0x14>(x3, x2, g3); g5 = lut<0x94>(x5, x1, g4);
        g6 = lut<0x6c>(g0, g1, g5); g7 = lut<0x28>(x5, x3, g0); g8 = lut<0x64>(g6, g7, x2);
        g9 = lut<0xb8>(x3, x0, g8); g10 = lut<0x94>(x4, x1, g9); g11 = lut<0x96>(g0, g10, x0);
        g12 = lut<0x56>(g11, x4, x1); g13 = lut<0x76>(x5, g12, g2); g14 = lut<0xec>(g11, g13, x0);
        g15 = lut<0x96>(x3, g14, g5); g16 = lut<0x46>(g10, g2, g15); g17 = lut<0xd2>(x4, x5, g16);
        g18 = lut<0x92>(g10, g17, g12); g19 = lut<0x94>(x4, g0, g18); g20 = lut<0xa6>(g10, g15, g19);
    } [g11, g6, g20, g15]

    // S3: 23 gates.
    2 => {
        g0 = lut<0xd8>(x3, x2, x4); g1 = lut<0x96>(x5, g0, x1); g2 = lut<0x14>(g0, x1, g1);
        g3 = lut<0x9e>(g2, x2, x1); g4 = lut<0x9e>(x5, x4, g3); g5 = lut<0x70>(g4, x3, x4);
        g6 = lut<0x90>(g1, x5, x0); g7 = lut<0x14>(g5, g6, x2); g8 = lut<0xf4>(g7, x4, x3);
        g9 = lut<0xd6>(x3, g2, x0); g10 = lut<0x9e>(g8, g6, g9); g11 = lut<0x3c>(g10, x2, g9);
        g12 = lut<0x3e>(g11, g1, g0); g13 = lut<0x94>(x4, g12, x0); g14 = lut<0x96>(g8, g1, g13);
        g15 = lut<0xe4>(x5, g4, g8); g16 = lut<0x96>(g15, x1, x0); g17 = lut<0xa8>(x5, x0, g0);
        g18 = lut<0x7a>(g15, g13, g17); g19 = lut<0x3e>(g18, x1, x4); g20 = lut<0xbe>(g19, x3, g6);
        g21 = lut<0x96>(g20, x4, g12); g22 = lut<0xc6>(g5, g1, x0);
    } [g14, g16, g21, g22]

    // S4: 17 gates.
    3 => {
        g0 = lut<0xd4>(x4, x1, x2); g1 = lut<0xbc>(x4, x1, x2); g2 = lut<0x6c>(x3, x0, g1);
        g3 = lut<0x96>(x4, x2, g2); g4 = lut<0x1a>(g0, x3, g2); g5 = lut<0x1e>(x4, g3, g4);
        g6 = lut<0x96>(x3, g5, x1); g7 = lut<0x9c>(g0, g3, g6); g8 = lut<0x68>(g2, x1, g7);
        g9 = lut<0xd8>(x3, x1, g8); g10 = lut<0x96>(g0, g2, g9); g11 = lut<0x5c>(x5, g10, g7);
        g12 = lut<0xac>(x5, g7, g10); g13 = lut<0xd4>(g6, g7, g5); g14 = lut<0x96>(g10, g13, x1);
        g15 = lut<0x5c>(x5, g14, g6); g16 = lut<0xac>(x5, g6, g14);
    } [g11, g12, g15, g16]

    // S5: 23 gates.
    4 => {
        g0 = lut<0xb6>(x4, x2, x0); g1 = lut<0x96>(x5, g0, x1); g2 = lut<0x78>(g1, x0, x4);
        g3 = lut<0x1c>(x5, x2, g2); g4 = lut<0x1e>(g2, g3, x2); g5 = lut<0x7e>(g4, g0, g3);
        g6 = lut<0x64>(x5, x0, g4); g7 = lut<0x84>(x2, g6, x5); g8 = lut<0xb4>(g7, x1, x0);
        g9 = lut<0x1e>(g1, x3, g8); g10 = lut<0x70>(g5, x0, g9); g11 = lut<0xe8>(g0, g3, g8);
        g12 = lut<0x9a>(g10, x3, g11); g13 = lut<0x68>(g0, g2, g4); g14 = lut<0x28>(x3, g8, g13);
        g15 = lut<0x94>(g9, g5, g14); g16 = lut<0x6e>(x5, g12, g15); g17 = lut<0x7c>(g16, x0, x1);
        g18 = lut<0x96>(g17, g5, x3); g19 = lut<0x68>(g13, g9, g12); g20 = lut<0x42>(g1, g19, g3);
        g21 = lut<0x9e>(g12, g18, g20); g22 = lut<0x96>(g9, g21, x1);
    } [g12, g9, g22, g18]

    // S6: 22 gates.
    5 => {
        g0 = lut<0x94>(x3, x0, x5); g1 = lut<0x38>(g0, x2, x5); g2 = lut<0x5c>(x4, g1, x5);
        g3 = lut<0x78>(x3, x0, g2); g4 = lut<0xb4>(g3, x1, x2); g5 = lut<0x4c>(g1, g4, x1);
        g6 = lut<0x36>(g2, g5, x0); g7 = lut<0x40>(x3, x4, x0); g8 = lut<0x94>(g7, x2, g0);
        g9 = lut<0x7e>(x3, g8, g5); g10 = lut<0x94>(g3, g9, x0); g11 = lut<0x96>(x4, g10, x1);
        g12 = lut<0xa8>(g8, x3, g11); g13 = lut<0x98>(x5, x2, g12); g14 = lut<0x34>(g13, x0, g10);
        g15 = lut<0x58>(g14, x1, g4); g16 = lut<0x96>(g15, x4, g1); g17 = lut<0x38>(g6, g10, x3);
        g18 = lut<0x12>(g17, x5, x0); g19 = lut<0x62>(g6, g11, g18); g20 = lut<0x34>(x4, g19, g8);
        g21 = lut<0x96>(g16, g20, g10);
    } [g6, g16, g21, g11]

    // S7: 22 gates.
    6 => {
        g0 = lut<0x9c>(x3, x1, x4); g1 = lut<0x9a>(g0, x3, x0); g2 = lut<0xb6>(x5, x2, g1);
        g3 = lut<0x1e>(x4, g0, x2); g4 = lut<0x96>(g3, x3, x0); g5 = lut<0x60>(x0, g4, x2);
        g6 = lut<0xb8>(x1, g0, g5); g7 = lut<0x9c>(x5, g4, g6); g8 = lut<0x2c>(x1, g5, g7);
        g9 = lut<0x68>(g1, g8, x5); g10 = lut<0x64>(g0, g9, g3); g11 = lut<0xd2>(g2, g4, g7);
        g12 = lut<0x56>(x4, g10, g11); g13 = lut<0x98>(g2, x2, x1); g14 = lut<0x24>(x3, g1, g13);
        g15 = lut<0x4a>(x5, g12, g14); g16 = lut<0xbe>(x4, g15, g5); g17 = lut<0x34>(g16, g0, g10);
        g18 = lut<0xe6>(g12, g17, x3); g19 = lut<0x96>(g2, g18, g0); g20 = lut<0x1a>(x3, g9, g15);
        g21 = lut<0x96>(x4, g20, x0);
    } [g19, g21, g12, g7]

    // S8: 23 gates.
    7 => {
        g0 = lut<0xb4>(x5, x2, x1); g1 = lut<0x9c>(x4, x3, x2); g2 = lut<0x6c>(g0, x1, g1);
        g3 = lut<0x92>(g2, x3, x0); g4 = lut<0x7a>(x2, x1, g3); g5 = lut<0xd6>(x4, g4, x0);
        g6 = lut<0x96>(g0, g5, x3); g7 = lut<0x70>(x5, x2, x4); g8 = lut<0x58>(g7, x4, g5);
        g9 = lut<0x16>(x3, g0, g8); g10 = lut<0x58>(g3, x0, g9); g11 = lut<0x96>(g5, x1, g10);
        g12 = lut<0x6c>(x4, g11, x3); g13 = lut<0x28>(g1, x0, g12); g14 = lut<0x72>(g13, x5, g3);
        g15 = lut<0x34>(g11, g14, x1); g16 = lut<0x9a>(g15, x2, x0); g17 = lut<0xa4>(g8, g9, g16);
        g18 = lut<0x36>(g17, g2, g7); g19 = lut<0x68>(g1, g5, g18); g20 = lut<0x78>(g19, g3, g7);
        g21 = lut<0xb6>(g20, g5, g15); g22 = lut<0x96>(g6, g21, g10);
    } [g22, g6, g12, g20]
}
