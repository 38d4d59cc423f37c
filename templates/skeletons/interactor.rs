// Talks to a solution. As it stands, it answers guesses at the case's number with <, > or =.
use std::cmp::Ordering;
use std::io::BufRead;
use std::process::exit;

const ACCEPT: i32 = 42;
const REJECT: i32 = 43;
const MOST_GUESSES: usize = 30;

fn main() {
    let input = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap();
    let secret: i64 = input.trim().parse().unwrap();

    for line in std::io::stdin().lock().lines().take(MOST_GUESSES) {
        let guess = line.ok().and_then(|line| line.trim().parse().ok());
        match guess.map(|guess| secret.cmp(&guess)) {
            None => break,
            Some(Ordering::Less) => println!("<"),
            Some(Ordering::Greater) => println!(">"),
            Some(Ordering::Equal) => {
                println!("=");
                exit(ACCEPT);
            }
        }
    }
    eprintln!("expected the number within {} guesses", MOST_GUESSES);
    exit(REJECT);
}
