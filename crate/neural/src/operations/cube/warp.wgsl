// Resamples one RGB pixel bilinearly, by its image's affine transform about the centre.

fn colour(image: u32, place: vec2i) -> vec4f {
    let folded = (place % (2 * SIZE) + 2 * SIZE) % (2 * SIZE);
    let reflected = min(folded, 2 * SIZE - 1 - folded);
    let found = images_at(u32((i32(image) * SIZE.y + reflected.y) * SIZE.x + reflected.x), 0);
    return select(vec4f(), found, REFLECT || all(reflected == place));
}

fn transform_row(start: u32) -> vec3f {
    return vec3f(transforms(start), transforms(start + 1), transforms(start + 2));
}

fn work(index: u32) {
    const CENTRE = vec2f(SIZE - 1) / 2;
    let image = index / u32(SIZE.x * SIZE.y);
    let own = vec3f(vec2f(vec2i(i32(index), i32(index) / SIZE.x) % SIZE) - CENTRE, 1);
    let place = vec2f(dot(transform_row(6 * image), own), dot(transform_row(6 * image + 3), own)) + CENTRE;
    let corner = vec2i(floor(place));
    let share = place - floor(place);
    let upper = mix(colour(image, corner), colour(image, corner + vec2i(1, 0)), share.x);
    let lower = mix(colour(image, corner + vec2i(0, 1)), colour(image, corner + vec2i(1, 1)), share.x);
    warped_put(index, 0, mix(upper, lower, share.y));
}
