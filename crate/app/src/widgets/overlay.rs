//! Boxes and heat maps drawn over a picture, in the pixels of its video.

use emberlens_protocol::spot::{Rectangle, Spot};
use leptos::prelude::*;

/// A picture under SVG whose units are the video's pixels. `area` is the part of the video that it shows.
pub fn framed(area: Rectangle, picture: AnyView, overlay: AnyView) -> AnyView {
    let Rectangle { x, y, width, height } = area;
    view! {
        <div class="viewer">
            <div class="fit">
                <div class="shot" style=("--aspect", (width / height).to_string())>
                    {picture}
                    <svg viewBox=format!("{x} {y} {width} {height}") preserveAspectRatio="none">{overlay}</svg>
                </div>
            </div>
        </div>
    }
    .into_any()
}

pub fn outline(class: &'static str, Rectangle { x, y, width, height }: Rectangle) -> AnyView {
    view! { <rect class=class x=x y=y width=width height=height /> }.into_any()
}

/// One cell of a grid of `size` that covers the shell.
pub fn grid_cell(shell: Rectangle, [across, down]: [u32; 2], index: u32) -> Rectangle {
    let (width, height) = (shell.width / across as f32, shell.height / down as f32);
    Rectangle {
        x: shell.x + (index % across) as f32 * width,
        y: shell.y + (index / across) as f32 * height,
        width,
        height,
    }
}

/// The heat map over a shell, and a box around each spot.
pub fn findings(shell: Rectangle, grid: [u32; 2], heat: Vec<(u16, u8)>, spots: Vec<Spot>) -> AnyView {
    let warm = |(index, heat): (u16, u8)| view! { <g opacity=f32::from(heat) / 255.0>{outline("heat", grid_cell(shell, grid, index.into()))}</g> };
    let boxes = spots.into_iter().map(|spot| outline("drawn", spot.bounds.grown(2.0)));
    (heat.into_iter().map(warm).collect::<Vec<_>>(), boxes.collect::<Vec<_>>()).into_any()
}
