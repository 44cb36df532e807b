//! A sorted, read-only map from text to lists, packed into three allocations.

use std::collections::HashMap;
use std::ops::Range;

pub(crate) struct Table {
    keys: String,
    values: Vec<u32>,
    /// Where each row's key and values start, and where the last row's end.
    starts: Vec<(usize, usize)>,
}

impl Table {
    pub fn new(rows: HashMap<String, Vec<u32>>) -> Self {
        let mut rows: Vec<_> = rows.into_iter().collect();
        rows.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut table = Self {
            keys: String::with_capacity(rows.iter().map(|row| row.0.len()).sum()),
            values: Vec::with_capacity(rows.iter().map(|row| row.1.len()).sum()),
            starts: Vec::with_capacity(rows.len() + 1),
        };
        table.starts.push((0, 0));
        for (key, values) in rows {
            table.keys.push_str(&key);
            table.values.extend(values);
            table.starts.push((table.keys.len(), table.values.len()));
        }
        table
    }

    pub fn rows(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    pub fn key(&self, row: usize) -> &str {
        &self.keys[self.starts[row].0..self.starts[row + 1].0]
    }

    pub fn values(&self, row: usize) -> &[u32] {
        &self.values[self.starts[row].1..self.starts[row + 1].1]
    }

    pub fn find(&self, key: &str) -> Option<usize> {
        let row = self.first_row_not(|other| other < key);
        (self.rows().contains(&row) && self.key(row) == key).then_some(row)
    }

    pub fn get(&self, key: &str) -> &[u32] {
        self.find(key).map_or(&[], |row| self.values(row))
    }

    pub fn starting_with(&self, prefix: &str) -> Range<usize> {
        self.first_row_not(|key| key < prefix)
            ..self.first_row_not(|key| key < prefix || key.starts_with(prefix))
    }

    fn first_row_not(&self, before: impl Fn(&str) -> bool) -> usize {
        let Range { mut start, mut end } = self.rows();
        while start < end {
            let middle = start.midpoint(end);
            if before(self.key(middle)) {
                start = middle + 1;
            } else {
                end = middle;
            }
        }
        start
    }
}
