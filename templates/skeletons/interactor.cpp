// Talks to a solution. As it stands, it answers guesses at the case's number with <, > or =.
#include <fstream>
#include <iostream>

const int ACCEPT = 42, REJECT = 43;
const int MOST_GUESSES = 30;

int main(int, char** argv) {
    std::ifstream input(argv[1]);
    long long secret = 0, guess = 0;
    input >> secret;

    for (int turn = 0; turn < MOST_GUESSES; turn++) {
        if (!(std::cin >> guess)) {
            std::cerr << "expected a number\n";
            return REJECT;
        }
        std::cout << (secret < guess ? '<' : secret > guess ? '>' : '=') << std::endl;
        if (guess == secret) return ACCEPT;
    }
    std::cerr << "too many guesses\n";
    return REJECT;
}
