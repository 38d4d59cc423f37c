// Prints one input. `judge stress` gives a seed, and a size that grows from 1.
use std::collections::hash_map::DefaultHasher;
use std::hash::Hasher;

fn main() {
    let argument = |index| std::env::args().nth(index).unwrap().parse::<u64>().unwrap();
    let (seed, size) = (argument(1), argument(2));
    let mut engine = DefaultHasher::new();
    let mut between = |low: u64, high: u64| {
        engine.write_u64(seed);
        low + engine.finish() % (high - low + 1)
    };

    let n = between(1, size);
    let values: Vec<String> = (0..n).map(|_| between(1, size).to_string()).collect();
    println!("{}\n{}", n, values.join(" "));
}
