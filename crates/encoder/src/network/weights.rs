//! Reads a safetensors file piece by piece, so that it is never in memory whole.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, bail, ensure};
use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

const MAX_HEADER_BYTES: u64 = 10_000_000;

pub(super) struct Weights {
    file: Arc<Mutex<File>>,
    metadata: Metadata,
    data_start: u64,
}

/// A tensor that stays on disk.
pub(super) struct Table {
    file: Arc<Mutex<File>>,
    start: u64,
    dtype: Dtype,
    rows: usize,
    width: usize,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        ensure!(length <= MAX_HEADER_BYTES, "it is not a safetensors file");
        let mut header = vec![0; length as usize];
        file.read_exact(&mut header)?;
        let (metadata, data_start): (Metadata, _) = (serde_json::from_slice(&header)?, 8 + length);
        ensure!(file.metadata()?.len() >= data_start + metadata.data_len() as u64, "it is cut short");
        Ok(Self { file: Arc::new(Mutex::new(file)), metadata, data_start })
    }

    pub fn has(&self, name: &str) -> bool {
        self.metadata.info(name).is_some()
    }

    pub fn table(&self, name: &str, width: usize) -> Result<Table> {
        let tensor = self.metadata.info(name).with_context(|| format!("it has no tensor {name}"))?;
        let rows = match tensor.shape[..] {
            [columns] if columns == width => 1,
            [rows, columns] if columns == width && width > 0 => rows,
            _ => bail!("{name} has the shape {:?}, which does not fit config.json", tensor.shape),
        };
        let start = self.data_start + tensor.data_offsets.0 as u64;
        Ok(Table { file: self.file.clone(), start, dtype: tensor.dtype, rows, width })
    }

    pub fn read(&self, name: &str, rows: usize, width: usize) -> Result<Vec<f32>> {
        let table = self.table(name, width)?;
        ensure!(table.rows == rows, "{name} has {} rows, which does not fit config.json", table.rows);
        table.rows(0..rows)
    }
}

impl Table {
    /// The given rows, one after another.
    pub fn rows(&self, rows: impl Iterator<Item = usize>) -> Result<Vec<f32>> {
        let mut bytes = vec![0; self.width * self.dtype.bitsize() / 8];
        let mut values = Vec::with_capacity(rows.size_hint().0 * self.width);
        let mut file = self.file.lock().unwrap();
        for row in rows {
            ensure!(row < self.rows, "the model has no row {row} in a table of {}", self.rows);
            file.seek(SeekFrom::Start(self.start + (row * bytes.len()) as u64))?;
            file.read_exact(&mut bytes)?;
            match self.dtype {
                Dtype::F32 => values.extend(bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it))),
                Dtype::F16 => {
                    values.extend(bytes.as_chunks().0.iter().map(|&it| f16::from_le_bytes(it).to_f32()))
                }
                Dtype::BF16 => {
                    values.extend(bytes.as_chunks().0.iter().map(|&it| bf16::from_le_bytes(it).to_f32()))
                }
                other => bail!("its numbers are {other}, and must be F32, F16 or BF16"),
            }
        }
        Ok(values)
    }
}
