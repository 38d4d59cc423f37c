// $(TITLE) $(URL)
use std::io::{self, BufWriter, Read, Write};

fn main() -> io::Result<()> {
    let mut text = String::new();
    io::stdin().read_to_string(&mut text)?;
    let mut tokens = text.split_ascii_whitespace();
    let mut next = || tokens.next().unwrap().parse::<i64>().unwrap();
    let mut output = BufWriter::new(io::stdout().lock());

    let n = next();
    writeln!(output, "{}", n)?;

    output.flush()
}
