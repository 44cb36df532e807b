//! Cuts blocks that are too long for a passage, so that each piece still reads.

use super::MAX_PASSAGE_CHARS;

/// Joins `parts` with `separator` into as few pieces of at most `room` characters as it can.
pub(super) fn pack<'a>(
    parts: impl IntoIterator<Item = &'a str>,
    separator: &str,
    room: usize,
) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    let mut used = 0;
    for part in parts.into_iter().flat_map(|part| prose(part, room)) {
        let length = part.chars().count();
        match pieces.last_mut() {
            Some(piece) if used + separator.len() + length <= room => {
                piece.extend([separator, part]);
                used += separator.len() + length;
            }
            _ => {
                pieces.push(part.to_owned());
                used = length;
            }
        }
    }
    pieces
}

/// Cuts `block` between lines, and repeats its first `head` and last `foot` lines in each piece:
/// the header of a table, the fences of code.
pub(super) fn framed(block: &str, head: usize, foot: usize) -> Vec<String> {
    let lines: Vec<_> = block.lines().collect();
    if lines.len() <= head + foot {
        return vec![block.to_owned()];
    }
    let (top, rest) = lines.split_at(head);
    let (rows, bottom) = rest.split_at(rest.len() - foot);
    let frame: usize = top.iter().chain(bottom).map(|line| line.chars().count() + 1).sum();
    if frame > MAX_PASSAGE_CHARS * 2 / 3 {
        return vec![block.to_owned()];
    }
    let pieces = pack(rows.iter().copied(), "\n", MAX_PASSAGE_CHARS - frame);
    pieces.iter().map(|rows| [top, &[rows], bottom].concat().join("\n")).collect()
}

/// A table without the padding that lines its columns up, which can be most of its length.
pub(super) fn unpadded(table: &str) -> String {
    let squeeze = |(number, line): (usize, &str)| {
        let mut characters: Vec<_> = line.trim().chars().collect();
        characters.dedup_by(|a, b| a == b && (*a == ' ' || (number == 1 && *a == '-')));
        String::from_iter(characters)
    };
    table.lines().enumerate().map(squeeze).collect::<Vec<_>>().join("\n")
}

fn prose(mut text: &str, room: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some((end, _)) = text.char_indices().nth(room) {
        let (piece, rest) = text.split_at(best_cut(&text[..end]));
        pieces.push(piece.trim_end());
        text = rest.trim_start();
    }
    pieces.push(text);
    pieces
}

/// The last sentence end, else line end, else space, that is outside a link and not too early.
fn best_cut(window: &str) -> usize {
    let late = |at: &usize| *at > window.len() / 3;
    let outside_link =
        |at: &usize| window[..*at].rfind('[').is_none_or(|open| window[open..*at].contains(')'));
    let after_last = |marks: &[&str]| {
        let ends = marks.iter().flat_map(|mark| window.match_indices(mark).map(|(at, mark)| at + mark.len()));
        ends.filter(late).filter(outside_link).max()
    };
    after_last(&[". ", "! ", "? ", ".\n", "!\n", "?\n", "؟", "。", "！", "？"])
        .or_else(|| after_last(&["\n"]))
        .or_else(|| after_last(&[" ", "，", "、"]))
        .or_else(|| window.rfind(' ').filter(late))
        .unwrap_or(window.len())
}
