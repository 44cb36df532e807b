//! Vectors on disk, by the hash of their text, so that no text is encoded twice.
//!
//! The file is a row of records of one size: the text's hash, the vector, and a checksum. It is only a
//! cache: a damaged record is encoded again, and the file may be deleted at any time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::Vector;

const KEY_BYTES: usize = 16;
const CHECKSUM_BYTES: usize = 4;
/// Old texts are never removed, so a file of this size, over a million vectors, is started anew.
const MAX_FILE_BYTES: u64 = 512 << 20;

type Key = [u8; KEY_BYTES];

pub(crate) struct Store {
    file: File,
    record_bytes: usize,
    offsets: HashMap<Key, u64>,
}

impl Store {
    pub fn open(path: &Path, width: usize) -> io::Result<Self> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let record_bytes = KEY_BYTES + width + CHECKSUM_BYTES;
        let length = file.metadata()?.len();
        // A crash may have left part of a record at the end.
        let whole = if length > MAX_FILE_BYTES { 0 } else { length - length % record_bytes as u64 };
        if whole < length {
            File::options().write(true).open(path)?.set_len(whole)?;
        }
        let (mut reader, mut offsets) = (BufReader::new(&file), HashMap::new());
        for offset in (0..whole).step_by(record_bytes) {
            let mut key = Key::default();
            reader.read_exact(&mut key)?;
            reader.seek_relative((record_bytes - KEY_BYTES) as i64)?;
            offsets.insert(key, offset);
        }
        Ok(Self { file, record_bytes, offsets })
    }

    pub fn get(&mut self, text: &str) -> Option<Vector> {
        let key = hash(text.as_bytes());
        let mut record = vec![0; self.record_bytes];
        self.file.seek(SeekFrom::Start(*self.offsets.get(&key)?)).ok()?;
        self.file.read_exact(&mut record).ok()?;
        let (content, checksum) = record.split_last_chunk::<CHECKSUM_BYTES>()?;
        let steps = content.strip_prefix(&key)?.iter().map(|byte| byte.cast_signed());
        (*checksum == hash(content)).then(|| Vector::from_steps(steps.collect()))
    }

    pub fn put(&mut self, text: &str, vector: &Vector) -> io::Result<()> {
        let key: Key = hash(text.as_bytes());
        let mut record = key.to_vec();
        record.extend(vector.steps().iter().map(|step| step.cast_unsigned()));
        record.extend(hash::<CHECKSUM_BYTES>(&record));
        // One write, so that two servers can append to one file.
        self.file.write_all(&record)?;
        self.offsets.insert(key, self.file.stream_position()? - record.len() as u64);
        Ok(())
    }
}

fn hash<const BYTES: usize>(content: &[u8]) -> [u8; BYTES] {
    let digest = Sha256::digest(content);
    std::array::from_fn(|at| digest[at])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_cut_record_is_missed_and_the_others_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("vectors");
        let vector = Vector::new(&[0.5, -1.0, 0.25]);
        let mut store = Store::open(&path, 3).unwrap();
        for text in ["damaged", "whole", "cut"] {
            store.put(text, &vector).unwrap();
        }
        let mut bytes = fs::read(&path).unwrap();
        bytes[KEY_BYTES] ^= 1;
        fs::write(&path, &bytes[..bytes.len() - 1]).unwrap();

        Store::open(&path, 3).unwrap().put("later", &vector).unwrap();
        let mut store = Store::open(&path, 3).unwrap();
        let found = ["damaged", "whole", "cut", "later"].map(|text| store.get(text));
        assert_eq!(found, [None, Some(vector.clone()), None, Some(vector)]);
    }
}
