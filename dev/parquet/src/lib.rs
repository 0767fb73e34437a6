//! What the Parquet examples share: their command line, and reading a file's levels.

pub mod files;
mod levels;
mod pages;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use arrow_array::RecordBatch;
use ashsift::Gpu;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::{FileMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::properties::WriterProperties;
use parquet::schema::types::SchemaDescriptor;

pub use self::levels::{LevelReader, Levels};

/// Checks a file's columns, and writes a report.
type Check = fn(&Gpu, &ParquetFile, &mut dyn Write) -> Result<()>;

/// Runs `check` on the file that the command line names, or else on `sample`, written to a file.
pub fn main(name: &str, sample: fn() -> Result<RecordBatch>, check: Check) -> ExitCode {
    let usage = format!("Usage: {name} [FILE.parquet]\nWithout a file, it writes and uses a sample.");
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let path = match &arguments[..] {
        [] => None,
        [flag] if flag == "-h" || flag == "--help" => {
            println!("{usage}");
            return ExitCode::SUCCESS;
        }
        [path] if !path.as_encoded_bytes().starts_with(b"-") => Some(PathBuf::from(path)),
        _ => {
            eprintln!("{usage}");
            return ExitCode::from(2);
        }
    };

    let run = || {
        let file = match &path {
            Some(path) => ParquetFile::open(path)?,
            None => ParquetFile::temporary(&sample()?, 1_000_000).context("cannot write the sample")?,
        };
        let (gpu, mut out) = (Gpu::headless()?, io::stdout());
        writeln!(out, "device: {}", gpu.name())?;
        let name = path.as_ref().map_or("a generated sample".into(), |path| path.display().to_string());
        writeln!(out, "file:   {name} (rows: {}, row groups: {})\n", file.rows(), file.metadata.num_row_groups())?;
        check(&gpu, &file, &mut out)
    };
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // A reader such as `head` has seen enough, and needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        eprintln!("error: {error:#}");
    }
    ExitCode::FAILURE
}

/// An open file and its footer.
pub struct ParquetFile {
    pub file: Arc<File>,
    pub metadata: Arc<ParquetMetaData>,
}

impl ParquetFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
        Self::new(file).with_context(|| format!("cannot read {} as Parquet", path.display()))
    }

    /// Writes `rows` to a file that disappears when it is closed.
    pub fn temporary(rows: &RecordBatch, rows_per_group: usize) -> Result<Self> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_dictionary_enabled(false)
            .set_max_row_group_row_count(Some(rows_per_group));
        let mut writer = ArrowWriter::try_new(tempfile::tempfile()?, rows.schema(), Some(properties.build()))?;
        writer.write(rows)?;
        Self::new(writer.into_inner()?)
    }

    fn new(file: File) -> Result<Self> {
        ensure!(file.metadata()?.is_file(), "it is not a regular file");
        let stored = guarded(|| Ok(ParquetMetaDataReader::new().parse_and_finish(&file)?))?;
        let rows = stored.row_groups().iter().try_fold(0i64, |rows, group| {
            rows.checked_add(group.num_rows()).filter(|_| group.num_rows() >= 0).context("its row counts are damaged")
        })?;
        // Some writers leave 0 as the footer's row count, and the Arrow reader then yields nothing.
        let footer = stored.file_metadata();
        let (writer, schema) = (footer.created_by().map(str::to_owned), footer.schema_descr_ptr());
        let footer = FileMetaData::new(footer.version(), rows, writer, None, schema, None);
        let metadata = ParquetMetaData::new(footer, stored.row_groups().to_vec());
        Ok(Self { file: Arc::new(file), metadata: Arc::new(metadata) })
    }

    pub fn rows(&self) -> u64 {
        self.metadata.file_metadata().num_rows().unsigned_abs()
    }

    pub fn schema(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    /// Each leaf column's dotted path, safe to print and padded to one width with the `heading`.
    pub fn labels(&self, heading: &str) -> (String, Vec<String>) {
        let printable = |name: String| name.replace(char::is_control, "\u{fffd}");
        let names: Vec<_> = self.schema().columns().iter().map(|column| printable(column.path().string())).collect();
        let width = names.iter().map(|name| name.chars().count()).fold(heading.len(), usize::max).min(100);
        (format!("{heading:width$}"), names.iter().map(|name| format!("{name:width$}")).collect())
    }
}

/// Runs a call to the `parquet` crate, which panics on some damaged files.
pub fn guarded<T>(call: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| Err(anyhow!("the Parquet reader gave up on damaged data")))
}

/// Fails with the first place where the GPU's values differ from those expected.
pub fn compare(what: &str, gpu: &[u32], expected: &[u32]) -> Result<()> {
    if let Some(at) = gpu.iter().zip(expected).position(|(gpu, expected)| gpu != expected) {
        bail!("mismatch in {what}, at {at}: the GPU has {}, but {} is expected", gpu[at], expected[at]);
    }
    let (len, expected) = (gpu.len(), expected.len());
    ensure!(len == expected, "mismatch in {what}: the GPU has {len} of them, but {expected} are expected");
    Ok(())
}

/// For each slot, how many before it are present, counting on from `start`.
pub fn offsets_on_cpu(present: impl IntoIterator<Item = bool>, start: u32) -> Vec<u32> {
    let step = |next: &mut u32, present| Some(std::mem::replace(next, next.wrapping_add(u32::from(present))));
    present.into_iter().scan(start, step).collect()
}
