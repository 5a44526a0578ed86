//! Views that come, go and change.

use leptos::either::Either;
use leptos::prelude::*;

/// Builds the view afresh whenever its key changes, and at no other time.
pub fn keyed<Key: Clone + PartialEq + Send + Sync + 'static>(
    key: impl Fn() -> Key + Send + Sync + 'static,
    view: impl Fn(Key) -> AnyView + Send + 'static,
) -> AnyView {
    let key: Box<dyn Fn() -> Key + Send + Sync> = Box::new(key);
    let key = Memo::new(move |_| key());
    replacing(Box::new(move || {
        let key = key.get();
        untrack(|| view(key))
    }))
}

/// Alternating between two view types makes Leptos replace the elements. Otherwise it would reuse them, with their
/// scroll and focus.
fn replacing(view: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
    let mut left = false;
    (move || {
        left = !left;
        if left { Either::Left(view()) } else { Either::Right(view()) }
    })
    .into_any()
}

pub fn maybe<Value: Clone + PartialEq + Send + Sync + 'static>(
    value: impl Fn() -> Option<Value> + Send + Sync + 'static,
    view: impl Fn(Value) -> AnyView + Send + 'static,
) -> AnyView {
    keyed(value, move |value| value.map_or_else(|| ().into_any(), &view))
}

pub fn show(when: impl Fn() -> bool + Send + Sync + 'static, view: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    keyed(when, move |shown| if shown { view() } else { ().into_any() })
}

/// Updates the view in place whenever anything that it read changes.
pub fn redraw(view: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let view: Box<dyn FnMut() -> AnyView + Send> = Box::new(view);
    view.into_any()
}
