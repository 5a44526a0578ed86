// One value's whole Adam update. The settings are the rate, the two decays and epsilon.

fn work(index: u32) {
    let slope = gradient[index];
    let mean = mix(slope, first[index], settings(1));
    let square = mix(slope * slope, second[index], settings(2));
    new_first[index] = mean;
    new_second[index] = square;
    new_values[index] = values[index] - settings(0) * mean / (sqrt(square) + settings(3));
}
