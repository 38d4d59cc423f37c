extern crate contest;
use contest::input::Input;

use std::io::{self, BufWriter, Write};

fn main() -> io::Result<()> {
    let mut input = Input::stdin();
    let mut output = BufWriter::new(io::stdout().lock());

    let n: usize = input.read();
    let values: Vec<i64> = input.vec(n);
    writeln!(output, "{}", values.iter().sum::<i64>())?;

    output.flush()
}
