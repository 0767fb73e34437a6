//! Progress, the table and the JSON.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

pub struct Row {
    pub op: String,
    pub len: usize,
    pub median_us: f64,
    /// What the operation must move.
    pub bytes: u64,
}

impl Row {
    fn gigabytes_per_second(&self) -> f64 {
        self.bytes as f64 / self.median_us / 1000.0
    }
}

/// A number of elements, as a power of two.
pub fn size(len: usize) -> String {
    format!("2^{}", ((len as f64).log2() * 100.0).round() / 100.0)
}

/// Says what is going on: in place on a terminal, and otherwise line by line.
pub fn progress(line: &str) {
    if std::io::stderr().is_terminal() {
        eprint!("\r\x1b[K{line}");
    } else if !line.is_empty() {
        eprintln!("{line}");
    }
}

pub fn print(rows: &[Row], verified: bool) {
    let width = rows.iter().map(|row| row.op.len()).max().unwrap_or(0);
    println!(
        "{:width$} {:>8} {:>11} {:>8} {:>11} {:>15}",
        "op", "n", "median us", "GB/s", "copy's time", "copy's bandwidth"
    );
    for row in rows {
        let copy = rows.iter().find(|copy| copy.op == "copy" && copy.len == row.len).unwrap_or(row);
        let (time, bandwidth) =
            (row.median_us / copy.median_us, 100.0 * row.gigabytes_per_second() / copy.gigabytes_per_second());
        println!(
            "{:width$} {:>8} {:>11.1} {:>8.1} {time:>10.2}x {bandwidth:>15.0}%",
            row.op,
            size(row.len),
            row.median_us,
            row.gigabytes_per_second()
        );
    }
    println!("{}", if verified { "Every result was verified." } else { "The results were NOT verified." });
}

pub fn write_json(rows: &[Row], path: &Path) -> Result<()> {
    let object = |row: &Row| {
        json!({ "op": row.op, "n": row.len, "median_us": (row.median_us * 100.0).round() / 100.0, "bytes": row.bytes })
            .to_string()
    };
    let text = format!("[\n{}\n]\n", rows.iter().map(object).collect::<Vec<_>>().join(",\n"));
    std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
