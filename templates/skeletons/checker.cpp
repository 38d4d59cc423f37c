// Checks an output. As it stands, it wants the answer's tokens in any order.
#include <fstream>
#include <iostream>
#include <iterator>
#include <set>
#include <string>

const int ACCEPT = 42, REJECT = 43;

int main(int, char** argv) {
    std::ifstream input(argv[1]), answer(argv[2]);
    std::istream& output = std::cin;

    using Tokens = std::istream_iterator<std::string>;
    std::multiset<std::string> expected(Tokens{answer}, Tokens{}), found(Tokens{output}, Tokens{});
    if (found != expected) {
        std::cerr << "the tokens are not those of the answer\n";
        return REJECT;
    }
    return ACCEPT;
}
