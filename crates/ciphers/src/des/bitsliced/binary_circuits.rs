//! The S-boxes in gates of 2 inputs. Do not edit: this is the output of
//! `cargo run --release -p shoal-ciphers --example des_circuits -- 2`.

circuits! {
    BinaryGates, [x0, x1, x2, x3, x4, x5];

    // S1: 47 gates.
    0 => {
        g0 = xor(x5, x3); g1 = and_not(x2, x5); g2 = xor(x1, x0); g3 = or(g1, g2);
        g4 = xor(x5, x1); g5 = and(g3, g4); g6 = or(g0, g5); g7 = xor(g6, x2);
        g8 = or(g7, x0); g9 = and_not(x5, g4); g10 = and(x0, x4); g11 = xor(g9, g10);
        g12 = and_not(g8, g11); g13 = xor(g12, x3); g14 = and_not(g3, x1); g15 = xor(x4, g14);
        g16 = and_not(g15, x5); g17 = and(x0, g7); g18 = or(g16, g17); g19 = and(x0, g1);
        g20 = or(g13, g19); g21 = and_not(g20, x4); g22 = xor(g7, g21); g23 = xor(g22, g5);
        g24 = and_not(g18, g23); g25 = xor(g13, g24); g26 = or(g25, g10); g27 = and_not(g3, x2);
        g28 = and_not(g26, g27); g29 = xor(g28, x4); g30 = xor(g14, g17); g31 = or(g29, g30);
        g32 = xor(g31, g11); g33 = and_not(x4, g0); g34 = or(g32, g33); g35 = and(g1, g25);
        g36 = and_not(g34, g35); g37 = xor(g36, x1); g38 = xor(g22, g2); g39 = xor(g25, g38);
        g40 = xor(g39, g23); g41 = xor(g38, x3); g42 = or(g40, g41); g43 = xor(g23, g42);
        g44 = xor(g15, g43); g45 = and_not(g26, g44); g46 = xor(g34, g45);
    } [g37, g46, g39, g38]

    // S2: 40 gates.
    1 => {
        g0 = xor(x5, x4); g1 = xor(x3, x2); g2 = or(x5, x1); g3 = and_not(x4, x0);
        g4 = and_not(g0, g3); g5 = and_not(g2, g4); g6 = and(g1, g5); g7 = xor(g6, x1);
        g8 = and(x2, x5); g9 = or(g7, g8); g10 = xor(x3, g9); g11 = xor(g0, g10);
        g12 = xor(g11, x0); g13 = xor(g12, x1); g14 = or(g3, g12); g15 = xor(x2, x4);
        g16 = and_not(g5, g15); g17 = and_not(g14, g16); g18 = or(g13, g17); g19 = xor(g18, g1);
        g20 = xor(g9, g6); g21 = xor(g5, g20); g22 = xor(g19, g21); g23 = or(g22, x4);
        g24 = and(g21, g19); g25 = xor(x4, g24); g26 = xor(g25, g5); g27 = and_not(x0, g26);
        g28 = xor(g21, g27); g29 = and_not(g23, g28); g30 = xor(g13, g29); g31 = xor(g30, g4);
        g32 = and_not(g18, g20); g33 = xor(g16, x0); g34 = or(g32, g33); g35 = or(g31, g34);
        g36 = xor(g35, x4); g37 = and(g13, g27); g38 = xor(g36, g37); g39 = xor(g19, g38);
    } [g22, g12, g39, g30]

    // S3: 44 gates.
    2 => {
        g0 = xor(x5, x4); g1 = and_not(x0, x2); g2 = xor(x5, x2); g3 = xor(g2, x1);
        g4 = xor(x3, x2); g5 = and_not(g4, x0); g6 = and_not(g5, x4); g7 = xor(g3, g6);
        g8 = and_not(g7, g2); g9 = and_not(x5, x3); g10 = xor(x4, g9); g11 = or(g8, g10);
        g12 = and(g7, g11); g13 = xor(g11, x3); g14 = xor(g2, g13); g15 = or(x5, g8);
        g16 = or(g0, g1); g17 = and_not(x1, g5); g18 = xor(g16, g17); g19 = and(g15, g18);
        g20 = and_not(g19, g9); g21 = and(x4, g4); g22 = xor(g20, g21); g23 = xor(g22, x0);
        g24 = xor(g3, g23); g25 = and(g4, g23); g26 = or(x1, g18); g27 = and(g25, g26);
        g28 = xor(g24, g27); g29 = xor(g28, g1); g30 = and(g14, g29); g31 = xor(g12, g30);
        g32 = xor(g31, g17); g33 = and_not(g2, g32); g34 = xor(g7, g33); g35 = and_not(x1, g9);
        g36 = or(g34, g35); g37 = or(g1, g36); g38 = xor(g37, g4); g39 = xor(g0, g38);
        g40 = xor(g39, x0); g41 = xor(g32, g39); g42 = and_not(x0, g13); g43 = xor(g7, g42);
    } [g40, g24, g41, g43]

    // S4: 35 gates.
    3 => {
        g0 = xor(x2, x1); g1 = and_not(x4, g0); g2 = and_not(x0, g1); g3 = xor(x3, g2);
        g4 = or(g1, x3); g5 = xor(g4, x1); g6 = and_not(g3, g5); g7 = xor(x4, g6);
        g8 = and_not(x3, x2); g9 = and_not(g7, g8); g10 = xor(g0, x0); g11 = xor(g9, g10);
        g12 = xor(g5, g10); g13 = xor(g11, g8); g14 = and(g12, g13); g15 = xor(g14, g11);
        g16 = xor(g7, g15); g17 = xor(g12, g16); g18 = and_not(g17, g10); g19 = or(g11, g18);
        g20 = and_not(g0, x4); g21 = and_not(g19, g20); g22 = xor(g21, g3); g23 = and(g11, g22);
        g24 = and_not(x0, g23); g25 = xor(g22, g24); g26 = xor(g25, g17); g27 = and_not(x5, g26);
        g28 = xor(g27, g22); g29 = xor(x5, g26); g30 = xor(g28, g29); g31 = or(x5, g16);
        g32 = xor(g31, g11); g33 = xor(g32, g16); g34 = xor(x5, g32);
    } [g28, g30, g33, g34]

    // S5: 45 gates.
    4 => {
        g0 = or(x2, x0); g1 = xor(x3, g0); g2 = and_not(g1, x0); g3 = xor(g2, x2);
        g4 = and(x5, g1); g5 = xor(g3, g4); g6 = or(g5, x3); g7 = and_not(g6, g3);
        g8 = or(x4, g7); g9 = xor(x5, g8); g10 = and(x5, g9); g11 = and_not(x4, x1);
        g12 = xor(g11, g5); g13 = xor(x1, x0); g14 = and(g6, g13); g15 = xor(g9, g14);
        g16 = and_not(g12, g15); g17 = or(x4, g16); g18 = xor(g15, g1); g19 = xor(g18, x0);
        g20 = and_not(g17, g19); g21 = and_not(g13, g12); g22 = or(g20, g21); g23 = xor(g22, g14);
        g24 = xor(g10, g23); g25 = and(x0, g8); g26 = or(g23, g25); g27 = xor(g12, g26);
        g28 = and(x4, g27); g29 = xor(g2, g18); g30 = and(x4, g12); g31 = xor(g19, g30);
        g32 = and_not(g29, g31); g33 = or(g28, g32); g34 = xor(g24, g33); g35 = and_not(x5, g16);
        g36 = and_not(g24, x2); g37 = and_not(g13, g19); g38 = or(g36, g37); g39 = xor(g38, g25);
        g40 = or(g35, g39); g41 = xor(g40, g33); g42 = and_not(g41, g21); g43 = xor(g42, g19);
        g44 = xor(g43, g5);
    } [g34, g18, g27, g44]

    // S6: 44 gates.
    5 => {
        g0 = xor(x3, x0); g1 = or(x4, x2); g2 = and(g0, g1); g3 = xor(x4, g2);
        g4 = and_not(x1, x2); g5 = xor(g3, g4); g6 = and_not(x0, g4); g7 = xor(x2, g6);
        g8 = or(g3, g7); g9 = and_not(g0, x1); g10 = and_not(g8, g9); g11 = xor(g10, g0);
        g12 = and(x5, g11); g13 = xor(g5, g12); g14 = xor(x5, x1); g15 = xor(g14, g11);
        g16 = and_not(x5, g13); g17 = and_not(x4, g16); g18 = xor(g17, g4); g19 = and_not(x0, g16);
        g20 = or(g18, g19); g21 = xor(g20, x2); g22 = or(x3, g2); g23 = and(g21, g22);
        g24 = xor(g15, g23); g25 = and(g14, g15); g26 = and_not(g11, g2); g27 = xor(g26, g13);
        g28 = or(g21, g27); g29 = and_not(x3, g24); g30 = and_not(g13, g29); g31 = or(g22, g7);
        g32 = or(x5, g8); g33 = and_not(g32, g30); g34 = or(g33, g6); g35 = xor(g14, g34);
        g36 = and_not(g31, g35); g37 = xor(g26, g36); g38 = xor(g30, g37); g39 = or(g38, g19);
        g40 = xor(g39, g23); g41 = and_not(g28, g40); g42 = or(g25, g41); g43 = xor(g42, g5);
    } [g13, g24, g43, g37]

    // S7: 44 gates.
    6 => {
        g0 = xor(x5, x3); g1 = xor(g0, x4); g2 = xor(x1, x0); g3 = xor(g0, x2);
        g4 = and_not(g2, g3); g5 = and_not(x3, x4); g6 = or(g5, x1); g7 = xor(g5, x1);
        g8 = and(x0, x5); g9 = and_not(g7, g8); g10 = and_not(g6, g9); g11 = or(g1, g10);
        g12 = and_not(x2, g9); g13 = xor(g12, x0); g14 = xor(g11, g13); g15 = xor(g14, g7);
        g16 = and_not(g4, g15); g17 = and_not(x3, g16); g18 = xor(g17, g4); g19 = or(g18, x0);
        g20 = and(g8, g16); g21 = and_not(g2, g20); g22 = xor(x2, g21); g23 = and(x5, g18);
        g24 = xor(g23, x1); g25 = and(g13, g24); g26 = xor(x4, g25); g27 = xor(g26, g18);
        g28 = and_not(x4, g27); g29 = or(g28, g8); g30 = and_not(g13, g29); g31 = xor(g22, g30);
        g32 = and_not(g19, g31); g33 = xor(g1, g32); g34 = xor(g33, g13); g35 = xor(g17, g28);
        g36 = or(g14, g35); g37 = and_not(x0, x4); g38 = and_not(g36, g37); g39 = and_not(g0, g18);
        g40 = and_not(g38, g39); g41 = and(g17, g34); g42 = or(g40, g41); g43 = xor(g42, g31);
    } [g34, g27, g43, g15]

    // S8: 41 gates.
    7 => {
        g0 = xor(x5, x1); g1 = and_not(x4, x2); g2 = xor(g1, x3); g3 = xor(g0, g2);
        g4 = and_not(g2, x0); g5 = and(x2, g3); g6 = or(g5, x1); g7 = xor(g3, g6);
        g8 = and_not(g7, x5); g9 = xor(x4, g8); g10 = or(g4, g9); g11 = xor(g10, g8);
        g12 = or(x1, x0); g13 = xor(g10, x2); g14 = and(g12, g13); g15 = xor(g3, g14);
        g16 = and_not(x5, g15); g17 = xor(g16, x0); g18 = and(g17, x3); g19 = and_not(g11, g18);
        g20 = xor(g3, g19); g21 = or(g20, x1); g22 = and(g17, x5); g23 = and_not(g21, g22);
        g24 = or(x4, g17); g25 = xor(g23, g24); g26 = or(g6, g1); g27 = and(g12, g26);
        g28 = xor(g13, g27); g29 = xor(g25, g28); g30 = or(g2, g17); g31 = xor(g30, x4);
        g32 = xor(g28, g31); g33 = xor(x5, g32); g34 = and_not(g17, g29); g35 = or(g33, g34);
        g36 = xor(g35, g15); g37 = and_not(g32, g17); g38 = and_not(g36, g37); g39 = xor(g0, g38);
        g40 = xor(g29, g39);
    } [g29, g15, g32, g40]
}
