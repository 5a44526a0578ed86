//! One picture of the player, with what is drawn over it.

use emberlens_client::tr;
use emberlens_protocol::spot::Rectangle;
use leptos::prelude::*;
use wasm_bindgen::Clamped;
use wasm_bindgen::prelude::*;

use super::player::Player;
use crate::widgets::{framed, grid_cell, redraw};

#[wasm_bindgen]
extern "C" {
    type Canvas;
    type Context;
    type ImageData;
    #[wasm_bindgen(method, js_name = getContext)]
    fn context(canvas: &Canvas, kind: &str) -> Context;
    #[wasm_bindgen(method, js_name = putImageData)]
    fn put(context: &Context, image: &ImageData, x: u32, y: u32);
    #[wasm_bindgen(constructor)]
    fn new(rgba: Clamped<&[u8]>, width: u32) -> ImageData;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Picture {
    Raw,
    Corrected,
    Residual,
}

/// `pixels` gives RGB and its width.
pub fn canvas(description: &'static str, pixels: impl Fn(&mut dyn FnMut(&[u8], u32)) + 'static) -> AnyView {
    let element = NodeRef::<leptos::html::Canvas>::new();
    Effect::new(move || {
        let Some(canvas) = element.get() else { return };
        pixels(&mut |rgb, width| {
            let mut rgba = vec![255; rgb.len() / 3 * 4];
            rgba.as_chunks_mut::<4>()
                .0
                .iter_mut()
                .zip(rgb.as_chunks::<3>().0)
                .for_each(|(to, from)| [to[0], to[1], to[2]] = *from);
            canvas.set_width(width);
            canvas.set_height(rgb.len() as u32 / 3 / width);
            canvas.unchecked_ref::<Canvas>().context("2d").put(&ImageData::new(Clamped(&rgba), width), 0, 0);
        });
    });
    view! { <canvas node_ref=element role="img" aria-label=description></canvas> }.into_any()
}

pub fn whole(player: Player) -> Rectangle {
    let info = &player.source.read_untracked().info;
    Rectangle { x: 0.0, y: 0.0, width: info.width as f32, height: info.height as f32 }
}

pub fn area(player: Player, picture: Picture) -> Rectangle {
    if picture == Picture::Raw { whole(player) } else { player.survey.read_value().shell }
}

pub fn pane(player: Player, picture: Picture, overlay: AnyView) -> AnyView {
    let (title, meaning) = match picture {
        Picture::Raw => (tr!("Raw"), ""),
        Picture::Corrected => (tr!("Corrected"), tr!("in the reference's light")),
        Picture::Residual => (tr!("Residual"), tr!("orange is brighter, blue darker")),
    };
    let width = player.survey.read_value().size[0];
    let pixels = move |paint: &mut dyn FnMut(&[u8], u32)| {
        let Some(view) = player.view.get() else { return };
        match picture {
            Picture::Raw => paint(&view.raw, view.raw_width),
            Picture::Corrected => paint(&view.corrected, width),
            Picture::Residual => paint(&view.residual, width),
        }
    };
    view! {
        <figure class="pane">
            <figcaption><strong>{title}</strong> " " <span class="hint">{meaning}</span></figcaption>
            {framed(area(player, picture), canvas(title, pixels), overlay)}
        </figure>
    }
    .into_any()
}

pub fn mask(player: Player) -> AnyView {
    let (shell, size) = player.survey.with_value(|survey| (survey.shell, survey.size));
    let square = move |&pixel: &u32| {
        let Rectangle { x, y, width, height } = grid_cell(shell, size, pixel);
        format!("M{x} {y}h{width}v{height}h-{width}z")
    };
    let path = move || player.view.read().as_ref().map(|view| view.mask.iter().map(square).collect::<String>());
    redraw(move || view! { <path class="mask" d=path() /> }.into_any())
}
