use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use proc_macro2::TokenTree;

use super::*;

/// Keys, the browser's names, and names that read the same in Chinese.
const UNTRANSLATED: &str = "ArrowLeft ArrowRight ArrowUp ArrowDown PageUp PageDown Home End Escape Enter Digit \
                            Emberlens English MobileNet Inception-v3 Big5 Shift_JIS";

#[derive(Default)]
struct Texts {
    translated: BTreeSet<String>,
    bare: Vec<String>,
}

impl Texts {
    fn of_the_page() -> Self {
        let mut texts = Self::default();
        ["../app/src", "../client/src"].map(Path::new).into_iter().for_each(|folder| texts.read(folder));
        texts
    }

    fn read(&mut self, path: &Path) {
        if path.is_dir() {
            return fs::read_dir(path).unwrap().for_each(|entry| self.read(&entry.unwrap().path()));
        }
        let source = fs::read_to_string(path).unwrap();
        self.scan(source.split("#[cfg(test)]").next().unwrap().parse().unwrap(), "");
    }

    fn scan(&mut self, tokens: TokenStream, caller: &str) {
        let mut name = String::new();
        for (place, token) in tokens.into_iter().enumerate() {
            match token {
                TokenTree::Ident(word) => name = word.to_string(),
                TokenTree::Group(group) => self.scan(group.stream(), &std::mem::take(&mut name)),
                TokenTree::Literal(literal) => match syn::Lit::new(literal) {
                    syn::Lit::Str(text) if (caller, place) == ("tr", 0) => drop(self.translated.insert(text.value())),
                    syn::Lit::Str(text) if name != "doc" => self.bare.push(text.value()),
                    _ => {}
                },
                TokenTree::Punct(_) => {}
            }
        }
    }
}

#[test]
fn no_sentence_or_title_goes_round_the_macro() {
    let is_prose = |text: &&String| {
        let begins_with_a_capital = matches!(text.trim_start().as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
        begins_with_a_capital && !text.ends_with("Error") && !UNTRANSLATED.split(' ').any(|name| name == *text)
    };
    assert_eq!(Texts::of_the_page().bare.iter().filter(is_prose).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn every_translation_is_used() {
    let used = Texts::of_the_page().translated;
    let unused: Vec<_> = catalogue::read().unwrap().into_keys().filter(|text| !used.contains(text)).collect();
    assert_eq!(unused, Vec::<String>::new());
}

#[test]
fn a_text_without_a_translation_does_not_compile() {
    let error = expand.parse2(quote!("Nobody has translated this")).unwrap_err();
    assert!(error.to_string().contains("no translation"));
    assert!(expand.parse2(quote!("Cancel")).unwrap().to_string().contains("取消"));
}

#[test]
fn holes_may_move_but_not_change() {
    assert_eq!(catalogue::holes("{} of {:.1} in {file}"), catalogue::holes("{file}：{1:.1} 中的 {0}"));
    assert_ne!(catalogue::holes("{:.1} in {file}"), catalogue::holes("{:.2} {file}"));
}
