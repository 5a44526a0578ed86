// Takes the gradient of four channels of one output pixel back through the activation and the pooling.

fn work(index: u32) {
    const PARTS = (OUTPUTS + 3) / 4;
    let pixel = index / PARTS;
    let part = index % PARTS;
    let slope = gradient_at(pixel, part) * select(vec4f(LEAK), vec4f(1), result_at(pixel, part) > vec4f());
    if !(MAX_POOLED || MEAN_POOLED) {
        slopes_put(pixel, part, slope);
        return;
    }
    let first = 2 * (pixel / OUTPUT.x * SUMS.x + pixel % OUTPUT.x);
    let chosen = choices_at(pixel, part);
    for (var corner = 0u; corner < 4; corner++) {
        let share = select(vec4f(0.25), vec4f(chosen == vec4f(f32(corner))), MAX_POOLED);
        slopes_put(first + corner / 2 * SUMS.x + corner % 2, part, slope * share);
    }
}
