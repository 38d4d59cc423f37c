// Checks an output. As it stands, it wants the answer's tokens in any order.
use std::io::Read;
use std::process::exit;

const ACCEPT: i32 = 42;
const REJECT: i32 = 43;

fn sorted_tokens(text: &str) -> Vec<&str> {
    let mut tokens: Vec<&str> = text.split_ascii_whitespace().collect();
    tokens.sort();
    tokens
}

fn main() {
    let file = |index| std::fs::read_to_string(std::env::args().nth(index).unwrap()).unwrap();
    let (_input, answer) = (file(1), file(2));
    let mut output = String::new();
    let is_text = std::io::stdin().read_to_string(&mut output).is_ok();

    if !is_text || sorted_tokens(&output) != sorted_tokens(&answer) {
        eprintln!("the tokens are not those of the answer");
        exit(REJECT);
    }
    exit(ACCEPT);
}
