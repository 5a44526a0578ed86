//! The lab sheets of `docs/labs`, which the build turns into HTML.

use emberlens_client::{Language, asset, tr};
use emberlens_protocol::StudyId;
use futures::FutureExt;
use leptos::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::screens::{self, Screens};
use crate::storage::records::encode;
use crate::widgets::computed;

pub const ADDRESS: &str = "lab";

fn key(study: StudyId) -> String {
    encode(&study).as_string().unwrap_or_default()
}

pub fn address(study: StudyId) -> String {
    format!("#/{ADDRESS}/{}", key(study))
}

pub fn study(wanted: &str) -> StudyId {
    screens::all().iter().map(|screens| screens.study).find(|&study| key(study) == wanted).unwrap_or_default()
}

pub fn screen(study: StudyId) -> AnyView {
    let sheet = computed(move |_| {
        let name = format!("lab-{}{}.html", key(study), Language::current().pick("", ".zh"));
        async move { Ok(JsFuture::from(asset(&name).await?.text()).await.ok().and_then(|text| text.as_string())) }
            .boxed_local()
    });
    let link = |screens: &Screens| {
        let current = (screens.study == study).then_some("page");
        view! { <a href=address(screens.study) aria-current=current>{(screens.title)()}</a> }
    };
    let text = move || {
        view! { <article inner_html=move || sheet.get().and_then(|text| Option::clone(&text))></article> }.into_any()
    };
    view! {
        <main>
            <div class="page narrow lab">
                <nav class="row roomy" aria-label=tr!("Lab sheets")>{screens::all().iter().copied().map(link).collect_view()}</nav>
                {sheet.given(tr!("Opening…"), text)}
            </div>
        </main>
    }
    .into_any()
}
