fn main() {
    // Rebuilding the macro rebuilds whatever it was used in.
    println!("cargo::rerun-if-changed=../../www/translations");
}
