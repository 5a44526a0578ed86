//! The report is made of the same views as the screens. On paper they leave out whatever must be clicked.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct Paper {
    pub has_pictures: bool,
}

pub fn on_paper() -> bool {
    use_context::<Paper>().is_some()
}

/// Whether the plant's pictures, and those made from them, may be shown.
pub fn may_show_pictures() -> bool {
    use_context::<Paper>().is_none_or(|paper| paper.has_pictures)
}

pub fn on_screen(view: impl FnOnce() -> AnyView) -> AnyView {
    (!on_paper()).then(view).into_any()
}
