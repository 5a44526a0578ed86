//! Natural sort order, which puts `frame 9` before `frame 10`.

use std::cmp::Ordering;

/// Each number without its leading zeros, and each other byte, after its length.
fn pieces(name: &str) -> impl Iterator<Item = (usize, &[u8])> {
    let runs = name.as_bytes().chunk_by(|left, right| left.is_ascii_digit() && right.is_ascii_digit());
    runs.map(|run| {
        let digits = &run[run.iter().take_while(|&&byte| byte == b'0').count().min(run.len() - 1)..];
        (digits.len(), digits)
    })
}

/// Only equal names compare as equal. Projects' stored fingerprints depend on this order.
pub fn natural_order(first: &str, second: &str) -> Ordering {
    pieces(first).cmp(pieces(second)).then_with(|| first.cmp(second))
}

/// A sort key under which letter case and leading zeros make no difference.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct NaturalKey(Vec<(usize, Vec<u8>)>);

impl NaturalKey {
    pub fn new(name: &str) -> Self {
        Self(pieces(&name.to_lowercase()).map(|(length, bytes)| (length, bytes.to_vec())).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_in_names_sort_by_value() {
        let mut names = ["b1", "a10.png", "a9.png", "a09.png", "a100.png", "a0.png"];
        names.sort_by(|first, second| natural_order(first, second));
        assert_eq!(names, ["a0.png", "a09.png", "a9.png", "a10.png", "a100.png", "b1"]);
    }

    #[test]
    fn a_key_ignores_letter_case() {
        let mut names = ["f10.png", "F2.png", "f001.png", "g1.png"];
        names.sort_by_key(|name| NaturalKey::new(name));
        assert_eq!(names, ["f001.png", "F2.png", "f10.png", "g1.png"]);
    }
}
