// One slice of the pixels' share of the filter's gradient. An invocation sums eight inputs by eight outputs of one tap,
// four pixels at a time. The bias is one more row, of an input that is always 1.

const FILTER_INPUTS = select(INPUTS, 1u, DEPTHWISE);
const INPUT_PAIRS = (FILTER_INPUTS + 7) / 8;
const OUTPUT_PAIRS = (OUTPUTS + 7) / 8;
const TAP_COUNT = TAPS.x * TAPS.y;

// A row a pixel.
fn inputs(pixels: vec4u, kept: vec4f, part: u32, is_bias: bool) -> mat4x4f {
    if is_bias { return mat4x4f(kept, kept, kept, kept); }
    let columns = transpose(mat4x4f(images_at(pixels.x, part), images_at(pixels.y, part), images_at(pixels.z, part), images_at(pixels.w, part)));
    return mat4x4f(columns[0] * kept, columns[1] * kept, columns[2] * kept, columns[3] * kept);
}

// A column a pixel.
fn four_slopes(pixels: vec4u, part: u32) -> mat4x4f {
    return mat4x4f(slopes_at(pixels.x, part), slopes_at(pixels.y, part), slopes_at(pixels.z, part), slopes_at(pixels.w, part));
}

fn put(row: u32, rows_left: i32, part: u32, sums: mat4x4f) {
    if rows_left > 0 { partial_put(row, part, sums[0]); }
    if rows_left > 1 { partial_put(row + 1, part, sums[1]); }
    if rows_left > 2 { partial_put(row + 2, part, sums[2]); }
    if rows_left > 3 { partial_put(row + 3, part, sums[3]); }
}

fn diagonal(sums: mat4x4f) -> vec4f {
    return vec4f(sums[0].x, sums[1].y, sums[2].z, sums[3].w);
}

fn work(index: u32) {
    const ROW_TILES = TAP_COUNT * INPUT_PAIRS + 1;
    const TALL = INPUTS > 4;
    const WIDE = OUTPUTS > 4;
    let output_part = 2 * (index % OUTPUT_PAIRS);
    let row_tile = index / OUTPUT_PAIRS % ROW_TILES;
    let slice = index / (OUTPUT_PAIRS * ROW_TILES);
    let tap = row_tile / INPUT_PAIRS;
    let is_bias = tap == TAP_COUNT;
    // Each channel by itself is the diagonal of the full product.
    let input_part = select(2 * (row_tile % INPUT_PAIRS), output_part, DEPTHWISE);

    let total = image_count() * SUMS.x * SUMS.y;
    let length = (total + 4 * SLICES - 1) / (4 * SLICES) * 4;
    let end = min(total, (slice + 1) * length);
    var first_low = mat4x4f();
    var first_high = mat4x4f();
    var second_low = mat4x4f();
    var second_high = mat4x4f();
    for (var start = slice * length; start < end; start += 4) {
        let places = start + vec4u(0, 1, 2, 3);
        // A place before the edge wraps round to a large number.
        let x = (places % SUMS.x * STRIDE + tap % TAPS.x - PADDING.x) / ENLARGING;
        let y = (places / SUMS.x % SUMS.y * STRIDE + tap / TAPS.x - PADDING.y) / ENLARGING;
        let inside = (places < vec4u(end)) & (vec4(is_bias) | ((x < vec4u(IMAGES.x)) & (y < vec4u(IMAGES.y))));
        let pixels = select(vec4u(), (places / (SUMS.x * SUMS.y) * IMAGES.y + y) * IMAGES.x + x, inside);
        let sloped = min(places, vec4u(end - 1));
        let low = four_slopes(sloped, output_part);
        var high = mat4x4f();
        if WIDE { high = four_slopes(sloped, output_part + 1); }
        let first = inputs(pixels, vec4f(inside), input_part, is_bias);
        first_low += low * first;
        if WIDE { first_high += high * first; }
        if TALL {
            let second = inputs(pixels, vec4f(inside), input_part + 1, is_bias);
            second_low += low * second;
            if WIDE { second_high += high * second; }
        }
    }

    let first_input = 8 * (row_tile % INPUT_PAIRS);
    let row = slice * (TAP_COUNT * FILTER_INPUTS + 1) + tap * FILTER_INPUTS + first_input;
    if DEPTHWISE {
        partial_put(row, output_part, diagonal(first_low));
        partial_put(row, output_part + 1, diagonal(second_high));
        return;
    }
    let rows_left = select(i32(INPUTS - first_input), 1, is_bias);
    put(row, rows_left, output_part, first_low);
    put(row, rows_left, output_part + 1, first_high);
    put(row + 4, rows_left - 4, output_part, second_low);
    put(row + 4, rows_left - 4, output_part + 1, second_high);
}
