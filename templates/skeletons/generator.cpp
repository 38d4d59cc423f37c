// Prints one input. `judge stress` gives a seed, and a size that grows from 1.
#include <iostream>
#include <random>
#include <string>

int main(int, char** argv) {
    std::mt19937_64 engine(std::stoull(argv[1]));
    long long size = std::stoll(argv[2]);
    auto between = [&](long long low, long long high) {
        return low + static_cast<long long>(engine() % (high - low + 1));
    };

    long long n = between(1, size);
    std::cout << n << '\n';
    for (long long i = 1; i <= n; i++) std::cout << between(1, size) << (i < n ? ' ' : '\n');
}
