//! The report is made of the same views as the screens. There they leave out whatever must be clicked.

use leptos::prelude::*;

#[derive(Clone, Copy)]
pub struct ReportOptions {
    pub has_pictures: bool,
}

pub fn in_report() -> bool {
    use_context::<ReportOptions>().is_some()
}

/// Whether the plant's pictures, and those made from them, may be shown.
pub fn may_show_pictures() -> bool {
    use_context::<ReportOptions>().is_none_or(|options| options.has_pictures)
}

pub fn on_screen(view: impl FnOnce() -> AnyView) -> AnyView {
    (!in_report()).then(view).into_any()
}
