//! The language that [`crate::tr`] translates into.

use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Language {
    #[default]
    English,
    Chinese,
}

thread_local! {
    static CURRENT: Cell<Language> = Cell::default();
}

impl Language {
    pub fn current() -> Self {
        CURRENT.get()
    }

    pub fn activate(self) {
        CURRENT.set(self);
    }

    pub fn of_tag(tag: &str) -> Self {
        if tag.starts_with("zh") { Self::Chinese } else { Self::English }
    }

    pub fn tag(self) -> &'static str {
        self.pick("en-GB", "zh-CN")
    }

    pub fn pick(self, english: &'static str, chinese: &'static str) -> &'static str {
        if self == Self::English { english } else { chinese }
    }
}
