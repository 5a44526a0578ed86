// A convolution's forward pass or, BACKWARD, its images' gradient. An invocation sums four pixels by eight channels as
// two 4×4 matrices, a column a pixel. Where the result is pooled, the four pixels are one 2×2 block.

const BLOCKED = select(MAX_POOLED || MEAN_POOLED, ENLARGING == 2, BACKWARD);
const RESULT = select(OUTPUT, IMAGES, BACKWARD);
const SOURCE = select(IMAGES, SUMS, BACKWARD);
const RESULT_CHANNELS = select(OUTPUTS, INPUTS, BACKWARD);
const SOURCE_PARTS = (select(INPUTS, OUTPUTS, BACKWARD) + 3) / 4;

// Where four places read along one axis, and whether that lies inside the source. A place before the edge wraps round
// to a large number.
struct Reach { at: vec4u, inside: vec4<bool> }

fn reach(places: vec4u, tap: u32, padding: u32, length: u32) -> Reach {
    if BACKWARD {
        let strided = places + padding - tap;
        let at = strided / STRIDE;
        return Reach(at, (at < vec4u(length)) & (strided % STRIDE == vec4u()));
    }
    let at = (places * STRIDE + tap - padding) / ENLARGING;
    return Reach(at, at < vec4u(length));
}

fn four_pixels(pixels: vec4u, kept: vec4f, part: u32) -> mat4x4f {
    return mat4x4f(
        source_at(pixels.x, part) * kept.x,
        source_at(pixels.y, part) * kept.y,
        source_at(pixels.z, part) * kept.z,
        source_at(pixels.w, part) * kept.w,
    );
}

// From four of the source's channels to four of the result's.
fn mixing(tap: u32, source_part: u32, result_part: u32) -> mat4x4f {
    let first = tap * INPUTS + 4 * select(source_part, result_part, BACKWARD);
    // Rows past the last input meet only zeros, but must be numbers.
    let rows = min(first + vec4u(0, 1, 2, 3), vec4u(TAPS.x * TAPS.y * INPUTS - 1));
    let part = select(result_part, source_part, BACKWARD);
    let block = mat4x4f(weights_at(rows.x, part), weights_at(rows.y, part), weights_at(rows.z, part), weights_at(rows.w, part));
    if BACKWARD { return transpose(block); }
    return block;
}

fn scaled(pixels: mat4x4f, factors: vec4f) -> mat4x4f {
    return mat4x4f(pixels[0] * factors, pixels[1] * factors, pixels[2] * factors, pixels[3] * factors);
}

fn put(pixel: u32, part: u32, sum: vec4f) {
    var value = sum;
    if !BACKWARD {
        value += bias_at(0, part);
        let gate = saturate(value / 6 + 0.5);
        if HARD_SIGMOID { value = gate; } else if HARD_SWISH { value *= gate; } else { value = select(LEAK * value, value, value > vec4f()); }
    }
    if pixel < image_count() * RESULT.x * RESULT.y { result_put(pixel, part, value); }
}

fn finish(tile: u32, part: u32, sums: mat4x4f) {
    if !BLOCKED {
        put(4 * tile, part, sums[0]);
        put(4 * tile + 1, part, sums[1]);
        put(4 * tile + 2, part, sums[2]);
        put(4 * tile + 3, part, sums[3]);
    } else if MAX_POOLED {
        let largest = max(max(sums[0], sums[1]), max(sums[2], sums[3]));
        let later = select(select(vec4f(3), vec4f(2), sums[2] == largest), vec4f(1), sums[1] == largest);
        choices_put(tile, part, select(later, vec4f(), sums[0] == largest));
        put(tile, part, largest);
    } else {
        put(tile, part, sums * vec4f(select(0.25, 1.0, BACKWARD)));
    }
}

fn work(index: u32) {
    const PAIRS = (RESULT_CHANNELS + 7) / 8;
    const WIDE = RESULT_CHANNELS > 4;
    let tile = index / PAIRS;
    let part = 2 * (index % PAIRS);
    let cells = select(4 * tile + vec4u(0, 1, 2, 3), vec4u(tile), BLOCKED);
    let first_row = cells / (RESULT.x * RESULT.y) * SOURCE.y;
    var x = cells % RESULT.x;
    var y = cells / RESULT.x % RESULT.y;
    if BLOCKED {
        x = 2 * x + vec4u(0, 1, 0, 1);
        y = 2 * y + vec4u(0, 0, 1, 1);
    }
    var low = mat4x4f();
    var high = mat4x4f();
    for (var tap = 0u; tap < TAPS.x * TAPS.y; tap++) {
        let across = reach(x, tap % TAPS.x, PADDING.x, SOURCE.x);
        let down = reach(y, tap / TAPS.x, PADDING.y, SOURCE.y);
        let inside = across.inside & down.inside;
        let pixels = select(vec4u(), (first_row + down.at) * SOURCE.x + across.at, inside);
        let kept = vec4f(inside);
        if DEPTHWISE {
            low += scaled(four_pixels(pixels, kept, part), weights_at(tap, part));
            high += scaled(four_pixels(pixels, kept, part + 1), weights_at(tap, part + 1));
            continue;
        }
        for (var source_part = 0u; source_part < SOURCE_PARTS; source_part++) {
            let values = four_pixels(pixels, kept, source_part);
            low += mixing(tap, source_part, part) * values;
            if WIDE { high += mixing(tap, source_part, part + 1) * values; }
        }
    }
    finish(tile, part, low);
    if WIDE { finish(tile, part + 1, high); }
}
