// Adds up the slices of a weight gradient. The row after the filter's is the bias's.

fn work(index: u32) {
    let row = index / PARTS;
    let part = index % PARTS;
    var sum = vec4f();
    for (var slice = 0u; slice < SLICES; slice++) {
        sum += partial_at(slice * (ROWS + 1) + row, part);
    }
    if row < ROWS { weights_put(row, part, sum); } else { bias_put(0, part, sum); }
}
