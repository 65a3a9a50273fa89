//! `shoal bench`.

use std::slice;

use serde_json::json;
use shoal::Suite;

use crate::args::Bench;
use crate::messages::{Failure, print};

pub(crate) fn run(args: Bench) -> Result<(), Failure> {
    let mut results = Vec::new();
    for &suite in args.cipher.as_ref().map_or(Suite::ALL, slice::from_ref) {
        for speed in shoal::measure_speed(suite)? {
            let [cipher_mb_s, suite_mb_s] = [speed.cipher, speed.suite].map(megabytes);
            if !args.json {
                if results.is_empty() {
                    print(
                        "suite        kernel    cipher MB/s  suite MB/s  (one thread, in memory)",
                    )?;
                }
                let kernel = speed.kernel;
                print(format_args!(
                    "{suite:<13}{kernel:<10}{cipher_mb_s:>11.0}{suite_mb_s:>12.0}"
                ))?;
            }
            results.push(json!({
                "cipher": suite.name(),
                "kernel": speed.kernel,
                "cipher_mb_s": cipher_mb_s,
                "suite_mb_s": suite_mb_s,
            }));
        }
    }
    if args.json { print(json!({"results": results})) } else { Ok(()) }
}

/// To one decimal place.
fn megabytes(bytes: f64) -> f64 {
    (bytes / 1e5).round() / 10.0
}
