//! Columns' names: comparing them, looking them up, and reading the words in them.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::units::split_heading;

/// Looks up the index of a name in a list.
#[derive(Clone, Debug, Default)]
pub struct NameIndex {
    exact: HashMap<String, usize>,
    loose: HashMap<String, usize>,
    /// `None` where several names share the quantity.
    quantities: HashMap<String, Option<usize>>,
    pub count: usize,
}

impl NameIndex {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> NameIndex {
        let mut index = NameIndex::default();
        names.into_iter().for_each(|name| index.push(name));
        index
    }

    pub fn push(&mut self, name: &str) {
        self.exact.entry(name.into()).or_insert(self.count);
        self.loose.entry(name_key(name)).or_insert(self.count);
        self.quantities.entry(quantity_key(name)).and_modify(|place| *place = None).or_insert(Some(self.count));
        self.count += 1;
    }

    fn find_exactly(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    /// By its exact name, else ignoring case and spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.find_exactly(name).or_else(|| self.loose.get(&name_key(name)).copied())
    }

    /// As `find`, else the one name that differs from this only in its unit.
    pub fn find_quantity(&self, name: &str) -> Option<usize> {
        self.find(name).or_else(|| *self.quantities.get(&quantity_key(name))?)
    }

    /// The place of each of `names`, with no place given twice. Equal names are matched before equal quantities.
    pub fn match_all(&self, names: &[&str]) -> Vec<Option<usize>> {
        let (mut places, mut is_taken) = (vec![None; names.len()], vec![false; self.count]);
        let rounds = [Self::find_exactly, Self::find, Self::find_quantity];
        for find in rounds {
            for (place, name) in places.iter_mut().zip(names).filter(|(place, _)| place.is_none()) {
                *place = find(self, name).filter(|&found| !std::mem::replace(&mut is_taken[found], true));
            }
        }
        places
    }
}

/// Without case and spacing, and with `（`, `³` and the like in their plain forms.
pub fn name_key(name: &str) -> String {
    emberlens_protocol::class_key(&name.nfkc().collect::<String>()).replace(' ', "")
}

/// The key of a name without its unit.
pub fn quantity_key(name: &str) -> String {
    name_key(split_heading(name).map_or(name, |(quantity, _)| quantity))
}

/// The words of a name, in lower case.
pub fn name_words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// Whether a name has one of these words, which are separated by spaces. A `*` at either end stands for any letters.
/// Chinese is written without spaces, so its words match anywhere.
pub fn mentions(name: &str, words: &str) -> bool {
    let mut spaced = String::new();
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
        spaced.push(letter);
    }
    let own = [name_words(name), name_words(&spaced)].concat();
    words.split_whitespace().any(|pattern| {
        let word = pattern.trim_matches('*');
        match (pattern.starts_with('*'), pattern.ends_with('*')) {
            _ if word.starts_with(|letter| letter > '\u{2000}') => name.contains(word),
            (true, true) => own.iter().any(|own| own.contains(word)),
            (true, false) => own.iter().any(|own| own.ends_with(word)),
            (false, true) => own.iter().any(|own| own.starts_with(word)),
            (false, false) => own.iter().any(|own| own == word),
        }
    })
}

/// Gives out names that differ from each other.
#[derive(Default)]
pub struct UniqueNames {
    /// Each name given out, with the last number that was tried after it.
    taken: HashMap<String, usize>,
}

impl UniqueNames {
    /// `name`, or `name (2)` and so on where that is taken.
    pub fn take(&mut self, name: &str) -> String {
        let mut unused = name.to_owned();
        while self.taken.contains_key(&unused) {
            let number = self.taken.entry(name.into()).or_insert(1);
            *number += 1;
            unused = format!("{name} ({number})");
        }
        self.taken.insert(unused.clone(), 1);
        unused
    }
}
