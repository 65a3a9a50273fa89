//! What `--json` prints, and the Python functions return.

use std::time::Duration;

use serde_json::{Value, json};
use shoal::{Inspection, Report};

/// Of a job.
pub fn figures(report: &Report, total_time: Duration) -> Value {
    let mut figures = json!({
        "format": report.format,
        "cipher": report.cipher,
        "kernel": report.kernel,
        "bytes": report.bytes,
        "authenticated": report.authenticated,
        "seconds": report.data_time.as_secs_f64(),
        "total_seconds": total_time.as_secs_f64(),
        "workers": report.workers,
        "units": report.units,
    });
    if let Some(files) = report.files {
        figures["files"] = files.into();
    }
    for (key, count) in [("skipped", report.skipped), ("doubtful", report.doubtful)] {
        if count > 0 {
            figures[key] = count.into();
        }
    }
    if let Some(loss) = &report.loss {
        let ranges = loss.ranges.iter().map(|lost| json!([lost.start, lost.end - lost.start]));
        figures["lost"] = ranges.collect();
        figures["end_lost"] = loss.is_end_lost.into();
    }
    if let Some(found) = &report.matched {
        figures["settings"] = found.flags.as_str().into();
        figures["evidence"] = found.evidence.as_str().into();
    }
    figures
}

/// Of `inspect`.
pub fn inspection(file: &Inspection) -> Value {
    json!({
        "format": file.format,
        "armored": file.is_armored,
        "cipher": file.cipher,
        "recipients": file.recipients,
        "header_bytes": file.header_bytes,
        "bytes": file.plain_bytes,
        "file_bytes": file.file_bytes,
        "opens_with": file.opens_with,
    })
}
